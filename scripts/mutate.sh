#!/usr/bin/env bash
# Usage: [BUILD=build] mutate.sh [--seed N] [--limit N] [--variants REGEX] [--files REGEX]
# Changes one constant or operator at a time in a copy of some kernels and their headers, and prints
# each mutant that the verifier passes. --limit is how many changes to try. One that does not
# compile, leaves the object code as it was, or cannot run here is not counted.
#   --variants  builds the changes into each FORMAT/VARIANT that matches; by default, scalar and avx2
#   --files     changes only files whose paths match, such as '^kernels/q4_K/'
set -euo pipefail
cd "$(dirname "$0")/.."

seed=1 limit=200 variants='/(scalar|avx2)_' files=.
while (($#)); do
    case $1=${2-} in
    --seed=[0-9]*) seed=$2 ;;
    --limit=[0-9]*) limit=$2 ;;
    --variants=?*) variants=$2 ;;
    --files=?*) files=$2 ;;
    *)
        echo "usage: ${0##*/} [--seed N] [--limit N] [--variants REGEX] [--files REGEX]" >&2
        exit 2
        ;;
    esac
    shift 2
done

BUILD=${BUILD:-build}
make BUILD="$BUILD" "$BUILD/standalone-verify" >&2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make -nB V=1 BUILD="$BUILD" "$BUILD/standalone-verify" >"$work/commands"
cp -r kernels "$work/"

# Prints "FILE LINE COLUMN OLD NEW OBJECT" for each change, in a seeded order. A header's change is
# built into one of the objects that include it.
list_changes() {
    local dependencies object
    for dependencies in "$BUILD"/kernels/*/*_*.d; do
        object=${dependencies%.d}.o
        [[ ${dependencies#"$BUILD"/kernels/} =~ $variants ]] || continue
        grep -qsF -- "-o $object " "$work/commands" || continue
        tr -s ' :' '\n' <"$dependencies" | grep '^kernels/.*/.*\.[ch]$' |
            grep -vE '/(export|features|block)\.h$' | sort -u |
            awk -v files="$files" -v object="$object" '$0 ~ files { print $0, object }'
    done | awk -v seed="$seed" '
        BEGIN {
            srand(seed)
            n = split("+ - - + * + / * % / << >> >> << & | | & ^ | < <= <= < > >= >= > " \
                      "== != != == += -= -= += |= &= *= += && || || &&", pairs)
            for (i = 1; i < n; i += 2) swap[pairs[i]] = pairs[i + 1]
        }
        { objects[$1, count[$1]++] = $2 }
        END {
            for (file in count) for (line = 1; (getline text <file) > 0; line++) {
                if (text ~ /^#(include|if|pragma)/) continue
                sub(/\/\/.*/, "", text)
                for (at = 0; match(text, /[A-Za-z0-9_][A-Za-z0-9_.]*|[-+*\/%<>&|^=!]+/); at += end) {
                    old = substr(text, RSTART, RLENGTH); end = RSTART + RLENGTH - 1
                    new = old in swap ? swap[old] : old !~ /^[0-9]/ ? "" : \
                          "(" old (rand() < 0.5 ? "+1)" : "-1)")
                    if (new != "")
                        print rand(), file, line, at + RSTART - 1, old, new,
                              objects[file, int(rand() * count[file])]
                    text = substr(text, end + 1)
                }
            }
        }' | sort -g | sed -n "1,${limit}s/^[^ ]* //p"
}

# A mutant is linked with the verifier, and takes from the archive only the kernels that it calls.
grep -e ' -static ' "$work/commands" | tr ' ' '\n' | grep '\.o$' >"$work/objects"
mapfile -t support < <(grep -E '/harness/|/format\.o$|/kernels/([^/]*|library/.*)\.o$' "$work/objects")
grep -E '/kernels/[^/]*/[^/]*_[^/]*\.o$' "$work/objects" | xargs "${AR:-ar}" rcs "$work/kernels.a"

judge() {
    local file=$1 line=$2 column=$3 old=$4 new=$5 object=$6 lines text compile variant report
    mapfile -t lines <"$file"
    text=${lines[line - 1]}
    lines[line - 1]=${text:0:column}$new${text:column+${#old}}
    printf '%s\n' "${lines[@]}" >"$work/$file"
    compile=$(grep -F -- "-o $object " "$work/commands")
    compile=${compile#*&& }
    (cd "$work" && eval "${compile/-o $object /-o mutant.o } 2>/dev/null") || return 0
    ! cmp -s "$work/mutant.o" "$object" || return 0
    "${CC:-cc}" -o "$work/verify" "$work/mutant.o" "${support[@]}" "$work/kernels.a" -pthread -lm
    variant=${object##*/kernels/}
    variant=${variant%.o}
    if report=$("$work/verify" "${variant/\//\/*\/}" 2>&1); then
        echo "survived $file:$line:$((column + 1)) in ${object##*/kernels/}, $old to $new:$text"
    elif [[ $report == *FAIL* ]]; then
        echo "killed $file:$line:$((column + 1))"
    fi
}

list_changes | while read -ra change; do
    judge "${change[@]}" </dev/null
    cp "${change[0]}" "$work/${change[0]}"
done | tee "$BUILD/mutants.txt" | awk '
    /^killed/ { killed++ }
    /^survived/ { survived++; print }
    END { printf "%d killed, %d survived\n", killed, survived }'
