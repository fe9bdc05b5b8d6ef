#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats and cli.bash set these; awk and jq expand their own
# Stored runs of a matmul, with made-up figures: reading, reporting, plotting and comparing them.

load cli

# Usage: [SIZES=LIST] [BATCHES=LIST] invent FOLDER DAY [AWK-RULES [JQ-FILTER]]
# The rules see format, variant, size and columns, and may change rate, or drop the row by `next`.
# The first kernel that is left in a group is its baseline. ggml_repack is the faster of ggml's two
# from 8 columns.
invent() {
    mkdir "$1"
    local format size columns
    for size in ${SIZES:-l2}; do
        for format in q2_0 tq2_0; do
            for columns in ${BATCHES:-1 8 512}; do
                printf "$format $size $columns %s\n" 'ggml 20' "ggml_repack $((columns < 8 ? 10 : 50))" \
                    'scalar_plain 2' 'avx2_lanes 40' "avx512_repack $((columns < 8 ? 60 : 100))"
            done
        done
    done | LC_ALL=C awk -v OFS=, -v samples="$1/samples.csv" '
        function flush(i, j, rank, ns) {
            for (i = 0; i < count; i++) {
                rank = 1
                for (j = 0; j < count; j++) rank += rates[j] > rates[i]
                ns = weights * of[3] / rates[i]
                print kernels[i], of[1], "matmul", variants[i], isas[i], of[2], weights / 4, weights, 1, ns, rates[i],
                    weights / 4 / ns, kernels[0], rates[i] / rates[0], rates[i] / rates[0] * 0.99,
                    rates[i] / rates[0] * 1.01, of[1], rank, 2, 4096, "multiply", 400, rates[i] / 400, 400, of[3]
                for (j = 0; j < 2; j++) print kernels[i], of[2], j, j, i, weights * of[3], int(ns), of[3] >samples
            }
            count = 0
        }
        BEGIN {
            count = 0
            print "kernel,format,op,variant,isa,size,bytes,weights,threads,ns_per_call,gweights_per_s,gb_per_s," \
                "baseline,speedup,speedup_lo,speedup_hi,family,rank,rounds,row_weights,ceiling," \
                "ceiling_gweights_per_s,ceiling_share,multiply_gweights_per_s,columns"
            print "kernel,size,process,round,position,weights,ns,columns" >samples
        }
        { format = $1; size = $2; columns = $3; variant = $4; rate = $5 * (format == "q2_0" ? 1 : 1.5) }
        variant == "scalar_plain" && columns >= 512 { next }
        '"${3:-}"'
        group != $1 " " $2 " " $3 { flush(); group = $1 " " $2 " " $3; split(group, of, " ") }
        { weights = $2 == "dram" ? 2048000 : 409600; kernels[count] = format "/matmul/" variant; variants[count] = variant
          isas[count] = variant; sub(/_.*/, "", isas[count]); rates[count++] = rate }
        END { flush() }' >"$1/summary.csv"
    jq --arg day "$2" 'del(.rows) | .events = [] | .date = "2030-01-\($day)T00:00:00Z"'" | ${4:-.}" \
        "$tests/fixtures/run-version-1/run.json" >"$1/run.json"
}

no_ggml='variant ~ /^ggml/ { next }'
slower_at_8='format == "q2_0" && variant == "avx2_lanes" && columns == 8 { rate /= 2 }'

reported() {
    exits 0 packbench report "$@"
    lacks "$stderr" "Plots are missing"
}

# Usage: texts SVG. One on each line.
texts() {
    xmllint --nonet --xpath '//*[local-name() = "text"]//text()[normalize-space()]' "$1"
}

@test "batches share one table, with microseconds and GFLOPS, that fits a terminal" {
    invent a 01
    reported a --dir out
    [[ $(grep -c '^q2_0 matmul' <<<"$output") == 1 && -z $(awk 'length > 80' <<<"$output") ]]
    holds "$output" "1: us GFLOPS 8: us GFLOPS 512: us GFLOPS avx512_repack 6.83 * 120 32.8 * 200 2097 * 200"
    holds "$output" "scalar_plain 205 4.00 1638 4.00 (ceiling) 1.02 800"
    holds "$(<out/report.md)" "| ggml | 20.5 | 40.0 | baseline | 164 | 40.0 | baseline |"
    holds "$(<out/report.html)" "q2_0 matmul, l2, 8 columns ("
}

@test "one batch alone is ranked in full, and many go on in another table" {
    BATCHES=8 invent a 01
    reported a --dir out
    holds "$output" "q2_0 matmul, l2, 8 columns ("
    holds "$output" "Gw/s us GFLOPS speedup interval ceiling 1 avx512_repack 100 32.8 200 5.00x 4.95-5.05 25%"
    [[ -z $(find out -name 'columns-*') ]]
    lacks "$(<out/report.md)" "by batch size"
    BATCHES='1 2 4 8 16 64 512' invent b 01
    reported b
    holds "$output" "8: us GFLOPS 16: us GFLOPS 64: us GFLOPS"
    holds "$output" "512: us GFLOPS avx512_repack 2097"
    [[ -z $(awk 'length > 80' <<<"$output") ]]
}

@test "a headline is against the fastest of ggml's variants in each batch" {
    invent a 01
    reported a -o md
    holds "$output" "avx512_repack is 3.00x as fast as ggml in l2, 1 column."
    holds "$output" "avx512_repack is 2.00x as fast as ggml_repack in l2, 8 columns."
    holds "$output" "| q2_0 | 1 | avx512_repack | 60.0 | 3.00x | ggml | | | 512 | avx512_repack | 100 | 2.00x | ggml_repack |"
    holds "$output" "The fastest format is tq2_0 for 1 token (90.0 Gw/s), and tq2_0 for 512 tokens (150 Gw/s)."
    holds "$output" "The best kernels are 2.00x to 3.00x as fast as ggml's fastest path."
    invent b 01 'variant == "ggml_repack" { rate = columns == 1 ? 60 * (format == "q2_0" ? 1 : 1.5) : 300 }'
    reported b -o md
    holds "$output" "The best kernels are 0.33x to 1.00x as fast as ggml's fastest path."
    holds "$output" "nothing beats ggml_repack in l2, 8 columns"
    holds "$output" "avx512_repack ties with ggml_repack in l2, 1 column"
}

@test "a baseline that changes with the batch is named" {
    invent a 01 "$no_ggml"
    reported a --dir out
    holds "$output" "avx512_repack is 2.50x as fast as avx2_lanes in l2, 8 columns."
    holds "$output" "avx512_repack is 2.50x as fast as avx2_lanes in l2, 512 columns."
    holds "$output" "From 512 columns the baseline is avx2_lanes, and not scalar_plain: scalar kernels are left out"
    lacks "$(texts out/ranking-q2_0-matmul.svg)" "speedup over"
}

@test "the plot of columns has a line in its key for each format, ggml and the ceiling, and leads the tables" {
    invent a 01 'format == "tq2_0" && variant ~ /^ggml/ { next }'
    reported a --dir out
    [[ $(texts out/columns-l2.svg | grep -E '_0|ceiling' | paste -sd,) == "multiply ceiling,q2_0,q2_0 ggml,tq2_0" ]]
    texts out/columns-l2.svg | grep -qx ' *400' # the axis reaches the ceiling
    texts out/columns-l2.svg | grep -qx 512
    holds "$(sed '/^## q2_0 matmul/q' out/report.md)" "(columns-l2.svg)"
    holds "$(sed '/<details/q' out/report.html)" "Throughput by columns"
}

@test "other plots keep batches apart, and stay few" {
    SIZES='l2 dram' BATCHES='2 4 8 16 64 512' invent a 01
    reported a --dir out
    [[ $(cd out && echo *.svg) == "$(echo columns-{dram,l2}.svg formats.svg {ranking,sizes}-{q2_0,tq2_0}-matmul.svg)" ]]
    holds "$(texts out/sizes-q2_0-matmul.svg)" "by working set, 2 columns"
    [[ -z $(texts out/sizes-q2_0-matmul.svg | grep -x 'avx.*' | sort | uniq -d) ]]
    [[ $(texts out/ranking-q2_0-matmul.svg | sed -n 's/^DRAM, \(.*\) columns/\1/p' | xargs) == "2 8 64 512" ]]
}

@test "sorted rows read the same, and export names each batch" {
    invent a 01
    cp -r a sorted
    local file
    for file in summary.csv samples.csv; do
        (head -n 1 "a/$file" && tail -n +2 "a/$file" | sort -r) >"sorted/$file"
    done
    [[ $(packbench report sorted -o csv) == "$(packbench report a -o csv)" ]]
    exits 0 packbench export sorted
    satisfies '.benchmarks | map(.run_name) | unique | length == 28'
    satisfies '.benchmarks[] | select(.name == "q2_0/matmul/avx512_repack/l2/columns:8_median")
               | .real_time == 32768 and .items_per_second == 1e11'
}

# Usage: damaged PHRASE FILE SED-SCRIPT
damaged() {
    rm -rf run && cp -r a run
    sed -i "$3" "run/$2"
    exits 2 packbench export run
    holds "$stderr" "$1"
}

@test "a damaged batch is refused by name" {
    invent a 01
    damaged "q2_0/matmul/ggml at size l2, 8 columns is also on line 7" summary.csv 7p
    damaged "columns is 0" summary.csv '2s/,1$/,0/'
    damaged "disagree" summary.csv 's/,512$/,2/'
    damaged "has no row at size l2, 8 columns" summary.csv 7d
    damaged "at size l2, 512 columns, which samples.csv has" summary.csv '$d'
    damaged "1 rounds of q2_0/matmul/ggml at size l2, 8 columns" samples.csv 12d
    jq '.rows = {"summary.csv": 28, "samples.csv": 56}' run/run.json >a/run.json
    damaged "at size l2, 9 columns has no row" samples.csv '2s/,1$/,9/'
}

@test "stored runs are compared batch by batch" {
    invent a 01
    invent b 02 "$slower_at_8"
    exits 3 packbench compare a b --threshold 20 -o json
    satisfies '[.results[] | select(.verdict != "same") | [.kernel, .size, .change_percent]] ==
               [["q2_0/matmul/avx2_lanes", "l2, 8 columns", 100]] and (.results | length == 28)'
    BATCHES=16 invent other 03
    exits 4 packbench compare a other
    holds "$output" "other size, columns"
}

@test "a scalar kernel that a large batch leaves out has not vanished, unlike one that is gone" {
    invent a 01
    BATCHES=512 invent large 02
    exits 0 packbench compare a large --threshold 20
    reported a large -o json
    satisfies '.changes == []'
    invent gone 03 'variant == "scalar_plain" { next }'
    exits 3 packbench compare a gone --threshold 20
    holds "$output" "2 vanished"
}

@test "a history follows each batch" {
    invent a 01
    invent b 02 "$slower_at_8"
    reported a b -o json --dir out
    satisfies '.changes | map([.kernel, .size, .columns, .verdict]) == [["q2_0/matmul/avx2_lanes", "l2", 8, "slower"]]'
    holds "$(<out/report.md)" "takes 100% more time in l2, 8 columns"
    [[ $(texts out/history-A-q2_0-matmul.svg | grep '^l2' | paste -sd/) == "l2, 1 column/l2, 8 columns/l2, 512 columns" ]]
}

@test "machines are set side by side in each batch" {
    invent a 01
    invent b 02 'variant == "avx2_lanes" && columns == 8 { rate *= 5 }' '.cpu.name = "Other CPU"'
    reported a b --dir out
    holds "$output" "matmul in l2, 8 columns: avx2_lanes wins on B, but on A avx512_repack is 2.50x as fast"
    holds "$output" "l2, 512 columns avx512_repack * 100 * 100"
    reported a b -o json
    satisfies '.techniques | map(select(.kernel == "q2_0/matmul/avx2_lanes") | [.machine, .size, .columns, .gweights_per_s])
        == [["A", "l2", 1, 40], ["B", "l2", 1, 40], ["A", "l2", 8, 40], ["B", "l2", 8, 200], ["A", "l2", 512, 40], ["B", "l2", 512, 40]]'
}
