#!/usr/bin/env bats
# The llama.cpp module, in a real llama.cpp. Needs LLAMA and LLAMA_BUILD.

setup_file() {
    export root=$BATS_TEST_DIRNAME/../../..
    BUILD=$(realpath "${BUILD:-build}")
    export BUILD module=$BUILD/libggml-packbench.so programs=$BUILD/tests/llama
    make -C "$root" BUILD="$BUILD" llama llama-tests
    export OMP_WAIT_POLICY=passive # a test may start more threads than there are cores
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset GGML_BACKEND_PATH PACKBENCH_ISA
}

# Usage: write TYPE KIND [FILE]
write() {
    "$programs/write_model" "${3:-model.gguf}" "$1" "$2"
}

# Each writes NAME.txt and NAME.log.
stock() {
    "$programs/logits" model.gguf "$@" >stock.txt 2>stock.log
}

ours() {
    GGML_BACKEND_PATH=$module "$programs/logits" model.gguf "$@" >ours.txt 2>ours.log
}

# Usage: close FILE FILE. For each token, the squared error must be under 0.5% of the squared
# logits. Once one activation rounds the other way, later ones do too, and that alone gives 0.1%.
close() {
    paste "$1" "$2" | awk -v vocabulary=203 '
        NF != 2 || /nan|inf/ { bad = 1 }
        { error += ($1 - $2) ^ 2; size += $1 ^ 2 }
        NR % vocabulary == 0 {
            if (error >= worst * size) worst = size ? error / size : 1
            error = size = 0
        }
        END { print "worst error:", worst; exit bad || !NR || worst > 5e-3 }'
}

same_logits() {
    stock "$@"
    ours "$@"
    close stock.txt ours.txt
}

took() {
    grep -o "packbench: took [0-9.]* MiB of matrices: $1\$" ours.log && return
    grep -qE '(AMX|KLEIDIAI) model buffer' ours.log
    echo "# Not checking that the module took $1: this llama.cpp gives them to AMX or KleidiAI." >&3
}

# Usage: posing_as DEFINITION. Runs `ours` in a ggml that has this function instead of its own.
posing_as() {
    cc -shared -fPIC -x c - -o other.so <<<"$1"
    ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$PWD/other.so ours
}

# Without mmap the stored weights cannot be read, so a right answer can only be our kernel's.
@test "module: every type that it takes gives ggml's logits" {
    write q4_0 plain
    ours
    local types type
    types=$(grep -m1 '^packbench: loaded' ours.log | grep -oP '\w+(?= \()')
    [[ $types == *q4_0*q8_0*tq1_0*tq2_0* ]]
    for type in $types; do
        write "$type" plain
        same_logits --threads 2 --no-mmap
        took "15 of $type"
    done
}

@test "module: the graph is not split, and needs no more memory" {
    write q4_0 plain
    same_logits
    grep -E 'splits|compute buffer size' stock.log >expected
    grep -q 'splits = 1\b' expected
    grep -E 'splits|compute buffer size' ours.log | diff expected -
}

@test "module: a tied output layer is taken, and the embedding is left" {
    write tq1_0 tied
    same_logits
    took "15 of tq1_0"
    same_logits --no-mmap
}

@test "module: a mixture's experts are left to llama.cpp" {
    write q4_0 experts
    same_logits --threads 3
    took "9 of q4_0"
}

@test "module: a LoRA adapter applies, in floats or quantised" {
    write q4_0 plain
    stock
    mv stock.txt unadapted.txt
    for type in f32 q8_0; do
        write $type adapter adapter.gguf
        same_logits --adapter adapter.gguf
        took "15 of q4_0"
        run close unadapted.txt ours.txt
        [[ $status == 1 ]]
    done
}

@test "module: two contexts on two threads each give what one gives alone" {
    write tq2_0 plain
    same_logits --threads 2
    cat ours.txt ours.txt >twice.txt
    ours --threads 2 --contexts 2
    cmp twice.txt ours.txt
}

@test "module: another type, or --no-repack, runs exactly as without it" {
    for case in "q5_0" "q4_0 --no-repack"; do
        read -r type option <<<"$case"
        write "$type" plain
        same_logits ${option:+"$option"}
        cmp stock.txt ours.txt
        [[ $(<ours.log) == *"packbench: loaded"* && $(<ours.log) != *"packbench: took"* ]]
    done
}

@test "module: views, pieces, reading back and memory" {
    GGML_BACKEND_PATH=$module "$programs/products" 2>log || { cat log && false; }
    grep -q 'packbench: the.weight is needed as it was stored.*--no-repack' log
}

@test "module: PACKBENCH_ISA holds it to one ISA" {
    local isa=avx2
    [[ $(uname -m) == x86_64 ]] || isa=neon
    write q4_0 plain
    PACKBENCH_ISA=$isa same_logits
    grep "^packbench: loaded, for q4_0 (${isa}_" ours.log
    for isa in scalar avx3; do
        PACKBENCH_ISA=$isa ours
        grep "^packbench: not loaded: PACKBENCH_ISA is '$isa'" ours.log
        cmp stock.txt ours.txt
    done
}

@test "module: another ggml is refused, and runs as without it" {
    write q4_0 plain
    stock
    posing_as 'const char *ggml_version(void) { return "0.9.4"; }'
    grep "^packbench: not loaded: it was built for ggml .* this is ggml 0.9.4 .*make llama" ours.log
    cmp stock.txt ours.txt
    posing_as 'const char *ggml_commit(void) { return "0ther"; }'
    grep "^packbench: not loaded: .*(commit 0ther)" ours.log
    cmp stock.txt ours.txt
    posing_as 'const char *ggml_op_name(int op) { return "ADD"; }'
    grep "^packbench: not loaded: it was built with another ggml's headers" ours.log
    cmp stock.txt ours.txt
}

@test "module: make names what is wrong with LLAMA or LLAMA_BUILD" {
    local identity=$PWD/out/kernels/llama/identity.c
    run make -C "$root" BUILD="$PWD/out" "$identity" LLAMA=
    [[ $status == 2 && $output == *"needs LLAMA=FOLDER"* ]]
    run make -C "$root" BUILD="$PWD/out" "$identity" LLAMA_BUILD="$PWD"
    [[ $status == 2 && $output == *"found no libggml-base.so under $PWD"* ]]
    mkdir -p newer/ggml
    ln -s "$(realpath "$LLAMA")"/ggml/{include,src} newer/ggml
    printf 'set(GGML_VERSION_%s 77)\n' MAJOR MINOR PATCH >newer/ggml/CMakeLists.txt
    run make -C "$root" BUILD="$PWD/out" "$identity" LLAMA="$PWD/newer"
    [[ $status == 2 && $output == *"LLAMA has ggml 77.77.77, but LLAMA_BUILD has ggml "* ]]
}
