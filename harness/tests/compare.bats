#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats and cli.bash set these
# compare. Planted changes dwarf any noise; scripts/measure-gate.sh measures how fine it can see.

load cli
load altered_build

build=$(dirname "$PACKBENCH")
old=$build/libpackbench.so
divmod=base3/unpack/scalar_divmod
scalars=('base3/unpack/scalar_*' --size l1 --seconds 0.02)
coarsely=("${scalars[@]}" --threshold 50)
gemv=tq2_0/gemv/scalar_shift
as_gemv=("-DKERNEL=pb_${gemv//\//_}" -DOP=gemv)

# Usage: gate STATUS OLD NEW
gate() {
    exits "$1" packbench compare "$2" "$3" "${coarsely[@]}" -o json
}

# Usage: slower_at SIZES PATTERN ALTERATION... With the default sizes.
slower_at() {
    altered_build "$build" new.so "${@:3}"
    exits 3 packbench compare "$old" new.so "$2" --seconds 0.01 --threshold 100 -o json
    satisfies "[.results[] | select(.verdict == \"slower\").size] | sort == $1"
}

verdicts_are() {
    satisfies "[.results[] | select(.verdict != \"same\") | .kernel + \" \" + .verdict] == $1"
}

@test "a kernel is timed only if its code changed, and a pass is a few lines" {
    altered_build "$build" new.so
    gate 0 "$old" new.so
    satisfies '.status == 0 and (.results | length == 3 and all(.verdict == "same"))'
    satisfies ".results[0] | .kernel == \"$divmod\" and .change_lo_percent <= .change_percent and .change_percent <= .change_hi_percent"
    satisfies '.results[1:] | all(.detail == "same code" and .change_percent == null)'
    exits 0 packbench compare "$old" "$old" trit
    holds "$output" "have the same code and constants"
    holds "$output" "Not covered: "
    ((${#lines[@]} <= 4))
}

@test "moved code and moved constants count as the same, and a changed constant does not" {
    [[ $build != */sanitized ]] || skip "a sanitizer's own tables name every neighbour"
    printf 'const char padding[4136] = {1};\nint moves(int x) { return 3 * x; }\n' >moves.c
    altered_build "$build" moved.so moves.c
    # A matmul is slow to verify, so one format's stand for them all.
    exits 0 packbench compare "$old" moved.so '*/'{pack,unpack,quantize,dequant,dot,gemv} q8_0 --size l1 --seconds 0.01 --threshold 1000 -o json
    satisfies "[.results[] | select(.detail != \"same code\").kernel] == [\"$divmod\"]"
    altered_build "$build" other.so moves.c -DKERNEL=pb_fixed3_unpack_scalar_mulshift -DOP=unpack
    altered_build "$build" table.so moves.c -DKERNEL=pb_fixed3_unpack_scalar_mulshift -DOP=unpack -DDELAY=5000
    exits 3 packbench compare other.so table.so fixed3/unpack/scalar_mulshift --size 100 --seconds 0.01 --threshold 100
}

@test "without objdump every kernel is timed" {
    exits 0 env PATH=/nowhere "$PACKBENCH" compare "$old" "$old" "${scalars[@]}" --threshold 1000 -o json
    satisfies '.results | length == 3 and all(.change_percent != null)'
    holds "$stderr" "install binutils"
}

@test "by default the gate sees DRAM, short rows and two threads" {
    local threads=
    (($(nproc) == 1)) || threads='"2 threads",'
    slower_at "[$threads \"64x256\", \"dram\", \"l1\", \"l2\"]" "$gemv" "${as_gemv[@]}" -DEXTRA_PERCENT=600
    slower_at '["64x256"]' "$gemv" "${as_gemv[@]}" -DEXTRA_PERCENT=600 -DBELOW_WEIGHTS=2048
}

@test "the gate sees what only a second thread feels" {
    (($(nproc) > 1)) || skip "this process has one CPU"
    slower_at '["2 threads"]' "$gemv" "${as_gemv[@]}" -DEXTRA_PERCENT=600 -DIF_SHARED
}

@test "the gate sees a slower repack" {
    local kernel
    kernel=$(packbench list 'tq2_0/gemv/*_repack' -o csv | sed -n 's/,yes,.*//p' | sed -n 1p)
    [[ $kernel ]] || skip "this CPU runs no repacked gemv"
    slower_at '["repack"]' "$kernel" "-DKERNEL=pb_${kernel//\//_}" -DOP=gemv -DEXTRA_PERCENT=600 -DIN_REPACK
}

@test "the gate sees the library prefer a slower kernel" {
    local slow=(-DKERNEL=pb_base3_unpack_scalar_divide -DOP=unpack -DEXTRA_PERCENT=600)
    altered_build "$build" old.so "${slow[@]}"
    altered_build "$build" new.so "${slow[@]}" -DPREFERRED -Wl,--wrap=pb_preferred
    exits 3 packbench compare old.so new.so base3/unpack/scalar_divide --size l1 --threshold 20 -o json
    verdicts_are '["base3/unpack/(preferred) slower"]'
    satisfies '.results[0].detail | endswith("now scalar_divide")'
}

@test "a kernel that skips work only in the timed call is wrong, not faster" {
    altered_build "$build" new.so -DSTOPS_AT=700000
    exits 1 packbench compare "$old" new.so "$divmod" --size 1000K -o json
    verdicts_are "[\"$divmod wrong\"]"
    exits 1 bash -c "$(sed -n 's/^ *replay: //p' <<<"$stderr")"
}

@test "a slower kernel is retimed, named first, and fails; the other way round it is faster" {
    altered_build "$build" new.so -DEXTRA_PERCENT=400
    gate 3 "$old" new.so
    holds "$stderr" Retiming
    verdicts_are "[\"$divmod slower\"]"
    satisfies '.results[0] | .verdict == "slower" and .after_ns_per_weight > 2 * .before_ns_per_weight'
    gate 0 new.so "$old"
    verdicts_are "[\"$divmod faster\"]"
    exits 0 packbench compare "$old" new.so "${scalars[@]}" --threshold 900%
}

@test "a regression fails however many suspects there are" {
    altered_build "$build" new.so -DEXTRA_PERCENT=900
    exits 3 packbench compare "$old" new.so "$divmod" --size "$(seq -s, 2000 2069)" --seconds 0.01 -o json
    satisfies '.results | length == 70 and all(.verdict == "slower")'
}

@test "kernels that cannot run here are counted as not covered" {
    exits 0 packbench compare "$old" "$old" "$divmod" 'base3/unpack/auto*' --without auto --size l1 \
        --threshold 1000 -o md
    [[ $output =~ Not\ covered:\ [12]\ kernels?\ that\ cannot\ run ]]
}

@test "Markdown leads with the conclusion, and folds away what did not change" {
    altered_build "$build" new.so -DEXTRA_PERCENT=400
    exits 3 env PATH=/nowhere "$PACKBENCH" compare "$old" new.so "${coarsely[@]}" -o md
    [[ ${lines[0]} == '## Failed: 1 slower, 2 same (threshold 50%)' ]]
    holds "${output%%<details>*}" "| $divmod | l1 |"
    holds "${output##*<details>}" "| base3/unpack/scalar_lut | l1 |"
}

@test "a kernel that vanished, or no longer runs here, fails; a new one passes" {
    altered_build "$build" gone.so -DVANISHED
    gate 3 "$old" gone.so
    verdicts_are "[\"$divmod vanished\"]"
    exits 3 packbench compare "$old" gone.so "$divmod"
    holds "$output" "Failed: 1 vanished"
    gate 0 gone.so "$old"
    verdicts_are "[\"$divmod new\"]"
    altered_build "$build" needy.so '-DNEEDS=(PB_NEON|PB_AVX2)'
    gate 3 "$old" needy.so
    satisfies '.results[0] | .verdict == "vanished" and (.detail | test("this CPU lacks"))'
}

@test "a wrong kernel fails and is not timed; mending one passes" {
    altered_build "$build" wrong.so -DWRONG
    gate 1 "$old" wrong.so
    verdicts_are "[\"$divmod wrong\"]"
    holds "$stderr" "WRONG $divmod of the new build"
    read -ra replay <<<"$(sed -n 's/^ *replay: //p' <<<"$stderr")"
    exits 1 "${replay[@]}"
    gate 0 wrong.so "$old"
    verdicts_are "[\"$divmod was wrong\"]"
}

@test "a kernel that crashes only while it is timed is wrong, and the others are still judged" {
    altered_build "$build" new.so -DCRASH_AT_CALL=30000
    exits 1 packbench compare "$old" new.so "$divmod" base3/unpack/scalar_lut --size 64 --seconds 0.2 \
        --threshold 1000 -o json
    holds "$stderr" "passed verification, then crashed"
    verdicts_are "[\"$divmod wrong\"]"
    satisfies '.results | length == 2'
}

@test "a build with the first version of the kernel interface is compared" {
    altered_build "$build" first.so -DINTERFACE=1
    altered_build "$build" new.so -DEXTRA_PERCENT=600
    exits 3 packbench compare first.so new.so "$divmod" --size l1 --threshold 20 -o json
    verdicts_are "[\"$divmod slower\"]"
}

@test "what is not a build, or has a later interface, is refused" {
    altered_build "$build" future.so -DINTERFACE=99
    refuses "'future.so' has version 99 of the kernel interface" compare "$old" future.so
    cc -shared -fPIC -o other.so -x c /dev/null
    refuses "'other.so' is not a build of libpackbench.so" compare other.so "$old"
    echo text >text.so
    refuses "cannot load 'text.so'" compare "$old" text.so
    lacks "$stderr" /proc/
    head -c 20000 "$old" >cut.so
    refuses "'cut.so'" compare "$old" cut.so
    refuses "cannot read 'absent.so'" compare "$old" absent.so
    refuses "'.' is a folder" compare "$old" .
    refuses "two builds" compare "$old"
    refuses "no kernel of either build matches 'q9'" compare "$old" "$old" q9
    refuses "--threshold 2,5" compare "$old" "$old" --threshold 2,5
    altered_build "$build" new.so
    refuses "too small" compare "$old" new.so --size 1
}

reference=$tests/../../results/reference-zen3

# Usage: derive FOLDER AWK-PROGRAM [JQ-FILTER]. In the program, rate and ceiling are columns.
derive() {
    mkdir "$1"
    awk -F, -v OFS=, "NR == 1 { for (i = 1; i <= NF; i++) at[\$i] = i
        rate = at[\"gweights_per_s\"]; ceiling = at[\"ceiling_gweights_per_s\"] }
        NR > 1 { $2 } 1" "$reference/summary.csv" >"$1/summary.csv"
    jq "${3:-.}" "$reference/run.json" >"$1/run.json"
}

@test "stored runs: a change that all kernels share is reported apart, and one kernel's is caught" {
    # shellcheck disable=SC2016 # awk's variables
    derive new '$ceiling /= 1.2; $rate /= $1 == "tq1_0/dot/avx2_mulshift" ? 1.2 * 1.3 : 1.2'
    exits 3 packbench compare "$reference" new -o json
    satisfies '.common_change_percent | round == 20'
    satisfies '[.results[] | select(.verdict == "slower") | .kernel] | unique == ["tq1_0/dot/avx2_mulshift"]'
    satisfies '.results[0] | .verdict == "slower" and (.change_percent | round == 30)'
    exits 0 packbench compare "$reference" new q4 --threshold 50
    holds "$output" "Common change: +20.0%"
    holds "$output" "could show a slowdown of"
    lacks "$output" tq1_0
}

@test "stored runs never pass at a threshold that they could not have seen" {
    # shellcheck disable=SC2016 # awk's variables
    derive new 'if ($4 == "ggml") $rate /= 1.075'
    exits 4 packbench compare "$reference" new '*/ggml'
    holds "$output" "Cannot tell"
    ((${#lines[@]} < 20))
    [[ $(tr '\n' ' ' <<<"$output") =~ --threshold\ ([0-9]+) ]]
    exits 0 packbench compare "$reference" new '*/ggml' --threshold "${BASH_REMATCH[1]}"
    # shellcheck disable=SC2016 # awk's variables
    derive all '$rate /= 1.8'
    exits 4 packbench compare "$reference" all --threshold 50
    holds "$output" "a slowdown that they share"
}

@test "stored runs from different CPUs cannot be compared" {
    derive new '' '.cpu.name = "Another"'
    exits 4 packbench compare "$reference" new
    holds "$output" "different CPUs"
    holds "$output" "packbench report"
}

@test "stored runs: other baselines and outside kernels do not matter, but a vanished kernel does" {
    timed 'base3/unpack/scalar_lut' 'fixed3/unpack/scalar_*' --dir first
    timed 'base3/unpack/scalar_lut' 'fixed3/unpack/scalar_*' --dir second --baseline base3/unpack/scalar_lut
    timed base3/unpack/scalar_lut --dir narrow
    exits 0 packbench compare first second --threshold 1000 -o json
    verdicts_are "[\"$divmod left out\"]"
    exits 3 packbench compare first narrow --threshold 1000 -o json
    verdicts_are '["fixed3/unpack/scalar_lut vanished", "fixed3/unpack/scalar_mulshift vanished"]'
    jq 'del(.baseline)' second/run.json >unchosen && mv unchosen second/run.json
    exits 3 packbench compare first second --threshold 1000 -o json
    verdicts_are "[\"$divmod vanished\"]"
    exits 4 packbench compare narrow narrow
    holds "$output" "share 2 kernels"
    exits 2 packbench compare first second --size l1
}

@test "stored runs: rows that were timed in another way are listed, and never pass unseen" {
    # shellcheck disable=SC2016 # awk's variables
    derive fewer 'if ($6 == "l2") next' 'del(.rows)'
    exits 0 packbench compare "$reference" fewer --threshold 50 -o json
    satisfies '[.results[] | select(.verdict != "same") | [.size, .verdict]] | unique == [["l2", "left out"]]'
    # shellcheck disable=SC2016 # awk's variables
    derive threaded 'if ($3 == "gemv") $9 = 2'
    exits 4 packbench compare "$reference" threaded '*/gemv' --threshold 50 -o json
    satisfies '.results | length > 0 and all(.verdict == "unsure" and (.detail | test("threads")))'
    derive shifted '' '.offset = 4'
    exits 4 packbench compare "$reference" shifted
}

@test "scripts/compare.sh builds a commit's kernels, and leaves the working tree alone" {
    [[ $build != */sanitized ]] || skip "it builds for itself, so sanitizers would add nothing"
    mkdir kernels scripts
    cp "$tests/../../scripts/compare.sh" scripts
    cp "$old" kernels/built.so
    touch kernels/kernel.h
    # Stands in for the real Makefile, whose build takes a minute.
    # shellcheck disable=SC2016 # make's variables
    printf '%s\n' 'all: build/libpackbench.so' $'\t''ln -sf "$(PACKBENCH)" build/packbench' \
        'build/libpackbench.so: kernels/built.so' $'\t''mkdir -p build && cp $< $@' >Makefile
    echo build >.gitignore
    git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm base
    altered_build "$build" kernels/built.so -DEXTRA_PERCENT=400
    export PACKBENCH BUILD=build
    exits 3 scripts/compare.sh HEAD "${coarsely[@]}" -o json
    verdicts_are "[\"$divmod slower\"]"
    [[ $(git status --porcelain) == " M kernels/built.so" ]]
    exits 2 scripts/compare.sh no-such-branch
    holds "$stderr" "git knows no commit 'no-such-branch'"
}
