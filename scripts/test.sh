#!/usr/bin/env bash
# Usage: [BUILD=build] test.sh [SUITE...]
# Builds and runs the named suites, by default the first five, and counts their results.
#   native      harness/tests/test_*.c and harness/tests/*.bats
#   sanitized   the same under ASan and UBSan
#   emulated    other Arm and x86 CPUs, under qemu-user
#   installed   make dist, install and uninstall, and a program built on the result
#   extracted   make extract, and every CPU kernel extracted, compiled and verified
#   llama       a real llama.cpp: the source in LLAMA and its build in LLAMA_BUILD, as for
#               `make llama`, or else the one from install-llama.sh
#   lab         lab.sh, against an sshd on loopback; needs `deps.sh ci`
#   guests      AVX-512 in Bochs and counters in an Arm guest; needs `deps.sh ci`, and is slow
set -euo pipefail
cd "$(dirname "$0")/.."

BUILD=${BUILD:-build}
mkdir -p "$BUILD"
absolute_build=$(realpath "$BUILD")
results=$(mktemp)
trap 'rm -f "$results"' EXIT

# A calling make's job server and variables would override what each suite sets.
unset MAKEFLAGS MAKELEVEL MFLAGS
export CMOCKA_MESSAGE_OUTPUT=TAP

# Runs a command that prints TAP. One that fails or is silent without saying so counts as a failure.
tap() {
    local status=0 before own
    before=$(wc -l <"$results")
    echo "# $*"
    "$@" | tee -a "$results" || status=$?
    own=$(tail -n "+$((before + 1))" "$results")
    if [[ $own != *"not ok "* ]] && { ((status)) || [[ $own != *"ok "* ]]; }; then
        echo "not ok - $* ended with status $status" | tee -a "$results"
    fi
}

# Usage: unit_and_command_line FOLDER [VARIABLE=VALUE...]
unit_and_command_line() {
    local source
    make BUILD="$1" "${@:2}" all unit-tests
    for source in harness/tests/test_*.c; do
        tap "$1/tests/$(basename "$source" .c)"
    done
    PACKBENCH=$(realpath "$1/packbench") tap bats --tap harness/tests/*.bats
}

native() {
    unit_and_command_line "$BUILD"
}

# The status of a sanitizer's report must not pass for one of packbench's own.
sanitized() {
    ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
        unit_and_command_line "$BUILD/sanitized" \
        CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'
}

emulated() {
    local verifier=$absolute_build/standalone-verify
    make BUILD="$BUILD" all "$BUILD/spoil-state"
    if [[ $(uname -m) == aarch64 ]]; then
        make BUILD="$BUILD" "$BUILD/standalone-verify"
    elif ! command -v aarch64-linux-gnu-gcc >/dev/null; then
        verifier=
    else
        verifier=$absolute_build/arm/standalone-verify
        make BUILD="$BUILD/arm" CC=aarch64-linux-gnu-gcc CFLAGS= "$BUILD/arm/"{standalone-verify,spoil-state}
    fi
    PACKBENCH=$absolute_build/packbench ARM_VERIFIER=$verifier tap bats --tap harness/tests/emulated
}

# Usage: in_folder NAME
in_folder() {
    make BUILD="$BUILD" all
    BUILD=$absolute_build PACKBENCH=$absolute_build/packbench tap bats --tap "harness/tests/$1"
}

installed() {
    in_folder install
}

extracted() {
    in_folder extract
}

llama() {
    if [[ ! ${LLAMA-} ]]; then
        local LLAMA=build/tools/llama/source LLAMA_BUILD=build/tools/llama/lib
    fi
    if [[ ! -d $LLAMA ]]; then
        echo "${0##*/}: there is no $LLAMA. Run scripts/install-llama.sh, or set LLAMA." >&2
        exit 2
    fi
    LLAMA_BUILD=$(realpath "${LLAMA_BUILD:-$LLAMA/build}") LLAMA=$(realpath "$LLAMA") in_folder llama
}

lab() {
    in_folder lab
}

guests() {
    BUILD=$absolute_build tap bats --tap harness/tests/guests
}

(($#)) || set -- native sanitized emulated installed extracted
for suite; do
    if [[ ! $suite =~ ^(native|sanitized|emulated|installed|extracted|llama|lab|guests)$ ]]; then
        echo "usage: ${0##*/} [native|sanitized|emulated|installed|extracted|llama|lab|guests]..." >&2
        exit 2
    fi
done
# Usage: require PROGRAM VERSION
require() {
    local found
    found=$("$1" --version | grep -oE '[0-9]+(\.[0-9]+)+' | sed -n 1p)
    printf '%s\n' "$2" "$found" | sort -CV && return
    echo "${0##*/}: the tests need $1 $2 or later, as in Debian 12 and Ubuntu 24.04, and this is $found" >&2
    exit 2
}
require bats 1.7
[[ " $* " != *" emulated "* ]] || require qemu-aarch64 7.2

for suite; do
    "$suite"
done

awk '/^(not )?ok / && tolower($0) ~ /# skip/ { skipped++; next }
     /^ok / { passed++ }
     /^not ok / { failed++; print }
     END {
         printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
         exit failed > 0
     }' "$results"
