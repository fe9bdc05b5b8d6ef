#!/usr/bin/env bash
# Usage: [BUILD=build] compare.sh REF [PATTERN|OPTION...]
# Builds the kernels of a git commit under $BUILD, and gates the working tree's against them. Only
# the table goes to standard output, and the status is that of `packbench compare`.
set -euo pipefail
cd "$(dirname "$0")/.."
BUILD=${BUILD:-build}

refuse() {
    echo "${0##*/}: $1" >&2
    exit 2
}

[[ ${1-} ]] || refuse "name the commit to compare with, as in: make compare BASE=main"
[[ -e .git ]] || refuse "this is not a git checkout. Give two libraries to 'packbench compare'"
commit=$(git rev-parse --verify --quiet --end-of-options "$1^{commit}") ||
    refuse "git knows no commit '$1'. A shallow clone may have to fetch it first"
git cat-file -e "$commit:kernels/kernel.h" 2>/dev/null || refuse "'$1' has no kernels"

base=$BUILD/base/$commit
if [[ ! -d $base ]]; then
    mkdir -p "$BUILD/base"
    partial=$(mktemp -d "$base.XXXXXX")
    trap 'rm -rf "$partial"' EXIT
    git archive "$commit" -- . ':!results' | tar -x -C "$partial"
    mv -T "$partial" "$base" || [[ -d $base ]]
fi

# A calling make's variables, such as CC and CFLAGS, reach both builds. Its job server does not.
shopt -s extglob
MAKEFLAGS=${MAKEFLAGS-}
export MAKEFLAGS=${MAKEFLAGS/--jobserver-auth=*([^ ])/}
make -j"$(nproc)" BUILD="$BUILD" all >&2 || refuse "the working tree does not build"
echo "Building the kernels of $1" >&2
make -j"$(nproc)" --no-print-directory -C "$base" BUILD=build WERROR= build/libpackbench.so >&2 ||
    refuse "the kernels of '$1' do not build"
"$BUILD/packbench" compare "$base/build/libpackbench.so" "$BUILD/libpackbench.so" "${@:2}"
