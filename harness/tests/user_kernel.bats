#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# --kernel: a user's own .c or .so file.

load cli

mine=q4_0/dot=$tests/fixtures/q4_dot.c
rival=q4_0/dot/scalar_bias

@test "the shipped example is right, and is ranked in its group alone" {
    timed --kernel "tq1_0/dot=$tests/../examples/my_dot.c:my_dot" -o json
    satisfies '.results | length > 2 and any(.kernel == "tq1_0/dot/my_dot")'
    satisfies '.results | all(.format == "tq1_0" and .op == "dot")'
}

@test "a .c file is built with the user's CFLAGS, which are recorded" {
    CFLAGS="-O1 '-DNOTE=a b'" timed "$rival" --kernel "$mine:right" -o json
    satisfies '.run.sources["q4_0/dot/right"] | .file == "q4_dot.c" and (.compiled_with | test("-O1"))'
    CFLAGS=-DMISREAD=7 exits 1 packbench verify "$rival" --kernel "$mine:right"
}

@test "a .so file in the current folder is loaded as it is" {
    cc -O2 -shared -fPIC -o mine.so "$tests/fixtures/q4_dot.c" -lm
    CC=false timed "$rival" --kernel q4_0/dot=mine.so:right -o json
    satisfies '.results | any(.kernel == "q4_0/dot/right")'
}

@test "a wrong kernel is explained and never ranked, and the rest still are" {
    exits 1 packbench run "$rival" --kernel "$mine:wrong" --kernel "$mine:crashing" \
        --kernel "$mine:right" "${quickly[@]}" --dir out
    holds "$stderr" "WRONG q4_0/dot/wrong row 0: expected"
    holds "$stderr" "block 0, element 3: weight 2, from byte 5 = 0x5a"
    holds "$stderr" "WRONG q4_0/dot/crashing crashes: Aborted"
    holds "$output" "Your q4_0/dot/wrong is wrong, and so is not ranked."
    lacks "$(grep -v '^Your' <<<"$output")" wrong
    [[ $(cells variant out/summary.csv | sort | xargs) == "right scalar_bias" ]]
    exits 1 grep -E 'wrong|crashing' out/samples.csv out/*.svg
    jq -e '.wrong_kernels == ["q4_0/dot/crashing", "q4_0/dot/wrong"]' out/run.json
}

@test "a kernel that crashes only while it is timed fails alone" {
    exits 1 packbench run "$rival" --kernel "$mine:crashing_late" --row 3200 "${quickly[@]}" -o json
    holds "$stderr" "crashed while it was being timed"
    satisfies '.results | map(.variant) == ["scalar_bias"]'
    exits 1 bash -c "$(sed -n 's/^ *replay: //p' <<<"$stderr")"
}

@test "what a kernel prints stays out of standard output" {
    exits 0 packbench verify "$rival" --kernel "$mine:chatty" -o json
    satisfies 'length == 2 and all(.status == "ok")'
}

@test "odd file names are just names, and the replay command gives the same failure" {
    local name first replay
    # shellcheck disable=SC2016 # not to be expanded, here or by packbench
    for name in 'my dot.c' "it's \"q\".c" '$(touch x);`touch x`&*.c' -o.c @list.c a=b:c.c; do
        cp -- "$tests/fixtures/q4_dot.c" "$name"
        CFLAGS='-O1 -DMISREAD=9' exits 1 packbench verify "$rival" --seed 5 \
            --kernel "q4_0/dot=$name:right"
        first=$(sed -n '/^WRONG/,/replay:/p' <<<"$stderr")
        replay=${first#*replay: }
        holds "$first" "byte 5 = 0x09"
        exits 1 bash -c "$replay"
        [[ $(sed -n '/^WRONG/,/replay:/p' <<<"$stderr") == "$first" && $(ls -A) == "$name" ]]
        rm -- "$name"
    done
}

@test "a compile error is refused with the compiler's words" {
    echo 'int broken = undeclared_name;' >bad.c
    refuses "cannot compile 'bad.c'" verify --kernel q4_0/dot=bad.c:f
    holds "$stderr" undeclared_name
    CC=./no-compiler refuses "no-compiler" verify --kernel "$mine:right"
}

@test "a symbol that is missing, static or another library's is refused" {
    local symbol
    for symbol in absent product ldexpf; do
        refuses "does not export the symbol '$symbol'" verify --kernel "$mine:$symbol"
    done
}

@test "a bad format, op, file or spelling is refused" {
    refuses "unknown format 'q9'" verify --kernel q9/dot=a.c:f
    refuses "q4_0 has no op 'unpack'" verify --kernel q4_0/unpack=a.c:f
    refuses "expected FORMAT/OP=FILE:SYMBOL" verify --kernel q4_0/dot=a.c
    refuses "cannot read 'a.c'" verify --kernel q4_0/dot=a.c:f
    refuses "already a kernel named" verify --kernel "$mine:right" --kernel "$mine:right"
    echo text >a.so
    refuses "cannot load 'a.so'" verify --kernel q4_0/dot=a.so:f
}

@test "a file that exits as it is loaded is refused" {
    printf '#include <unistd.h>\n__attribute__((constructor)) void f(void) { _exit(0); }\n' >a.c
    refuses "while it is being loaded" verify --kernel q4_0/dot=a.c:f
}

@test "Ctrl-C during the compile leaves no temporary folder" {
    mkdir temporary
    # shellcheck disable=SC2016 # for the mock
    printf '#!/bin/sh\nkill -INT $PPID $$\ntouch survived\n' >compiler
    chmod +x compiler
    exits 130 env --default-signal=INT CC=./compiler TMPDIR=temporary "$PACKBENCH" verify --kernel "$mine:right"
    [[ -z $(ls -A temporary) && ! -e survived ]]
}

@test "a C++ file is built with CXXFLAGS, and its function is found by its plain name" {
    cat >mine.cpp <<'END'
#include <cstddef>
#define DOT(name) void name(int n, float *s, size_t bs, const void *x, size_t bx, const void *y, size_t by, int rows)
extern "C" DOT(pb_q4_0_dot_scalar_bias);
DOT(plain) { pb_q4_0_dot_scalar_bias(n, s, bs, x, bx, y, by, rows); *s += ERROR; }
namespace ggml::cpu { DOT(nested) { plain(n, s, bs, x, bx, y, by, rows); } }
void overloaded(int) {}
void overloaded(float) {}
END
    export CXXFLAGS=-DERROR=0
    exits 0 packbench verify "$rival" --kernel q4_0/dot=mine.cpp:plain --kernel q4_0/dot=mine.cpp:nested
    refuses "several functions named 'overloaded'" verify --kernel q4_0/dot=mine.cpp:overloaded
    CXXFLAGS=-DERROR=1 exits 1 packbench verify "$rival" --kernel q4_0/dot=mine.cpp:plain
    holds "$stderr" "CXXFLAGS=-DERROR=1"
    CXXFLAGS='' refuses "put CXXFLAGS='-I FOLDER -D NAME' before" verify --kernel q4_0/dot=mine.cpp:plain
}

@test "a file is compiled once, however many kernels come from it" {
    printf '#!/bin/sh\necho >>compiles\nexec cc "$@"\n' >compiler
    chmod +x compiler
    CC=./compiler exits 0 packbench list --kernel "$mine:right" --kernel "$mine:wrong"
    [[ $(wc -l <compiles) == 1 ]]
}

@test "ggml's headers and symbols come from --ggml" {
    local spec=(--kernel q4_0/dot=mine.c:mine)
    mkdir -p "it's source"/{include,src} build/bin
    cc -O2 -shared -fPIC -I"$tests/../../kernels" -o build/bin/libggml-cpu.so "$tests/fixtures/mock_ggml.c" -lm
    echo '#define DOT(name) void name(int n, float *s, long bs, void *x, long bx, void *y, long by, int rows)' \
        >"it's source/include/ggml.h"
    printf '#include "ggml.h"\nDOT(ggml_vec_dot_q4_0_q8_0);\n' >"it's source/src/inner.h"
    printf '#include "inner.h"\nDOT(mine) { ggml_vec_dot_q4_0_q8_0(n, s, bs, x, bx, y, by, rows); }\n' >mine.c
    refuses "For ggml's headers and symbols, add --ggml BUILD" verify "${spec[@]}"
    refuses "ggml's headers were not found from --ggml" verify "${spec[@]}" --ggml build
    echo "ggml_SOURCE_DIR:STATIC=$PWD/it's source" >build/CMakeCache.txt
    timed "$rival" "${spec[@]}" --ggml build -o json
    satisfies '.results | any(.variant == "mine")'
    satisfies '.run.sources | tostring | contains("s source") | not'
    satisfies ".run.sources.ggml.sha256 == \"$(sha256sum <build/bin/libggml-cpu.so | cut -c-64)\""
    satisfies '.run.sources.ggml.compiler | test("^(gcc|clang) [0-9]")'
    rm -r results
    mv mine.c "it's source/src"
    refuses "uses ggml's ggml_vec_dot_q4_0_q8_0: add --ggml" verify --kernel "q4_0/dot=it's source/src/mine.c:mine"
}
