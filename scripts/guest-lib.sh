# shellcheck shell=bash
# Shared by the scripts that run programs for another CPU: unpacks packages of any architecture
# under build/ without touching the host's apt state, and makes and reads a one-program Linux guest.

build=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/build
mkdir -p "$build"
# Private, so that runs can overlap; under build/, so that moving a result into place is atomic.
tmp=$(mktemp -d "$build/tmp.XXXXXX")
trap 'rm -rf "$tmp"' EXIT

die() {
    echo "${0##*/}: $*" >&2
    exit 125
}

need() {
    local tool
    for tool; do
        command -v "$tool" >/dev/null || die "$tool is missing: run scripts/deps.sh ci"
    done
}

# cached DIR COMMAND...: unless DIR exists, has "COMMAND... FOLDER" fill it, whole or not at all.
cached() {
    local dir=$1 new
    shift
    [[ ! -d $dir ]] || return 0
    echo "Preparing build/${dir#"$build"/}" >&2
    new=$(mktemp -d "$tmp/new.XXXXXX")
    "$@" "$new" >&2
    chmod 755 "$new"
    mv -T "$new" "$dir" 2>/dev/null || [[ -d $dir ]] # another run may have finished first
}

# private_apt ARCH TOOL ARG...: the host's sources, with lists of our own and nothing installed.
private_apt() {
    local state=$tmp/apt-$1
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    "$2" -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "Dir::State=$state" \
        -o Dir::State::status=/dev/null -o "Dir::Cache=$state" -o Dir::Cache::pkgcache=cache.bin \
        -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)" "${@:3}"
}

# apt_update ARCH: a third-party source that fails should not stop us; a download will, if it must.
apt_update() {
    need apt-get dpkg-deb
    private_apt "$1" apt-get -qq update || true
}

# unpack ARCH DIR PACKAGE...: after apt_update, unpacks these packages alone into DIR.
unpack() {
    local debs deb
    debs=$(mktemp -d "$tmp/debs.XXXXXX")
    (cd "$debs" && private_apt "$1" apt-get -qq download "${@:3}") || die "cannot download ${*:3} for $1"
    for deb in "$debs"/*.deb; do
        dpkg-deb -x "$deb" "$2"
    done
}

# fetch_guest ARCH DIR: leaves Debian's kernel and a static shell as DIR/vmlinuz and DIR/busybox.
fetch_guest() {
    local kernel files=$tmp/guest-$1
    apt_update "$1"
    kernel=$(private_apt "$1" apt-cache depends "linux-image-cloud-$1" |
        awk '/Depends: linux-image-/ && !n++ { print $2 }') || true
    [[ $kernel ]] || die "apt has no linux-image-cloud-$1: the guest needs Debian's package sources"
    unpack "$1" "$files" "$kernel" busybox-static
    cp "$files"/boot/vmlinuz-* "$2/vmlinuz"
    cp "$(find "$files" -path '*/bin/busybox' -type f)" "$2/busybox"
}

# make_initramfs BUSYBOX USER PROGRAM [ARG...]: adds PROGRAM as /app/bin/NAME to what is already
# in $tmp/root, with an init that runs it as USER (root or user), and writes $tmp/initramfs.
make_initramfs() {
    local root=$tmp/root command="exec" word
    need cpio
    mkdir -p "$root"/{app/bin,bin,dev,etc,proc,sys,tmp}
    cp "$1" "$root/bin/busybox"
    ln -s busybox "$root/bin/sh"
    cp "$3" "$root/app/bin/"
    printf '%s\n' root:x:0:0::/tmp:/bin/sh user:x:1000:1000::/tmp:/bin/sh >"$root/etc/passwd"
    printf '%s\n' root:x:0: user:x:1000: >"$root/etc/group"
    for word in "/app/bin/${3##*/}" "${@:4}"; do
        command+=" '${word//\'/\'\\\'\'}'"
    done
    echo "$command" >"$root/command"
    # The pipe keeps the program off the terminal; stty at the end waits for the port to drain.
    cat >"$root/init" <<INIT
#!/bin/sh
/bin/busybox mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
chmod 1777 /tmp
cd /tmp
stty -opost
echo @guest-start
{ su $2 -c 'exec sh /command' </dev/null 2>&1; echo "@guest-status \$?"; } | sed '/@guest-status /q'
stty opost
reboot -f
INIT
    chmod 755 "$root/init"
    chmod -R a+rX "$root"
    (cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$tmp/initramfs"
}

# run_guest EMULATOR...: runs an emulator that writes the guest's console to $tmp/console, prints
# the program's output as it comes, and returns its status. An emulator's own status says nothing.
run_guest() {
    local limit=${GUEST_TIMEOUT:-1800} emulator ended=0
    : >"$tmp/console"
    timeout --foreground -k 1 "$limit" "$@" </dev/null >"$tmp/log" 2>&1 &
    emulator=$!
    trap 'kill "$emulator" 2>/dev/null && wait; rm -rf "$tmp"' EXIT
    tail -n +1 -s 0.05 -f --pid "$emulator" "$tmp/console" |
        sed -un '/^@guest-start$/,/@guest-status /{ /^@guest-start$/d; /^@guest-status /d; s/@guest-status .*//; p; }' &
    wait "$emulator" || ended=$?
    wait
    trap 'rm -rf "$tmp"' EXIT
    [[ $(grep -a '@guest-status ' "$tmp/console") =~ @guest-status\ ([0-9]+) ]] && return "${BASH_REMATCH[1]}"
    ((ended != 124 && ended != 137)) || die "no result after $limit s; GUEST_TIMEOUT sets the limit"
    tail -n 20 "$tmp/log" "$tmp/console" >&2
    die "the guest stopped without a status"
}
