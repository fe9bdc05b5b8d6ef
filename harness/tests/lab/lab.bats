#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# scripts/lab.sh, against this test's own sshd on loopback. Of its hosts, `builder` really builds;
# the others get a `make` that copies the program under test.

load ../cli

kernel=q4_0/dot/scalar_bias

# Usage: start_sshd NAME. Prints the port, and leaves the process id in NAME.pid.
start_sshd() {
    local port
    for port in $(shuf -i 20000-30000 -n 10); do
        /usr/sbin/sshd -D -f "$site/sshd_config" -p "$port" -o "PidFile=$site/$1.pid" \
            -E "$site/$1.log" >/dev/null 2>&1 3>&- &
        while [[ ! -s $site/$1.pid ]] && kill -0 $! 2>/dev/null; do sleep 0.05; done
        [[ -s $site/$1.pid ]] && echo "$port" && return
    done
    cat "$site/$1.log" >&2
    return 1
}

setup_file() {
    export site=$BATS_FILE_TMPDIR
    local key port frozen_port
    mkdir "$site"/{bin,home,tmp}
    for key in host user stranger; do
        ssh-keygen -q -t ed25519 -N '' -f "$site/$key"
    done
    printf '%s\n' 'ListenAddress 127.0.0.1' "HostKey $site/host" "AuthorizedKeysFile $site/user.pub" \
        'AuthenticationMethods publickey' 'StrictModes no' 'PermitUserRC no' \
        'AcceptEnv BUILDS' \
        "SetEnv HOME=$site/home TMPDIR=$site/tmp \"PATH=$site/bin:$PATH\"" >"$site/sshd_config"
    # As root, sshd needs the empty folder that its service would have made.
    [[ $(id -u) != 0 ]] || mkdir -p /run/sshd
    port=$(start_sshd live)
    frozen_port=$(start_sshd frozen)
    kill -STOP "$(<"$site/frozen.pid")"
    echo "lab $(<"$site/host.pub")" >"$site/known_hosts"
    cat >"$site/bin/make" <<END
#!/bin/sh
test "\$BUILDS" != really || exec '$(command -v make)' "\$@"
test "\$BUILDS" != never || { echo 'no compiler here' >&2; exit 1; }
mkdir build && cp '$PACKBENCH' '${PACKBENCH%/*}/libpackbench.so' build
END
    chmod +x "$site/bin/make"
    cat >"$site/ssh_config" <<END
Host builder
    SetEnv BUILDS=really
Host unbuildable
    SetEnv BUILDS=never
Host hanging
    Port $frozen_port
Host locked
    IdentityFile $site/stranger
Host * !locked
    IdentityFile $site/user
Host *
    HostName 127.0.0.1
    Port $port
    HostKeyAlias lab
    UserKnownHostsFile $site/known_hosts
    IdentitiesOnly yes
    IdentityAgent none
END
}

teardown_file() {
    kill -KILL "$(<"$site/live.pid")" "$(<"$site/frozen.pid")"
}

teardown() {
    [[ -z $(find "$site/tmp" "$site/home" -mindepth 1) && -z $(find . -name '.partial-*') ]]
}

lab() {
    HOME=$BATS_TEST_TMPDIR PACKBENCH=$PACKBENCH SSH="ssh -F $site/ssh_config -o ConnectTimeout=5" \
        "$tests/../../scripts/lab.sh" "$@"
}

@test "the hosts' runs come back and are reported on, with the commit and without the hosts' names" {
    exits 0 lab --dir 'the lab' builder zebra-host -- "$kernel" "${quickly[@]}"
    holds "$stderr" "zebra-host: $PWD/the lab/run-2"
    [[ $(cells kernel 'the lab/run-1/summary.csv') == "$kernel" && -s 'the lab/report/report.html' ]]
    [[ $(jq -r .build.commit 'the lab/run-1/run.json') == \
        "$(git -C "$tests" describe --always --dirty || echo unknown)" ]]
    exits 1 grep -rF -e builder -e zebra-host 'the lab'
}

@test "hosts that refuse, hang or cannot build are named, and lose nothing from the other" {
    exits 2 lab --dir out locked hanging good unbuildable -- "$kernel" "${quickly[@]}"
    holds "$stderr" "locked: FAILED with status 255; no run hanging: FAILED with status 255; no run"
    holds "$stderr" "good: $PWD/out/run-3 unbuildable: FAILED with status 2; no run"
    holds "$stderr" "no compiler here"
    [[ $(echo out/*) == "out/report out/run-3" && -s out/report/report.html ]]
}

@test "a run with a wrong kernel still comes back" {
    exits 1 lab --dir out good -- "$kernel" "${quickly[@]}" \
        --kernel q4_0/dot=harness/tests/fixtures/q4_dot.c:wrong
    holds "$stderr" "good: A KERNEL IS WRONG"
    jq -e '.wrong_kernels == ["q4_0/dot/wrong"]' out/run-1/run.json
    [[ -s out/report/report.html ]]
}

@test "arguments reach packbench as the text that they are" {
    local text="a 'b' \"c\" \$(touch $PWD/ran) ; * {} {#} \\ :::"
    exits 2 lab --dir out good -- --size "$text"
    holds "$stderr" "unknown size '$text'"
    [[ ! -e ran && ! -e out ]]
}

@test "bad usage is refused before any host is visited" {
    mkdir used && touch used/file
    exits 2 lab --dir used good
    holds "$stderr" "not empty"
    exits 2 lab -V
    holds "$stderr" "'-V' is not a host"
    exits 2 lab good good
    holds "$stderr" "named twice"
    exits 2 lab good -- --dir out
    holds "$stderr" "before the hosts"
    exits 2 lab -- "$kernel"
    holds "$stderr" usage
    exits 2 lab good --dir
    holds "$stderr" usage
}
