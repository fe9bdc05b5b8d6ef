#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats and cli.bash set these; awk and jq expand their own
# packbench report, on runs derived from the q4 dot and gemv rows of the reference run.

load cli

reference=$tests/../../results/reference-zen3

# Usage: derive FOLDER DAY [JQ-FILTER [AWK-RULES]]. The rules see a row's cells by name, in cell[].
# The bias wins every dot outright, whether or not the reference run has a tie there.
derive() {
    mkdir "$1"
    jq --arg day "$2" 'del(.rows) | .date = "2030-01-\($day)T00:00:00Z" | .build.commit = "c\($day)"'" | ${3:-.}" \
        "$reference/run.json" >"$1/run.json"
    LC_ALL=C awk -F, '
        function scale(factor) {
            cell["gweights_per_s"] *= factor; cell["ns_per_call"] /= factor
            cell["speedup"] *= factor; cell["speedup_lo"] *= factor; cell["speedup_hi"] *= factor
        }
        NR == 1 { split($0, names); print; next }
        { for (i in names) cell[names[i]] = $i; kernel = cell["kernel"]; size = cell["size"] }
        cell["family"] != "q4" || cell["op"] !~ /dot|gemv/ { next }
        cell["op"] == "dot" { cell["rank"] = kernel == "q4_0/dot/avx2_bias" ? 1 : cell["rank"] + 1 }
        '"${4:-}"'
        { for (i = 1; i <= NF; i++) printf "%s%s", cell[names[i]], i < NF ? "," : "\n" }' \
        "$reference/summary.csv" >"$1/summary.csv"
}

other_cpu='.cpu.name = "Other CPU"'
cast_wins_in_l2='size == "l2" && cell["op"] == "dot" {
    cell["rank"]++; if (kernel == "q4_cast/dot/avx2_cast") { scale(2); cell["rank"] = 1 } }'
without_ggml='cell["isa"] == "ggml" { next }
    { cell["baseline"] = "q4_0/" cell["op"] "/scalar_bias"; cell["speedup"] *= 10 }'
slower='kernel == "q4_0/dot/scalar_bias" { scale(0.5) }'

reported() {
    exits 0 packbench report "$@"
    lacks "$stderr" "Plots are missing"
}

# Usage: changes_are 'COMMIT KERNEL VERDICT'..., for the JSON in $output.
changes_are() {
    diff <(jq -r '.changes[] | "\(.commit) \(.kernel) \(.verdict)"' <<<"$output" | sort -u) \
        <(printf '%s\n' "$@" | sort | grep .)
}

assert_self_contained() {
    grep -q '<svg' "$1"
    exits 1 grep -E '<script|<link|<img|src=|@import|href=.[^#]' "$1"
    [[ -z $(grep -oE " id ?= ?['\"][^'\"]*" "$1" | sort | uniq -d) ]]
    [[ -z $(comm -23 <(grep -oP "href=.#\K[^'\"]*" "$1" | sort -u) <(grep -oP " id=.\K[^'\"]*" "$1" | sort -u)) ]]
}

@test "one run is reported again as it was, in a folder that is not a run" {
    timed 'tq1_0/dot/scalar_*' --dir run
    local printed=$output
    assert_self_contained run/report.html
    reported run --dir again
    [[ $output == "$printed" ]]
    diff run/report.md again/report.md
    [[ $(cd again && echo *) == "ranking-tq1_0-dot.svg report.html report.md" ]]
    reported run -o csv
    [[ $output == "$(<run/summary.csv)" && -s $(echo results/report-*/report.html) ]]
}

@test "a page has the answer before the details" {
    derive a 01
    reported a --dir out
    assert_self_contained out/report.html
    holds "$(sed '/<table/q' out/report.html)" "q4 dot: q4_0 avx2_bias is"
}

@test "several machines show where the winner changes" {
    derive a 01
    derive b 02 "$other_cpu" "$cast_wins_in_l2"
    reported a b --dir out
    holds "$output" "changes with the machine in 1 of 2 tasks"
    holds "$output" "q4 dot in l2: q4_0 avx2_bias wins on A, but on B q4_cast avx2_cast is"
    holds "$output" "l2 q4_cast avx2_cast"
    holds "$output" "B: Other CPU"
    [[ -z $(awk 'length > 80' <<<"$output") ]]
    assert_self_contained out/report.html
    grep -q 'Other CPU' out/machines-q4-dot.svg
    holds "$(<out/report.md)" "(machines-q4-dot.svg)"
    reported a b -o csv
    [[ $output == "$(<out/techniques.csv)" && ! -e out/changes.csv ]]
}

@test "a tie is no change of winner" {
    derive a 01
    derive b 02 "$other_cpu" 'size == "l2" && cell["op"] == "dot" && cell["isa"] == "avx2" {
        cell["rank"] = 1; if (cell["format"] == "q4_cast") scale(1.2) }'
    reported a b
    holds "$output" "changes with the machine in 0 of 2 tasks"
}

@test "speedups across machines are over one kernel, whatever the baselines" {
    derive a 01
    derive b 02 "$other_cpu" "$without_ggml"
    reported a b -o json
    satisfies '.techniques | map(.reference) | unique == ["q4_0/dot/scalar_bias", "q4_0/gemv/scalar_bias"]'
    satisfies '.techniques | map(select(.kernel == "q4_0/dot/avx2_bias" and .size == "l1").speedup)
               | length == 2 and (.[0] / .[1] - 1 | fabs < 1e-4)'
}

@test "machines are compared only at the same threads and row length" {
    derive a 01
    derive b 02 "$other_cpu" '{ if (cell["op"] == "dot") cell["row_weights"] = 256; else cell["threads"] = 2 }'
    reported a b
    holds "$output" "none can be compared"
    holds "$output" "l1, row 256"
    holds "$output" "dram, 2 threads"
}

@test "a machine is judged by its latest run, unless that is a selection" {
    derive a1 01
    derive a2 02 . 'kernel == "q4_0/dot/avx2_bias" { scale(1.01) }'
    derive a3 03 . 'cell["variant"] !~ /scalar_bias|ggml$/ { next }'
    derive b 04 "$other_cpu"
    reported a3 b a1 a2 -o json --dir out
    satisfies '.machines | map(.runs) == [3, 1]'
    satisfies '.techniques | map(.machine + .commit) | unique == ["Ac02", "Bc04"]'
    [[ -s out/history-A-q4-dot.svg && -s out/machines-q4-dot.svg && ! -e out/history-B-q4-dot.svg ]]
}

@test "a history marks what got slower or faster, in order of date, but not drift" {
    derive a 01
    derive b 02 . '{ cell["gweights_per_s"] *= 0.7; cell["ceiling_gweights_per_s"] *= 0.7 }'
    derive c 03 . "$slower"
    derive d 04
    reported d b c a -o json --dir out
    changes_are "c03 q4_0/dot/scalar_bias slower" "c04 q4_0/dot/scalar_bias faster"
    satisfies '.changes | map(select(.verdict == "slower").change - 1 | fabs < 0.01) | length == 4 and all'
    assert_self_contained out/report.html
    grep -q '>slower<' out/history-A-q4-dot.svg
    exits 1 grep -q '>slower<' out/history-A-q4-gemv.svg
    holds "$(sed '/<table/q' out/report.html)" "(2030-01-04 00:00 c04): 1 kernel faster. q4_0/dot/scalar_bias takes 50% less"
    reported a b c d -o csv
    [[ $output == "$(<out/changes.csv)" ]]
}

@test "a history marks kernels that appear, vanish or go wrong, once each" {
    local no_cast='kernel == "q4_cast/dot/scalar_cast" { next }' no_bias='kernel == "q4_0/dot/avx2_bias" { next }'
    derive a 01 . "$no_cast"
    derive b 02 '.wrong_kernels = ["q4_0/dot/avx2_bias"]' "$no_bias"
    derive c 03 '.wrong_kernels = ["q4_0/dot/avx2_bias"]' "$no_bias $no_cast"
    derive d 04 . "$no_cast"
    reported a b c d -o json
    changes_are "c02 q4_cast/dot/scalar_cast new" "c02 q4_0/dot/avx2_bias wrong" \
        "c03 q4_cast/dot/scalar_cast vanished" "c04 q4_0/dot/avx2_bias was wrong"
    satisfies '.changes | length == 4'
}

@test "a run of a selection, or on more threads, changes nothing and hides nothing" {
    derive a 01
    derive b 02 . 'cell["op"] == "dot" { next }'
    derive c 03 . 'cell["op"] == "dot" { next } { cell["threads"] = 2 } cell["isa"] == "avx2" { scale(2) }'
    derive d 04 . "$slower"
    reported a b c d -o json
    changes_are "c04 q4_0/dot/scalar_bias slower"
    reported a b
    holds "$output" "no kernel changed"
    holds "$output" "It timed only"
}

@test "runs with too little in common are not said to be unchanged" {
    local pair='kernel !~ /q4_0.dot.(scalar_bias|ggml)/ { next }'
    derive a 01 . "$pair"
    derive b 02 . "$pair $slower"
    reported a b
    holds "$output" "could hide a change"
    lacks "$output" "no kernel changed"
}

@test "a long history keeps its changes in a plot that stops growing" {
    local day
    derive run-0 01 . 'size != "l1" || cell["op"] != "dot" { next }'
    derive slow 01 . 'size != "l1" || cell["op"] != "dot" { next }'"$slower"
    local facts
    facts=$(<run-0/run.json)
    for day in {1..400}; do
        mkdir "run-$day"
        echo "${facts/2030-/$((2030 + day))-}" >"run-$day/run.json"
        ln run-0/summary.csv "run-$day"
    done
    ln -f slow/summary.csv run-123
    reported run-{0..127} --dir short
    reported run-* --dir long
    holds "$output" "Of all 401 runs, 2 brought a change"
    grep -q '>slower<' long/history-A-q4-dot.svg
    (($(wc -c <long/report.html) < $(wc -c <short/report.html) * 11 / 10))
}

@test "what a glob catches beside runs is left out, with a note" {
    mkdir results
    derive results/a 01
    derive results/b 02
    cp -r results/a results/copy
    touch results/README.md
    reported results/a
    reported results/* ./results/b/ -o json
    satisfies '.machines | map(.runs) == [2]'
    holds "$stderr" "'results/README.md': it is not a run folder"
    holds "$stderr" "'results/copy': that run was already given"
    holds "$stderr" "'results/report-"
}

@test "bad input is refused, and leaves no folder" {
    refuses "at least one run" report
    refuses "does not exist" report absent
    mkdir empty
    refuses "no run to report on" report empty
    derive a 01
    derive b 02
    exits 2 packbench report a --dir b
    holds "$stderr" "never overwrites"
    rm b/run.json
    exits 2 packbench report a b
    holds "$stderr" "no run.json"
    [[ $(echo *) == "a b empty" && $(ls b) == summary.csv ]]
}

@test "without gnuplot the tables are still written" {
    derive a 01
    derive b 02
    exits 0 env PATH=/nonexistent "$PACKBENCH" report a b --dir out
    holds "$stderr" "Plots are missing"
    holds "$(<out/report.html)" "Plots are missing"
    lacks "$(<out/report.md)" .svg
}

@test "names stay text in plots, pages, Markdown, the terminal and file names" {
    # Each would be markup, a command, or a broken file somewhere.
    export NAME='<b>&#xZ;|`touch ran`$(touch ran)\n]]> id='\''x'
    local cpu='.cpu.name = "# " + env.NAME + "\"\u001b[2J" | .build.commit = env.NAME | .gpu.name = "Some GPU"'
    local rename='{ cell["family"] = "<..*" sprintf("%0300d", 0); cell["size"] = "../" size ENVIRON["NAME"] }
        cell["variant"] == "avx2_bias" { cell["variant"] = ENVIRON["NAME"] "\033"; cell["kernel"] = kernel ENVIRON["NAME"] }'
    derive a 01 "$cpu" "$rename"
    derive b 02 "$cpu" "$rename $slower"
    derive c 03 "$other_cpu" "$rename"
    local runs svg
    for runs in a 'a b c'; do
        # shellcheck disable=SC2086 # a list
        reported $runs --dir out
        holds "$output" "$NAME"
        holds "$output" "Some GPU"
        lacks "$output$(cat out/report.*)" $'\033'
        lacks "$(sed 's/<summary><b>//' out/report.html)" '<b>'
        holds "$(<out/report.html)" '&lt;b&gt;&amp;#xZ;|`touch ran`'
        holds "$(<out/report.md)" '\<b\>\&#xZ;\|\`touch ran\`'
        [[ $(grep -c '^# ' out/report.md) == 1 ]]
        assert_self_contained out/report.html
        for svg in out/*.svg; do
            [[ $svg =~ ^out/[A-Za-z0-9._-]+$ ]]
            holds "$(xmllint --nonet --xpath 'string(/)' "$svg")" "$NAME"
        done
        rm -r out
        [[ $(echo *) == "a b c" ]]
    done
}

@test "a leading = stays text in CSV, and bytes that are not UTF-8 reach no output" {
    derive a 01 '.cpu.name = "=1+1"'
    derive b 02 "$other_cpu"
    touch $'caf\xe9'
    reported ./* -o csv --dir ../out
    holds "$output" "A,'=1+1,"
    holds "$stderr" "./caf�"
    holds "$(<../out/report.md)" "A: =1+1"
    derive c 03 . '{ cell["variant"] = "caf\351" }'
    exits 2 packbench report c
    holds "$stderr" "not UTF-8"
}

@test "paragraphs wrap to a narrow terminal" {
    derive a 01
    derive b 02
    COLUMNS=40 reported a b
    holds "$output" "no kernel changed"
    [[ -z $(awk 'length > 40' <<<"$output") ]]
}
