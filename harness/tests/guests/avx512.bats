#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# The AVX-512 and VNNI kernels, on a CPU that Bochs emulates.

load ../cli

@test "Tiger Lake passes every AVX-512 and VNNI kernel" {
    [[ $(uname -m) == x86_64 ]] || skip "the guest needs an x86 build"
    local verifier=$BUILD/bochs/standalone-verify emulate=$tests/../../scripts/run-on-avx512.sh
    # Bochs has no AVX-VNNI, but has the same instructions in their AVX-512 encoding.
    make -C "$tests/../.." -j"$(nproc)" BUILD="$BUILD/bochs" "$verifier" \
        FLAGS_avx2vnni='-mavx2 -mfma -mf16c -mavx512vnni -mavx512vl'
    # A matmul takes the emulator about a minute, so those that this CPU runs itself are left to it.
    local matmuls failed=0
    mapfile -t matmuls < <("$verifier" '*/matmul/avx512*' '*/matmul/avx2vnni*' | sed -n 's/^skip //p')
    # Two emulators, with about half of the work each.
    "$emulate" "$verifier" '*/gemv/*avx512*' '*/[!m]*/avx2vnni*' "${matmuls[@]:0:${#matmuls[@]}/2}" >first 2>&1 3>&- &
    "$emulate" "$verifier" '*/[!gm]*/*avx512*' "${matmuls[@]:${#matmuls[@]}/2}" >second 2>&1 || failed=1
    wait $! || failed=1
    cat first second
    ((!failed))
    [[ $(cat first second | grep -c ' 0 wrong, 0 that this CPU cannot run') == 2 ]]
}
