#!/usr/bin/env bash
# Usage: check-headers.sh
# Checks what keeps a kernel easy to read, and names each file that breaks a rule:
#   - every header under kernels/ and harness/ compiles alone, with the flags of its ISA;
#   - a format's folder includes nothing of another format's but its block.h;
#   - a CPU kernel includes at most two files, besides block.h files, common/ and what that includes.
# Needs `deps.sh ci` on x86-64. CUDA headers are left out if there is no nvcc, and those of the
# llama.cpp module unless LLAMA names its source.
set -euo pipefail
shopt -s globstar nullglob
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

faults=0
fault() {
    echo "$*" >&2
    faults=1
}

# Usage: ask_make TEXT. Prints TEXT as the Makefile expands it.
ask_make() {
    MAKEFLAGS='' make -s --eval "answer: ; @echo $1" answer
}

# shellcheck disable=SC2016 # these are make's
{
    common_flags=$(ask_make '-Werror -std=gnu11 -D_GNU_SOURCE -Ikernels $(C_WARNINGS)')
    harness_flags=$(ask_make '-Iharness -fopenmp $(PACKAGE_FLAGS)')
    llama_flags=$(ask_make '$(LLAMA_HEADERS)')
    kernel_sources=$(ask_make '$(KERNEL_SOURCES)')
    declare -A compiler_for
    for isa in $(ask_make '$(ALL_ISAS)'); do
        compiler='$(if $(filter aarch64,$(ARCH_'$isa')),clang --target=aarch64-linux-gnu,$(CC))'
        compiler_for[$isa]=$(ask_make "$compiler \$(call isa_flags,$isa)")
    done
}

# Usage: commands_for HEADER. Each compiles an empty file that includes it.
commands_for() {
    local name=${1##*/} flags=$common_flags isas isa
    isas=${name%%[_.]*}
    case $1 in
    kernels/cuda/* | kernels/*/cuda*)
        ! command -v nvcc >/dev/null ||
            echo "$1 nvcc -Werror=all-warnings -Ikernels -arch=sm_75 -x cu -cuda -o $scratch/${1//\//-}.ii"
        return
        ;;
    kernels/llama/*)
        [[ ${LLAMA-} ]] || return 0
        flags+=" $llama_flags"
        ;;
    kernels/common/lanes.h | kernels/*/lanes_*.h) isas="avx2 avx2vnni avx512bw avx512" ;;
    harness/tests/fixtures/stand_in/*) flags+=" -Iharness/tests/fixtures/stand_in" ;;
    harness/*) flags+=" $harness_flags" ;;
    esac
    [[ $1 != kernels/intn/* ]] || flags+=" -DPB_FORMAT=int4_bias"
    for isa in $isas; do
        echo "$1 ${compiler_for[$isa]-${compiler_for[scalar]}} $flags -fsyntax-only -x c"
    done
}

# shellcheck disable=SC2016 # the inner shell expands these
for header in {kernels,harness}/**/*.h; do
    commands_for "$header"
done | xargs -L1 -P"$(nproc)" sh -c \
    '"$@" -include "$0" /dev/null || { echo "$0 does not compile alone, by: $*" >&2; exit 1; }' || faults=1

# What each file under kernels/ includes of ours, on any branch of an #if.
declare -A includes
while IFS=: read -r file name; do
    [[ -e ${file%/*}/$name ]] && name=${file%/*}/$name || name=kernels/$name
    [[ $name != *..* ]] || name=$(realpath -m --relative-to=. "$name")
    includes[$file]+=" $name"
done < <(grep -HoP '^\s*#\s*include\s*"\K[^"]+' kernels/**/*.{c,h,cu})

for file in "${!includes[@]}"; do
    [[ -e ${file%/*}/format.c ]] || continue
    for header in ${includes[$file]}; do
        if [[ -e ${header%/*}/format.c && ${header%/*} != "${file%/*}" && $header != */block.h ]]; then
            fault "$file includes $header: of another format, only block.h may be included"
        fi
    done
done

# Usage: reach FILE. Adds all that it includes, directly or not, to `reached`.
reach() {
    local header
    for header in ${includes[$1]-}; do
        [[ ${reached[$header]-} ]] || { reached[$header]=1 && reach "$header"; }
    done
}

declare -A reached=() free=()
for header in kernels/common/*.h; do
    reach "$header"
done
for header in "${!reached[@]}" kernels/common/*.h kernels/*/block.h; do
    free[$header]=1
done
for file in $kernel_sources; do
    reached=() counted=()
    reach "$file"
    for header in "${!reached[@]}"; do
        [[ ${free[$header]-} ]] || counted+=("$header")
    done
    ((${#counted[@]} <= 2)) || fault "$file takes more than two other files to read: ${counted[*]}"
done

exit $faults
