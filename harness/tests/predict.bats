#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# shellcheck disable=SC2030,SC2031 # each test makes its own tensors
# A model's tokens a second, and the shares that inspect opens with.

load cli
load gguf_writer

# Usage: q8 NAME ROWS [EXPERTS], and the same for q4. They add a tensor with rows of 256 weights.
q8() { tensors+=("$1.weight" 8 "256 $2 ${3-}" $((272 * $2 * ${3:-1}))); }
q4() { tensors+=("$1.weight" 2 "256 $2 ${3-}" $((144 * $2 * ${3:-1}))); }

# A token meets 64 + 2 * (64 + 128) rows of q8_0. The output and the last ffn are tied to one token.
two_layers() {
    tensors=(output_norm.weight 0 256 1024)
    q8 token_embd 64
    for layer in 0 1; do
        q8 "blk.$layer.attn_q" 64
        q8 "blk.$layer.ffn_up" 128
    done
}

# Usage: predicted STATUS ARGUMENT...
predicted() {
    exits "$1" packbench run --model m.gguf --seconds 0.01 "${@:2}"
}

refuses_edited() {
    exits 2 packbench report edited --dir refused
    holds "$stderr" "$1"
}

token_rows() {
    packbench inspect "$1" -o json | jq '.shares.token_weights / 256'
}

# For jq: the rows of the prediction and of the shapes' results.
helpers='def forecast(lineup; tokens; type): .prediction[] |
        select(.lineup == lineup and .tokens == tokens and .type == type);
    def ms(variant; rows; columns): .results[] |
        select(.variant == variant and (.size | endswith("-\(rows)x256")) and .columns == columns) |
        rows * 256 * columns / .gweights_per_s / 1e6;
    def near(other): . / other - 1 | fabs < 1e-4;'

@test "a token meets no lookup, a tied output, and only its own experts" {
    two_layers
    write_gguf m.gguf "${tensors[@]}"
    [ "$(token_rows m.gguf)" = 448 ]
    q8 output 96
    q8 position_embd 32
    q8 blk.2.nextn.eh_proj 32
    q8 blk.2.attn_q 64
    write_gguf m.gguf "${tensors[@]}"
    [ "$(token_rows m.gguf)" = 480 ]
    q8 blk.0.ffn_down_exps 10 8
    q8 blk.0.attn_k_b 2 3
    write_gguf m.gguf "${tensors[@]}"
    [ "$(token_rows m.gguf)" = $((480 + 80 + 6)) ]
    # Only the first part of a split model has the metadata.
    EXPERTS_USED=2 PART=1 PARTS=2 write_gguf m-00001-of-00002.gguf
    PART=2 PARTS=2 write_gguf m-00002-of-00002.gguf "${tensors[@]}"
    [ "$(token_rows m-00002-of-00002.gguf)" = $((480 + 20 + 6)) ]
    rm m-00001-of-00002.gguf
    refuses "the model is not whole" run --model m-00002-of-00002.gguf
}

@test "inspect opens with the shares, and fits a screen however many types there are" {
    tensors=(blk.0.attn_k.weight 6 "256 32" $((176 * 32)) blk.0.attn_v.weight 1 "256 32" 16384)
    q8 token_embd 32
    q8 output 64
    write_gguf m.gguf "${tensors[@]}"
    exits 0 packbench inspect m.gguf
    holds "$output" "q8_0 2 25.5 KiB 8.50 60.0% 50.0% packbench"
    holds "$output" "q5_0 1 5.5 KiB 5.50 20.0% 25.0% none"
    holds "$output" "take 75.0% of the quantised weights"
    lacks "$output" attn_k
    exits 0 packbench inspect m.gguf --full
    holds "$output" "take 75.0% of the quantised weights"
    holds "$output" attn_k
    for type in {100..129}; do
        tensors+=("t$type" "$type" 32 32)
    done
    write_gguf m.gguf "${tensors[@]}"
    exits 0 packbench inspect m.gguf
    (($(wc -l <<<"$output") <= 24 && $(wc -L <<<"$output") <= 80))
    holds "$output" "21 smaller types are not shown"
}

@test "the time is that of each product that a token and a prompt need, and report shows it again" {
    two_layers
    q8 blk.0.ffn_down_exps 72 8
    tensors+=(blk.0.attn_k.weight 6 "256 148" $((176 * 148)))
    EXPERTS_USED=2 write_gguf m.gguf "${tensors[@]}"
    predicted 0 --columns 1,12 --dir out
    holds "$output" "from the products of 80.0% of the weights"
    holds "$output" "q5_0, with 20.0% of the weights"
    (($(wc -l <<<"$output") <= 24))
    local first=$output
    exits 0 packbench report out --dir again
    [ "$output" = "$first" ]
    cmp out/report.html again/report.html
    packbench report out --dir as-csv -o csv | cmp - out/prediction.csv
    exits 0 packbench report out --dir in-full --full
    holds "$output" "model-q8_0-72x256, 3 columns"

    exits 0 packbench report out --dir as-json -o json
    # shellcheck disable=SC2016
    satisfies "$helpers"'forecast("packbench"; 1; "q8_0").kernels as $k |
        (3 * ms($k; 64; 1) + 2 * ms($k; 128; 1) + 2 * ms($k; 72; 1)) as $token |
        (ms($k; 64; 1) + 2 * ms($k; 64; 12) + ms($k; 128; 1) + ms($k; 128; 12) +
            8 * ms($k; 72; 3)) as $prompt |
        (forecast("packbench"; 1; "all").tokens_per_s | near(1000 / $token)) and
        (forecast("packbench"; 12; "all").tokens_per_s | near(12000 / $prompt)) and
        forecast("memory"; 1; "all").ms <= forecast("packbench"; 1; "all").ms'
    # Each shape is walked over as many bytes as the model's matrices have.
    satisfies '.results | all(.bytes >= (448 + 8 * 72) * 272 + 148 * 176)'

    cp -r out edited
    (head -n 1 out/prediction.csv && tail -n +2 out/prediction.csv | sort) >edited/prediction.csv
    exits 0 packbench report edited --dir sorted
    [ "$output" = "$first" ]
    sed '2s/^packbench/Packbench/' out/prediction.csv >edited/prediction.csv
    refuses_edited "no row of type 'all'"
    awk -F, -v OFS=, 'NR == 2 { $8 = "" } 1' out/prediction.csv >edited/prediction.csv
    refuses_edited "line 2: a row of type 'all' needs ms"

    sed -i '$d' out/prediction.csv
    exits 2 packbench report out --dir cut
    holds "$stderr" "prediction.csv"
}

@test "ggml's figure uses the buffer type that llama.cpp would, for each shape" {
    mkdir ggml
    cc -O2 -shared -fPIC -D_GNU_SOURCE -I"$tests/../../kernels" -o ggml/libggml-cpu.so \
        "$tests"/fixtures/mock_ggml{,_graph}.c -lm
    tensors=()
    q4 blk.0.attn_q 72
    q4 output 67
    write_gguf m.gguf "${tensors[@]}"
    predicted 0 --ggml ggml --columns 1 -o json
    # shellcheck disable=SC2016
    satisfies "$helpers"'(ms("ggml_repack"; 72; 1) + ms("ggml"; 67; 1)) as $ggml |
        (forecast("ggml"; 1; "all").ms | near($ggml)) and
        (forecast("packbench"; 1; "all") | .base == "ggml" and (.speedup * .ms | near($ggml)))'
}

@test "a user's dot or gemv runs the model, and one that is wrong on its shapes gets no figure" {
    tensors=()
    q8 blk.0.attn_q 70
    write_gguf m.gguf "${tensors[@]}"
    local library=${PACKBENCH%/*}/libpackbench.so dot=pb_q8_0_dot_scalar_widen
    refuses "the model has no q4_0 matrix" run --model m.gguf \
        --kernel "q4_0/dot=$library:pb_q4_0_dot_scalar_bias"
    predicted 0 --kernel "q8_0/dot=$library:$dot" --columns 1,40
    holds "$output" "In place of packbench's own kernel, $dot makes generation 0."
    holds "$output" "and a prompt of 40 0."

    write_gguf m.gguf blk.0.attn_q.weight 8 "64000 2" 136000
    predicted 1 --kernel "q8_0/gemv=$tests/fixtures/cheats.c:drops_a_block" --columns 1 -o json
    satisfies '.prediction | map(.lineup) | unique | . - ["memory"] == ["packbench"]'
    holds "$stderr" "run --model m.gguf --kernel q8_0/gemv="
}

@test "a model with no matrix to time is refused" {
    write_gguf m.gguf output.weight 6 "256 4" 704 position_embd.weight 8 "256 4" 1088
    refuses "no kernel takes a matrix" run --model m.gguf
}
