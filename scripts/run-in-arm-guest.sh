#!/usr/bin/env bash
# Usage: [GUEST_TIMEOUT=1800] run-in-arm-guest.sh [--no-pmu] [--as-user] PROGRAM [ARG...]
# Runs a cross-built aarch64 program in a QEMU guest, prints its output and exits with its status
# (125 if there is none). The guest has a PMU even if the host has none, so counter code can be
# tested: instruction counts are exact, and cycles are twice the instructions.
#   --no-pmu    perf_event_open gives ENOENT
#   --as-user   perf_event_open gives EACCES
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=guest-lib.sh
source "$(dirname "$0")/guest-lib.sh"

pmu=on user=root
while [[ ${1-} == -* ]]; do
    case $1 in
    --no-pmu) pmu=off ;;
    --as-user) user=user ;;
    *) die "unknown option $1" ;;
    esac
    shift
done
[[ -f ${1-} ]] || die "usage: ${0##*/} [--no-pmu] [--as-user] PROGRAM [ARG...]"
need qemu-system-aarch64 readelf
guest=$build/guest-arm64
cached "$guest" fetch_guest arm64

# Copies the shared libraries that a file needs, and theirs, to the guest's /lib.
add_libraries() {
    local name dir
    for name in $(LC_ALL=C readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [[ $name != libpackbench.so && ! -e $tmp/root/lib/$name ]] || continue
        for dir in /usr/aarch64-linux-gnu/lib {"$build/arm-sysroot",}/usr/lib/aarch64-linux-gnu; do
            [[ ! -e $dir/$name ]] || break
        done
        [[ -e $dir/$name ]] || die "cannot find $name, which ${1##*/} needs: run scripts/arm-sysroot.sh"
        cp "$dir/$name" "$tmp/root/lib/"
        add_libraries "$dir/$name"
    done
}

mkdir -p "$tmp/root"/{lib,app/bin}
add_libraries "$1"
# In the same place relative to the program, for its $ORIGIN rpath.
for library in libpackbench.so ../libpackbench.so; do
    # The parent folder may hold the host's own build.
    [[ $(readelf -h "$(dirname "$1")/$library" 2>/dev/null) == *AArch64* ]] || continue
    cp "$(dirname "$1")/$library" "$tmp/root/app/bin/$library"
    add_libraries "$tmp/root/app/bin/$library"
done
make_initramfs "$guest/busybox" "$user" "$@"

run_guest env -C "$tmp" qemu-system-aarch64 -M virt -cpu "cortex-a57,pmu=$pmu" -icount shift=1,sleep=off \
    -m 1024 -nic none -display none -monitor none -serial file:console -no-reboot \
    -kernel "$guest/vmlinuz" -initrd initramfs -append "console=ttyAMA0 quiet panic=-1"
