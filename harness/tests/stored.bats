#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats and cli.bash set these; sed and jq have a $ of their own
# Stored runs: damaged ones are refused, and whole ones are exported.

load cli

version_1=$tests/fixtures/run-version-1

# Usage: edit FILE COMMAND... Makes ./run the version 1 run, with one file passed through COMMAND.
edit() {
    rm -rf run && cp -r "$version_1" run
    "${@:2}" <"$version_1/$1" >"run/$1"
}

# Usage: damage FILE LINE CAUSE COMMAND...
damage() {
    edit "$1" "${@:4}"
    is_refused_at "$1" "$2" "$3"
}

is_refused_at() {
    exits 2 packbench export run
    holds "$stderr" "run/$1, line $2: "
    holds "$stderr" "$3"
    [[ -z $output ]]
}

@test "export gives a repetition for each process, and their aggregates" {
    exits 0 packbench export "$version_1"
    satisfies '.context | .json_schema_version == 1 and .date == "2027-01-02T12:18:37Z" and .caches[1].size == 524288'
    satisfies '.benchmarks | length == 6 * 13 and all(.time_unit == "ns" and .cpu_time == .real_time and .iterations >= 1)'
    # At this size each process has one round, whose samples cover part of the working set or more.
    local times
    times=$(awk -F, '$1 == "tq2_0/dot/avx2_shift" && $2 == "8M" { printf "%.3f\n", $7 / $6 * 32374784 }' \
        "$version_1/samples.csv" | jq -sc .)
    output=$(jq --argjson times "$times" '{$times, own: .benchmarks | map(select(.run_name == "tq2_0/dot/avx2_shift/8M"))}' <<<"$output")
    satisfies '.own | map(.repetition_index // .aggregate_name) == [range(9), "mean", "median", "stddev", "cv"]'
    satisfies '.own[10].name == "tq2_0/dot/avx2_shift/8M_median"'
    satisfies '(.times | add / 9) as $mean | (.times | map(pow(. - $mean; 2)) | add / 8 | sqrt) as $deviation |
        [.times + [$mean, 587208, $deviation, $deviation / $mean], (.own | map(.real_time))] |
        transpose | all(.[0] / .[1] - 1 | fabs < 1e-5)'
    satisfies '.own[10] | (.items_per_second / 55.13342e9 - 1 | fabs < 1e-5) and (.bytes_per_second / 14.27588e9 - 1 | fabs < 1e-5)'
}

@test "samples that a spreadsheet sorted, and a date in another zone, export the same" {
    edit samples.csv awk 'NR == 1 { print; fflush(); next } { print | "sort -r" }'
    sed -i 's/12:18:37Z/13:18:37+01:00/' run/run.json
    exits 0 packbench export run
    [[ $output == "$(packbench export "$version_1")" ]]
}

@test "every reference run opens, and so does a new one" {
    local folder
    timed q4_0/dot/scalar_bias --dir new
    jq -e '.rows["summary.csv"] == 1' new/run.json
    for folder in new "$tests"/../../results/reference-*; do
        if [[ $folder != new && ! -e $folder/samples.csv ]]; then # kept only for its summary
            exits 0 packbench report "$folder" -o json
            satisfies ".results | length == $(cells kernel "$folder/summary.csv" | wc -l)"
            continue
        fi
        packbench export "$folder" >exported.json
        [[ $(jq '.benchmarks | map(.run_name) | unique | length' exported.json) == \
            "$(cells kernel "$folder/summary.csv" | wc -l)" ]]
    done
}

@test "an ambiguous summary is refused" {
    damage summary.csv 1 "two columns are named 'speedup'" sed '1s/caveat/Speedup/'
    damage summary.csv 1 "no column 'weights'" sed '1s/,weights,/,w,/'
    damage summary.csv 4 "also on line 3" sed '3p;$d'
    damage summary.csv 3 "'1,016' is ambiguous" sed '3s/1016224/"1,016"/'
    damage summary.csv 2 "'16.352' is not a whole number" sed '2s/16352/16.352/'
    damage summary.csv 3 "'1.84E+06' is rounded" sed '3s/1838592/1.84E+06/'
    damage summary.csv 2 "disagree" sed '2s/1852.218/1852218/'
    damage summary.csv 2 "the header has only 33" sed '2s/1852.218/1852,218/;2s/^/,/'
}

@test "a damaged summary is refused, at the line that an editor shows" {
    damage summary.csv 7 "speedup 'n/a' is not a plain number" sed 's/34.0386/n\/a/;s/$/\r\n\r/'
    damage summary.csv 5 "is empty" sed '2s/,,0$/,"a\nb",0/;4s/746.1145//'
    damage summary.csv 4 "ns_per_call is 0" sed 's/746.1145/0/'
    damage summary.csv 4 "out of range" sed 's/746.1145/1e300/'
    damage summary.csv 4 "'?[2J'" sed 's/746.1145/\x1b[2J/'
    damage summary.csv 2 "not UTF-8" sed '2s/,,0$/,\xe9,0/'
    damage summary.csv 2 "quotation mark" sed '2s/,l1,/,l"1,/'
    damage summary.csv 2 "cannot hold '/'" sed '2s|,q4,|,../q4,|'
    damage summary.csv 4 "baseline tq2_0/dot/scalar_shift has no row" sed '5s/scalar_shift/other/'
    damage summary.csv 1 "UTF-8" iconv -f UTF-8 -t UTF-16
}

@test "a truncated file is refused, wherever it is cut" {
    damage summary.csv 1 "no rows" true
    damage summary.csv 1 "no rows" head -n 1
    damage summary.csv 7 "the row is truncated" head -c -30
    damage summary.csv 7 "truncated inside page-faults_per_weight" head -c -2
    damage summary.csv 7 "never closed" sed '$s/0$/"0/'
    damage summary.csv 5 "ends after 4 rows, and run.json says it has 6" head -n 5
    damage samples.csv 243 "ends after 242 rows" head -n -1
    damage run.json 4 "truncated" head -n 3
}

@test "a run without row counts is checked against its samples" {
    edit run.json jq 'del(.rows)'
    exits 0 packbench export run
    head -n 5 "$version_1/summary.csv" >run/summary.csv
    is_refused_at summary.csv 5 "at size 8M, which samples.csv has"
    cp "$version_1/summary.csv" run
    head -n -6 "$version_1/samples.csv" >run/samples.csv
    is_refused_at samples.csv 238 "8 rounds of tq2_0/dot/avx2_shift at size 8M"
}

@test "samples that repeat or are of another run are refused" {
    damage samples.csv 244 "this round of q4_0/dequant/scalar_bias" sed '$s|.*|q4_0/dequant/scalar_bias,l1,0,0,0,1,1,,,0|'
    damage samples.csv 2 "has no row in summary.csv" sed '2s|^[^,]*|a/b/c|'
}

@test "a newer or damaged run.json is refused" {
    damage run.json 2 "format version 2 needs a newer packbench" jq '{format_version: 2}'
    damage run.json 1 "format_version is missing" jq '[]'
    damage run.json 3 "date must be a date" jq '.date = "today"'
    damage run.json 4 "cpu/name is missing" jq 'del(.cpu.name)'
    damage run.json 28 "events must be a list of text" jq '.events = [1]'
    damage run.json 28 "more than 16 events" jq '.events = [range(17) | tostring]'
    damage run.json 25 "duplicate" sed '/"seed"/p'
}

@test "what is not a run, or is too large, is refused" {
    refuses "name one run folder" export
    refuses "only JSON" export "$version_1" -o csv
    refuses "does not exist" export nowhere
    refuses "holds no run.json" export .
    packbench claims trit-density --dir claims >/dev/null
    refuses "timed no kernel" export claims
    edit summary.csv cat
    truncate -s 17M run/summary.csv
    exits 2 packbench export run
    holds "$stderr" "over the limit of 16 MiB"
    rm run/summary.csv && mkfifo run/summary.csv
    exits 2 packbench export run
    holds "$stderr" "not a regular file"
}
