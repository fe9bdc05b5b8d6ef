#include "ops/fit.h"

#include "ops/foreign.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_LOANS = 64, LONG_CALL = 8192 };

// Squared errors, as shares of the reference's. One block may be unlucky; many are not.
static const double block_allowance = 2, call_allowance = 1.02;
// An error that is as good as none, as a share of the input's squares: an fp16 scale rounds so.
static const double negligible = 0x1p-20;

static struct {
    const pb_format *format;
    pb_quantize_fn *reference;
} loans[MOST_LOANS];

void fit_lend_reference(const pb_format *format, pb_quantize_fn *reference) {
    int i = 0;
    while (i < MOST_LOANS && loans[i].format && loans[i].format != format)
        i++;
    if (i < MOST_LOANS && !loans[i].format && !format->quantize) {
        loans[i].format = format;
        loans[i].reference = reference;
    }
}

pb_quantize_fn *fit_reference(const pb_format *format) {
    if (format_is_foreign(format))
        return foreign_of(format)->from_float;
    for (int i = 0; i < MOST_LOANS && loans[i].format; i++)
        if (loans[i].format == format)
            return loans[i].reference;
    return NULL;
}

typedef struct {
    double squares, error, reference_error;
    bool decodes_alike, same_bytes;
    int worst; // the element that has lost most against the reference
    float wanted, got;
} Fit;

static double square(double x) {
    return x * x;
}

static Fit fit_of(const pb_format *format, const float *x, const uint8_t *block) {
    static _Alignas(8) uint8_t reference[MOST_BLOCK_BYTES];
    static float wanted[MOST_BLOCK_WEIGHTS], got[MOST_BLOCK_WEIGHTS];
    memset(reference, 0, (size_t)format->block_bytes);
    fit_reference(format)(x, reference, format->block_weights);
    format_to_floats(format, reference, wanted, format->block_weights);
    format_to_floats(format, block, got, format->block_weights);
    Fit fit = {.decodes_alike = true,
               .same_bytes = memcmp(reference, block, (size_t)format->block_bytes) == 0};
    double worst_loss = 0;
    for (int j = 0; j < format->block_weights; j++) {
        const double error = square((double)got[j] - x[j]),
                     reference_error = square((double)wanted[j] - x[j]);
        fit.squares += square(x[j]);
        fit.error += error;
        fit.reference_error += reference_error;
        fit.decodes_alike &= got[j] == wanted[j];
        if (!isnan(worst_loss) && !(error - reference_error <= worst_loss)) {
            worst_loss = error - reference_error;
            fit.worst = j;
        }
    }
    fit.wanted = wanted[fit.worst];
    fit.got = got[fit.worst];
    return fit;
}

static bool misfit(Failure *failure, int64_t block, const Fit *fit, const char *why) {
    snprintf(failure->error, sizeof failure->error, "%s", why);
    failure->column = fit->worst;
    return wrong_value(failure, block, fit->wanted, fit->got);
}

static const char *fault_of(const pb_format *format, const Fit *fit) {
    // This holds the reference itself to something, at magnitudes that any format can store.
    const double mean_square = fit->squares / format->block_weights;
    if (mean_square > 0x1p-8 && mean_square < 0x1p8 && !(fit->error < fit->squares))
        return "the block is no nearer to its input than zeros are";
    if (fit->same_bytes || !isfinite(fit->reference_error))
        return NULL;
    if (!(fit->error <= block_allowance * fit->reference_error + negligible * fit->squares))
        return "the block's squared error is over twice the reference's";
    // Activations hold sums, which no decode reads.
    if (!format->activations && fit->decodes_alike && fit->reference_error < fit->squares)
        return "the block has the reference's values, but not its other bytes";
    return NULL;
}

bool fit_accepts(const Kernel *kernel, const Call *call, Failure *failure) {
    const pb_format *format = kernel->format;
    double error = 0, allowed = 0, worst_loss = 0;
    int64_t worst_block = 0;
    Fit worst = {0};
    for (int64_t i = 0; i < call->n / format->block_weights; i++) {
        const Fit fit = fit_of(format, (const float *)call->input + i * format->block_weights,
                               (const uint8_t *)call->output + i * format->block_bytes);
        if (fault_of(format, &fit))
            return misfit(failure, i, &fit, fault_of(format, &fit));
        if (fit.squares == 0 || !isfinite(fit.reference_error))
            continue;
        error += fit.error / fit.squares;
        allowed += call_allowance * fit.reference_error / fit.squares + negligible;
        if ((fit.error - fit.reference_error) / fit.squares > worst_loss) {
            worst_loss = (fit.error - fit.reference_error) / fit.squares;
            worst = fit;
            worst_block = i;
        }
    }
    return call->n < LONG_CALL || error <= allowed ||
           misfit(failure, worst_block, &worst,
                  "the row's squared error is over 2% above the reference's");
}

void fit_describe(FILE *out, const Kernel *kernel, const Trial *trial, const Failure *failure) {
    const int64_t at = failure->index * kernel->format->block_weights + failure->column;
    fprintf(out,
            "%s\nblock %" PRId64 ", element %" PRId64 ": the input %.9g became %.9g; the "
            "reference gives %.9g\n",
            failure->error, failure->index, failure->column, ((const float *)trial->input)[at],
            failure->actual, failure->expected);
}
