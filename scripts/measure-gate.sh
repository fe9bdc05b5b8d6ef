#!/usr/bin/env bash
# Usage: [TRIALS=100] [COMPARE_PY='python3 .../compare.py'] measure-gate.sh FOLDER [SET...]
# Measures how often `packbench compare` is right, and keeps each comparison in FOLDER. It needs
# jq, two otherwise idle CPUs with AVX2, and about two hours for all the sets:
#   edited          the subset, after other kernels were edited, added and removed
#   moved           the subset, in moved code that is timed although it is the same
#   planted fine    one kernel 3% slower; or 1% slower, with --threshold 0.5
#                   (add -loaded to any of those four for a busy second core)
#   whole           every kernel, five times, as in moved
#   stored          20 comparisons of whole runs, one of each pair with a planted 30%
#   sequential      the subset, one build after the other, judged by COMPARE_PY
set -euo pipefail
[[ $# -ge 1 ]] || { sed -n '2,10s/^# //p' "$0" >&2 && exit 2; }
mkdir -p "$1"
work=$(realpath "$1")
shift
cd "$(dirname "$0")/.."
# shellcheck source=harness/tests/altered_build.bash
source harness/tests/altered_build.bash

subset=(tq1_0/{quantize,dequant,dot,gemv} trit/unpack)
victims=(base3/unpack/scalar_divmod fixed3/unpack/avx2_mulshift tq1_0/dequant/scalar_mulshift
    tq1_0/gemv/avx2_mulshift)
added=(base3/scalar_divide base3/scalar_lut q1_0/avx2_sign q2_0/avx2_shift)
edited=(tq1_0/avx2_mulshift base3/scalar_divmod tq1_0/scalar_mulshift fixed3w/scalar_mulhigh)
removed=(base3/scalar_lut fixed3/scalar_lut q1_0/scalar_lut q1_0/avx512_blend)
trials=${TRIALS:-100}
packbench=$work/base/packbench

# Usage: plant NAME KERNEL PERCENT FROM_WEIGHTS. The program finds the library that lies beside it.
plant() {
    mkdir -p "$work/$1"
    cp "$packbench" "$work/$1"
    altered_build "$work/base" "$work/$1/libpackbench.so" -DKERNEL="pb_${2//\//_}" \
        -DOP="$(cut -d/ -f2 <<<"$2")" -DEXTRA_PERCENT="$3" -DFROM_WEIGHTS="$4"
}

# Usage: build_tree NAME
build_tree() {
    make --no-print-directory -C "$work/tree" build/libpackbench.so >&2
    install -D "$work/tree/build/libpackbench.so" "$work/$1/libpackbench.so"
}

# Each moved build has one more kernel than the last, linked ahead of the subset's. Each edited one
# also has one fewer, and one more whose dequant or unpack has grown.
build_all() {
    make BUILD="$work/base" all >&2
    mkdir "$work/tree"
    cp -a Makefile kernels harness "$work/tree"
    for i in 0 1 2 3; do
        cp "kernels/${added[i]}.c" "$work/tree/kernels/${added[i]%%_[a-z]*}_added$i.c"
        build_tree "moved$i"
        # In a call of the l1 size, starting again would itself cost more than 1%.
        plant "planted$i" "${victims[i]}" 3 50000
        plant "fine$i" "${victims[i]}" 1 50000
        plant "slowed$i" "${victims[i]}" 30 0
    done
    for i in 0 1 2 3; do
        rm "$work/tree/kernels/${removed[i]}.c"
        sed -i -E "s/^static void (dequant|unpack)\(.*\{/& for (volatile int pad[$((40 << i))] = {0}; pad[0];) {}/" \
            "$work/tree/kernels/${edited[i]}.c"
        build_tree "edited$i"
    done
    touch "$work/built"
}

# Usage: [TOOLS=PATH] record FILE VICTIM ARGUMENT... Adds one comparison to FILE. VICTIM is a regular
# expression for the kernels that did change.
record() {
    local start=$EPOCHREALTIME
    { PATH=${TOOLS-$PATH} "$packbench" compare "${@:3}" -o json 2>/dev/null || true; } |
        jq -c --arg victim "$2" "{victim: \$victim, seconds: (now - ${start/,/.})} + ." >>"$1"
}

# Adds a row for each comparison to trials.csv, and prints their sum.
tally() {
    [[ -e $work/trials.csv ]] ||
        echo set,trial,victim,status,false_alarm,caught,planted_percent,seconds >"$work/trials.csv"
    local name rows
    name=$(basename "$1" .json)
    rows=$(jq -s 'map(.victim as $victim | (.results | map(.own = (.kernel | test("^(\($victim))$")))) as $rows
        | def accused(own): any($rows[]; .verdict == "slower" and .own == own);
        {victim, status, seconds, alarm: accused(false), caught: accused(true),
         planted: ([$rows[] | select(.own).change_percent] | max)})' "$1")
    sed -i "/^\"$name\",/d" "$work/trials.csv"
    jq -r --arg set "$name" 'def tenths: if . then . * 10 | round / 10 else . end; to_entries[]
        | [$set, .key] + (.value | [.victim, .status, .alarm, .caught, (.planted, .seconds | tenths)])
        | @csv' <<<"$rows" >>"$work/trials.csv"
    jq -r --arg set "$name" '
        def count(f): map(select(f)) | length;
        def median: sort | .[length / 2 | floor] // 0 | . * 100 | round / 100;
        "\($set): \(length) comparisons, \(count(.alarm)) false alarms, " +
        "\(count(.status == 4)) could not tell, \(count(.caught)) caught, " +
        "planted change \(map(.planted) | median)%, " +
        "median \(map(.seconds) | median) s, longest \(map(.seconds) | max | ceil) s"' <<<"$rows"
}

# Usage: side_by_side SET BUILDS TRIALS [PATTERN...]
side_by_side() {
    local victim='' options=() TOOLS=$PATH
    for ((trial = 0; trial < $3; trial++)); do
        case $2 in
        moved) TOOLS=/nowhere ;; # without objdump, every kernel is timed
        edited) victim=$(printf '%s|' "${edited[@]:0:trial % 4 + 1}" | sed -E 's,/[a-z0-9]*_,/(dequant|unpack)/.*_,g; s,\|$,,') ;;
        planted) victim=${victims[trial % 4]} options=(--size l2) ;;
        fine) victim=${victims[trial % 4]} options=(--size l2 --threshold 0.5) ;;
        esac
        record "$work/$1.json" "$victim" "$work/base/libpackbench.so" \
            "$work/$2$((trial % 4))/libpackbench.so" "${@:4}" "${options[@]}" --cpu 0 --seed "$((1000 * trial))"
    done
}

# Vector work in cache and streaming from memory, in turn, until the flag goes.
load_other_core() {
    while [[ -e $work/loading ]]; do
        taskset -c 1 "$packbench" run '*/gemv/avx2_*' q4/dequant --size l2,dram --seconds 0.3 \
            --dir "$work/load" &>/dev/null
        rm -rf "$work/load"
    done
}

# Usage: store BUILD FOLDER [ARGUMENT...]
store() {
    rm -rf "$2"
    "$work/$1/packbench" run "${@:3}" --cpu 0 --dir "$2" &>/dev/null
}

stored() {
    for trial in {0..20}; do
        ((trial % 2)) && build=slowed$((trial / 2 % 4)) || build=base
        store "$build" "$work/stored/$trial"
    done
    for ((trial = 1; trial < 20; trial += 2)); do
        for neighbour in $((trial - 1)) $((trial + 1)); do
            record "$work/stored.json" "${victims[trial / 2 % 4]}" "$work/stored/"{$neighbour,$trial}
        done
    done
}

# compare.py never fails, so it accuses where its U test has p < 0.05 and the median is 2% slower.
# Usage: ask_compare_py SET VICTIM OLD NEW
ask_compare_py() {
    $COMPARE_PY -d "$work/diff.json" benchmarks "$work/sequential/"{"$3","$4"}.json >/dev/null
    jq -c --arg victim "$2" '
        (map(select(.aggregate_name == "median") | {(.name): .measurements[0].time}) | add) as $medians
        | {victim: $victim, seconds: 0, results: map(select(.utest.time_pvalue?) | {
            kernel: (.name | sub("/[^/]*$"; "")),
            change_percent: (100 * $medians[.name + "_median"]),
            verdict: (if .utest.time_pvalue < 0.05 and $medians[.name + "_median"] > 0.02
                      then "slower" else "same" end)})}' "$work/diff.json" >>"$work/$1.json"
}

# In the order base, base, planted, planted, each run and the next make one trial.
sequential() {
    local run
    for ((run = 0; run <= 2 * trials; run++)); do
        ((run % 4 < 2)) && build=base || build=planted$((run / 4 % 4))
        store "$build" "$work/sequential/$run" "${subset[@]}" --size l1,l2 --seconds 0.15
    done
    for ((run = 0; run <= 2 * trials; run++)); do
        "$packbench" export "$work/sequential/$run" >"$work/sequential/$run.json"
    done
    for ((run = 0; run < 2 * trials; run++)); do
        case $((run % 4)) in
        1) ask_compare_py sequential-planted "${victims[run / 4 % 4]}" $run $((run + 1)) ;;
        3) ask_compare_py sequential-planted "${victims[run / 4 % 4]}" $((run + 1)) $run ;;
        *) ask_compare_py sequential-unchanged "" $run $((run + 1)) ;;
        esac
    done
}

(($#)) || set -- edited {moved,planted}{,-loaded} fine whole stored ${COMPARE_PY:+sequential}
[[ -e $work/built ]] || build_all
trap 'rm -f "$work/loading"' EXIT
for set; do
    rm -f "$work/$set.json" "$work/sequential-"*.json
    case $set in
    edited | moved | planted | fine) side_by_side "$set" "$set" "$trials" "${subset[@]}" ;;
    edited-loaded | moved-loaded | planted-loaded | fine-loaded)
        touch "$work/loading"
        load_other_core &
        side_by_side "$set" "${set%-loaded}" "$trials" "${subset[@]}"
        rm "$work/loading"
        wait
        ;;
    whole) side_by_side whole moved 5 ;;
    stored) stored ;;
    sequential)
        : "${COMPARE_PY:?name the command that runs compare.py}"
        sequential
        tally "$work/sequential-unchanged.json"
        set=sequential-planted
        ;;
    *) echo "${0##*/}: no set is named '$set'" >&2 && exit 2 ;;
    esac
    tally "$work/$set.json"
done
