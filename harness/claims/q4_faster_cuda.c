#include "claims/cast.h"
#include "claims/claim.h"

#define ON_CUDA BIAS_AND_CAST_OF("@(dequant|dot)", "cuda")

static void test(const Lab *lab, Finding *finding) {
    bool built = false;
    for (guint i = 0; i < lab->catalog->kernels->len; i++)
        built |= kernel_fits(lab->catalog->kernels->pdata[i], ON_CUDA);
    if (built)
        rule_on_cast_speed(lab, ON_CUDA, finding);
    else
        finding_say(finding,
                    "It needs a GPU and CUDA kernels, and this build has no such kernels.");
}

CLAIM(.order = 150, .id = "q4-faster-cuda", .source = &cast_article,
      .statement = "The cast is faster on CUDA GPUs", .kernels = ON_CUDA, .sizes = in_l1,
      .test = test);
