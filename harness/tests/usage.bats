#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# Help, completion, list, verify and doctor, and bad input of every kind.

load cli

command_names() {
    packbench --help | awk '/^  / { print $1 }'
}

# Usage: completes WORD... Sets output to what bash would offer for the last word, and stderr to how.
completes() {
    # shellcheck disable=SC2016 # for the inner shell
    exits 0 bash -c '
        compopt() { echo "$2" >&2; }
        . "$1"
        COMP_WORDS=("$0" "${@:2}") COMP_CWORD=$(($# - 1))
        _packbench "$0" "${COMP_WORDS[-1]#[=:]}"
        printf "%s\n" "${COMPREPLY[@]}" | LC_ALL=C sort | paste -sd " "' \
        "$PACKBENCH" "$tests/../cli/completion.bash" "$@"
}

@test "help goes to standard output and names each command, which has help with examples" {
    local command
    holds "$(command_names)" "run verify list"
    for command in $(command_names); do
        exits 0 packbench "$command" --help
        holds "$output" "Usage: packbench $command"
        holds "${output#*Example}" " packbench $command"
        [[ $output == "$(packbench help "$command")" ]]
    done
    refuses "unknown command 'fly'" help fly
}

@test "--version gives a release number and a commit" {
    exits 0 packbench --version
    [[ $output =~ ^packbench\ [0-9]+\.[0-9]+\.[0-9]+\ \(commit\ [^\ ]+\)$ ]]
}

@test "the manual page holds all of each command's help" {
    exits 0 packbench --man
    exits 0 groff -man -ww -Tascii -P-cbou -rLL=300n <<<"$output"
    [[ -z $stderr ]]
    local page=$output command line
    for command in $(command_names); do
        while read -r line; do
            holds "$page" "$(sed 's/^Usage: packbench //; s/  */ /g' <<<"$line")"
        done < <(packbench help "$command" | grep -vx Options:)
    done
}

@test "bash completes commands, and only the options that a command takes" {
    completes ve
    [[ $output == verify ]]
    completes help doc
    [[ $output == doctor ]]
    completes run --se
    [[ $output == "--seconds --seed" ]]
    completes run --col
    [[ $output == --columns ]]
    completes verify --se
    [[ $output == --seed ]]
    completes fly ''
    [[ -z $output ]]
}

@test "bash completes a pattern one part at a time" {
    completes run --size l1 tq
    [[ $output == "tq1_0/ tq2_0/" && $stderr == nospace ]]
    completes list trit/
    [[ $output == "trit/pack/ trit/unpack/" ]]
    completes verify q4_0 '*/unpack/scalar_di'
    [[ $output == "*/unpack/scalar_divide */unpack/scalar_divmod" && -z $stderr ]]
    completes claims trit-7
    [[ $output == trit-7-in-11 ]]
}

@test "bash completes the values of options, also after = or a comma" {
    completes list -o ''
    [[ $output == "csv json md table" ]]
    completes list --output =
    [[ $output == "csv json md table" ]]
    completes run --size = l1,d
    [[ $output == l1,dram ]]
    completes run --without sc
    [[ $output == scalar ]]
    completes run --baseline scalar_divm
    [[ $output == scalar_divmod ]]
    completes run --kernel tq1_0/do
    [[ $output == tq1_0/dot= && $stderr == nospace ]]
    completes run --kernel tq1_0/dot = mine.c : my_dot q8_K/q
    [[ $output == q8_K/quantize/ ]]
}

@test "bash completes paths where a path goes, and nothing for a number" {
    completes run --kernel tq1_0/dot = mi
    [[ -z $output && $stderr == default ]]
    completes inspect ''
    [[ -z $output && $stderr == default ]]
    completes run --dir ''
    [[ -z $output && $stderr == dirnames ]]
    completes run --seed ''
    [[ -z $output && -z $stderr ]]
}

@test "no command, an unknown command and an unknown option are refused" {
    refuses "Usage: packbench"
    refuses "unknown command 'fly'" fly
    refuses "unknown option '--fast'" --fast
    refuses "--fast" run --fast
    refuses "--size" verify --size l1
    refuses "--size" run --size
    refuses "unexpected argument 'tq1_0'" doctor tq1_0
}

@test "a pattern that matches nothing is refused, even beside one that matches" {
    refuses "no kernel matches 'tq9_0'" run tq1_0 tq9_0
    refuses "no kernel matches 'tq1'" verify tq1
    refuses "no kernel matches ''" list ''
}

@test "an absurd size is refused" {
    local size
    for size in big -1 1e3 nan 4X l4 'l1,'; do
        refuses "unknown size" run tq1_0/dot --size "$size"
    done
    refuses "out of range" run tq1_0/dot --size 0
    refuses "out of range" run tq1_0/dot --size 99999999999999999999999G
    refuses "--size is empty" run tq1_0/dot --size ''
    refuses "too small for tq1_0 dot" run tq1_0/dot --size 1K
}

@test "a size that does not fit in memory is refused" {
    refuses "size '1T' does not fit in memory" run q4/dot --size 1T
}

@test "a CPU or a thread count that is not available is refused" {
    refuses "CPU 100000 is not available" run tq1_0/dot --cpu 100000
    refuses "--cpu -1" run tq1_0/dot --cpu -1
    refuses "--threads 0" run tq1_0/gemv --threads 0
    refuses "may use only" run tq1_0/gemv --threads "$(($(nproc --all) + 1))"
}

@test "a bad number, style or shape is refused" {
    refuses "--seed 1x: expected a whole number" run --seed 1x
    refuses "--seconds nan" run --seconds nan
    refuses "-o xml: expected table, md, csv or json" run -o xml
    refuses "not whole tq1_0 blocks" run tq1_0/dot --row 100
    refuses "--row 65792" run tq1_0/dot --row 65792
    refuses "--rows 0" run tq1_0/dot --rows 0
    refuses "give one" run tq1_0/dot --rows 4 --size l1
    refuses "multiple of 4" run tq1_0/dot --offset 2
    refuses "--offset 64" run tq1_0/dot --offset 64
}

@test "an unknown event, baseline or ISA is refused" {
    refuses "unknown event 'teapots'" run tq1_0/dot --events page-faults,teapots
    refuses "--baseline scalar_magic" run tq1_0/dot --baseline scalar_magic
    refuses "--without sse9: no such ISA" run --without sse9
    refuses "none of the selected kernels can run" run 'tq1_0/dot/scalar*' --without scalar
}

@test "a folder that cannot be written is refused" {
    touch file
    refuses "cannot write to 'file/run'" run tq1_0/dot --dir file/run
    refuses "cannot write to 'file'" run tq1_0/dot --dir file
    refuses "--dir is empty" run tq1_0/dot --dir ''
}

@test "a full standard output is an error" {
    # shellcheck disable=SC2016 # for the inner shell
    exits 2 bash -c '"$0" list >/dev/full' "$PACKBENCH"
    holds "$stderr" "cannot write to standard output"
}

@test "a closed standard stream is not taken over by another file" {
    local run="timeout 60 '$PACKBENCH' run tq1_0/dot/scalar_lut ${quickly[*]}"
    exits 0 bash -c "$run --dir first 2>&- <&-"
    holds "$output" scalar_lut
    exits 2 bash -c "$run --dir second >&-"
    holds "$stderr" "cannot write to standard output"
    [[ ${stderr//$'\n'/} != *[![:print:]]* && -s second/run.json ]]
}

@test "an option that is given twice is refused, unless it is a list or the values agree" {
    local option
    for option in ggml model dir baseline seed cpu threads row rows offset seconds output; do
        refuses "--$option is given twice, as '1' and as '2'" run "--$option" 1 "--$option=2"
    done
    refuses "--threshold is given twice" compare a b --threshold 1 --threshold 2
    timed tq1_0/dot/scalar_lut --size 20K --events page-faults --events task-clock -o json -o json
    satisfies '(.results | map(.size) | unique) == ["20K", "l1"] and (.run.events | length) == 2'
}

@test "a pattern selects what is beneath it, and a family's name each of its formats" {
    exits 0 packbench list tq1_0/dot -o json
    satisfies 'length > 2 and all(.kernel | startswith("tq1_0/dot/"))'
    exits 0 packbench list 'q4/dot/scalar*' -o json
    satisfies 'map(.kernel) == ["q4_0/dot/scalar_bias", "q4_cast/dot/scalar_cast"]'
}

@test "--without masks an ISA and all that needs it, and list gives each reason" {
    exits 0 packbench list --without avx2,neon,cuda -o json
    satisfies 'all((.runs == "yes") == (.kernel | contains("/scalar_")))'
    satisfies 'map(select(.runs == "no")) | length > 0 and all(.reason | test("masked|lacks"))'
}

@test "verify passes every kernel that runs here, and accounts for the rest" {
    exits 0 packbench list -o json
    local runnable skipped
    runnable=$(jq 'map(select(.runs == "yes")) | length' <<<"$output")
    skipped=$(jq 'map(select(.runs == "no")) | length' <<<"$output")
    exits 0 packbench verify -o json
    satisfies "length == $runnable and all(.status == \"ok\" and .inputs > 100)"
    holds "$stderr" "$runnable ok, 0 wrong, $skipped skipped"
}

@test "doctor gives a fix with each warning" {
    exits 0 packbench doctor -o json
    satisfies '["cpu", "caches", "counters", "noise"] - map(.check) == []'
    satisfies 'all((.status == "warning") == (.fix != null))'
}

@test "make refuses a kernel file that no ISA would build, and takes any name for BASE" {
    cp -r "$tests"/../../{Makefile,kernels,harness,scripts} .
    printf '#!/bin/sh\n' >scripts/deps.sh
    # shellcheck disable=SC2016 # the script's own argument
    printf '#!/bin/sh\nprintf %%s "$1"\n' >scripts/compare.sh
    exits 0 make compare "BASE=it's-\$x"
    [[ $output == "it's-\$x" ]]
    touch kernels/q8_0/sse2_mine.c
    exits 2 make -n
    holds "$stderr" "kernels/q8_0/sse2_mine.c would never be built"
}

@test "progress stays within a narrow terminal" {
    COLUMNS=30 script -qec "'$PACKBENCH' verify base3/unpack -o csv >/dev/null" /dev/null >typed
    grep -q 'done in' typed
    [[ $(tr '\r' '\n' <typed | grep -e '%' -e 'done in' | wc -L) -lt 30 ]]
}
