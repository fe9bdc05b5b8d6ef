#!/usr/bin/env bash
# Usage: BUILD=build PREFIX=/usr/local [DESTDIR=] VERSION=N install.sh install|uninstall
# The work of `make install` and `make uninstall`. It writes nothing in the source or build folder,
# so that sudo leaves no file of root's there.
set -euo pipefail
cd "$(dirname "$0")/.."

die() {
    echo "make $action: $*" >&2
    exit 2
}

action=${1-}
[[ $action =~ ^(un)?install$ ]] || die "usage: ${0##*/} install|uninstall"
[[ $PREFIX == /* ]] || die "PREFIX must be an absolute path, and '$PREFIX' is not"
root=${DESTDIR-}${PREFIX%/}
scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT

# The rpath lets a program find the library under any prefix, with no ldconfig.
pkg_config_file() {
    local escaped special="[ '\"#\\]"
    # shellcheck disable=SC2001 # bash can reuse the match only from 5.2
    escaped=$(sed "s/$special/\\\\&/g" <<<"${PREFIX%/}")
    cat <<END
prefix=$escaped
includedir=\${prefix}/include
libdir=\${prefix}/lib

Name: packbench
Description: Kernels that unpack and multiply low-bit LLM weights
Version: $VERSION
Cflags: -I\${includedir}
Libs: -L\${libdir} -Wl,-rpath,\${libdir} -lpackbench
END
}

# Usage: place MODE PATH COMMAND... The file at PATH is what COMMAND prints.
place() {
    if [[ $action == install ]]; then
        "${@:3}" >"$scratch"
        install -D -m "$1" "$scratch" "$root/$2" ||
            die "cannot install '$root/$2'. Use sudo, or a PREFIX of your own"
    else
        rm -f "$root/$2"
    fi
}

[[ $action == uninstall || -x $BUILD/packbench ]] ||
    die "there is no $BUILD/packbench. Run make first, as the owner of this folder"

place 755 bin/packbench cat "$BUILD/packbench"
place 644 lib/libpackbench.so cat "$BUILD/libpackbench.so"
if [[ -e $BUILD/libpackbench-cuda.so ]]; then
    place 644 lib/libpackbench-cuda.so cat "$BUILD/libpackbench-cuda.so"
else
    rm -f "$root/lib/libpackbench-cuda.so" # that of an earlier install
fi
place 644 lib/pkgconfig/packbench.pc pkg_config_file
place 644 include/packbench.h cat kernels/packbench.h
place 644 share/man/man1/packbench.1 "$BUILD/packbench" --man
place 644 share/bash-completion/completions/packbench cat harness/cli/completion.bash
echo "packbench $VERSION is ${action}ed under ${root:-/}"
