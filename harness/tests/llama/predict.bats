#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# A prediction with a real ggml, on a type that we lack.

load ../cli
load ../gguf_writer

@test "a type that only ggml has runs on its kernel, or on the user's dot" {
    write_gguf m.gguf blk.0.attn_q.weight 7 "256 72" $((192 * 72)) output.weight 8 "256 72" $((272 * 72))
    exits 0 packbench inspect m.gguf --ggml "$LLAMA_BUILD" -o json
    satisfies '.shares.types | map({(.type): .kernels}) | add == {q5_1: "ggml", q8_0: "packbench"}'

    local library
    library=$(find "$LLAMA_BUILD/" -name 'libggml-cpu*.so' | head -1)
    exits 0 packbench run --model m.gguf --ggml "$library" --columns 1,20 --seconds 0.01 -o json \
        --kernel "q5_1/dot=$library:ggml_vec_dot_q5_1_q8_1"
    satisfies '.prediction | all(.ms > 0)'
    satisfies '.prediction | map(select(.type == "q5_1" and .tokens == 20).kernels) ==
        ["ggml", "ggml", "ggml_vec_dot_q5_1_q8_1", "ggml_vec_dot_q5_1_q8_1"]'
}
