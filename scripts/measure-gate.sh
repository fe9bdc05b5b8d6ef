#!/usr/bin/env bash
# Usage: [TRIALS=100] [COMPARE_PY='python3 .../compare.py'] measure-gate.sh FOLDER [SET...]
# Measures how often `packbench compare` is right, and keeps each comparison in FOLDER. It needs
# jq, two otherwise idle CPUs with AVX2, and about an hour for all the sets:
#   unchanged moved planted    the subset; add -loaded for a busy second core
#   whole                      every kernel, five times, against moved code
#   stored                     20 comparisons of whole runs, one of each pair with a planted 30%
#   sequential                 the subset, one build after the other, judged by COMPARE_PY
set -euo pipefail
[[ $# -ge 1 ]] || { sed -n '2,8s/^# //p' "$0" >&2 && exit 2; }
mkdir -p "$1"
work=$(realpath "$1")
shift
cd "$(dirname "$0")/.."
# shellcheck source=harness/tests/altered_build.bash
source harness/tests/altered_build.bash

subset=(tq1_0 trit/unpack)
victims=(base3/unpack/scalar_divmod fixed3/unpack/avx2_mulshift tq1_0/dequant/scalar_mulshift
    tq1_0/gemv/avx2_mulshift)
added=(base3/scalar_divide base3/scalar_lut q1_0/avx2_sign q2_0/avx2_shift)
trials=${TRIALS:-100}
packbench=$work/base/packbench

# Usage: plant NAME KERNEL PERCENT FROM_WEIGHTS. The program finds the library that lies beside it.
plant() {
    mkdir -p "$work/$1"
    cp "$packbench" "$work/$1"
    altered_build "$work/base" "$work/$1/libpackbench.so" -DKERNEL="pb_${2//\//_}" \
        -DOP="$(cut -d/ -f2 <<<"$2")" -DEXTRA_PERCENT="$3" -DFROM_WEIGHTS="$4"
}

# Each moved build has one more kernel than the last, linked ahead of the subset's.
build_all() {
    make BUILD="$work/base" all >&2
    mkdir "$work/tree"
    cp -a Makefile kernels harness "$work/tree"
    for i in 0 1 2 3; do
        cp "kernels/${added[i]}.c" "$work/tree/kernels/${added[i]%%_[a-z]*}_added$i.c"
        make --no-print-directory -C "$work/tree" build/libpackbench.so >&2
        install -D "$work/tree/build/libpackbench.so" "$work/moved$i/libpackbench.so"
        # In a call of the l1 size, starting again would itself cost more than 3%.
        plant "planted$i" "${victims[i]}" 3 50000
        plant "slowed$i" "${victims[i]}" 30 0
        install -D "$work/base/libpackbench.so" "$work/unchanged$i/libpackbench.so"
    done
    touch "$work/built"
}

# Usage: record FILE VICTIM ARGUMENT... Adds one comparison to FILE.
record() {
    local start=$EPOCHREALTIME
    { "$packbench" compare "${@:3}" -o json 2>/dev/null || true; } |
        jq -c --arg victim "$2" "{victim: \$victim, seconds: (now - ${start/,/.})} + ." >>"$1"
}

tally() {
    jq -rs --arg set "$(basename "$1" .json)" '
        def count(f): map(select(f)) | length;
        def median: sort | .[length / 2 | floor];
        def planted: .victim as $victim | [.results[] | select(.kernel == $victim).change_percent] | max;
        def accused(own): .victim as $victim
            | any(.results[]; .verdict == "slower" and (.kernel == $victim) == own);
        "\($set): \(length) comparisons, \(count(accused(false))) false alarms, " +
        "\(count(.status == 4)) could not tell, \(count(accused(true))) caught, " +
        "planted change \(map(planted) | if any then median * 10 | round / 10 else 0 end)%, " +
        "median \(map(.seconds) | median * 10 | round / 10) s, longest \(map(.seconds) | max | ceil) s"' "$1"
}

# Usage: side_by_side SET BUILDS TRIALS [PATTERN...]
side_by_side() {
    local victim=
    for ((trial = 0; trial < $3; trial++)); do
        [[ $2 != planted ]] || victim=${victims[trial % 4]}
        record "$work/$1.json" "$victim" "$work/base/libpackbench.so" \
            "$work/$2$((trial % 4))/libpackbench.so" "${@:4}" --cpu 0 --seed "$((1000 * trial))"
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

(($#)) || set -- {unchanged,moved,planted}{,-loaded} whole stored ${COMPARE_PY:+sequential}
[[ -e $work/built ]] || build_all
trap 'rm -f "$work/loading"' EXIT
for set; do
    rm -f "$work/$set.json" "$work/sequential-"*.json
    case $set in
    unchanged | moved | planted) side_by_side "$set" "$set" "$trials" "${subset[@]}" ;;
    unchanged-loaded | moved-loaded | planted-loaded)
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
