#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# --ggml, against mock libraries.

load cli

library=ggml/bin/libggml-cpu.so

# The mock finds its kernels in the libpackbench.so that the program has loaded.
build_mock() {
    mkdir -p ggml/bin
    cc -O2 -shared -fPIC -I"$tests/../../kernels" "$@" -o "$library" "$tests/fixtures/mock_ggml.c" -lm
}

@test "ggml is verified for each op, and the types that it lacks are named and skipped" {
    build_mock
    exits 0 packbench verify '*/ggml' --ggml "$library" -o json
    satisfies 'length == 8 and all(.status == "ok" and (.kernel | test("^q[48]_0/")))'
    holds "$stderr" "This ggml lacks tq1_0"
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
    refuses "no libggml-cpu*.so in '.'" verify --ggml .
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
