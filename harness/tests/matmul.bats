#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# The op matmul, from a user's side. No test asserts a speed. Reports of it are in batches.bats.

load cli
load altered_build

build=$(dirname "$PACKBENCH")
example=$tests/../examples/my_matmul.c
wrong=q4_0/matmul=$tests/fixtures/wrong_matmuls.c
small=(--rows 64 --row 256 --seconds 0.01)

# Sets kernel to one that runs here. Each is slow to verify, so a test selects no more.
pick_kernel() {
    kernel=$(packbench list q4_0/matmul -o csv | sed -n 's/,yes,.*//p' | sed -n 1p)
    [[ $kernel ]] || skip "this CPU runs no matmul"
}

# The replay command in $stderr fails in the same words.
replays() {
    local first
    first=$(sed -n '/^WRONG/,/replay:/p' <<<"$stderr")
    holds "$first" "replay: "
    exits 1 bash -c "${first#*replay: }"
    [[ $(sed -n '/^WRONG/,/replay:/p' <<<"$stderr") == "$first" ]]
}

# Usage: rejected FORMAT/OP=FILE SYMBOL
rejected() {
    exits 1 packbench verify "q4_0/matmul/$2" --kernel "$1:$2"
    holds "$stderr" "WRONG q4_0/matmul/$2"
    replays
}

@test "a bad --columns is refused" {
    local list
    for list in 0 -1 16385 1.5 8x '' '1,' ,8 1,,8 '1 8' 99999999999999999999; do
        refuses "expected a whole number" run q4_0/matmul --columns "$list"
        holds "$stderr" --columns
    done
    refuses --columns run q4_0/matmul --columns
    refuses --columns verify q4_0/matmul --columns 8
}

@test "--columns says so when no matmul is selected, and changes no row" {
    timed tq1_0/dot/scalar_lut --columns 8 -o json
    holds "$stderr" "--columns has no effect"
    satisfies '.results | length > 0 and all(.columns == 1)'
}

@test "lists of columns add up, in order and once each, on an odd count of rows; the run reads back" {
    pick_kernel
    exits 0 packbench run "$kernel" --rows 37 --row 256 --seconds 0.01 --columns '13, 2' --columns 1,2 --dir out
    lacks "$stderr" "has no effect"
    local printed=$output
    [[ $(cells columns out/summary.csv | uniq | xargs) == "1 2 13" && -s out/columns-37x256.svg ]]
    [[ $(cells columns out/samples.csv | uniq | xargs) == "1 2 13" ]]
    exits 0 packbench report out --dir again
    [[ $output == "$printed" ]]
    diff out/report.md again/report.md
    exits 0 packbench report out -o json
    satisfies '.results | all(.size == "37x256" and .weights == 37 * 256)'
    satisfies '.results | all(.gweights_per_s * .ns_per_call / .weights / .columns - 1 | fabs < 1e-5)'
    local rate
    rate=$(jq ".results[] | select(.kernel == \"$kernel\" and .columns == 13).gweights_per_s" <<<"$output")
    exits 0 packbench export out
    satisfies ".benchmarks[] | select(.name == \"$kernel/37x256/columns:13_median\")
               | .items_per_second / 1e9 / $rate | . > 0.5 and . < 2"
}

@test "by default a matmul is timed on one shape, at 1, 8 and 512 columns" {
    pick_kernel
    exits 0 packbench run "$kernel" --row 64 --seconds 0.01 -o json
    satisfies '.results | map([.size, .columns]) | unique == [["1024x64", 1], ["1024x64", 8], ["1024x64", 512]]'
}

@test "threads share a narrow batch and a wide one, with rows that fill no whole tiles" {
    (($(nproc) > 1)) || skip "this process has one CPU"
    pick_kernel
    exits 0 packbench run "$kernel" --threads 2 --rows 71 --row 256 --columns 3,131 --seconds 0.01 -o json
    lacks "$stderr" "has no effect"
    satisfies '.results | map([.columns, .threads]) | unique == [[3, 2], [131, 2]]'
}

@test "the shipped example is right, as stored and with its repack" {
    exits 0 packbench run 'q4_0/matmul/my_*' --kernel "q4_0/matmul=$example:my_matmul" \
        --kernel "q4_0/matmul=$example:my_tiled_matmul+my_repack" --baseline my_matmul \
        "${small[@]}" --columns 1,5 -o json
    satisfies '.results | map([.variant, .columns, .repack_ns_per_weight > 0]) | sort ==
        [["my_matmul", 1, false], ["my_matmul", 5, false], ["my_tiled_matmul", 1, true], ["my_tiled_matmul", 5, true]]'
}

@test "a matmul that lacks its repack, or has one that it does not read, is wrong" {
    rejected "q4_0/matmul=$example" my_tiled_matmul
    exits 1 packbench verify q4_0/matmul/my_matmul --kernel "q4_0/matmul=$example:my_matmul+my_repack"
    holds "$stderr" ":my_matmul+my_repack"
    replays
    refuses "does not export the symbol 'absent'" verify --kernel "q4_0/matmul=$example:my_matmul+absent"
}

@test "swapped columns are caught" {
    rejected "$wrong" swaps_columns
    holds "$stderr" column
}

@test "a quantiser that truncates is caught" {
    sed 's/(int8_t)roundf(/(int8_t)(/' "$example" >truncates.c
    exits 1 cmp -s "$example" truncates.c
    rejected q4_0/matmul=truncates.c my_matmul
}

@test "a matmul that ignores the stride is caught" {
    rejected "$wrong" ignores_stride
}

@test "a matmul that counts on zeros in its scratch memory is caught" {
    rejected "$wrong" needs_clean_scratch
}

@test "a matmul that overflows only in a wide batch is caught" {
    rejected "$wrong" overflows_when_wide
    holds "$stderr" "input: extreme sums"
}

@test "a matmul that skips a column only in the large timed call is caught" {
    exits 1 packbench run q4_0/matmul/skips_columns --kernel "$wrong:skips_columns" --baseline skips_columns \
        --rows 512 --row 256 --columns 1,48 --seconds 0.01
    holds "$stderr" "column 47 of 48"
    holds "$stderr" "input: the timed call"
    holds "$stderr" "size: 512x256, 48 columns"
    holds "${stderr#*replay: }" "--columns 48"
    exits 1 bash -c "$(sed -n 's/^ *replay: //p' <<<"$stderr")"
    holds "$stderr" "column 47 of 48"
}

@test "the gate names the batch that got slower" {
    pick_kernel
    altered_build "$build" new.so "-DKERNEL=pb_${kernel//\//_}" -DOP=matmul -DEXTRA_PERCENT=600 -DFROM_COLUMNS=64
    exits 3 packbench compare "$build/libpackbench.so" new.so "$kernel" "${small[@]}" --threshold 100 -o json
    satisfies '[.results[] | select(.size | startswith("64x256")) | [.size, .verdict]] | sort ==
        [["64x256, 1 column", "same"], ["64x256, 15 columns", "same"], ["64x256, 72 columns", "slower"]]'
    exits 0 packbench compare "$build/libpackbench.so" new.so "$kernel" "${small[@]}" --threshold 100 \
        --columns 2,8 -o json
    satisfies '[.results[].size | select(startswith("64x256"))] | sort == ["64x256, 2 columns", "64x256, 8 columns"]'
}

@test "the gate fails a matmul that went wrong" {
    pick_kernel
    altered_build "$build" new.so "-DKERNEL=pb_${kernel//\//_}" -DOP=matmul -DWRONG
    exits 1 packbench compare "$build/libpackbench.so" new.so "$kernel" "${small[@]}" -o json
    satisfies ".results | map([.kernel, .verdict]) == [[\"$kernel\", \"wrong\"]]"
    exits 1 bash -c "$(sed -n 's/^ *replay: //p' <<<"$stderr")"
}
