#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats and cli.bash set these, and awk has fields
# Every CPU kernel, extracted, and built with the flags that its own file names. Parsing the
# intrinsics takes longer than compiling a kernel, so each ISA's are precompiled.

load ../cli

root=$(realpath "$tests/../..")
native=$(uname -m)
strict=(-Wall -Wextra -Werror)

# `index` has a line for each file: FORMAT OP VARIANT ISA ARCHITECTURE SYMBOL FLAG...
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    python3 -B "$root/scripts/extract" . --all >/dev/null 2>refusals || echo "status $?" >>refusals
    awk 'FNR == 1 { split($2, name, "[/,]"); split(name[3], variant, "_")
                    architecture = /for any/ ? "any" : substr($NF, 1, length($NF) - 1) }
         sub("^// Flags: ", "") { print name[1], name[2], name[3], variant[1], architecture,
                                        substr(FILENAME, 1, length(FILENAME) - 2), $0 }' pb_*.c >index
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# Usage: files CONDITION, in awk on the index.
files() {
    awk "$1"' { print $6 ".c" }' index
}

# Usage: compile CONDITION FOLDER COMPILER FLAG... Those flags come last, to win. clang only parses.
compile() {
    local isa architecture flags header precompiled folder=$2 compiler=$3 stage=-c
    [[ $compiler != clang ]] || stage=-fsyntax-only
    mkdir -p "$folder"
    while read -r _ _ _ isa architecture _ flags; do
        read -ra flags <<<"$flags ${*:4}"
        precompiled=()
        if [[ $architecture != any ]]; then
            [[ $architecture == x86_64 ]] && header=immintrin.h || header=arm_neon.h
            echo "#include <$header>" >"$folder/intrinsics"
            "$compiler" "${flags[@]}" -x c-header "$folder/intrinsics" -o "$folder/$header.gch"
            # gcc takes it only for a file that asks for the header, so a missing #include shows.
            [[ $compiler == clang ]] && precompiled=(-include-pch "$header.gch") || precompiled=(-I.)
        fi
        files "($1) && \$4 == \"$isa\"" | sed 's|^|../|' |
            (cd "$folder" && xargs -n2 -P"$(nproc)" "$compiler" $stage "${flags[@]}" "${precompiled[@]}")
        rm -f "$folder"/*.gch
    done < <(awk "($1) && !seen[\$4]++" index)
}

# Usage: absent CONDITION PATTERN. Comments do not count.
absent() {
    local found
    found=$(files "$1" | xargs grep -HnP "^((?!//).)*($2)") || true
    [[ -z $found ]] || { echo "$found" && return 1; }
}

here="\$5 == \"any\" || \$5 == \"$native\""

compile_unoptimised() {
    compile "$here" unoptimised gcc -O0 -fPIC "${strict[@]}"
    touch unoptimised/complete
}

@test "extract: takes every kernel that the library has, and every variant of each architecture" {
    cat refusals
    [[ ! -s refusals ]]
    diff <(packbench list -o csv | cut -d, -f1 | grep / | grep -v /cuda_ | sort) \
        <(awk "$here"' { print $1 "/" $2 "/" $3 }' index | sort)
    for architecture in x86_64 aarch64; do
        diff <(make -nBC "$root" ARCH=$architecture BUILD=unbuilt unbuilt/libpackbench.so |
            sed -nE 's/.*-DPB_ISA=.* -DPB_FORMAT=(\S+) -DPB_VARIANT=(\S+).*/\1 \2/p' | sort) \
            <(awk -v own=$architecture '$5 == "any" || $5 == own { print $1, $3 }' index | sort -u)
    done
}

@test "extract: no file holds the catalog, a header of ours, or a condition on the ISA" {
    absent 1 'pb_kernel|pb_format|PB_(EXPORT|ENLIST|SIBLING|ALSO|FORMAT|ISA|PUBLIC)|\b(alias|section)\('
    absent 1 '#\s*include "|#\s*(el)?if(?!.*__(clang|GNUC|OPTIMIZE)__)'
}

@test "extract: no file holds another ISA's intrinsics or headers" {
    absent '$5 != "x86_64"' 'immintrin|\b_mm\d*_|\b__m\d|_cvtsh_'
    absent '$5 != "aarch64"' 'arm_neon|__fp16|\b(u?int|float)\d+x\d+(x\d)?_t\b'
    absent '$4 !~ /^avx512/' '_mm512_|__m512|__mmask'
    absent '$4 == "avx2" || $4 == "avx512bw"' '_dp[bw][us]sd|gf2p8|multishift|permutex2?var_epi8'
    absent '$4 !~ /^neon(dot|i8mm)$/' '\bvdotq?_'
    absent '$4 != "neoni8mm"' '\bv(us)?mmlaq_'
}

@test "extract: no file holds another format's block, or another op" {
    local format op own
    while read -r format op; do
        case $format in
        q4_0 | q4_cast) own=q4 ;;
        iq4_nl) own='iq4_nl|q4' ;; # which it is laid out as
        int*) own=intn ;;
        *) own=$format ;;
        esac
        if [[ $op =~ ^(dot|gemv|matmul)$ ]]; then
            [[ $format =~ ^tq|_K$|^i2_s$ ]] && own+='|q8_K' || own+='|q8_0'
        fi
        absent "\$1 == \"$format\" && \$2 == \"$op\"" "\\bblock_(?!($own)\\b)(t?q\\d|i\\d|iq\\d|mxfp|intn)"
    done < <(cut -d' ' -f1,2 index | sort -u)
    absent 1 '^static void (pack|unpack|quantize|dequant|matmul|repack)\('
    absent '$2 != "matmul"' '^static void gemv\('
}

@test "extract: gcc builds every file at -O0 with no warning" {
    compile_unoptimised
}

# Unlike gcc, clang also warns of an unused inline function or table. The int formats are one
# source, so one width stands for them.
@test "extract: clang has no warning for any source, and finds nothing unused" {
    local sources='$1 !~ /^int[^3]/'
    command -v clang >/dev/null || skip "there is no clang"
    compile "($here) && $sources" clang clang -O0 -Wunused-macros "${strict[@]}"
    [[ $native == aarch64 ]] || ! command -v aarch64-linux-gnu-gcc >/dev/null ||
        compile "!($here) && $sources" clang-arm clang --target=aarch64-linux-gnu \
            -O0 -Wunused-macros "${strict[@]}"
}

@test "extract: Arm kernels cross-compile, and link with libc alone" {
    [[ $native == x86_64 ]] || skip "they are native here"
    command -v aarch64-linux-gnu-gcc >/dev/null || skip "there is no cross compiler"
    compile "!($here)" arm aarch64-linux-gnu-gcc -O0 -fPIC "${strict[@]}"
    aarch64-linux-gnu-gcc -shared -Wl,--no-undefined arm/*.o -lm -o arm.so
}

# Quantisers keep their -O3, at which gcc would fuse a multiply-add if the file let it. Matmuls are
# too slow to verify at -O0. A repack is in both its gemv's file and its matmul's.
@test "extract: the files link together, export only their own symbols, and pass verify" {
    local kernels
    [[ -e unoptimised/complete ]] || compile_unoptimised
    cp -r unoptimised linked
    compile "($here) && \$2 == \"quantize\"" linked gcc -fPIC "${strict[@]}"
    compile "($here) && \$2 == \"matmul\"" linked gcc -O1 -fPIC "${strict[@]}"
    gcc -shared -Wl,--no-undefined linked/*.o -lm -o all.so
    diff <(nm -gj --defined-only linked/*.o | grep -v -e : -e '^$' | sort -u) \
        <(awk "$here"' { print $6; if ($3 ~ /_(repack|lanes)$/) print "pb_" $1 "_repack_" $3 }' index | sort -u)

    mapfile -t kernels < <(packbench list -o csv |
        awk -F'[/,]' '$4 == "yes" && $3 !~ /^cuda_/ { print "--kernel=" $1 "/" $2 "=./all.so:pb_" $1 "_" $2 "_" $3 }')
    exits 0 packbench verify '*/*/pb_*' "${kernels[@]}"
    holds "$output" "${#kernels[@]} ok, 0 wrong, 0 skipped"
}
