#include "claims/claim.h"
#include "claims/trits.h"

// The first byte of a TQ1_0 block holds every 32nd weight.
static uint8_t first_byte_from(const Kernel *quantizer, int group) {
    int8_t trits[GROUP_TRITS];
    trits_of_group(group, trits);
    float weights[PB_MAX_BLOCK_WEIGHTS] = {[1] = 1}; // so that the scale is 1
    for (size_t k = 0; k < GROUP_TRITS; k++)
        weights[32 * k] = (float)(trits[k] - 1);
    _Alignas(float) uint8_t block[PB_MAX_BLOCK_BYTES];
    quantizer->function.quantize(weights, block, quantizer->format->block_weights);
    return block[0];
}

static void test(const Lab *lab, Finding *finding) {
    const Kernel *quantizer = lab_kernel(lab, "tq1_0/quantize/ggml");
    if (!quantizer) {
        finding_say(finding, "It needs a ggml whose TQ1_0 quantiser passes verification: give "
                             "--ggml a build of llama.cpp.");
        return;
    }
    int agreeing = 0;
    for (int group = 0; group < GROUPS; group++)
        agreeing += first_byte_from(quantizer, group) == pack_rounding_up(group);
    finding_case(finding, agreeing == GROUPS);
    finding_say(finding,
                "The loaded ggml's TQ1_0 quantiser writes ceil(256 v / 243) for %d of %d groups.",
                agreeing, GROUPS);
    finding_correct(finding, "This ggml packs TQ1_0 in another way.");
}

CLAIM(.order = 80, .id = "trit-llama-cpp", .source = &ternary_article,
      .statement = "llama.cpp uses this packing", .kernels = "tq1_0/quantize/ggml", .test = test);
