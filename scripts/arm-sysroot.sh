#!/usr/bin/env bash
# Usage: arm-sysroot.sh
# Unpacks the arm64 builds of the harness's libraries into build/arm-sysroot, unless it exists, so
# that the harness can be cross-built with no foreign architecture added to the host. Build with
#   PKG_CONFIG_SYSROOT_DIR=SYSROOT PKG_CONFIG_LIBDIR=LIB/pkgconfig:SYSROOT/usr/share/pkgconfig
#   CPPFLAGS="-isystem SYSROOT/usr/include" LDFLAGS="-LLIB -Wl,-rpath-link,LIB"
# where LIB is SYSROOT/usr/lib/aarch64-linux-gnu.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=guest-lib.sh
source "$(dirname "$0")/guest-lib.sh"

# Prints the packages and the libraries that they depend on. Tools are of no use here, and the C and
# C++ runtimes must be the cross compiler's own.
with_libraries() {
    local packages=$* previous=
    while [[ $packages != "$previous" ]]; do
        previous=$packages
        # shellcheck disable=SC2086 # a list of words
        packages=$(private_apt arm64 apt-cache depends --important $packages |
            sed -nE 's/^(  Depends: )?((lib|zlib|uuid-dev)[^ ]*)$/\2/p' |
            grep -vE '^lib(c6|c-|gcc|stdc\+\+)|-bin$' | sort -u) || die "apt has no arm64 packages"
    done
    echo "$packages"
}

prepare() {
    local packages link
    apt_update arm64
    packages=$(with_libraries libglib2.0-dev libjansson-dev libcsv-dev libpfm4-dev libbenchmark-dev libcmocka-dev)
    # shellcheck disable=SC2086 # a list of words
    unpack arm64 "$1" $packages
    # One library folder, and no link that leads out to the host's files.
    if [[ -d $1/lib ]]; then
        cp -a "$1/lib" "$1/usr/"
        rm -r "${1:?}/lib"
    fi
    ln -s usr/lib "$1/lib"
    find "$1" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$1$(readlink "$link")" "$link"
    done
}

cached "$build/arm-sysroot" prepare
