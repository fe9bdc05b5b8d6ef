#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# Help, list, verify and doctor, and bad input of every kind.

load cli

@test "help goes to standard output and names each command, which has help of its own" {
    exits 0 packbench --help
    local usage=$output command
    for command in run verify list doctor; do
        holds "$usage" " $command "
        exits 0 packbench "$command" --help
        holds "$output" "packbench $command"
    done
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

@test "a pattern selects what is beneath it, and a family's name each of its formats" {
    exits 0 packbench list tq1_0/dot -o json
    satisfies 'length > 2 and all(.kernel | startswith("tq1_0/dot/"))'
    exits 0 packbench list 'q4/dot/scalar*' -o json
    satisfies 'map(.kernel) == ["q4_0/dot/scalar_bias", "q4_cast/dot/scalar_cast"]'
}

@test "--without masks an ISA and all that needs it, and list gives each reason" {
    exits 0 packbench list --without avx2,neon -o json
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
