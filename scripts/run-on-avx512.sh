#!/usr/bin/env bash
# Usage: [CPU_MODEL=tigerlake] [GUEST_TIMEOUT=1800] run-on-avx512.sh PROGRAM [ARG...]
# Runs a static x86-64 Linux program on an emulated AVX-512 CPU, prints its output and exits with
# its status (125 if there is none). QEMU has no AVX-512, so this boots Linux in Bochs.
# `bochs --help cpu` lists the models. Times in the guest mean nothing.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=guest-lib.sh
source "$(dirname "$0")/guest-lib.sh"

[[ -f ${1-} ]] || die "usage: ${0##*/} PROGRAM [ARG...]"
need bochs lz4 as objcopy objdump readelf
guest=$build/guest-amd64

# Decompressing is slow under emulation, so keep the kernel as it lies in memory, with its entry point.
prepare() {
    local sectors offset length
    fetch_guest amd64 "$1"
    sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1/vmlinuz")
    read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1/vmlinuz")
    dd if="$1/vmlinuz" iflag=skip_bytes,count_bytes skip=$(((sectors + 1) * 512 + offset)) \
        count=$((length - 4)) bs=1M status=none >"$tmp/payload"
    lz4 -dc "$tmp/payload" >"$tmp/vmlinux"
    objcopy -O binary "$tmp/vmlinux" "$1/kernel"
    readelf -nW "$tmp/vmlinux" | awk '/Xen.*0x00000012/ { print "0x" $(NF-4) $(NF-5) $(NF-6) $(NF-7) }' >"$1/entry"
    rm "$1/vmlinuz"
}

# Bochs 2.7 complements every result of gf2p8affineqb. The instruction ends by XORing with its
# last byte, so complementing that byte in a copy of the program gives what real CPUs give.
correct_gfni() {
    local symbol symbol_offset address length imm
    objdump -dF --insn-width=16 "$1" | awk -F '\t' '
        /^[0-9a-f]+ </ { n = split($0, w, /[ )]/); symbol = w[1] " " w[n - 1] }
        $3 ~ /gf2p8affineqb/ { n = split($2, b, " "); sub(":", "", $1); print symbol, $1, n, b[n] }' |
        while read -r symbol symbol_offset address length imm; do
            printf '%b' "\\x$(printf %x $((0x$imm ^ 255)))" | dd of="$1" bs=1 conv=notrunc status=none \
                seek=$((symbol_offset + 0x$address - 0x$symbol + length - 1))
        done
}

cached "$guest" prepare
mkdir "$tmp/copy"
program=$tmp/copy/${1##*/}
install -m 755 "$1" "$program"
[[ $(bochs --help cpu 2>&1) != *"Emulator 2.7"* ]] || correct_gfni "$program"
make_initramfs "$guest/busybox" root "$program" "${@:2}"

megs=1024 kernel_at=$((16 << 20)) initramfs_at=$((96 << 20))
cp "$guest/kernel" "$tmp/ram"
dd if="$tmp/initramfs" of="$tmp/ram" bs=1M seek=$(((initramfs_at - kernel_at) >> 20)) status=none

options=(
    console=ttyS0 quiet panic=-1 reboot=t
    # Linux cannot use these as Bochs has them.
    "clearcpuid=xsaves,xsavec,fsrm,pku,aperfmperf" idle=halt
    # The TSC counts instructions, so a guest second is 400 million of them on any host. The ips
    # below is then only the clock of the devices, and a low one makes the serial port fast.
    tsc_early_khz=400000 tsc=reliable
    # Most of a normal boot is work that one program has no use for.
    mitigations=off pci=off cryptomgr.notests init_on_alloc=0
    "initcall_blacklist=ftrace_check_for_weak_functions,trace_eval_init,tracer_init_tracefs"
    "initcall_blacklist=init_kprobe_trace,load_system_certificate_list,init_ima,init_evm"
    "initcall_blacklist=cubictcp_register,bpf_rstat_kfunc_init,inet6_init,slab_sysfs_init"
)

# In place of a BIOS and boot loader: enter the kernel, already in RAM, by the PVH boot protocol.
as --32 -o "$tmp/rom.o" <<ROM
        .set ROM, 0xf0000
        .code16
start:  lgdtl %cs:gdtr - start
        mov \$1, %eax
        mov %eax, %cr0
        ljmpl \$8, \$ROM + flat - start
        .code32
flat:   mov \$16, %eax
        mov %eax, %ds
        mov %eax, %es
        mov %eax, %ss
        mov \$$kernel_at, %ebx   # Bochs 2.7 assigns host memory at first touch but loads the
touch:  mov (%ebx), %eax         # image as one piece: only touching it in order lines them up
        add \$4096, %ebx
        cmp \$$kernel_at + $(stat -c %s "$tmp/ram"), %ebx
        jb touch
        mov \$ROM + info - start, %ebx
        mov \$$(<"$guest/entry"), %eax
        jmp *%eax
gdt:    .quad 0, 0x00cf9b000000ffff, 0x00cf93000000ffff
gdtr:   .word 23
        .long ROM + gdt - start
info:   .long 0x336ec578, 1, 0, 1
        .long ROM + initrd - start, 0, ROM + args - start, 0, 0, 0, ROM + memory - start, 0, 2, 0
initrd: .quad $initramfs_at, $(stat -c %s "$tmp/initramfs"), 0, 0
memory: .quad 0, 0x9f000, 1, 1 << 20, ($megs - 1) << 20, 1
args:   .asciz "${options[*]}"
        .org 0xfff0
        .code16
        ljmp \$ROM >> 4, \$0
        .org 0x10000
ROM
objcopy -O binary -j .text "$tmp/rom.o" "$tmp/rom"

cat >"$tmp/bochsrc" <<RC
cpu: model=${CPU_MODEL:-tigerlake}, ips=10000000, reset_on_triple_fault=0
clock: sync=none
memory: guest=$megs, host=$megs
romimage: file=rom
optramimage1: file=ram, address=$kernel_at
com1: enabled=1, mode=file, dev=console
display_library: term
sound: driver=dummy
speaker: enabled=0
RC
printf '%s\n' continue quit >"$tmp/debugger"
run_guest env -C "$tmp" TERM=vt100 bochs -f bochsrc -rc debugger
