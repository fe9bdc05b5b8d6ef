#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# Types that only the loaded ggml has, against a mock library with made-up ones.

load cli
load gguf_writer

# Usage: build_mock FOLDER FLAG...
build_mock() {
    mkdir -p "$1"
    cc -O2 -shared -fPIC -D_GNU_SOURCE -I"$tests/../../kernels" "${@:2}" -o "$1/libggml-cpu.so" \
        "$tests"/fixtures/mock_ggml{,_graph,_types}.c -lm
}

setup_file() {
    export ggml=$BATS_FILE_TMPDIR/ggml
    build_mock "$ggml" -DNEW_TYPES
}

# Usage: judged STATUS FORMAT/OP SYMBOL
judged() {
    exits "$1" packbench verify "$2/$3" --kernel "$2=$ggml/libggml-cpu.so:$3" --ggml "$ggml"
}

@test "a new type, with large blocks and activations of its own, is verified against its decode" {
    exits 0 packbench verify zz4/{quantize,dequant,dot} a8 --ggml "$ggml" -o json
    satisfies 'length == 4 and all(.status == "ok" and (.detail | test("own reference")))'
    holds "$stderr" "The reference for a8, zz4 is ggml's own"
}

@test "a pattern selects it, and a run with none leaves it out" {
    exits 0 packbench list zz4 --ggml "$ggml" -o json
    satisfies 'map(.kernel | split("/")[1]) == ["quantize", "dequant", "dot", "gemv", "matmul"]'
    refuses "--ggml adds every type" list zz4
    refuses "--baseline zz4/dot/ggml: no selected group" run --baseline zz4/dot/ggml --ggml "$ggml"
}

@test "it is timed beside a user's kernel" {
    refuses "unknown format 'zz4'" verify --kernel "zz4/dot=$ggml/libggml-cpu.so:right"
    timed --row 1536 --kernel "zz4/dot=$ggml/libggml-cpu.so:right" --ggml "$ggml" -o json
    satisfies '.results | map(.kernel) | sort == ["zz4/dot/ggml", "zz4/dot/right"]'
    satisfies '.results | all(.baseline | endswith("/ggml"))'
}

@test "one wrong bit of one sub-block's scale fails, and the report names an element of it" {
    judged 1 zz4/dot drops_a_bit
    [[ $stderr =~ block\ 0,\ element\ ([0-9]+):\ weight ]]
    ((BASH_REMATCH[1] / 16 == 41))
    holds "$stderr" "from byte 41 = 0x"
    holds "$stderr" "the other activations are 0"
}

@test "so do a lost tail, saturation, a flushed subnormal and a stray read" {
    judged 1 zz4/dot drops_a_tail
    holds "$stderr" "every length; 5376 weights"
    judged 1 zz4/dot saturates
    holds "$stderr" "input: extreme sums"
    judged 1 zz4/dot flushes
    holds "$stderr" "input: arbitrary bytes"
    judged 1 zz4/dot overreads
    holds "$stderr" "past the end of its input"
}

@test "a dequant must give the decode's values" {
    judged 1 zz4/dequant misplaces
    holds "$stderr" "block 1, element 700"
}

@test "a quantiser may write other bytes, if they fit as well" {
    judged 0 zz4/quantize rounds_otherwise
    judged 1 zz4/quantize truncates
    holds "$stderr" "over twice the reference's"
    judged 1 zz4/quantize rounds_badly
    holds "$stderr" "over 2% above the reference's"
    judged 1 a8/quantize forgets_sums
    holds "$stderr" "but not its other bytes"
}

@test "another layout under one of our names is a type of its own" {
    build_mock fork -DNEGATED
    exits 0 packbench verify q4_0_fork/dot --ggml fork
    holds "$stderr" "so it is named q4_0_fork"
    refuses "no kernel matches 'q4_0/dot/ggml'" verify q4_0/dot/ggml --ggml fork
    write_gguf m.gguf a 2 "32 1" 18
    exits 0 packbench inspect m.gguf --ggml fork -o json
    satisfies '.tensors[0] | .type == "q4_0_fork" and .code_shares == null'
}

@test "one wrong function is a fault, and not another layout" {
    build_mock wrong -DWRONG_DECODE
    exits 1 packbench verify q4_0/dequant/ggml --ggml wrong
    lacks "$stderr" "_fork"
}

@test "a model's tensors of a new type are named, sized and verified" {
    write_gguf m.gguf fresh 50 "1536 3" $((6 * 436))
    exits 0 packbench inspect m.gguf -o json
    satisfies '.tensors[0] | .type == "type 50" and .skipped == 1'
    exits 0 packbench inspect m.gguf --ggml "$ggml" -o json
    satisfies '.tensors[0] | .type == "zz4" and .bytes == 2616 and .skipped == 0'
    exits 0 packbench verify zz4/dequant --ggml "$ggml" -o json
    local without
    without=$(jq '.[0].inputs' <<<"$output")
    exits 0 packbench verify zz4/dequant --ggml "$ggml" --model m.gguf -o json
    satisfies ".[0].inputs > $without"
    FILL=377 write_gguf nan.gguf fresh 50 "1536 3" $((6 * 436))
    exits 0 packbench verify zz4/dot --ggml "$ggml" --model nan.gguf
}

@test "i2_s stays ours beside a fork, whose traits give it a byte for each weight" {
    write_gguf m.gguf a 36 "256 2" $((128 + 32))
    exits 0 packbench inspect m.gguf --ggml "$ggml" -o json
    satisfies '.tensors[0] | .type == "i2_s" and .skipped == 0'
}
