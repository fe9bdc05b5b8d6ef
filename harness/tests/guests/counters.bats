#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# The real counter code, in an Arm guest whose PMU counts instructions exactly, two cycles to each.

load ../cli

root=$tests/../..
counter=$BUILD/arm-guest/tests/count_loop
# Ten spellings of the raw code for instructions, since a repeated name counts once.
ten_more=r8,r08,r008,r0008,r00008,r000008,r0000008,r00000008,r000000008,r0000000008

setup_file() {
    "$root/scripts/arm-sysroot.sh"
    local sysroot=$root/build/arm-sysroot
    local libraries=$sysroot/usr/lib/aarch64-linux-gnu
    PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$libraries/pkgconfig:$sysroot/usr/share/pkgconfig \
        make -C "$root" -j"$(nproc)" BUILD="$BUILD/arm-guest" all "$counter" \
        CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ CPPFLAGS="-isystem $sysroot/usr/include" \
        LDFLAGS="-L$libraries -Wl,-rpath-link,$libraries"
}

in_guest() {
    exits 0 "$root/scripts/run-in-arm-guest.sh" "$@"
}

# Usage: counted NAME LOW HIGH, where NAME is a regular expression; prints how many events match.
counted() {
    awk -v name="^($1)\$" -v low="$2" -v high="$3" \
        '$1 ~ name && $2 !~ /nan/ && $2 >= low && $2 <= high { n++ } END { print n + 0 }' <<<"$output"
}

@test "a loop of 4,000,000 instructions reads as that, plus the reads themselves" {
    in_guest "$counter" 2000000
    echo "$output"
    [[ $(counted instructions 4000000 4000500) == 1 && $(counted cycles 8000000 8001000) == 1 ]]
}

@test "twelve events share the counters, and each is scaled to the whole" {
    in_guest "$counter" 100000000 "$ten_more"
    echo "$output"
    [[ $(counted 'instructions|r0*8' 196000000 204000000) == 11 ]]
}

@test "on a short loop, events that never ran are missing" {
    in_guest "$counter" 1000 "$ten_more"
    holds "$output" nan
    [[ $(counted '.*' 0 1999) == 0 && $(counted '.*' 2000 100000) -gt 0 ]]
}

@test "no PMU and no permission each get their own advice" {
    in_guest --no-pmu "$counter" 1000
    holds "$output" "no PMU is visible"
    holds "$output" "cycles nan"
    in_guest --as-user "$counter" 1000
    holds "$output" "permission is denied"
}

@test "a run fills its cycle and instruction cells" {
    in_guest "$BUILD/arm-guest/packbench" run q4_0/dequant/scalar_bias --size 16K --seconds 0.01 -o csv
    grep -E '^(kernel|q4_0/dequant/scalar_bias),' <<<"$output" >summary.csv
    cat summary.csv
    awk -v cycles="$(cells cycles_per_weight summary.csv)" \
        -v instructions="$(cells instructions_per_weight summary.csv)" \
        'BEGIN { exit !(instructions > 1 && cycles > 1.98 * instructions && cycles < 2.02 * instructions) }'
}
