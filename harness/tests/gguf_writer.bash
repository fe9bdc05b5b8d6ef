# Writes small GGUF files, sound or not, for model.bats and as the fuzzer's seeds.

# little BYTES VALUE...
little() {
    local bytes=$1 value i escapes=
    shift
    for value; do
        for ((i = 0; i < bytes; i++)); do
            printf -v escapes '%s\\x%02x' "$escapes" $((value >> 8 * i & 255))
        done
    done
    printf %b "$escapes"
}

gguf_string() {
    local LC_ALL=C
    little 8 ${#1}
    printf %s "$1"
}

# [VERSION=3] [ALIGNMENT=32] [PARTS=1] [PART=PARTS] [EXPERTS_USED=0] [FILL=octal byte]
# write_gguf FILE [NAME TYPE SHAPE BYTES]...
# A SHAPE is as GGUF stores it, the row first: "256 4". The default fill is a fine scale too.
write_gguf() {
    local file=$1 alignment=${ALIGNMENT:-32} offset=0 shape
    shift
    {
        printf GGUF
        little 4 "${VERSION:-3}"
        little 8 $(($# / 4)) 5
        gguf_string general.alignment && little 4 4 "$alignment"
        gguf_string split.no && little 4 2 && little 2 $((${PART:-${PARTS:-1}} - 1))
        gguf_string split.count && little 4 2 && little 2 "${PARTS:-1}"
        gguf_string llama.expert_used_count && little 4 4 "${EXPERTS_USED:-0}"
        gguf_string nested && little 4 9 9 && little 8 1
        little 4 8 && little 8 2 && gguf_string a && gguf_string bc
        while (($#)); do
            read -ra shape <<<"$3"
            gguf_string "$1"
            little 4 ${#shape[@]}
            little 8 "${shape[@]}"
            little 4 "$2"
            little 8 $offset
            offset=$(((offset + $4 + alignment - 1) / alignment * alignment))
            shift 4
        done
    } >"$file"
    truncate -s "%$alignment" "$file"
    head -c $offset /dev/zero | tr '\0' "\\${FILL:-044}" >>"$file"
}
