#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# Every type of a real ggml. Needs LLAMA_BUILD.

load ../cli
load ../gguf_writer

setup_file() {
    ggml=$(realpath "$LLAMA_BUILD")
    export ggml
}

# Usage: catches TYPE BYTES AT BIT FIRST LAST, where those elements have the scale with that bit.
catches() {
    local kernel=$1/dot=$BATS_TEST_DIRNAME/ignores_a_bit.c
    CFLAGS="-DDOT=ggml_vec_dot_$1_q8_K -DBYTES=$2 -DAT=$3 -DBIT=$4" exits 1 packbench verify \
        "$1/dot/ignores_a_bit" --kernel "$kernel:ignores_a_bit" --kernel "$kernel:ignores_nothing" \
        --ggml "$ggml" -o json
    satisfies 'map(.status) == ["wrong", "ok"]'
    [[ $stderr =~ block\ 0,\ element\ ([0-9]+): ]]
    ((BASH_REMATCH[1] >= $5 && BASH_REMATCH[1] <= $6))
}

@test "every kernel of a stock ggml passes" {
    exits 0 packbench verify '*/ggml*' --ggml "$ggml" -o json
    local kernel
    for kernel in {q4_1,q5_K,iq4_xs,f16}/{quantize,dequant,dot,gemv,matmul} iq1_m/dot q8_1/quantize; do
        satisfies "any(.kernel == \"$kernel/ggml\" and (.detail | test(\"own reference\")))"
    done
    satisfies 'any(.kernel == "q4_K/dot/ggml" and (.detail // "") == "")'
    lacks "$stderr" "_fork"
    lacks "$stderr" "is left out: it"
}

@test "one wrong bit of one sub-block's scale fails, in our format and in those that we lack" {
    catches q4_K 144 13 0 160 191
    catches q5_K 176 13 0 160 191
    catches q3_K 110 101 4 208 223
}

@test "a type that we lack is timed, with activations that we lack" {
    timed q5_1/dot q5_1/matmul --columns 8 --ggml "$ggml" -o json
    satisfies '.results | map(.kernel) | contains(["q5_1/dot/ggml", "q5_1/matmul/ggml"])'
    satisfies '.run.warnings | any(test("reference for q5_1 is ggml.s own"))'
}

@test "its tensors in a model are timed" {
    write_gguf m.gguf blk.0.ffn_up.weight 13 "256 32" $((32 * 176))
    exits 0 packbench run q5_K/gemv --model m.gguf --seconds 0.01 --ggml "$ggml" -o json
    satisfies '.results | length == 1 and .[0].kernel == "q5_K/gemv/ggml"'
}
