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
    # A gemv or matmul takes the emulator up to a minute, so those that this CPU runs are left to it.
    local odd even failed=0
    "$verifier" '*/'{gemv,matmul}/{'*avx512*','avx2vnni*'} | sed -n 's/^skip //p' >products
    # Two emulators, with about half of the work each.
    mapfile -t odd < <(sed -n '1~2p' products)
    mapfile -t even < <(sed -n '2~2p' products)
    export GUEST_TIMEOUT=3000
    "$emulate" "$verifier" '*/[!gm]*/avx2vnni*' '*/dot/*avx512*' "${odd[@]}" >first 2>&1 3>&- &
    "$emulate" "$verifier" '*/'{pack,unpack,quantize,dequant}'/*avx512*' "${even[@]}" >second 2>&1 || failed=1
    wait $! || failed=1
    cat first second
    ((!failed))
    [[ $(cat first second | grep -c ' 0 wrong, 0 that this CPU cannot run') == 2 ]]
}
