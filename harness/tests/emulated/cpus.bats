#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# Other CPUs, under qemu-user. ARM_VERIFIER is a standalone-verify built for aarch64.

load ../cli

# Usage: on_arm MODEL PATTERN...
on_arm() {
    [[ $ARM_VERIFIER ]] || skip "there is no Arm cross compiler"
    exits 0 qemu-aarch64 -cpu "$1" "$ARM_VERIFIER" "${@:2}"
}

@test "cortex-a53 passes the NEON kernels, and skips those that need dotprod or i8mm" {
    on_arm cortex-a53 '*/neon*' '*/autoneon*'
    holds "$output" "ok tq1_0/dot/neon_"
    holds "$output" "skip tq1_0/dot/neondot_"
    holds "$output" "skip tq1_0/matmul/neoni8mm_"
    [[ $(grep ^skip <<<"$output") == "$(grep -E '/neon(dot|i8mm)_' <<<"$output")" ]]
}

@test "neoverse-n1 passes the dotprod kernels, and skips those that need i8mm" {
    on_arm neoverse-n1 '*/neondot*' '*/neoni8mm*'
    holds "$output" "ok tq1_0/dot/neondot_"
    holds "$output" "ok tq1_0/matmul/neondot_"
    holds "$output" "skip tq1_0/matmul/neoni8mm_"
    [[ $(grep ^skip <<<"$output") == "$(grep /neoni8mm_ <<<"$output")" ]]
}

# A matmul is slow to emulate, so each is verified on one model only.
@test "max passes kernels of every Arm ISA" {
    on_arm max 'tq1_0/[!m]*' 'q4_0/dequant/*' '*/neoni8mm*'
    holds "$output" "ok tq1_0/matmul/neoni8mm_"
    holds "$output" "ok tq1_0/dot/neondot_"
    holds "$output" "ok tq1_0/quantize/scalar_"
    lacks "$output" skip
}

# Each line of spoil-state is what a function spoils, and then what the verifier says that it spoils.
names_each_spoiler() {
    "$@" | tee found
    (($(wc -l <found) >= 8))
    awk -F ': ' '{ sub(/_.*/, "", $1) } !index($2, $1) { exit 1 }' found
}

@test "spoilt registers and floating-point controls are named, on this CPU" {
    names_each_spoiler "${PACKBENCH%/*}/spoil-state"
}

@test "spoilt registers and floating-point controls are named, on Arm" {
    [[ $ARM_VERIFIER ]] || skip "there is no Arm cross compiler"
    names_each_spoiler qemu-aarch64 "${ARM_VERIFIER%/*}/spoil-state"
}

# Usage: assert_x86_runs MODEL ISAS, where ISAS is a regular expression.
assert_x86_runs() {
    [[ $(uname -m) == x86_64 ]] || skip "this build of packbench is not for x86"
    local emulated=(qemu-x86_64 -cpu "$1" "$PACKBENCH")
    exits 0 "${emulated[@]}" list '*/*/[!c]*' -o json # CUDA kernels ask nothing of the CPU
    satisfies "all((.runs == \"yes\") == (.kernel | test(\"/($2)_\")))"
    satisfies 'map(select(.runs == "no")) | length > 0 and all(.reason | test("this CPU lacks avx"))'
    exits 0 "${emulated[@]}" verify trit tq1_0 q4_0/dequant --without cuda -o json
    satisfies "all(.status == \"ok\" and (.kernel | test(\"/($2)_\")))"
    exits 0 "${emulated[@]}" run q4_0/dequant tq2_0/dot --size 16K --seconds 0.01 --without cuda -o json
    satisfies ".results | (map(.isa) | unique) == (\"$2\" | split(\"|\") | sort)"
    holds "$stderr" Skipped
}

@test "Nehalem runs the scalar kernels alone" {
    assert_x86_runs Nehalem scalar
}

@test "Haswell runs the AVX2 kernels, and nothing wider" {
    assert_x86_runs Haswell 'scalar|avx2|autoavx2'
}
