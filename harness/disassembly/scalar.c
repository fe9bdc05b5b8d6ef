#include "disassembly/scalar.h"

#include "disassembly/listing.h"
#include "measure/plan.h"
#include "ops/foreign.h"
#include "sources/ggml.h"
#include "sources/user.h"

// No SIMD loop takes so many instructions for a weight, and each step costs microseconds.
enum { WEIGHTS = 512, SURELY_SCALAR = 5 };

// On x86 a scalar float is in an xmm register too, so there the mnemonic must be a packed one.
static const char vector_instruction[] =
    "%[yz]mm|^v?p\\w+ .*%xmm|^v?(?!mova|xor|and|or)\\w+(ps|pd|dq[au]?) "
    "|\\b[vz]\\d+\\.|^(ld|st)\\w+ q\\d";

static bool runs_scalar_loop(const Kernel *kernel, const Conditions *conditions, GError **error) {
    Kernel traced = *kernel;
    traced.op = kernel->row_by_row || kernel->inner_dot ? PB_DOT : kernel->op;
    if (kernel->inner_dot)
        traced.function.dot = kernel->inner_dot;
    const int rows = op_takes_matrix(traced.op) ? kernel_split_rows(kernel) : 1;
    const int64_t n = round_up_to_blocks(kernel->format, WEIGHTS / rows);
    g_auto(Trace) trace = {0};
    if (!trace_call(&traced, conditions, n, SURELY_SCALAR * (int)n * rows, &trace, error))
        return false;
    if (trace.cut_short || trace.instructions < trace.weights)
        return trace.cut_short;
    g_autoptr(Listing) listing = listing_new(&traced, &trace, error);
    return listing &&
           trace.instructions - listing_count_runs(listing, vector_instruction) >= trace.weights;
}

bool mark_scalar_peers(const GPtrArray *kernels, const char *baseline, const Conditions *conditions,
                       GError **error) {
    for (guint i = 0; i < kernels->len && !*error; i++) {
        Kernel *kernel = kernels->pdata[i];
        // A graph's set-up and its quantiser are scalar whatever its loop is, so a matmul is judged
        // by its dot. The layouts that have none exist only for SIMD.
        const bool is_peer = (strcmp(kernel->isa, GGML_VARIANT) == 0 &&
                              (kernel->op != PB_MATMUL || kernel->inner_dot)) ||
                             (kernel_is_users(kernel) && kernel_answers_to(kernel, baseline));
        if (is_peer && !kernel->is_scalar_peer)
            kernel->is_scalar_peer = runs_scalar_loop(kernel, conditions, error);
    }
    return !*error;
}
