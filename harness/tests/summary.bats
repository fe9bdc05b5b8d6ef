#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats and cli.bash set these; awk and jq expand their own
# What a report says first, and whether its plots fit their frames, on a made-up run of twelve formats.

load cli

formats='q1_0 tq1_0 i2_s tq2_0 q2_0 mxfp4 iq4_nl q4_0 q4_K q6_K q8_0 future'

# Prints a line of 'FAMILY OP SIZE COLUMNS FORMAT VARIANT RATE' for each row, baselines first.
rates() {
    local format columns size place=0
    printf 'trit unpack l1 1 %s\n' 'base3 scalar_divmod 2' 'base3 scalar_divide 1' 'base3 avx2_reciprocal 45' \
        'base3 avx512_reciprocal 90' 'base3 avx512_lut 80' 'fixed3 avx512_mulshift 90' 'fixed3w avx512_mulhigh 100'
    printf 'q4_0 dequant l1 1 %s\n' 'q4_0 ggml 2' 'q4_0 avx512_lut 30' 'q4_0 avx512_bias 20' 'q4_cast avx512_cast 25'
    for size in l1 l2; do
        printf "q4_0 dot $size 1 %s\n" 'q4_0 ggml 20' 'q4_0 avx2_bias 30' 'q4_cast avx2_cast 30' 'q4_0 avx512_bias 55' \
            'q4_cast avx512_cast 50' q4_0\ avx2_spare{1..20}\ 10
    done
    for format in $formats; do
        place=$((place + 1))
        printf "$format gemv dram 1 $format %s\n" 'ggml 10' "avx512_repack $((130 - 10 * place))"
        for columns in 1 8 512; do
            printf "$format matmul 1024x4096 $columns $format %s\n" 'ggml 20' 'ggml_repack 40' 'avx2_lanes 50' \
                "avx512_repack $((columns == 1 ? 100 : 200 + place))"
        done
    done
}

# Usage: invent FOLDER [AWK-RULES [JQ-FILTER]]. The rules see the fields of `rates`. ggml's dequant is scalar.
invent() {
    mkdir "$1"
    rates | awk "${2:-} 1" | LC_ALL=C awk -v OFS=, '
        function flush(i, j, rank, f, isa, ns, speedup) {
            for (i = 0; i < count; i++) {
                split(rows[i], f, " "); rank = 1
                for (j = 0; j < count; j++) rank += rates[j] > f[7]
                isa = f[6]; sub(/_.*/, "", isa); ns = 4194304 * f[4] / f[7]; speedup = f[7] / rates[0]
                print kernels[i], f[5], f[2], f[6], isa, f[3], f[3] == "l1" ? 16384 : 1048576, 4194304, 1, ns, f[7], 1,
                    kernels[0], speedup, speedup * 0.99, speedup * 1.01, f[1], rank, 2, "multiply", 900, f[7] / 900, 900,
                    f[4], isa == "ggml" && f[2] == "dequant" ? "scalar" : ""
            }
            count = 0
        }
        BEGIN {
            print "kernel,format,op,variant,isa,size,bytes,weights,threads,ns_per_call,gweights_per_s,gb_per_s," \
                "baseline,speedup,speedup_lo,speedup_hi,family,rank,rounds,ceiling,ceiling_gweights_per_s," \
                "ceiling_share,multiply_gweights_per_s,columns,loop"
        }
        group != $1 $2 $3 $4 { flush(); group = $1 $2 $3 $4 }
        { rows[count] = $0; kernels[count] = $5 "/" $2 "/" $6; rates[count++] = $7 }
        END { flush() }' >"$1/summary.csv"
    jq "del(.rows) | .events = [] | ${3:-.}" "$tests/fixtures/run-version-1/run.json" >"$1/run.json"
}

# The terminal is all that most of these tests read, and drawing is the slow part.
printed() {
    exits 0 env PATH=/nonexistent "$PACKBENCH" report "$@"
}

# Usage: labels SVG. One on each line.
labels() {
    xmllint --nonet --xpath '//*[local-name() = "text"]//text()[normalize-space()]' "$1"
}

# Usage: texts_are_inside SVG. A character is taken to be half as wide as it is high.
texts_are_inside() {
    LC_ALL=C awk '
        function number_after(key, text) { sub(".*" key, "", text); return text + 0 }
        /viewBox=/ { width = number_after("viewBox=\"0 0 ", $0); height = number_after("viewBox=\"0 0 [0-9]+ ", $0) }
        /<g transform="translate/ { tag = $0 }
        /<text>/ {
            text = $0; gsub(/<[^>]*>|\t/, "", text); gsub(/&[^;]*;/, "x", text); texts++
            x = number_after("translate\\(", tag); y = number_after("translate\\([^,]*,", tag)
            wide = tag ~ /rotate/ ? 0 : length(text) * number_after("font-size=\"", tag) / 2
            x -= tag ~ /anchor="end/ ? wide : tag ~ /anchor="middle/ ? wide / 2 : 0
            if (x < 0 || x + wide > width || y < 8 || y > height) { print FILENAME ": " text; outside++ }
        }
        END { exit outside || !texts }' "$1"
}

@test "many formats get a summary that leaves room on a screen for the warnings" {
    invent a
    printed a
    (($(wc -l <<<"$output") <= 50 && $(wc -L <<<"$output") <= 80))
    [[ ${lines[0]} == "Zen 3 (AMD EPYC), "* ]]
    [[ ${lines[1]} == "Which way to unpack trits wins in l1? It is multiply-shift on 16 bits." ]]
    holds "$output" "division by a reciprocal base3 avx512_reciprocal 90.0 90%"
    lacks "$output" avx2_reciprocal
    holds "$output" "Bias wins 1, cast wins 1, and 0 tie."
    holds "$output" "dequant l1 avx512 20.0 25.0 cast, by 25% dot l1 avx512 55.0 50.0 bias, by 10%"
    holds "$output" "q1_0 1 avx512_repack 100 2.50x ggml_repack 120 512 avx512_repack 201 5.03x ggml_repack tq1_0"
    [[ $(awk '$2 == 1 { print $1 }' <<<"$output" | xargs) == "$formats" ]]
}

@test "--full prints every table, as a run of two formats does by itself" {
    refuses --full list --full
    invent a
    printed a --full
    [[ $(grep -c '^[a-zK0-9_]* gemv, dram' <<<"$output") == 12 ]]
    invent two '$1 !~ /^tq/ { next }'
    printed two
    [[ $(grep -c '^tq._0 gemv, dram' <<<"$output") == 2 ]]
}

@test "a lead is over scalar code only where there is no other rival" {
    invent a '$2 != "dequant" { next }'
    printed a -o md
    holds "$output" "**q4_0 dequant: q4_0 avx512_lut is 1.20x as fast as q4_cast avx512_cast in l1, at 30.0 Gw/s.**"
    invent b '$2 != "dequant" || $6 ~ /bias|cast/ { next }'
    printed b
    holds "$output" "avx512_lut 30.0 15.0x ggml (scalar)"
}

@test "without ggml a lead is over the next best kernel, or over the user's baseline" {
    invent a '$2 != "dot" || $6 == "ggml" { next }'
    printed a
    holds "$output" "l1 q4_0 avx512_bias 55.0 1.10x q4_cast avx512_cast"
    invent b '$2 != "dot" || $6 == "ggml" { next }' '.baseline = "avx2_bias"'
    printed b
    holds "$output" "l1 q4_0 avx512_bias 55.0 1.83x q4_0 avx2_bias"
}

@test "the headline is about the user's kernel, whether it wins, loses or is wrong" {
    invent a '$6 == "avx2_bias" { $6 = "user_dot"; $7 = $3 == "l1" ? 44 : 110 } $2 != "dot" { next }'
    printed a -o md
    holds "$(head -n 3 <<<"$output")" "**Your q4_0/dot/user_dot is right. In l1 it does 44.0 Gw/s, and ranks 3 of 25: \
it takes 1.25x as long as q4_0 avx512_bias, and is 2.20x as fast as q4_0 ggml. In l2 it does 110 Gw/s, and ranks 1 of 25: \
it is 2.00x as fast as q4_0 avx512_bias,"
    cp "$tests/fixtures/q4_dot.c" .
    echo 'void idle(void) {}' >idle.c
    exits 1 packbench run q4_0/dot/scalar_bias "${quickly[@]}" --kernel q4_0/dot=q4_dot.c:right --kernel q4_0/dot=idle.c:idle
    holds "$(tail -n 6 <<<"$output")" "Your q4_0/dot/idle is wrong, and so is not ranked. Your q4_0/dot/right is right. In l1"
}

@test "the page opens on the formats, and every plot names all its lines inside its frame" {
    invent a '$2 == "gemv" && $1 != "q4_0" { next }'
    exits 0 packbench report a --dir out
    [[ $(grep -m 1 -A 1 '<h1>' out/report.html | tail -n 1) == *'aria-label="The formats side by side"'* ]]
    local format svg
    for format in $formats; do
        labels out/formats.svg | grep -qx "$format"
        labels out/columns-1024x4096.svg | grep -qx "$format ggml"
    done
    holds "$(labels out/formats.svg)" "tq1_0 1.69 bits"
    [[ $(labels out/sizes-q4_0-dot.svg | grep -c '^q4\|^ceiling') == 27 ]] # and the title
    labels out/sizes-q4_0-dot.svg | grep -qx ' *1000' # the axis reaches the ceiling
    holds "$(labels out/ranking-trit-unpack.svg)" "trit unpack: billions of weights a second"
    for svg in out/*.svg; do
        texts_are_inside "$svg"
    done
}

@test "a long description of a machine stays inside a plot of machines" {
    invent a '$2 != "dequant" { next }' '.cpu.features = "feature " * 30'
    invent b '$2 != "dequant" { next }'
    exits 0 packbench report a b --dir out
    holds "$(labels out/machines-q4_0-dequant.svg)" "feature feature"
    texts_are_inside out/machines-q4_0-dequant.svg
}
