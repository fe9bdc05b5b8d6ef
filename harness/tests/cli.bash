# shellcheck shell=bash disable=SC2154 # bats sets status, output and stderr
# What the command-line tests share. Each test starts in an empty folder.

bats_require_minimum_version 1.5.0

tests=$(dirname "${BASH_SOURCE[0]}")
PACKBENCH=$(realpath "${PACKBENCH:-$tests/../../build/packbench}")
quickly=(--seconds 0.01 --size l1)

setup() {
    mkdir "$BATS_TEST_TMPDIR/cwd"
    cd "$BATS_TEST_TMPDIR/cwd" || return
    unset CFLAGS
}

# Usage: exits STATUS COMMAND...
exits() {
    run --separate-stderr "${@:2}"
    [[ $status == "$1" ]] && return
    printf 'wanted status %s, got %s, from: %s\n%s\n%s\n' "$1" "$status" "${*:2}" "$output" "$stderr"
    return 1
}

packbench() {
    "$PACKBENCH" "$@"
}

timed() {
    exits 0 packbench run "${quickly[@]}" "$@"
}

# Usage: holds TEXT PHRASE. Messages are wrapped, so any run of white space counts as one space.
holds() {
    [[ $(tr -s ' \n' ' ' <<<"$1") == *"$2"* ]] && return
    printf 'wanted: %s\nin: %s\n' "$2" "$1"
    return 1
}

lacks() {
    ! holds "$@" >/dev/null && return
    printf 'did not want: %s\nin: %s\n' "$2" "$1"
    return 1
}

# Usage: satisfies FILTER, on the JSON in $output.
satisfies() {
    jq -e "$1" <<<"$output" >/dev/null && return
    printf 'wanted: %s\nof: %s\n' "$1" "$output"
    return 1
}

# Usage: refuses PHRASE ARGUMENT... Bad input is refused before any work, and leaves no run.
refuses() {
    exits 2 packbench "${@:2}"
    holds "$stderr" "$1"
    lacks "$stderr" Verifying
    [[ -z $output && -z $(find . -name summary.csv -o -name '.partial-*') ]]
}

# Usage: cells COLUMN FILE, for a CSV file with no quoted commas before that column.
cells() {
    awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
                          { print at ? $at : "no such column" }' "$2"
}
