#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# --ggml, against mock libraries.

load cli

library=ggml/bin/libggml-cpu.so

# The mock finds its kernels in the libpackbench.so that the program has loaded.
build_mock() {
    mkdir -p "${library%/*}"
    "${mock_compiler:-cc}" -O2 -shared -fPIC -I"$tests/../../kernels" "$@" -o "$library" "$tests/fixtures/mock_ggml.c" -lm
}

@test "ggml is verified for each op, and the types that it lacks are named and skipped" {
    build_mock
    exits 0 packbench verify '*/ggml' --ggml "$library" -o json
    satisfies 'length == 8 and all(.status == "ok" and (.kernel | test("^q[48]_0/")))'
    holds "$stderr" "This ggml lacks iq4_nl, mxfp4, "
}

@test "ggml, found in its build folder, becomes the baseline where it has the type" {
    build_mock
    timed q4_0/dot/scalar_bias tq2_0/dot/scalar_shift --ggml ggml -o json
    satisfies '.results | map(.baseline) | unique == ["q4_0/dot/ggml", "tq2_0/dot/scalar_shift"]'
    satisfies '.run.sources.ggml.version == "0.0.mock"'
    lacks "$stderr" "built without"
}

@test "a missing file, another file, an old ggml or an unclear folder is refused" {
    refuses "cannot load 'absent.so'" verify --ggml absent.so
    echo 'int other;' | cc -shared -fPIC -xc - -o other.so
    refuses "'other.so' is not a libggml-cpu" verify --ggml other.so
    refuses "no libggml-cpu*.so or libggml.so in '.'" verify --ggml .
    build_mock -DTOO_OLD
    refuses "predates" verify --ggml "$library"
    cp -r ggml second
    refuses "more than one build" verify --ggml .
}

@test "a ggml that lacks this CPU's SIMD is said to in every output" {
    exits 0 packbench list '*/auto*' -o json
    [[ $output == *'"yes"'* ]] || skip "this CPU has no SIMD that ggml could lack"
    build_mock -DNO_SIMD
    local style file
    for style in table md csv json; do
        timed q4_0/dot/scalar_bias --ggml "$library" -o "$style" --dir "$style"
        holds "$output" "This ggml was built without"
    done
    for file in table/{run.json,report.md,report.html,summary.csv} table/*.svg; do
        holds "$(<"$file")" "This ggml was built without"
    done
}

@test "a wrong ggml kernel is neither ranked nor the baseline" {
    build_mock -DWRONG_DOT
    exits 1 packbench run q4_0/dot/scalar_bias --ggml "$library" "${quickly[@]}" -o json
    satisfies '.results | map(.kernel, .baseline) | unique == ["q4_0/dot/scalar_bias"]'
    satisfies '.results | all(.caveat == "q4_0/dot/ggml is wrong, so speedups are over q4_0/dot/scalar_bias instead.")'
    holds "$stderr" "verify q4_0/dot/ggml --seed 1 --ggml $library"
}

@test "a known deviation is reported and still ranked" {
    build_mock -DTIES_TO_EVEN
    timed q8_0/quantize/scalar_round --ggml "$library" -o json
    satisfies '.results | any(.kernel == "q8_0/quantize/ggml")'
    holds "$stderr" "Known deviation: q8_0/quantize/ggml rounds"
}

@test "a known deviation excuses nothing else" {
    build_mock -DTRUNCATES
    exits 1 packbench verify q8_0/quantize/ggml --ggml "$library"
    holds "$stderr" "WRONG q8_0/quantize/ggml"
}

@test "a quantiser whose compiler fused its multiply-add is a known deviation" {
    build_mock -DFUSED
    exits 0 packbench verify q4_0/quantize/ggml --ggml "$library"
    holds "$stderr" "Known deviation: q4_0/quantize/ggml fuses"
}

@test "a kernel taken from ggml's library with --kernel finds its tables filled" {
    build_mock
    timed q4_0/dot/scalar_bias --kernel "q4_0/dot=$library:ggml_vec_dot_q4_0_q8_0" -o json
    satisfies '.results | any(.variant == "ggml_vec_dot_q4_0_q8_0")'
}

@test "a speedup over a peer's scalar loop says so in every output" {
    build_mock
    timed q4_0/dot/scalar_bias --ggml "$library" --dir out
    holds "$output" "ggml (scalar)"
    local file
    for file in out/{report.md,report.html,summary.csv,*.svg}; do
        holds "$(<"$file")" "ggml (scalar) is a scalar loop"
    done
    exits 0 packbench export out
    holds "$output" "is a scalar loop"
}

@test "a peer's SIMD loop is not called scalar" {
    [[ ! ${ASAN_OPTIONS-} ]] || skip "a sanitizer's checks are scalar code"
    local simd
    simd=$(packbench list 'q4_0/dot/[an]??[2n]_bias' -o csv)
    simd=$(sed -n 's|^\(.*\),yes,.*|pb_\1|p' <<<"$simd" | tr / _)
    [[ $simd ]] || skip "this CPU has no SIMD"
    timed q4_0/dot/scalar_bias --kernel "q4_0/dot=${PACKBENCH%/*}/libpackbench.so:$simd" --baseline "$simd" -o json
    satisfies '.results | length == 2 and all(.loop == null and .caveat == null)'
    lacks "$stderr" "Cannot tell"
}

build_graph() {
    build_mock -D_GNU_SOURCE "$tests/fixtures/mock_ggml_graph.c" "$@"
}

# Usage: multiplied ROWS ARGUMENT...
multiplied() {
    exits 0 packbench run --seconds 0.01 --row 256 --columns 3 --ggml ggml -o json --rows "$@"
}

@test "each buffer type that takes the weights is a matmul, unless it has no tiles" {
    build_graph
    exits 0 packbench list '*/matmul/ggml*' '*/gemv/ggml_*' --ggml ggml -o json
    satisfies 'map(.kernel) | sort == ["q4_0/gemv/ggml_repack", "q4_0/matmul/ggml",
        "q4_0/matmul/ggml_repack", "q4_0/matmul/ggml_wide", "q8_0/matmul/ggml"]'
    exits 0 packbench verify q4_0/gemv/ggml_repack --ggml ggml
    holds "$stderr" "q8_0/matmul/ggml_whole is left out"
}

@test "the baseline of a matmul is the first buffer type that takes its rows" {
    build_graph
    multiplied 48 q4_0/matmul/ggml
    satisfies '.results | length == 3 and all(.baseline == "q4_0/matmul/ggml_wide")'
    satisfies '.results | map(select(.loop == "scalar").variant) == ["ggml"]'
    multiplied 40 q4_0/matmul/ggml
    satisfies '.results | length == 2 and all(.baseline == "q4_0/matmul/ggml_repack")'
    holds "$stderr" "do not fill their tiles: q4_0/matmul/ggml_wide"
}

@test "a ggml with no graph has no matmul, and says so" {
    build_mock
    exits 0 packbench verify q8_0/dequant/ggml --ggml ggml
    holds "$stderr" "so it has no matmul"
}

@test "ggml's matmul must be exact" {
    build_graph -DERROR=0x1p-10
    exits 1 packbench verify q4_0/matmul/ggml_repack --ggml ggml
    holds "$stderr" "WRONG q4_0/matmul/ggml_repack"
}

@test "ik_llama.cpp gives matmuls alone, which may be a little inexact and no more" {
    library=ggml/src/libggml.so
    build_graph -DIK -DTOO_OLD -DERROR=0x1p-10
    exits 0 packbench list '*/ggml*' --ggml ggml -o json
    satisfies 'map(.kernel) | sort == ["q4_0/matmul/ggml", "q4_0/matmul/ggml_repack", "q8_0/matmul/ggml"]'
    multiplied 32 q4_0/matmul/ggml_repack
    satisfies '.run.sources.ggml.fork == "ik_llama.cpp"'
    satisfies '.results | length == 2 and all(.baseline == "q4_0/matmul/ggml")'
    holds "$stderr" "Known deviation: q4_0/matmul/ggml_repack may requantise"
    exits 0 packbench verify q8_0/matmul/ggml --ggml ggml
    holds "$stderr" "Known deviation: q8_0/matmul/ggml is not tried on the weight -128"
    build_graph -DIK -DTOO_OLD -DERROR=0x1p-5
    exits 1 packbench verify q4_0/matmul/ggml_repack --ggml ggml
}

# Another process may well keep one of the CPUs too busy for figures.
multiplied_by_two() {
    (($(nproc) > 1)) || skip "there is one CPU"
    packbench run q8_0/matmul/ggml --seconds 0.01 --row 256 --rows 64 --columns 3 --threads 2 \
        --ggml ggml 2>warnings || (($? == 4)) || { cat warnings && false; }
}

@test "ggml's threads each get a CPU" {
    build_graph -fopenmp -DTHREADS=2
    multiplied_by_two
    [[ -e team ]]
}

@test "so do those of LLVM's OpenMP" {
    mock_compiler=clang
    build_graph -fopenmp -DTHREADS=2 || skip "there is no clang with OpenMP"
    # packbench preloads that library, and ASan would refuse to come second.
    ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 multiplied_by_two
    [[ -e team ]]
}

@test "the matmul of a ggml without OpenMP is shared out for it" {
    build_graph
    multiplied_by_two
    holds "$(<warnings)" "packbench shares its matmul out"
}
