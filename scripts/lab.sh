#!/usr/bin/env bash
# Usage: [SSH='ssh -F FILE'] lab.sh [--dir DIR] HOST... [-- RUN-ARGUMENT...]
# Builds this source tree and runs `packbench run` on all hosts at once, over ssh. The Nth host's
# run comes back as DIR/run-N, and DIR/report compares them. Exits 1 if a kernel is wrong on some
# host, and 2 if a host failed.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")

die() {
    echo "${0##*/}: $1" >&2
    exit 2
}

usage="usage: ${0##*/} [--dir DIR] HOST... [-- RUN-ARGUMENT...]"
dir=results/lab-$(date -u +%Y%m%d-%H%M%S)
hosts=()
while (($#)) && [[ $1 != -- ]]; do
    case $1 in
    --dir) dir=${2-} && shift ;;
    -* | '' | *[[:space:]]*) die "'$1' is not a host; $usage" ;;
    *) [[ " ${hosts[*]} " != *" $1 "* ]] || die "$1 is named twice" && hosts+=("$1") ;;
    esac
    shift || die "$usage"
done
[[ ${#hosts[@]} != 0 && $dir ]] || die "$usage"
for argument in "${@:2}"; do
    [[ $argument != --dir && $argument != --dir=* ]] || die "--dir goes before the hosts"
done
dir=$(realpath -m -- "$dir")
[[ ! -e $dir || (-d $dir && -z $(ls -A "$dir")) ]] || die "$dir is not empty: choose another --dir"
command -v parallel >/dev/null || die "GNU parallel is missing: install the package 'parallel'"
if [[ ! ${PACKBENCH-} ]]; then
    make -C "$root" BUILD=build >&2 || die "cannot build packbench here, which makes the report"
    PACKBENCH=$root/build/packbench
fi
mkdir -p "$dir" || die "cannot write to $dir"
work=$(mktemp -d "$dir/.partial-XXXXXX")
trap 'rm -rf "$work"; rmdir --ignore-fail-on-non-empty "$dir"' EXIT

# The arguments travel in a file, so that no shell on the way reads them.
commit=$(git -C "$root" describe --always --dirty 2>/dev/null | tr -cd '[:alnum:]._-') || commit=unknown
printf '%s\0' "$commit" "${@:2}" >"$work/arguments"
tar -czf "$work/source.tgz" -C "$root" Makefile kernels harness plots -C "$work" arguments

# Usage: visit HOST N. The source goes to standard input, and the run comes from standard output.
# shellcheck disable=SC2016,SC2317 # the host expands the script; parallel calls this
visit() {
    local status script='set -e
        work=$(mktemp -d) || exit 2
        trap "rm -rf \"\$work\"" EXIT
        cd "$work" && tar -xzmf - && mapfile -d "" arguments <arguments || exit 2
        make BUILD=build "COMMIT=${arguments[0]}" >&2 || exit 2
        build/packbench run --dir run "${arguments[@]:1}" >/dev/null || status=$?
        if test -d run; then tar -czf - -C run . || exit 2; fi
        exit "${status-0}"'
    ${SSH:-ssh} -T -o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=30 -- "$1" \
        "bash -c '$script'" <"$work/source.tgz" 2>&1 >"$work/$2.tgz" | sed -u 's/\r$//' >&2
    status=${PIPESTATUS[0]}
    if [[ -s $work/$2.tgz ]]; then
        mkdir "$work/$2" && tar -xzf "$work/$2.tgz" --no-same-owner -C "$work/$2" &&
            mv "$work/$2" "$dir/run-$2" || status=2
    fi
    echo "$status" >"$work/$2.status"
}
export -f visit
export work dir
PARALLEL_SHELL=$BASH parallel --plain --jobs 0 --tag --line-buffer visit {} '{#}' ::: "${hosts[@]}" || true

worst=0 runs=()
for n in $(seq ${#hosts[@]}); do
    status=$(cat "$work/$n.status") || status=unknown
    outcome="no run"
    if [[ -f $dir/run-$n/run.json ]]; then
        runs+=("$dir/run-$n")
        outcome=$dir/run-$n
    fi
    if [[ $status == 1 ]]; then
        outcome="A KERNEL IS WRONG; $outcome" worst=$((worst ? worst : 1))
    elif [[ $status == 4 ]]; then
        outcome="TOO BUSY to time every group; $outcome" worst=2
    elif [[ $status != 0 || $outcome == "no run" ]]; then
        outcome="FAILED with status $status; $outcome" worst=2
    fi
    echo "${hosts[n - 1]}: $outcome"
done >"$work/outcomes"
((${#runs[@]} == 0)) || "$PACKBENCH" report "${runs[@]}" --dir "$dir/report" || worst=2
cat "$work/outcomes" >&2
exit "$worst"
