#!/usr/bin/env bash
# Usage: [LLAMA=SOURCE] lint.sh
# Runs clang-format, shellcheck, ruff, mypy, check-headers.sh and clang-tidy. Needs `deps.sh ci` on
# x86-64, and ruff and mypy, which .ci/run installs. Code that includes llama.cpp's headers is
# compiled only if LLAMA is set.
set -euo pipefail
cd "$(dirname "$0")/.."
build=build/lint

git ls-files -z '*.c' '*.h' '*.cc' '*.cu' | xargs -0 clang-format --dry-run -Werror
git ls-files -z '*.sh' '*.bash' '*.bats' .ci/run | xargs -0 shellcheck -x
git ls-files -z '*.py' | xargs -0 ruff check --quiet
git ls-files -z '*.py' | xargs -0 ruff format --quiet --diff
git ls-files -z '*.py' | xargs -0 mypy --strict --no-error-summary
scripts/check-headers.sh

# Usage: commands TARGET MAKE-ARGUMENT... Prints "FILE -- FLAGS" as make would compile each file.
commands() {
    make -nB V=1 BUILD=$build CC="clang --target=$1" CXX="clang++ --target=$1" "${@:2}" |
        sed -nE 's/^.* && clang\S* (\S+) -c (\S+) -o \S+ -MMD -MP (.*\S)\s*$/\2 -- \1 \3/p'
}

make BUILD=$build $build/commit.h
sources=('harness/tests/*.c' 'harness/examples/*.c')
if [[ ${LLAMA-} ]]; then
    sources+=('kernels/llama/*.c')
else
    sources+=(':!harness/tests/llama')
    echo "Not compiling the llama.cpp module or its tests: LLAMA is not set."
fi
mapfile -t other_objects < <(git ls-files "${sources[@]}" |
    sed "s|\(.*\)\.c\$|$build/\1.o|")

# A file that is built several times is checked once.
{
    commands x86_64-linux-gnu all "${other_objects[@]}"
    commands aarch64-linux-gnu all | grep -E '^\S*/neon'
} | awk '!seen[$1]++' | xargs -L1 -P"$(nproc)" clang-tidy --quiet
