#!/usr/bin/env bash
# Fuzzes the GGUF reader with libFuzzer, under ASan and UBSan. Needs clang and its runtime libraries.
#
#   scripts/fuzz-gguf.sh                                   a short seeded run
#   scripts/fuzz-gguf.sh -runs=-1 -max_total_time=600      libFuzzer's options override the defaults
#
# An input that fails is left in $BUILD/fuzz; `$BUILD/fuzz/fuzz_gguf FILE` replays it.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=harness/tests/gguf_writer.bash
source harness/tests/gguf_writer.bash

build=${BUILD:-build}
out=$build/fuzz
corpus=$out/corpus
rm -rf "$corpus"
mkdir -p "$corpus"

# The library supplies the formats. No byte of an input reaches it, so it needs no instrumenting.
make BUILD="$build" "$build/libpackbench.so"
read -ra glib <<<"$(pkg-config --cflags --libs glib-2.0)"
"${CLANG:-clang}" -std=gnu11 -D_GNU_SOURCE -g -O1 -Ikernels -Iharness \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -o "$out/fuzz_gguf" \
    harness/tests/fuzz_gguf.c harness/inputs/gguf*.c harness/inputs/tensor_statistics.c \
    -L"$build" -Wl,-rpath,"$(realpath "$build")" -lpackbench "${glib[@]}" -lm

write_gguf "$corpus/bare"
write_gguf "$corpus/ternary" a 34 256 54 b 35 "256 1" 66
VERSION=2 ALIGNMENT=1 PARTS=2 write_gguf "$corpus/packed" a 2 "32 1 2 1" 36 b 8 32 34 c 41 128 18
ALIGNMENT=8 write_gguf "$corpus/forked" a 42 512 136 b 42 64 18 c 999 8 8 d 0 "" 4 e 2 "32 0" 0
write_gguf "$corpus/mixed" a 12 256 144 b 14 256 210 c 20 32 18 d 39 32 17 e 36 256 96 f 36 128 64

G_SLICE=always-malloc "$out/fuzz_gguf" -seed=1 -runs=200000 -max_len=2048 -timeout=10 \
    -malloc_limit_mb=16 -verbosity=0 -print_final_stats=1 -artifact_prefix="$out/" "$@" "$corpus" 2>&1 |
    sed '/^###### Recommended dictionary/,/^###### End/d'
