#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# compare and --kernel, on a real ggml. Needs LLAMA and LLAMA_BUILD.

load ../cli

setup_file() {
    LLAMA=$(realpath "$LLAMA")
    before=$(dirname "$(realpath "$(find "$LLAMA_BUILD" -name 'libggml-cpu*.so' -print -quit)")")
    export LLAMA before
}

copy_build() {
    mkdir after
    cp -L "$before"/libggml-{base,cpu}* after
}

# Usage: overwrite SYMBOL OTHER FILE. The function starts with a jump to another of the same file.
overwrite() {
    [[ $(uname -m) == x86_64 ]] || skip "the patch is an x86 instruction"
    local from to offset distance
    from=0x$(nm -D "$3" | awk -v name="$1" '$3 == name { print $1 }')
    to=0x$(nm -D "$3" | awk -v name="$2" '$3 == name { print $1 }')
    offset=$(objdump -dF --disassemble="$1" "$3" | sed -n "s/^[0-9a-f]* <$1.*Offset: \(0x[0-9a-f]*\)):/\1/p")
    distance=$(printf %08x $(((to - from - 5) & 0xffffffff)))
    printf %b "\\xe9\\x${distance:6:2}\\x${distance:4:2}\\x${distance:2:2}\\x${distance:0:2}" |
        dd of="$3" bs=1 seek=$((offset)) conv=notrunc status=none
}

@test "a slower dot is found with no pattern, and only its type is compared" {
    copy_build
    local library
    for library in after/libggml-cpu*.so; do
        overwrite ggml_vec_dot_q5_K_q8_K ggml_vec_dot_q5_K_q8_K_generic "$library"
    done
    exits 3 packbench compare "$before" after --rows 16 --columns 1 --seconds 0.01 --threshold 30 -o json
    satisfies '.results | all(.kernel | startswith("q5_K/"))'
    satisfies '.results | map(select(.verdict == "slower").kernel) | contains(["q5_K/dot/ggml", "q5_K/matmul/ggml"])'
    satisfies '.results | any(.kernel == "q5_K/dequant/ggml" and .detail == "same code")'
}

@test "a changed decode in libggml-base is judged by the old build's" {
    copy_build
    local library
    for library in after/libggml-base.so*; do
        overwrite dequantize_row_q5_K dequantize_row_q4_K "$library"
    done
    exits 1 packbench compare "$before" after q5_K/dequant q5_K/dot -o json
    satisfies '.results | map(select(.verdict != "same") | [.kernel, .verdict]) == [["q5_K/dequant/ggml", "wrong"]]'
}

@test "libggml.so, which would share one CPU backend between the sides, is refused" {
    refuses "$before/libggml.so" compare "$before/libggml.so" "$before/libggml.so" q4_0
}

@test "ggml's own file loads as it is, and one wrong bit of a scale in it fails" {
    [[ $(uname -m) == x86_64 ]] || skip "the edit is to ggml's x86 code"
    local file=ggml/src/ggml-cpu/arch/x86/quants.c
    cp -rs "$LLAMA/ggml" .
    rm "$file"
    sed '/^void ggml_vec_dot_q4_K_q8_K(/,/^}/s/utmp\[0\] &= kmask1/utmp[0] \&= 0x3f1f3f3f/' "$LLAMA/$file" >"$file"
    exits 1 packbench verify q4_K/dot/ggml --ggml "$before" -o json \
        --kernel "q4_K/dot=$file:ggml_vec_dot_q4_K_q8_K" --kernel "q5_K/dot=$file:ggml_vec_dot_q5_K_q8_K"
    satisfies 'length == 3 and map(select(.status != "ok").kernel) == ["q4_K/dot/ggml_vec_dot_q4_K_q8_K"]'
}
