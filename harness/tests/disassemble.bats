#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
# packbench disassemble, and what it shows of the kernels.

load cli

# Arithmetic on several lanes, on x86 and on Arm. Moves, and logic that only zeroes a register or
# sets a sign, are how scalar code uses vector registers.
packed='^v?(p(add|sub|mul|madd|avg|sll|srl|sra|shuf|min|max|cmp|sign|abs|dp)[a-z0-9]*'
packed+='|(add|sub|mul|div|min|max|fn?m(add|sub)[0-9]*)p[sd]|cvtt?(dq2ps|ps2dq)) '
packed+='|^(f?(add|sub|mul|ml[as]|div)|[su](dot|mull2?|mlal2?|shr|cvtf)|shl|tbl) v[0-9]+\.'

# Masked kernels are listed without being run, which is quicker.
kernels_with_packed_arithmetic() {
    packbench disassemble "$1" --without scalar,auto -o json 2>/dev/null >listing.json
    jq -r --arg packed "$packed" \
        'map(select(.instruction | test($packed)) | .kernel) | unique | .[]' listing.json
}

@test "no scalar kernel holds packed arithmetic" {
    exits 0 kernels_with_packed_arithmetic '*/scalar_*'
    echo "$output"
    [[ -z $output ]]
    [[ $(jq 'map(.kernel) | unique | length' listing.json) == $(packbench list '*/scalar_*' | grep -c /scalar_) ]]
}

@test "the same check catches an auto-vectorised kernel" {
    if grep -q __asan_ "$(dirname "$PACKBENCH")/libpackbench.so"; then
        skip "instrumented loops are not vectorised"
    fi
    exits 0 kernels_with_packed_arithmetic 'q4_0/dequant/auto*'
    holds "$output" q4_0/dequant/auto
}

@test "two kernels stand side by side" {
    exits 0 packbench disassemble q4_0/dot/scalar_bias q4_cast/dot/scalar_cast
    holds "${lines[0]}" 'q4_0/dot/scalar_bias q4_cast/dot/scalar_cast'
    [[ ${lines[2]} == *' each '*' each' ]]
}

@test "a kernel that cannot run is listed without a count" {
    exits 0 packbench disassemble base3/unpack/scalar_divide --without scalar
    holds "$output" 'likeliest loop not run'
    holds "$output" 'div'
}

@test "the count is exact through nested loops and calls" {
    cat >nested.c <<'C'
__attribute__((noinline)) static void inner(void) {
    for (volatile int j = 0; j < 3; j++)
        __asm__ volatile("nop; nop");
}
void nested(const void *in, void *out, long n) {
    for (long i = 0; i < n; i += 5)
        inner();
}
C
    exits 0 packbench disassemble base3/unpack/nested --kernel base3/unpack=nested.c:nested -o json
    satisfies 'map(select(.instruction == "nop" and .hot == 1) | .runs_per_weight) | map(select(. == 0.6)) | length == 2'
}

@test "a kernel that crashes is still listed" {
    echo 'void crash(void) { __builtin_trap(); }' >crash.c
    exits 0 packbench disassemble base3/unpack/crash --kernel base3/unpack=crash.c:crash
    holds "$stderr" 'crashes or hangs'
    holds "$output" 'not run'
}

@test "bad usage and a missing objdump are refused" {
    refuses 'name a kernel' disassemble
    refuses 'no kernel matches' disassemble nothing
    exits 2 env PATH=/nonexistent "$PACKBENCH" disassemble q4_0/dot/scalar_bias
    holds "$stderr" binutils
}

@test "no ceiling's multiplies are optimised away" {
    local chains=12
    if grep -q __asan_ "$PACKBENCH"; then
        chains=1 # an instrumented loop is not unrolled
    fi
    objdump -d "$PACKBENCH" | awk -v chains=$chains '
        /^[0-9a-f]+ </ { inside = /<multiply_all>/; loops += inside; found = 0 }
        inside && /vpmaddubsw|vpdpbusd|smlal|sdot/ && ++found == chains { whole++ }
        END { print whole " of " loops; exit !(loops > 0 && whole == loops) }'
}
