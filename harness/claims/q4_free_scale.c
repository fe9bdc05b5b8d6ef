#include "claims/claim.h"
#include "inputs/tensor_statistics.h"

#include <math.h>
#include <reference.h>

enum { LARGEST_HALF = 0x7bff };

// Every weight of a block is off by the same fraction as its scale.
static double error_of_sixteenth(float scale) {
    return fabs(16.0 * pb_half_to_float(pb_float_to_half(scale / 16)) - scale);
}

static void try_every_scale(Finding *finding) {
    int changed = 0, vanished = 0;
    double exact_from = 0, worst = 0, worst_if_normal = 0;
    for (int bits = 1; bits <= LARGEST_HALF; bits++) {
        const float scale = pb_half_to_float((uint16_t)bits);
        const double error = error_of_sixteenth(scale);
        changed += error > 0;
        vanished += error == scale;
        worst = fmax(worst, error);
        if (error > 0)
            exact_from = pb_half_to_float((uint16_t)(bits + 1));
        if (scale >= 0x1p-14f)
            worst_if_normal = fmax(worst_if_normal, error / scale);
    }
    finding_case(finding, changed == 0);
    finding_say(finding,
                "%d of the %d positive finite scales change, and %d of those become zero. A weight "
                "moves by at most %.2g, and by at most %.2f%% if its scale is a normal number.",
                changed, LARGEST_HALF, vanished, 8 * worst, 100 * worst_if_normal);
    finding_correct(
        finding,
        "It is exact for scales from 2^%.0f up, and the loss below is small. Keeping d, "
        "and dividing by 16 in f32, loses nothing.",
        ceil(log2(exact_from)));
}

static double worst_relative_error(const Tensor *tensor, int64_t blocks) {
    double worst = 0;
    for (int64_t i = 0; i < blocks; i++) {
        const float scale =
            pb_get_scale(tensor->format, tensor->blocks + i * tensor->format->block_bytes);
        if (scale != 0 && isfinite(scale))
            worst = fmax(worst, error_of_sixteenth(scale) / fabsf(scale));
    }
    return worst;
}

static void try_model(const GArray *tensors, Finding *finding) {
    TensorStatistics total = {0};
    double worst = 0;
    for (guint i = 0; i < tensors->len; i++) {
        const Tensor *tensor = &g_array_index(tensors, Tensor, i);
        if (tensor->format != find_format("q4_0"))
            continue;
        const TensorStatistics own = tensor_statistics(tensor, 1);
        tensor_statistics_add(&total, &own);
        if (own.lossy_sixteenths)
            worst = fmax(worst, worst_relative_error(tensor, own.blocks));
    }
    if (total.blocks)
        finding_say(finding,
                    "In the model, %ld of %ld Q4_0 blocks change (%.3g%%), and their weights by at "
                    "most %.2g%%.",
                    total.lossy_sixteenths, total.blocks,
                    100 * (double)total.lossy_sixteenths / (double)total.blocks, 100 * worst);
    else
        finding_say(finding,
                    "For the share of real blocks, give --model a file with Q4_0 tensors.");
}

static void test(const Lab *lab, Finding *finding) {
    try_every_scale(finding);
    try_model(lab->tensors, finding);
}

CLAIM(.order = 120, .id = "q4-free-scale", .source = &cast_article,
      .statement = "Dividing the fp16 scale by 16 is free", .test = test);
