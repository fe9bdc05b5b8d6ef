#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# `make extract` as a user runs it, in a copy of the tree to which a test can add variants.

load ../cli

if [[ $(uname -m) == x86_64 ]]; then
    isa=avx2 this_cpu=-march=native repacked=avx2_repack
else
    isa=neon this_cpu=-mcpu=native repacked=neondot_repack
fi

setup() {
    unset MAKEFLAGS MAKELEVEL MFLAGS BUILD CFLAGS KERNEL
    mkdir -p "$BATS_TEST_TMPDIR/tree/harness"
    cd "$BATS_TEST_TMPDIR/tree" || return
    cp -r "$tests"/../../{LICENSE,Makefile,kernels,scripts} .
    cp "$tests/../harness.mk" harness
    echo '#!/bin/sh' >scripts/deps.sh # a test installs nothing
}

# Usage: extracts KERNEL. Sets `file` and `symbol`.
extracts() {
    symbol=pb_${1//\//_}
    file=build/extract/$symbol.c
    exits 0 make extract KERNEL="$1"
    [[ $output == "$file" && -z $stderr ]]
}

# Usage: works KERNEL
works() {
    extracts "$1"
    cc "$this_cpu" -Wall -Wextra -Werror -c "$file"
    exits 0 packbench verify "*/*/$symbol" --kernel "${1%/*}=$file:$symbol"
    holds "$output" "1 ok, 0 wrong"
}

needs() {
    packbench list "$1" -o csv | grep -q ',yes,' || skip "this CPU cannot run $1"
}

# Usage: declines PHRASE MAKE-ARGUMENT...
declines() {
    exits 2 make extract "${@:2}"
    holds "$stderr" "$1"
    lacks "$stderr" Traceback
    [[ -z $output && ! -e build ]]
}

@test "make extract: a dot, a quantiser and a format of a shared folder compile plainly and verify" {
    needs "q4_0/quantize/${isa}_round"
    works tq1_0/dot/scalar_mulshift
    works "q4_0/quantize/${isa}_round"
    works "int3_cast/dequant/${isa}_shift"
}

@test "make extract: a repacked gemv comes with its repack" {
    needs "q4_0/gemv/$repacked"
    works "q4_0/gemv/$repacked"
    holds "$(nm "$symbol.o")" " pb_q4_0_repack_$repacked"
}

@test "make extract: a matmul comes with its quantiser, and a gemv of the same file does not" {
    extracts q4_0/gemv/avx2_lanes
    lacks "$(<"$file")" quantize_round
    extracts q4_0/matmul/avx2_lanes
    holds "$(<"$file")" "static void quantize_round("
    holds "$(<"$file")" fp-contract=off
    needs q4_0/matmul/avx2_lanes
    works q4_0/matmul/avx2_lanes
}

@test "make extract: the file opens with its flags, signature, layouts and licence" {
    extracts tq1_0/dot/avx2_mulshift
    opening=$(sed -n '/^#/q; s|^//||p' "$file")
    holds "$opening" "Flags: -O3 -mavx2 -mfma -mf16c void $symbol(int n, float *s,"
    holds "$opening" "Weights: tq1_0, in little-endian blocks of 256 values in 54 bytes. ggml's TQ1_0"
    holds "$opening" "Activations: q8_K, in little-endian blocks of 256 values in 292 bytes"
    holds "$opening" "$(tr -s ' \n' ' ' <LICENSE)"
    holds "$(<"$file")" "$(head -1 kernels/tq1_0/avx2_mulshift.c)"
    holds "$(<"$file")" "#define PB_INLINE"
}

@test "make extract: needs no compiler, for either architecture, and writes under BUILD" {
    for kernel in tq1_0/dot/neondot_lut tq1_0/dequant/avx512_lut; do
        exits 0 make extract CC=absent BUILD=elsewhere KERNEL=$kernel
        [[ $output == elsewhere/extract/pb_${kernel//\//_}.c && -s $output && ! -e build ]]
    done
}

@test "make extract: takes the variant that kernels/README.md shows how to add" {
    needs q8_0/dequant/avx2_widen
    # shellcheck disable=SC2016 # Markdown's fence
    sed -n '/^## Adding a variant/,/^```$/p' kernels/README.md | sed '1,/^```c$/d; $d' >kernels/q8_0/avx2_plain.c
    works q8_0/dequant/avx2_plain
}

@test "make extract: renames what a sibling shares with its caller, and drops what neither uses" {
    cp "$tests"/fixtures/extract/* kernels/q8_0
    works q8_0/gemv/scalar_caller
    holds "$(<"$file")" "static void gemv_callee("
    holds "$(<"$file")" "// Both of these are sizes. #define WEIGHTS_CALLEE 32"
    holds "$(<"$file")" "enum { FIRST, SECOND };"
    holds "$(<"$file")" "as_float(int chosen)"
    lacks "$(<"$file")" unwanted
    lacks "$(<"$file")" UNWANTED
    [[ $(nm -gj --defined-only "$symbol.o") == "$symbol" ]]
    extracts q8_0/dequant/autoneon_callee
    holds "$(<"$file")" unwanted_by_gemv
}

@test "make extract: a repack that changes the size brings the function that gives it" {
    cat >kernels/q8_0/scalar_repack.c <<'END'
#include "common/export.h"
static size_t padded(int64_t n, int64_t rows) { return (size_t)(n * rows * 2); }
static void repack(int64_t n, int64_t rows, const void *x, void *repacked) {}
static void gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {}
PB_EXPORT_REPACKED_GEMV(.tile_rows = 64, .prepared_bytes = padded);
END
    extracts q8_0/gemv/scalar_repack
    holds "$(sed 's|^//||' "$file")" "a different number of bytes. Threads can split the result at any multiple of 64 rows"
    cc -c "$file"
    holds "$(nm "$symbol.o")" "T pb_q8_0_prepared_bytes_scalar_repack"
}

@test "make extract: says what a variant lacks" {
    cp "$tests"/fixtures/extract/scalar_caller.c kernels/q8_0
    declines "calls q8_0/gemv/scalar_callee, which does not exist" KERNEL=q8_0/gemv/scalar_caller
    cat >kernels/q8_0/scalar_lazy.c <<'END'
#include "common/export.h"
#include "reference.h"
static void dequant(const void *x, float *y, int64_t n) {
    pb_reference_dequant(&PB_THIS_FORMAT, x, y, n);
}
PB_EXPORT(dequant);
END
    declines "which only the library can supply" KERNEL=q8_0/dequant/scalar_lazy
    echo '#include "q8_0/absent.h"' >kernels/q8_0/scalar_lazy.c
    declines "includes q8_0/absent.h, which is missing" KERNEL=q8_0/dequant/scalar_lazy
    declines "has no variant 'scalar_wide'" KERNEL=q8_0/dequant/scalar_wide
}

@test "make extract: a missing, unknown or CUDA kernel is refused, with the cause and near names" {
    declines "name a kernel, as in: make extract KERNEL="
    declines "no format 'tq1'. Did you mean: tq1_0/dot/avx2_mulshift" KERNEL=tq1/dot/avx2_mulshift
    declines "no variant 'avx2_mulshfit'. Did you mean: tq1_0/dot/avx2_mulshift" KERNEL=tq1_0/dot/avx2_mulshfit
    declines "no op 'dot'. Did you mean: tq1_0/gemv/avx2_repack" KERNEL=tq1_0/dot/avx2_repack
    declines "is not FORMAT/OP/VARIANT. Did you mean: tq1_0/dot/avx2_mulshift" KERNEL=tq1_0/dot
    declines "'packbench list' shows the kernels" KERNEL=../../nothing
    declines "only CPU kernels" KERNEL=q4_0/dequant/cuda_bias
}

@test "make extract: KERNEL is only ever text" {
    # shellcheck disable=SC2016 # nothing may expand these
    for text in '$(shell touch ran)' '`touch ran`' 'a; touch ran' '"; touch ran; "' "'; touch ran; '"; do
        declines "touch ran" KERNEL="$text"
        KERNEL=$text declines "touch ran"
        [[ ! -e ran ]]
    done
    declines "is not FORMAT/OP/VARIANT" KERNEL=--all
}
