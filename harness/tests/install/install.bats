#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# From a source archive to an installed copy that has outlived its source. It builds once, and the
# tests run in order. Under root, nobody builds and uses the copy, and root installs it.

load ../cli

as_user() {
    if ((EUID)); then "$@"; else setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"; fi
}

# Usage: in_source MAKE-ARGUMENT...
in_source() {
    make -C "$work/packbench-$version" "$@"
}

files_under() {
    find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort
}

setup_file() {
    unset MAKEFLAGS MAKELEVEL MFLAGS BUILD PREFIX DESTDIR CFLAGS
    work=$(mktemp -d)
    prefix="$work/it's a prefix"
    chmod 755 "$work"
    # A repository of its own lets uncommitted work be tested, and a tree that came without git.
    mkdir "$work/repository"
    cp -r "$tests"/../../{.commit,.gitattributes,Makefile,harness,kernels,plots,scripts} "$work/repository"
    cd "$work/repository" || return
    # shellcheck disable=SC2016 # git's placeholder, which an archive has already replaced
    echo '$Format:%h$' >.commit
    git init -q
    git add -A
    git -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false commit -qm test
    commit=$(git rev-parse --short HEAD)
    version=$(sed -n 's/^#define PACKBENCH_VERSION "\(.*\)"/\1/p' kernels/packbench.h)
    make dist
    mv "build/packbench-$version.tar.gz" "$work/source.tar.gz"
    cd "$work" || return
    rm -rf repository
    tar -xf source.tar.gz
    mkdir -m 777 elsewhere
    ((EUID)) || chown -R nobody "packbench-$version"
    as_user make -C "packbench-$version"
    export work prefix version commit
}

teardown_file() {
    rm -rf "$work"
}

setup() {
    cd "$work/elsewhere" || return
    PACKBENCH=$prefix/bin/packbench
}

@test "install writes nothing in the source or the build, whatever the umask" {
    touch "$work/before"
    umask 077
    exits 0 in_source install PREFIX="$prefix"
    [[ -z $(find "$work/packbench-$version" -newer "$work/before") ]]
    [[ -x $PACKBENCH && -z $(find "$prefix" ! -perm -o+r) ]]
}

@test "DESTDIR stages a tree that names only PREFIX, and that runs wherever it is put" {
    exits 0 in_source install DESTDIR="$work/st age" PREFIX=/opt/pb
    [[ $(files_under "$work/st age/opt/pb") == "$(files_under "$prefix")" ]]
    exits 1 grep -F "$work" "$work/st age/opt/pb/lib/pkgconfig/packbench.pc"
    grep -qx prefix=/opt/pb "$work/st age/opt/pb/lib/pkgconfig/packbench.pc"
    mv "$work/st age/opt/pb" "$work/moved"
    exits 0 ldd "$work/moved/bin/packbench"
    holds "$output" "libpackbench.so => $work/moved/"
}

@test "the CUDA library is installed if it has been built, and only then" {
    local built=$work/packbench-$version/build/libpackbench-cuda.so
    echo "stands in for a library" >"$built"
    exits 0 in_source install PREFIX="$work/cuda"
    cmp "$built" "$work/cuda/lib/libpackbench-cuda.so"
    rm "$built"
    exits 0 in_source install PREFIX="$work/cuda"
    [[ ! -e $work/cuda/lib/libpackbench-cuda.so ]]
}

@test "a relative PREFIX, and dist without git, are refused" {
    exits 2 in_source install PREFIX=here
    holds "$stderr" "PREFIX must be an absolute path"
    exits 2 in_source dist
    holds "$stderr" "not a git checkout"
}

@test "with the source deleted, an ordinary user gets a run, its plots and the archive's commit" {
    rm -rf "$work/packbench-$version"
    exits 0 as_user "$PACKBENCH" --version
    [[ $output == "packbench $version (commit $commit)" ]]
    exits 0 as_user "$PACKBENCH" run tq2_0/dot "${quickly[@]}" -o json
    satisfies ".run.build.commit == \"$commit\" and (.results | length > 0)"
    grep -q scalar_shift results/*/ranking-tq2_0-dot.svg
}

@test "a C and a C++ program, built with pkg-config, compute the right answers" {
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    [[ $(pkg-config --modversion packbench) == "$version" ]]
    local flags compiler
    eval "flags=($(pkg-config --cflags --libs packbench))"
    for compiler in "cc -std=c99" "c++ -std=c++11 -x c++"; do
        $compiler -Wall -Wextra -pedantic -Werror "$tests/../examples/multiply.c" "${flags[@]}" -o multiply
        exits 0 as_user ./multiply
        holds "$output" "row 3 is 30.00 by scalar_lut row 17 is 170.00 by"
        holds "$output" "row 29 is 290.00 by"
    done
}

@test "a threaded program multiplies by a batch" {
    local flags
    eval "flags=($(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs packbench))"
    cc -std=c99 -Wall -Wextra -pedantic -Werror "$tests/../examples/threads.c" "${flags[@]}" -pthread -o threads
    exits 0 as_user ./threads
    holds "$output" "on 3 threads: 0 of 13000 results are wrong"
}

@test "man finds the page, and bash loads the completion" {
    exits 0 env MANPATH="$prefix/share/man" man --warnings=w packbench
    holds "$output" "packbench $version"
    [[ -z $stderr ]]
    # shellcheck disable=SC2016 # for the inner shell
    exits 0 bash -c '. "$0" && complete -p packbench' "$prefix/share/bash-completion/completions/packbench"
}

@test "uninstall needs no build, and removes every file of its own and no other" {
    tar -xf "$work/source.tar.gz" -C "$work"
    touch "$prefix/lib/libpackbench-cuda.so" "$prefix/bin/other"
    exits 0 in_source uninstall PREFIX="$prefix"
    [[ $(files_under "$prefix") == bin/other && ! -e $work/packbench-$version/build ]]
}
