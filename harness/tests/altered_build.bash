# shellcheck shell=bash
# Usage: altered_build BUILD OUTPUT.so [-DALTERATION | OBJECT]...
# Links BUILD's kernels again with fixtures/altered_catalog.c, which lists the alterations.
altered_build() {
    local here objects
    here=$(dirname "${BASH_SOURCE[0]}")
    mapfile -t objects < <(tr ' ' '\n' <"$1/kernel-list" | sed -n 's|^.*/kernels/||p' | grep -vx library/catalog.o)
    cc -O2 -shared -fPIC -fvisibility=hidden -Wl,-Bsymbolic -o "$2" -I"$here/../../kernels" \
        "${@:3}" "${objects[@]/#/$1/kernels/}" "$here/fixtures/altered_catalog.c" -lm
}
