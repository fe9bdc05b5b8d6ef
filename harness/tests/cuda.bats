#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
# The CUDA kernels and the harness's use of them, with no GPU and no nvcc: the module's own sources
# are compiled for the host, against fixtures/stand_in.

load cli

# A copy of the program in a folder of its own, where the module is whatever a test puts there.
copy_program() {
    mkdir "$1"
    cp "$PACKBENCH" "${PACKBENCH%/*}/libpackbench.so" "$1"
}

setup_file() {
    local kernels=$tests/../../kernels stand_in=$tests/fixtures/stand_in source format variant
    local compile=(cc -c -x c -O2 -fPIC -fno-strict-aliasing -ffp-contract=off -D_GNU_SOURCE
        -fsanitize=alignment -fsanitize-undefined-trap-on-error -I"$stand_in" -I"$kernels")
    cd "$BATS_FILE_TMPDIR" || return
    for source in "$kernels"/*/cuda_*.cu "$kernels"/cuda/{probes.cu,module.c} "$stand_in/runtime.c"; do
        format=$(basename "${source%/*}") variant=$(basename "${source%.*}")
        "${compile[@]}" -DPB_FORMAT="$format" -DPB_VARIANT="$variant" "$source" -o "$format-$variant.o"
    done
    "${compile[@]}" -DPB_FORMAT=q4_0 -DPB_VARIANT=cuda_broken "$stand_in/cuda_broken.cu" -o broken
    copy_program sound
    copy_program flawed
    cc -shared ./*.o -o sound/libpackbench-cuda.so
    cc -shared ./*.o broken -o flawed/libpackbench-cuda.so
}

use() {
    PACKBENCH=$BATS_FILE_TMPDIR/$1/packbench
}

@test "cuda: every kernel's threads, run on the host, pass the whole verifier" {
    use sound
    exits 0 packbench verify '*/cuda_*' -o json
    satisfies 'length >= 16 and all(.status == "ok" and .inputs > 1000)'
}

@test "cuda: GPU kernels are ranked apart, with their own sizes, baseline and ceiling" {
    use sound
    exits 0 packbench run q4_cast/dequant/{scalar_cast,cuda_cast_wide} tq1_0/gemv/cuda_lut_wide \
        --seconds 0.01 --size l1,64K --offset 4 --dir out -o json
    satisfies '[.results[] | [.family, .size, .baseline]] | unique == [
        ["q4", "64K", "q4_0/dequant/scalar_bias"], ["q4", "l1", "q4_0/dequant/scalar_bias"],
        ["q4-cuda", "64K", "q4_0/dequant/cuda_bias"], ["q4-cuda", "gpu-l2", "q4_0/dequant/cuda_bias"],
        ["tq1_0-cuda", "64K", "tq1_0/gemv/cuda_mulshift"],
        ["tq1_0-cuda", "gpu-l2", "tq1_0/gemv/cuda_mulshift"]]'
    satisfies '.results | all((.isa == "cuda") == (.family | endswith("-cuda")))'
    satisfies '.results | map(select(.isa == "cuda")) | all(
        .ceiling == {dequant: "copy", gemv: "read"}[.op] and .ceiling_share > 0 and
        .estimated_cycles_per_weight == null and (.caveat | contains("stand-in")))'
    satisfies '.run.gpu.name | contains("stand-in")'
    grep -q '^q4_0/dequant/(launch),gpu-l2,' out/samples.csv
    grep -q stand-in out/ranking-q4-cuda-dequant.svg
    grep -q cuda_lut_wide out/sizes-tq1_0-cuda-gemv.svg
    lacks "$(<out/ranking-q4-dequant.svg)" cuda
    exits 0 packbench report out --dir page
    grep -q stand-in page/ranking-q4-cuda-dequant.svg
}

@test "cuda: q4-faster-cuda is ruled on timings, and other claims leave the GPU alone" {
    use sound
    exits 0 packbench claims q4-faster-cuda --seconds 0.01 --dir out -o json
    holds "$output" 'Cast over bias, on a stand-in'
    [[ $(cells size out/summary.csv | sort -u | xargs) == 'gpu-dram gpu-l2' ]]
    [[ $(grep -cE '^\| *(plain|tuned) (dequant|gemv), gpu-' out/report.md) == 8 ]]
    STAND_IN_LOG=log exits 0 packbench claims trit-density
    STAND_IN_LOG=log timed q4_0/dequant/scalar_bias -o json
    satisfies '.run | has("gpu") | not'
    [[ ! -e log ]]
}

@test "cuda: a wrong kernel is caught and explained" {
    use flawed
    local -A reports=([value]='element 3: expected' [overrun]='writes past the end of its output'
        [overread]='crashes: Segmentation' [misaligned]=crashes [input]='writes to its input')
    exits 0 packbench verify q4_0/dequant/cuda_broken
    for mistake in "${!reports[@]}"; do
        MISTAKE=$mistake exits 1 packbench verify q4_0/dequant/cuda_broken
        holds "$stderr" "WRONG q4_0/dequant/cuda_broken ${reports[$mistake]}"
    done
    MISTAKE=value exits 1 packbench run q4_0/dequant/cuda_broken "${quickly[@]}" -o json
    satisfies '[.results[].variant] == ["cuda_bias"]'
    MISTAKE=large exits 1 packbench run q4_0/dequant/cuda_broken --seconds 0.01 --size dram -o json
    holds "$stderr" 'gave cudaErrorIllegalAddress'
    satisfies '[.results[].variant] == ["cuda_bias"] and .run.wrong_kernels == ["q4_0/dequant/cuda_broken"]'
}

@test "cuda: an error is reported wherever it comes, and blames a kernel only if one was running" {
    use sound
    local kernel=q4_0/dequant/cuda_bias
    STAND_IN_FAILS=cudaMalloc exits 2 packbench verify $kernel
    holds "$stderr" "cannot check $kernel: cudaMalloc gave cudaErrorUnknown"
    for function in cudaMemcpy cudaLaunchKernel cudaStreamSynchronize; do
        STAND_IN_FAILS=$function exits 1 packbench verify $kernel
        holds "$stderr" "CUDA error: $function gave cudaErrorUnknown: so says the stand-in"
    done
    STAND_IN_FAILS=cudaEventElapsedTime exits 2 packbench run $kernel "${quickly[@]}"
    holds "$stderr" 'CUDA error while timing: cudaEventElapsedTime gave'
    STAND_IN_FAILS=cudaEventQuery exits 2 packbench run $kernel "${quickly[@]}"
    holds "$stderr" 'launches do not queue'
    lacks "$stderr" WRONG
    refuses "does not fit in the GPU's memory" run $kernel --size 100M
}

@test "cuda: with no usable GPU, or with --without cuda, the kernels are skipped with the reason" {
    use sound
    export STAND_IN_FAILS=cudaSetDevice
    exits 0 packbench list q4-cuda -o json
    satisfies 'length == 8 and all(.runs == "no" and (.reason | contains("cudaSetDevice gave")))'
    exits 0 packbench doctor -o json
    satisfies '.[] | select(.check == "cuda") | .status == "warning"'
    refuses 'cudaSetDevice gave' run '*/cuda_*'
    timed q4_0/dequant/{scalar,cuda}_bias
    holds "$stderr" 'Skipped 1 CUDA kernel: cudaSetDevice gave'
    exits 0 packbench claims q4-faster-cuda -o json
    satisfies '.claims[0] | .verdict == "untested" and (.evidence | contains("cudaSetDevice"))'
    STAND_IN_LOG=log exits 0 packbench list '*/cuda_*' --without cuda -o json
    satisfies 'all(.reason == "masked by --without")'
    [[ ! -e log ]]
}

@test "cuda: a missing or unloadable module stops nothing, and list and doctor say why" {
    copy_program bare
    PACKBENCH=$PWD/bare/packbench
    exits 0 packbench list
    holds "$stderr" "'make cuda' builds it"
    refuses "'make cuda' builds it" verify '*/cuda_*'
    echo text >bare/libpackbench-cuda.so
    exits 0 packbench doctor
    holds "$output" 'the module does not load: libpackbench-cuda.so'
    lacks "$output" "$PWD"
}
