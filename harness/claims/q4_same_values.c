#include "claims/cast.h"
#include "claims/claim.h"

#include <math.h>
#include <reference.h>

static void test(const Lab *lab, Finding *finding) {
    (void)lab;
    int tried = 0, same = 0;
    for (int bits = 0; bits <= UINT16_MAX; bits++) {
        const float scale = pb_half_to_float((uint16_t)bits);
        for (int nibble = 0; nibble < 16 && isfinite(scale); nibble++, tried++)
            same += (float)cast_round_trip(nibble - 8, 4, 16) * (scale / 16) ==
                    (float)(nibble - 8) * scale;
    }
    finding_case(finding, same == tried);
    finding_say(finding,
                "Of %d pairs of a nibble and a finite fp16 scale, %d decode alike, with the scale "
                "divided by 16 in f32.",
                tried, same);
    finding_correct(finding, "%d of the pairs decode differently.", tried - same);
}

CLAIM(.order = 110, .id = "q4-same-values", .source = &cast_article,
      .statement = "The cast decodes the same values as the bias", .test = test);
