#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# What is timed is checked, and no figure is bent by the machine. No test asserts a speed.

load cli

setup_file() {
    cc -O1 -shared -fPIC -o "$BATS_FILE_TMPDIR/cheats.so" "$tests/fixtures/cheats.c" -lm
}

teardown() {
    [[ ! ${hog-} ]] || kill "$hog"
}

# Usage: with STATUS OP SYMBOL ARGUMENT...
with() {
    exits "$1" packbench run "q8_0/$2/scalar_widen" --kernel "q8_0/$2=$BATS_FILE_TMPDIR/cheats.so:$3" \
        --seconds 0.01 -o json "${@:4}"
}

# Usage: caught PHRASE OP SYMBOL ARGUMENT... It verifies, fails when timed, and fails again on replay.
caught() {
    exits 0 packbench verify "q8_0/$2/$3" --kernel "q8_0/$2=$BATS_FILE_TMPDIR/cheats.so:$3"
    with 1 "${@:2}"
    holds "$stderr" "$1"
    satisfies "(.results | map(.variant) | unique) == [\"scalar_widen\"] and .run.wrong_kernels == [\"q8_0/$2/$3\"]"
    exits 1 bash -c "$(sed -n 's/^ *replay: //p' <<<"$stderr")"
    holds "$stderr" "$1"
}

# Sets cpu to one that a busy loop is pinned to.
start_hog() {
    cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
    taskset -c "$cpu" sh -c 'while :; do :; done' 3>&- &
    hog=$!
}

@test "a kernel that skips work only in the timed call is wrong" {
    caught "got -nan input: the timed call" dequant stops_early --size 16K,4M
    caught "row 0: expected" gemv drops_a_block --rows 2 --row 64000
    caught "right on earlier calls" dequant tires --rows 32
}

@test "a kernel that keeps a result for the next timed call is wrong" {
    caught "depends on earlier calls" gemv ignores_new_weights --rows 320 --row 256
    caught "depends on earlier calls" gemv ignores_new_activations --rows 320 --row 256
}

@test "a kernel that spoils its caller's state only in the timed call is wrong" {
    caught "leaves the rounding mode" dequant rounds_down --rows 32
}

@test "a kernel that races only on the timed threads is wrong" {
    (($(nproc) > 1)) || skip "this process has one CPU"
    caught "on 2 threads" gemv shares_scratch --rows 640 --row 256 --threads 2
}

@test "a rate that no hardware could reach is an error" {
    [[ $(packbench list '*/auto*') == *yes* ]] || skip "this CPU has no bare loop to read with"
    caught "too fast to be true" gemv coasts --rows 320 --row 32768
}

@test "claims check the timed call too" {
    [[ $PACKBENCH != */sanitized/* ]] || skip "a model's matrices take sanitized kernels minutes"
    exits 1 packbench claims trit-inference --seconds 0.01 \
        --kernel "q4_0/matmul=$BATS_FILE_TMPDIR/cheats.so:skips_large_matrices"
    holds "$stderr" "WRONG q4_0/matmul/skips_large_matrices"
    holds "$stderr" "the timed call"
    local size
    size=$(grep '^  size: ' <<<"$stderr")
    exits 1 bash -c "$(sed -n 's/^ *replay: //p' <<<"$stderr")"
    [[ $(grep '^  size: ' <<<"$stderr") == "$size" ]]
}

@test "a kernel that learns its input is timed on fresh values" {
    with 0 dequant learns --rows 1 --row 3200
    satisfies '.results[] | select(.variant == "learns") | .values == "fresh"'
}

@test "a long call is not charged for another process's turns" {
    start_hog
    with 0 gemv takes_20_ms --rows 320 --row 256 --cpu "$cpu"
    # Its own clock sets its length. With the other process's turns it would read 40 ms.
    satisfies '.results[] | select(.variant == "takes_20_ms") | .ns_per_call < 26e6'
}

@test "threads that keep losing a CPU give no figure, and status 4" {
    (($(nproc) > 1)) || skip "this process has one CPU"
    start_hog
    with 4 gemv takes_20_ms --rows 640 --row 256 --threads 2 --cpu "$cpu"
    holds "$stderr" "Cannot tell for 1 of 1 groups"
    [[ -z $output ]]
}

@test "a repacked gemv is timed only where its tile runs" {
    exits 0 packbench list 'tq2_0/gemv/*_repack' -o json
    [[ $output == *'"yes"'* ]] || skip "this CPU runs no repacked gemv"
    exits 0 packbench run tq2_0/gemv --size 16K,64K --seconds 0.01 -o json
    satisfies '[.results[] | select(.variant | endswith("_repack")).size] | unique == ["64K"]'
    holds "$stderr" "Not timed at size 16K, whose rows do not fill their tiles: tq2_0/gemv/"
}

@test "an option that has no effect says so" {
    timed tq1_0/dequant/scalar_lut --row 512
    holds "$stderr" "--row has no effect"
    exits 0 packbench claims trit-density --kernel "q8_0/gemv=$BATS_FILE_TMPDIR/cheats.so:coasts"
    holds "$stderr" "No selected claim uses q8_0/gemv/coasts"
    (($(nproc) > 1)) || return 0
    timed tq1_0/dot/scalar_lut --threads 2
    holds "$stderr" "--threads has no effect"
}
