#!/usr/bin/env bats
# inspect and --model, as a user meets them.

bats_require_minimum_version 1.5.0
load gguf_writer

setup() {
    packbench=$(realpath "${PACKBENCH:-build/packbench}")
    cd "$BATS_TEST_TMPDIR" || return
}

write_mixed_model() {
    write_gguf "$1" norm 0 256 1024 fork 143 "256 4" 256 wide 42 "1024 4" 1088 \
        ragged 2 "48 2" 54 none 2 "32 0" 0 nibbles 2 "64 3 2 2" 432 pairs 35 "256 4" 264
}

# refused FILE CAUSE
refused() {
    for command in inspect "verify --model" "run --model"; do
        # shellcheck disable=SC2086
        run -2 "$packbench" $command "$1"
        [[ $output == "packbench: "*"$2"* ]]
    done
}

@test "inspect gives each tensor's figures, or why it is skipped, and ends with totals" {
    write_mixed_model m.gguf
    run -0 "$packbench" inspect m.gguf -o csv
    [ "${lines[1]}" = "tensor,norm,256,no kernels,f32,0,1,1,256,1024,32,,,,,,,,," ]
    [ "${lines[2]}" = "tensor,fork,4x256,unknown type,type 143,143,1,1,1024,256,2,,,,,,,,," ]
    [[ ${lines[3]} == "tensor,wide,4x1024,size contradicts type,q2_0,42,1,1,4096,1088,2.125,,"* ]]
    [[ ${lines[4]} == *"rows not whole blocks"* ]]
    [[ ${lines[5]} == *",empty,"* ]]
    [[ ${lines[6]} == "tensor,nibbles,2x2x3x64,,q4_0,2,1,0,768,432,4.5,0,0,0,0,0,24,-8,0 0 0.5 "* ]]
    [ "${lines[10]}" = "total,,,,tq2_0,35,1,0,1024,264,2.0625,0,0,0,0,,4,-1,0.5 0.25 0.25 0," ]
    run -0 "$packbench" inspect m.gguf --full
    [[ ${lines[-6]} == "type "*tensors* ]]
    run -0 "$packbench" inspect m.gguf -o json
    [[ $output == *'"skip_reason": "unknown type"'*'"totals"'* ]]
}

@test "K-quants, tables of values and i2_s are inspected and verified" {
    write_gguf m.gguf a 12 "256 2" 288 b 14 "256 2" 420 c 20 "64 2" 72 d 39 "64 2" 68 \
        e 36 "256 2" 160 halves 36 "384 2" 224
    run -0 "$packbench" inspect m.gguf -o json
    jq -e '.tensors | map([.type, .bytes, .skipped]) == [["q4_K", 288, 0], ["q6_K", 420, 0],
        ["iq4_nl", 72, 0], ["mxfp4", 68, 0], ["i2_s", 160, 0], ["i2_s", 224, 1]]' <<<"$output"
    # Every byte is 0x24, which makes this float.
    jq -e '.tensors | (.[4].tensor_scale / 3.5592443e-17 - 1 | fabs) < 1e-6 and
        .[0].tensor_scale == null and .[5].skip_reason == "no kernels for its rows"' <<<"$output"
    run -0 "$packbench" inspect m.gguf --full
    [ "$(wc -L <<<"$output")" -le 100 ]
    run -0 "$packbench" verify '*/dequant/scalar*' --model m.gguf
    [[ $output == *"Skipped 1 of the model's 6 tensors"* ]]
}

@test "the retired type with the id of i2_s is named, and not decoded" {
    write_gguf m.gguf old 36 "256 4" 576
    run -0 "$packbench" inspect m.gguf -o csv
    [[ ${lines[1]} == "tensor,old,4x256,retired type,iq4_nl_4_4,36,1,1,1024,576,4.5,,"* ]]
}

@test "the terminal tables fit 100 columns" {
    write_gguf m.gguf "$(printf 'long%.0s' {1..60})" 2 "4096 8" 18432 bytes 8 "32 2" 68 \
        wide 42 "1024 4 2 2" 4352 fork 4294967295 32 32
    run -0 "$packbench" inspect m.gguf --full
    [ "$(wc -L <<<"$output")" -le 100 ]
}

@test "version 2, any alignment and a part of a split model are read" {
    for alignment in 1 24 4096; do
        VERSION=2 ALIGNMENT=$alignment PARTS=3 write_gguf m.gguf odd 24 3 3 w 34 "256 2" 108
        run -0 "$packbench" inspect m.gguf
        [[ ${lines[0]} == *"version 2, 2 tensors, alignment $alignment, part 3 of 3" ]]
    done
    run -0 "$packbench" verify tq1_0/dequant/scalar_lut --model m.gguf
    [[ $output == *"part 3 of 3"* ]]
}

@test "any part of a split model opens the whole, and a missing or misnamed part is named" {
    PART=1 PARTS=3 write_gguf m-00001-of-00003.gguf
    PART=2 PARTS=3 write_gguf m-00002-of-00003.gguf second 34 "256 2" 108
    PART=3 PARTS=3 write_gguf m-00003-of-00003.gguf third 35 "256 2" 132
    for part in m-*.gguf; do
        run -0 "$packbench" inspect "$part" -o json
        jq -e '.parts_read == 3 and (.tensors | map(.name)) == ["second", "third"]' <<<"$output"
        run -0 "$packbench" verify --model "$part" --without avx2,neon,cuda
        [[ $output == *tq1_0/dot*tq2_0/dot* ]]
    done
    rm m-00002-of-00003.gguf
    run -0 "$packbench" inspect m-00001-of-00003.gguf --full
    [[ $output == *third*"-00002-of-00003.gguf is not beside"* ]]
    cp m-00003-of-00003.gguf m-00002-of-00003.gguf
    refused m-00001-of-00003.gguf "m-00002-of-00003.gguf: it says that it is part 3 of 3"
}

@test "a fork's smaller blocks in the last tensor are not taken for truncation" {
    write_gguf m.gguf ours 2 "32 16" 288 theirs 42 "256 16" 672
    run -0 "$packbench" inspect m.gguf -o csv
    [[ ${lines[2]} == "tensor,theirs,16x256,size contradicts type,"* ]]
}

@test "what is given in place of a model is named, with what to do" {
    printf 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n' >pointer.gguf
    { little 8 10 && printf '{"a":{}}  '; } >model.safetensors
    printf 'PK\3\4' >model.bin
    refused pointer.gguf "Git LFS pointer. Run 'git lfs pull'"
    refused model.safetensors "safetensors file. Convert"
    refused model.bin "PyTorch checkpoint"
}

@test "verify keeps little of a large model resident" {
    write_gguf m.gguf w 8 "4096 32768" 0
    truncate -s +$((128 * 32768 * 34)) m.gguf
    cat >watchful.c <<'C'
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
void pb_q8_0_dequant_scalar_widen(const void *x, float *y, int64_t n);
void watchful(const void *x, float *y, int64_t n) {
    char line[200];
    FILE *status = n == 65536 ? fopen("/proc/self/status", "r") : NULL;
    for (long kib; status && fgets(line, sizeof line, status);)
        if (sscanf(line, "RssFile: %ld", &kib) == 1 && kib > 64 << 10)
            abort();
    if (status)
        fclose(status);
    pb_q8_0_dequant_scalar_widen(x, y, n);
}
C
    run -0 "$packbench" verify q8_0/dequant/watchful --kernel q8_0/dequant=watchful.c:watchful --model m.gguf
}

@test "built-in kernels divide a tensor, and any other kernel or --full gets all of it" {
    write_gguf m.gguf w 8 "65536 60" $((2048 * 60 * 34))
    local mine=q8_0/dequant=${packbench%/*}/libpackbench.so:pb_q8_0_dequant_scalar_widen
    inputs() { "$packbench" verify q8_0/dequant --without cuda --kernel "$mine" -o json "$@"; }
    inputs >usual.json
    inputs --model m.gguf >divided.json
    inputs --model m.gguf --full >full.json
    # A dequant meets one row in each trial.
    jq -se 'transpose | map({mine: (.[0].kernel | test("/pb_")),
                             divided: (.[1].inputs - .[0].inputs), full: (.[2].inputs - .[0].inputs)}) |
        all(.full == 60) and map(select(.mine).divided) == [60] and
        (map(select(.mine | not).divided) | add >= 60 and add < 60 + length)' \
        usual.json divided.json full.json
}

@test "a file that cannot be read exits 2 with the cause" {
    write_mixed_model m.gguf
    : >empty.gguf
    echo "<!doctype html>" >page.gguf
    head -c 60 m.gguf >header.gguf
    head -c -100 m.gguf >data.gguf
    VERSION=$((3 << 24)) write_gguf big.gguf
    VERSION=1 write_gguf old.gguf
    mkfifo pipe
    refused empty.gguf "is empty"
    refused page.gguf "not a GGUF file: it is a web page"
    refused header.gguf truncated
    refused data.gguf "truncated: the file lacks the last 76 bytes of tensor 'pairs'"
    refused big.gguf big-endian
    refused old.gguf "version 1"
    refused . directory
    refused pipe "not a regular file"
    refused absent.gguf "No such file"
    run -2 "$packbench" inspect
    run -2 "$packbench" inspect m.gguf m.gguf
}

@test "a model with nothing for the kernels can only be inspected" {
    write_gguf m.gguf norm 0 256 1024 activations 15 256 292
    run -0 "$packbench" inspect m.gguf
    for command in verify "run --full"; do
        # shellcheck disable=SC2086
        run -2 "$packbench" $command --model m.gguf
        [[ $output == *"no tensor that the kernels can take"*"1 f32"*"1 q8_K"* ]]
    done
}

@test "run times the model's shapes, warns once of the rest, and records no folder" {
    mkdir private
    write_mixed_model private/m.gguf
    run -0 "$packbench" run tq2_0/dot/scalar_shift --model "$PWD/private/m.gguf" --seconds 0.01 \
        --dir out
    grep -q ,4x256, out/summary.csv
    grep -q '"file": "m.gguf"' out/run.json
    grep -q "Skipped 5 of the model's 7 tensors: .*type 143 (unknown type: 'fork')" out/run.json
    run -1 grep -r private out
}

@test "a user's kernel for a format that the model lacks is not dropped in silence" {
    write_mixed_model m.gguf
    local mine=tq1_0/dot=$BATS_TEST_DIRNAME/../examples/my_dot.c:my_dot
    run -2 "$packbench" run tq2_0/dot --kernel "$mine" --model m.gguf
    [[ $output == *"the model has no tq1_0 tensor to time tq1_0/dot/my_dot on"* ]]
    run -0 "$packbench" verify tq1_0/dot/my_dot --kernel "$mine" --model m.gguf
    [[ $output == *"whose format the model lacks"* ]]
}

@test "rows longer than a kernel must handle are cut evenly" {
    write_gguf m.gguf long 35 $((3 * 65536 + 768)) $((771 * 66))
    run -0 "$packbench" run tq2_0/dot/scalar_shift --model m.gguf --seconds 0.01 --dir out
    grep -q ,257x768, out/summary.csv
    grep -q "cut evenly" out/run.json
}

@test "a kernel that is wrong only on the model is caught, and names stay text" {
    name=$'=a|<b>,"\e[2J\n\xff\xe2\x80\xae'
    shown='\x1b[2J\x0a\xff\xe2\x80\xae'
    write_gguf m.gguf "$name" 8 $((32 * 77)) $((34 * 77)) "$name" 999 32 32
    run -0 "$packbench" inspect m.gguf -o csv
    [[ ${lines[1]} == "tensor,\"'=a|<b>,\"\"$shown\","* ]]
    run -0 "$packbench" inspect m.gguf --full -o md
    [[ $output == *'| =a\|\<b\>,'* ]]
    for style in table md csv json; do
        "$packbench" inspect m.gguf --full -o $style >shown.txt
        LC_ALL=C run -1 grep '[^[:print:]]' shown.txt
    done

    cat >picky.c <<'C'
#include <stdint.h>
#include <string.h>
void picky(const uint8_t *x, float *y, int64_t n) {
    for (int64_t i = 0; i < n; i++) {
        const uint8_t *block = x + i / 32 * 34;
        const int exponent = block[1] >> 2 & 31, fraction = (block[1] & 3) << 8 | block[0];
        const float d = (exponent ? (1024.0f + fraction) * (1 << exponent) : 2 * fraction) * 0x1p-25f;
        y[i] = (block[1] >> 7 ? -d : d) * (int8_t)block[2 + i % 32];
        y[i] += n >= 64 && memcmp(x, x + 1, 67) == 0 && *x == 044 ? 1 : -0.0f;
    }
}
C
    run -0 "$packbench" verify q8_0/dequant/picky --kernel q8_0/dequant=picky.c:picky
    run -1 "$packbench" verify q8_0/dequant/picky --kernel q8_0/dequant=picky.c:picky --model m.gguf
    [[ $output == *"input: tensor "*"$shown"*"Skipped 1"*"$shown"* && $output != *$'\e'* ]]
}

@test "a large file shows progress, apart from the table" {
    write_gguf m.gguf w 8 "4096 65536" 0
    truncate -s +$((128 * 65536 * 34)) m.gguf
    "$packbench" inspect m.gguf -o csv >table.csv 2>progress.txt
    grep -q "^Reading 0.3 GB" progress.txt
    grep -q "^total,.*,8.5,0,8388608,0,0," table.csv
}
