#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# compare, on two mock builds of ggml whose sonames are equal.

load cli

compile() {
    cc -O2 -shared -fPIC -I"$tests/../../kernels" "$@" -lm
}

# Usage: build_cpu FOLDER [ARGUMENT...]
build_cpu() {
    compile -Dpb_q4_0_dot_scalar_bias=ggml_base_dot -Wl,-soname,libggml-cpu.so.1 \
        -o "$1/libggml-cpu.so" "$tests/fixtures/mock_ggml.c" "${@:2}" "$1/libggml-base.so.1"
}

build_base() {
    compile -Wl,-soname,libggml-base.so.1 -o "$1/libggml-base.so.1" "${@:2}" \
        "$tests/fixtures/mock_ggml_base.c"
}

setup_file() {
    export before=$BATS_FILE_TMPDIR/before
    mkdir "$before"
    build_base "$before"
    build_cpu "$before"
}

# Only libggml-base differs, so a side that ran the other's would show no change.
edit() {
    cp -r "$before" after
    build_base after "$@"
}

verdicts_are() {
    satisfies "[.results[] | select(.detail != \"same code\") | .kernel + \" \" + .verdict] | unique == $1"
}

@test "a wrong edit is found with no pattern, blamed on the right side, and replayed" {
    edit -DWRONG
    exits 1 packbench compare "$before" after -o json
    verdicts_are '["q4_0/dot/ggml wrong"]'
    satisfies '.results | all(.kernel | startswith("q4_0/"))'
    holds "$stderr" "WRONG q4_0/dot/ggml of the new build"
    exits 1 bash -c "$(sed -n 's/^ *replay: //p' <<<"$stderr")"
    exits 0 packbench compare after/libggml-cpu.so "$before" q4_0/dot -o json
    verdicts_are '["q4_0/dot/ggml was wrong"]'
    exits 1 packbench compare after after q4_0/dot
    holds "$output" "wrong: in both builds"
}

@test "a slower edit fails, and the output identifies each build" {
    edit -DSLOW
    exits 3 packbench compare "$before" after q4_0/dot --seconds 0.01 --threshold 20 -o json
    verdicts_are '["q4_0/dot/ggml slower"]'
    satisfies ".run.sources.after.sha256 == \"$(cat after/libggml-{cpu.so,base.so.1} | sha256sum | cut -c-64)\""
    satisfies '.run.sources | .before.sha256 != .after.sha256'
    lacks "$output" "$BATS_FILE_TMPDIR"
}

@test "a faster edit gives a few lines of Markdown" {
    edit -DSLOW -DCOMMIT
    exits 0 packbench compare after "$before" q4_0/dot --seconds 0.01 --threshold 20 -o md
    [[ $output =~ \|\ q4_0/dot/ggml\ \|\ l1\ \|.*GFLOPS\ \|\ [12]\.[0-9]{3}x\ .*faster ]]
    [[ $output =~ 1\ thread\.\ Before:\ ggml\ 0\.0\.mock,\ commit\ abc1234,\ sha256\ [0-9a-f]{8},\ (gcc|clang)\ [0-9] ]]
    holds "$output" "After: ggml 0.0.mock, sha256"
    ((${#lines[@]} <= 10))
}

@test "a rebuild passes" {
    exits 0 packbench compare "$before" "$before"
    holds "$output" "byte for byte"
    edit -Wl,-rpath,/elsewhere
    exits 0 packbench compare "$before" after
    holds "$output" "No function has changed"
}

@test "a changed function selects the type that it names, or else asks for one" {
    edit -DEDITED=ggml_gemm_q4_0_8x8_q8_0
    exits 0 packbench compare "$before" after -o json
    satisfies '.results | map(.kernel | split("/")[0]) | unique == ["q4_0"]'
    build_base after -DEDITED=ggml_gemm_tq4_0
    exits 4 packbench compare "$before" after
    holds "$output" "names no type (1 function, such as ggml_gemm_tq4_0)"
}

@test "a function that names only activations selects the types that they multiply" {
    local types='.results | map(.kernel | split("/")[0]) | unique'
    edit -DEDITED=gemm_q4_b32_8x8_q8_0_lut
    exits 0 packbench compare "$before" after -o json
    satisfies "$types | contains([\"q4_0\", \"q8_0\"])"
    for name in quantize_row_q8_0_generic ggml_gemm_q8_0_4x8_q8_0; do
        build_base after -DEDITED="$name"
        exits 0 packbench compare "$before" after -o json
        satisfies "$types == [\"q8_0\"]"
    done
}

@test "a new layout that llama.cpp would pick is timed against the old choice" {
    local graph=(-D_GNU_SOURCE "$tests/fixtures/mock_ggml_graph.c")
    cp -r "$before" after
    cp -r "$before" plain
    build_cpu after "${graph[@]}"
    echo 'void *ggml_backend_reg_get_proc_address(void) { return 0; }' | cc -fPIC -c -xc - -o no_layouts.o
    build_cpu plain "${graph[@]}" -Dggml_backend_reg_get_proc_address=ggml_unused no_layouts.o
    exits 0 packbench compare plain after q4_0/matmul/ggml_wide --rows 48 --row 256 --columns 2 \
        --seconds 0.01 --threshold 1000 -o json
    satisfies '.results | any(.detail == "was ggml, now ggml_wide" and .change_percent != null)'
}

@test "a side that would run other code than its own is refused" {
    edit -DSLOW
    echo 'void ggml_base_dot(void) {}' | compile -xc - -o shim.so
    ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 LD_PRELOAD=$PWD/shim.so \
        refuses "would not run its own code: its ggml_base_dot comes from" compare "$before" after
    rm after/libggml-base.so.1
    refuses "needs libggml-base.so.1, which is not beside it" compare "$before" after
}

@test "what is no build of ggml, and what cannot apply to one, is refused" {
    mkdir static
    refuses "-DBUILD_SHARED_LIBS=ON" compare "$before" static
    echo text >static/libggml-cpu.so
    refuses "cannot load 'static/libggml-cpu.so'" compare "$before" static
    head -c 5000 "$before/libggml-cpu.so" >static/libggml-cpu.so
    refuses "'static/libggml-cpu.so'" compare "$before" static
    refuses "no kernel of either build matches 'q9'" compare "$before" "$before" q9
    refuses "--without cannot change" compare "$before" "$before" --without avx2
}
