#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
# packbench claims. Timings are too short to mean anything, so only exact verdicts are checked.

load cli
load gguf_writer

# Usage: rules ID VERDICT PHRASE [ARGUMENT...]
rules() {
    exits 0 packbench claims "$1" -o json "${@:4}"
    satisfies ".claims | length == 1 and .[0].verdict == \"$2\""
    holds "$output" "$3"
    lacks "$stderr" Timing
}

@test "the exact claims about trits" {
    rules trit-density holds 99.06%
    rules trit-example holds 'another byte, 207'
    rules trit-printed-packer fails '1 of 243 groups round-trip. With the missing factor of 256, 27'
    rules trit-multiply-shift holds '243 of 243'
    rules trit-ceiling holds 'rounding down, 1.'
    rules trit-7-in-11 fails '17 in 27 and 41 in 65'
}

@test "the exact claims about the cast" {
    rules q4-same-values holds '1015808 decode alike'
    rules q4-free-scale fails '4096 of the 31743'
    rules q4-any-width-rule fails 'byte: 4.'
}

@test "an untested claim says what is missing" {
    rules trit-llama-cpp untested --ggml
    rules q4-faster-cuda untested 'CUDA kernels' --without cuda
    rules q4-faster-cpu untested 'No pair' --without scalar,auto,avx2,neon
    rules q4-fewer-ops untested 'no pair' --without scalar,auto,avx2,neon
}

@test "a model gives the share of its blocks that d/16 would change" {
    FILL=005 write_gguf small.gguf w 2 '32 4' 72
    rules q4-free-scale fails '4 of 4 Q4_0 blocks change (100%)' --model small.gguf
    write_gguf usual.gguf w 2 '32 4' 72
    rules q4-free-scale fails '0 of 4 Q4_0 blocks change' --model usual.gguf
}

@test "all claims: 80 columns, the verdicts last, and a whole folder that can be posted" {
    exits 0 packbench claims --seconds 0.01 --dir out
    [[ $(wc -L <<<"$output") -le 80 ]]
    [[ $(tail -n 17 <<<"$output" | grep -cE '^[a-z0-9-]+ +(holds|fails|depends|untested) ') == 17 ]]
    [[ $(head -n 1 out/claims.csv) == id,verdict,claim,source,evidence,correction ]]
    [[ $(wc -l <out/claims.csv) == 18 ]]
    for file in run.json summary.csv samples.csv; do
        [[ -s out/$file ]]
    done
    for file in q4-any-width.svg q4-faster-cpu.svg trit-inference.svg q4-fewer-ops.txt; do
        [[ -s out/$file ]]
        holds "$(<out/report.md)" "($file)"
    done
    run ! grep -rF -e "$PWD" -e "$(dirname "$PACKBENCH")" out
}

@test "csv is claims.csv, and md links to no file" {
    exits 0 packbench claims trit-7-in-11 trit-density -o csv --dir csv
    [[ $output == "$(<csv/claims.csv)" && $(cells id csv/claims.csv | xargs) == 'trit-density trit-7-in-11' ]]
    exits 0 packbench claims trit-faster --seconds 0.01 -o md
    holds "$output" '| fixed3/unpack/scalar_mulshift | base3/unpack/scalar_divmod |'
    lacks "$output" .svg
}

@test "a wrong kernel is no evidence, however fast" {
    echo 'void scalar_mulshift_idle(void) {}' >idle.c
    exits 1 packbench claims trit-faster --seconds 0.01 --dir out \
        --kernel fixed3/unpack=idle.c:scalar_mulshift_idle
    holds "$output" 'Wrong, and so not used: fixed3/unpack/scalar_mulshift_idle'
    run ! grep idle out/samples.csv out/claims.csv
}

@test "bad usage is refused" {
    refuses "unknown claim 'trit'" claims trit
    holds "$stderr" trit-density
    refuses --size claims --size l1
    mkdir used && touch used/file
    refuses 'not empty' claims --dir used
}
