#!/usr/bin/env bats
# scripts/deps.sh against mock package tools. PATH holds nothing else that could install anything.

mock() {
    printf '#!/bin/sh\n%s\n' "$2" >"$bin/$1"
    chmod +x "$bin/$1"
}

setup() {
    deps=$BATS_TEST_DIRNAME/../../scripts/deps.sh
    dir=$(mktemp -d)
    bin=$dir/bin calls=$dir/calls database=$dir/database
    mkdir "$bin"
    touch "$calls"
    for tool in bash cat sed tr; do
        ln -s "$(command -v $tool)" "$bin/"
    done
    mock apt-get "echo apt-get \"\$@\" >>'$calls'"
    mock sudo "echo sudo \"\$@\" >>'$calls'"
    mock dpkg-query "cat '$database'"
    mock id "echo 1000"
    mock uname "echo x86_64"
    printf 'installed %s \n' build-essential pkg-config libglib2.0-dev libjansson-dev libpfm4-dev \
        libbenchmark-dev gnuplot-nox binutils >"$database"
    echo "config-files libcsv-dev " >>"$database"
    install="apt-get install -y --no-remove --no-install-recommends libcsv-dev"
    unset CI
}

teardown() {
    rm -r "$dir"
}

deps() {
    PATH=$bin "$deps" "$@" </dev/null
}

# Runs `deps.sh run` on a terminal and types $1.
answer() {
    SHELL=/bin/sh script -qec "PATH='$bin' '$deps' run" /dev/null <<<"$1"
}

@test "deps: says and does nothing when nothing is missing" {
    echo "installed libcsv-dev " >>"$database"
    run deps run
    [[ $status == 0 && -z $output && ! -s $calls ]]
}

@test "deps: a package that provides the wanted one will do" {
    echo "installed other first (= 1), libcsv-dev, last" >>"$database"
    run deps run
    [[ $status == 0 && -z $output && ! -s $calls ]]
}

@test "deps: shows the command, asks, and installs only what is missing" {
    run answer y
    [[ $status == 0 && $output == *"sudo $install"*"[y/N]"* ]]
    [[ $(<"$calls") == "sudo apt-get update"$'\n'"sudo $install" ]]
}

@test "deps: installs nothing when declined, which is the default" {
    for reply in n ""; do
        run answer "$reply"
        [[ $status == 1 && $output == *"Nothing was installed"* && ! -s $calls ]]
    done
}

@test "deps: with no terminal, fails and names the command" {
    run deps run
    [[ $status == 1 && $output == *"sudo $install"*"no terminal"* && ! -s $calls ]]
}

@test "deps: root is not asked and needs no sudo" {
    mock id "echo 0"
    run deps run
    [[ $status == 0 && $output == *"$install"* ]]
    [[ $(<"$calls") == "apt-get update"$'\n'"$install" ]]
}

@test "deps: CI is not asked" {
    CI=true run deps run
    [[ $status == 0 && $(<"$calls") == *"sudo $install" ]]
}

@test "deps: a failed install fails" {
    mock sudo "exit 100"
    CI=true run deps run
    [[ $status == 100 ]]
}

@test "deps: without apt, names the packages and succeeds" {
    rm "$bin/apt-get"
    run deps run
    [[ $status == 0 && $output == *libcsv-dev*gnuplot-nox* && ! -s $calls ]]
}

@test "deps: each target adds to the last, with cross compilers on x86 alone" {
    run deps test
    [[ $output == *libcsv-dev*bats*gcc-aarch64-linux-gnu* && $output != *clang* ]]
    run deps ci
    [[ $output == *libcsv-dev*bats*clang*bochs* ]]
    mock uname "echo aarch64"
    run deps ci
    [[ $output == *clang* && $output != *aarch64-linux-gnu* ]]
}

@test "deps: extract needs python3 and unifdef alone, and test needs them too" {
    CI=true run deps extract
    [[ $status == 0 && $(<"$calls") == *"--no-install-recommends python3 unifdef" ]]
    run deps test
    [[ $output == *"python3 unifdef"* ]]
}

@test "deps: gcc-multilib stays, at the cost of the Arm cross compiler" {
    echo "installed gcc-multilib " >>"$database"
    CI=true run deps test
    [[ $status == 0 && $output == *"would remove gcc-multilib"* ]]
    [[ $(<"$calls") == *--no-remove*bats* && $(<"$calls") != *gcc-aarch64* ]]
}

@test "deps: an unknown target is bad usage" {
    run deps everything
    [[ $status == 2 && $output == usage:* && ! -s $calls ]]
}
