#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# packbench run: its options, what it prints, and its folder. No test asserts a speed.

load cli

pair='tq1_0/dot/scalar_*'

assert_whole() {
    jq -e '.format_version == 1' "$1/run.json"
    [[ -s $1/summary.csv && -s $1/samples.csv && -s $1/report.md && -s $1/report.html ]]
    [[ -z $(find . -name '.partial-*') ]]
}

# Usage: with_gnuplot SCRIPT ARGUMENT... runs packbench with that for gnuplot; 'none' is none.
with_gnuplot() {
    mkdir -p ../bin
    if [[ $1 != none ]]; then
        printf '#!/bin/sh\n%s\n' "$1" >../bin/gnuplot
        chmod +x ../bin/gnuplot
    fi
    env --default-signal=INT PATH="$PWD/../bin" "$PACKBENCH" run "${quickly[@]}" "${@:2}"
}

@test "a run ranks on standard output, reports progress on standard error, and fills a new folder" {
    timed "$pair"
    holds "$output" "tq1_0 dot, l1"
    holds "$output" "1.00x baseline"
    holds "$output" winners
    lacks "$output" Verifying
    holds "$stderr" "Verifying 2 kernels"
    assert_whole results/run-*
    holds "$stderr" "$(echo results/run-*)"
}

@test "every op is timed at each size, and plotted" {
    exits 0 packbench run 'q4/*/scalar*' '*3/*/scalar_m*' --size 16K,64K --columns 2 --seconds 0.01 --dir out
    lacks "$stderr" "Plots are missing"
    [[ $(cells op out/summary.csv | sort -u | xargs) == "dequant dot gemv matmul pack quantize unpack" ]]
    [[ $(cells size out/summary.csv | sort -u | xargs) == "16K 64K" ]]
    local plot
    for plot in out/*.svg; do
        grep -q '</svg>' "$plot"
    done
    grep -q scalar_cast out/ranking-q4-dot.svg
}

@test "the summary has the promised columns, and figures that agree with each other" {
    timed "$pair" -o json --seed 7
    satisfies '.run.seed == 7 and (.results | length == 2)'
    satisfies '("kernel format op variant isa size bytes weights threads ns_per_call gweights_per_s
        gb_per_s baseline speedup speedup_lo speedup_hi cycles_per_weight instructions_per_weight"
        | [splits("\\s+")]) - (.results[0] | keys) == []'
    satisfies '.results | all(.speedup_lo <= .speedup and .speedup <= .speedup_hi)'
    satisfies '.results | all(.gweights_per_s * .ns_per_call / .weights - 1 | fabs < 1e-5)'
    satisfies '.results | all(.gb_per_s * .ns_per_call / .bytes - 1 | fabs < 1e-5)'
    satisfies '.results[0].rank == 1 and .results[0].speedup >= .results[1].speedup'
    satisfies '.results[0].bytes <= .run.caches.l1 / 2'
}

@test "every round visits every kernel once, in a changing order" {
    timed "$pair" --dir out
    local lut mulshift
    lut=$(grep /scalar_lut, out/samples.csv | cut -d, -f3,4)
    mulshift=$(grep /scalar_mulshift, out/samples.csv | cut -d, -f3,4)
    [[ $lut == "$mulshift" && -z $(sort <<<"$lut" | uniq -d) ]]
    (($(grep /scalar_lut, out/samples.csv | cut -d, -f5 | sort -u | wc -l) > 1))
}

@test "-o csv and -o md print just what the folder holds" {
    timed "$pair" -o csv --dir csv
    [[ $output == "$(<csv/summary.csv)" ]]
    timed "$pair" -o md --dir md
    [[ $output == "$(<md/report.md)" ]]
    holds "$output" "| scalar_lut |"
}

@test "a run names no host, user or absolute path" {
    cp "$tests/fixtures/q4_dot.c" .
    USER=ann-lee LOGNAME=ann-lee CFLAGS="-I$PWD -isystem $HOME/include" \
        timed q4_0/dot/scalar_bias --kernel "q4_0/dot=$PWD/q4_dot.c:right" --dir "$PWD/out"
    grep -q q4_dot.c out/run.json
    exits 1 grep -rF -e "$BATS_TEST_TMPDIR" -e "$HOME/" -e "${PACKBENCH%/*}" -e /proc/ -e ann-lee out
    exits 1 grep -rwF -e "$(uname -n)" -e "$(id -un)" out/run.json out/report.md out/summary.csv
}

@test "a run fills an empty folder, and never overwrites" {
    mkdir out
    timed "$pair" --dir out
    assert_whole out
    cp -r out before
    exits 2 packbench run "$pair" --dir out
    holds "$stderr" "never overwrites"
    diff -r before out
}

@test "Ctrl-C while timing leaves nothing" {
    env --default-signal=INT "$PACKBENCH" run "$pair" --size l1 --seconds 60 --dir out 2>../log 3>&- &
    local program=$! ended=0
    until grep -q Timing ../log; do
        kill -0 "$program"
        sleep 0.05
    done
    kill -INT "$program"
    wait "$program" || ended=$?
    [[ $ended == 130 && -z $(ls -A) ]]
}

@test "Ctrl-C while the folder is being written leaves it whole" {
    # shellcheck disable=SC2016 # for the mock
    exits 130 with_gnuplot 'kill -INT $PPID; echo "<svg></svg>"' "$pair" --dir out
    assert_whole out
}

@test "a run that is killed while it writes does not block its folder" {
    mkdir out
    # shellcheck disable=SC2016 # for the mock
    exits 137 with_gnuplot 'kill -KILL $PPID' "$pair" --dir out
    [[ $(ls -A out) == .partial-* ]]
    exits 2 flock out/.partial-* "$PACKBENCH" run "$pair" --dir out
    holds "$stderr" "it holds '.partial-"
    timed "$pair" --dir out
    assert_whole out
}

@test "a failed write leaves nothing" {
    local limit_files
    limit_files="$(command -v prlimit) --pid \$PPID --fsize=1024; printf '<svg>%2000s</svg>' ''"
    exits 2 with_gnuplot "$limit_files" "$pair" --dir out
    holds "$stderr" "cannot write"
    [[ -z $(ls -A) ]]
    mkdir empty
    exits 2 with_gnuplot "$limit_files" "$pair" --dir empty
    [[ -z $(ls -A empty) ]]
}

@test "a file size limit too low to verify under blames no kernel" {
    exits 2 prlimit --fsize=4096 "$PACKBENCH" run "$pair" "${quickly[@]}" --dir out
    holds "$stderr" ulimit
    lacks "$stderr" WRONG
    [[ -z $(ls -A) ]]
}

@test "with gnuplot missing, failing or cut short, the tables are still written" {
    local script
    for script in none 'echo broken >&2; exit 1' 'echo "<svg>"'; do
        exits 0 with_gnuplot "$script" "$pair" --dir out
        holds "$stderr" "Plots are missing"
        assert_whole out
        [[ -z $(find out -name '*.svg') ]]
        rm -r out
    done
}

@test "cycles are counted, or else their cells are empty and the cause is said once" {
    timed "$pair" --dir out
    local counts
    counts=$(cells cycles_per_weight out/summary.csv && cells instructions_per_weight out/summary.csv)
    if [[ $(jq -r .cycles_source out/run.json) == pmu ]]; then
        awk '!($1 > 0) { exit 1 }' <<<"$counts"
        lacks "$stderr" "Not counting cycles"
    else
        [[ -z $counts && -z $(cells cycles out/samples.csv) ]]
        [[ $(grep -c "Not counting cycles, instructions" <<<"$stderr$output") == 1 ]]
    fi
}

@test "--events adds a column for each, filled unless the run says why not" {
    timed "$pair" --events task-clock,cycles,task-clock -o json --dir out
    satisfies '.run.events == ["task-clock"] and (.results | all(has("task-clock_per_weight")))'
    satisfies '(.results | all(.["task-clock_per_weight"] > 0)) !=
               (.run.warnings | any(test("Not counting.*task-clock")))'
    [[ $(head -n 1 out/samples.csv) == *,cycles,instructions,task-clock ]]
}

@test "the family's baseline is timed even if no pattern selects it" {
    timed fixed3/unpack/scalar_lut -o json
    satisfies '.results | length == 2 and all(.baseline == "base3/unpack/scalar_divmod")'
}

@test "--baseline chooses what speedups are against" {
    timed tq1_0/dot/scalar_mulshift --baseline scalar_lut -o json
    satisfies '.results | length == 2 and all(.baseline == "tq1_0/dot/scalar_lut")'
    satisfies '.results[] | select(.variant == "scalar_lut") | .speedup == 1'
}

@test "--without keeps masked kernels out of a run, which says so" {
    timed q4_0/dequant --without avx2 --without neon -o json
    satisfies '(.results | all(.isa == "scalar")) and .run.cpu.masked == "avx2 neon"'
    holds "$stderr" Skipped
}

@test "--threads applies to gemv and matmul alone" {
    (($(nproc) > 1)) || skip "this process has one CPU"
    exits 0 packbench run 'tq2_0/*/scalar_shift' --threads 2 --rows 64 --columns 3 --seconds 0.01 -o json
    satisfies '.results | map({(.op): .threads}) | add == {dequant: 1, dot: 1, gemv: 2, matmul: 2}'
}

@test "a default batch that would take minutes is left out, and says so" {
    exits 0 packbench run q1_0/matmul/scalar_lut --rows 2112 --seconds 0.01 -o json
    satisfies '.results | map(.columns) == [1, 8]'
    holds "$stderr" "Name them with --columns"
}

@test "--rows, --row and --offset set the shape" {
    exits 0 packbench run tq2_0/gemv --rows 37 --row 768 --offset 12 --seconds 0.01 -o json
    satisfies '.run.offset == 12'
    satisfies '.results | all(.size == "37x768" and .weights == 37 * 768 and .row_weights == 768)'
    satisfies '.results | all(.bytes == 37 * (3 * 66 + 4) + 3 * 292)'
}

@test "with little memory, a default size is left out and says so" {
    [[ ! ${ASAN_OPTIONS-} ]] || skip "ASan cannot start with a limit on its address space"
    limited() { (ulimit -v 470000 && packbench "$@"); }
    exits 0 limited run "q4/gemv/*" --seconds 0.01 -o json
    satisfies '.results | map(.size) | index("l2") and (index("dram") | not)'
    holds "$stderr" "Left out the largest size: size 'dram' does not fit in memory"
}
