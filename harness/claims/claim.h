// A claim, and the experiment that tests it. Each trit_ and q4_ file adds its own with CLAIM.
#pragma once

#include "claims/finding.h"
#include "claims/lab.h"

typedef struct {
    const char *name, *citation;
} Article;

extern const Article ternary_article, cast_article;

typedef struct {
    int order; // in the report
    const char *id;
    const Article *source;
    const char *statement;  // in our words, and short enough for the closing table
    const char *kernels;    // a lab pattern: those to verify for it; NULL for none
    bool preferred_only;    // of those, just the library's choice for this CPU, and the user's
    ChooseSizes *sizes;     // at which to time them; NULL for none
    const int64_t *columns; // the batches of a matmul; 0 ends them
    void (*test)(const Lab *lab, Finding *finding);
} Claim;

#define CLAIM(...)                                                                                 \
    static const Claim claim = {__VA_ARGS__};                                                      \
    static const Claim *const claim_entry __attribute__((used, section("claims"))) = &claim

// Those with these ids, or all if there are none, in order. An unknown id is an error.
GPtrArray *claims_select(char *const *ids);

// The kernels that the claims need and that can run here, in catalog order.
GPtrArray *claims_kernels(const GPtrArray *claims, const Catalog *catalog);

// The groups that the claims need of `kernels`. Claims that ask for the same share it.
GPtrArray *claims_plan(const GPtrArray *claims, const GPtrArray *kernels,
                       const Conditions *conditions);

typedef struct {
    const Claim *claim;
    Finding finding;
} Result;

GArray *claims_test(const GPtrArray *claims, const Lab *lab); // a Result for each
