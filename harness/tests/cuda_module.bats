#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
# The module that `make cuda` builds. Each test skips if the machine lacks what it needs.

load cli

needs_module() {
    [[ -e ${PACKBENCH%/*}/libpackbench-cuda.so ]] || skip "the module is not built: 'make cuda' needs nvcc"
}

needs_tool() {
    command -v "$1" >/dev/null || skip "$1, from the CUDA toolkit, is not on PATH"
}

needs_gpu() {
    needs_module
    local reason
    reason=$(packbench list '*/cuda_*' -o json | jq -r '.[0].reason // empty')
    [[ -z $reason ]] || skip "no GPU: $reason"
}

@test "cuda module: it loads with or without a driver, and has a dequant and a gemv for each file" {
    needs_module
    local sources=("$tests"/../../kernels/*/cuda_*.cu)
    exits 0 packbench list '*/cuda_*' -o json
    satisfies "length == 2 * ${#sources[@]} and all(.runs == \"yes\" or (.reason | test(\"driver|gave cuda\")))"
}

@test "cuda module: tuned kernels spill nothing, and move 16 bytes at a time" {
    needs_module
    needs_tool cuobjdump
    exits 0 packbench disassemble '*/cuda_*_wide' --without cuda -o json
    satisfies 'group_by(.kernel) | length == 8 and all(any(
        .kernel + " " + .instruction | test("gemv.*LDG.*\\.128|dequant.*STG.*\\.128")))'
    satisfies 'all(.instruction | test("\\b(STL|LDL)\\b") | not)'
}

@test "cuda module: q4-faster-cuda counts SASS with no GPU, and the counts rule on nothing" {
    needs_module
    needs_tool cuobjdump
    exits 0 packbench claims q4-faster-cuda --without cuda --dir out -o json
    satisfies '.claims[0] | .verdict == "untested" and (.evidence | test("tuned gemv [0-9]+ to [0-9]+"))'
    grep -q IDP.4A out/q4-faster-cuda.txt
}

@test "cuda module: every kernel is right on the GPU, and can be timed" {
    needs_gpu
    exits 0 packbench run '*/cuda_*' --seconds 0.01 -o json
    satisfies '.run.gpu.l2 > 0 and (.results | length >= 32 and all(.ceiling_share > 0))'
}

# The verifier's buffers start and end where their allocations do, so memcheck sees any stray read.
@test "cuda module: compute-sanitizer finds no bad access, race or misused barrier" {
    needs_gpu
    needs_tool compute-sanitizer
    [[ $PACKBENCH != */sanitized/* ]] || skip "compute-sanitizer cannot run a program built with ASan"
    # Only a gemv has shared memory. Kernels run in children: the program itself never starts CUDA.
    for check in 'memcheck:*' racecheck:gemv synccheck:gemv; do
        exits 0 compute-sanitizer --tool "${check%:*}" --target-processes all --require-cuda-init no \
            --error-exitcode 9 "$PACKBENCH" verify "*/${check#*:}/cuda_*"
        [[ $output$stderr =~ (ERROR\ SUMMARY:\ 0\ errors|RACECHECK\ SUMMARY:\ 0\ hazards) ]]
    done
}
