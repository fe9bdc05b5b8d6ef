#!/usr/bin/env bash
# Usage: deps.sh run|extract|test|ci
# Installs the Debian or Ubuntu packages that the target needs and this machine lacks, so that a
# fresh machine needs only `make run` or `make test`. It shows the command first, and asks unless it
# is root or CI is set. It removes nothing.
# Without apt it names the packages and succeeds: they may be there already.
set -euo pipefail

target=${1-}
if [[ $# -ne 1 || ! $target =~ ^(run|extract|test|ci)$ ]]; then
    echo "usage: ${0##*/} run|extract|test|ci" >&2
    exit 2
fi

packages=()
if [[ $target != extract ]]; then
    packages+=(build-essential pkg-config libglib2.0-dev libjansson-dev libcsv-dev libpfm4-dev
        libbenchmark-dev gnuplot-nox binutils)
fi
[[ $target == run ]] || packages+=(python3 unifdef)
if [[ $target == test || $target == ci ]]; then
    packages+=(libcmocka-dev bats jq qemu-user git libxml2-utils man-db groff-base)
    [[ $(uname -m) != x86_64 ]] || packages+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
fi
if [[ $target == ci ]]; then
    # libclang-rt-dev, like clang, stands for the distribution's default version.
    packages+=(clang clang-format clang-tidy libclang-rt-dev libomp-dev shellcheck qemu-system-arm cpio)
    packages+=(parallel openssh-client openssh-server cmake python3-pip)
    [[ $(uname -m) != x86_64 ]] || packages+=(g++-aarch64-linux-gnu bochs bochs-term bochsbios vgabios lz4)
fi

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "No apt here. Make sure that you have your system's equivalents of: ${packages[*]}" >&2
    exit 0
fi

# What a package provides counts too: gnuplot-qt provides gnuplot-nox, and would be removed for it.
installed=" $(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
    sed -n 's/^installed //p' | tr ',\n' '  ') "
missing=()
for package in "${packages[@]}"; do
    if [[ $target == test && $package == gcc-aarch64-linux-gnu && $installed == *" gcc-multilib "* ]]; then
        echo "Leaving out $package, which would remove gcc-multilib. The Arm tests will be skipped." >&2
    elif [[ $installed != *" $package "* ]]; then
        missing+=("$package")
    fi
done
((${#missing[@]})) || exit 0

sudo=()
[[ $(id -u) == 0 ]] || sudo=(sudo)
update=("${sudo[@]}" apt-get update)
install=("${sudo[@]}" apt-get install -y --no-remove --no-install-recommends "${missing[@]}")
printf 'Some packages are missing. This installs them:\n  %s && %s\n' "${update[*]}" "${install[*]}" >&2

if [[ ${sudo[*]} && ! ${CI-} ]]; then
    if [[ ! -t 0 ]]; then
        echo "There is no terminal to ask on. Run that command, then try again." >&2
        exit 1
    fi
    read -rp "Run it? [y/N] " answer || answer=
    if [[ $answer != [yY] && $answer != [yY][eE][sS] ]]; then
        echo "Nothing was installed." >&2
        exit 1
    fi
fi

# One broken third-party source fails the update, yet the install usually works.
"${update[@]}" >&2 || echo "The update failed; trying the install anyway." >&2
DEBIAN_FRONTEND=noninteractive "${install[@]}" >&2
