#include "claims/claim.h"
#include "report/text.h"

// A decoder of a billion weights, with the layers of Llama 3.2 1B.
enum { LAYERS = 16 };
static const struct {
    int64_t rows, row_weights;
    int in_a_layer;
} matrices[] = {{2048, 2048, 2},  // queries, and attention's output
                {512, 2048, 2},   // keys and values
                {8192, 2048, 2},  // gate and up
                {2048, 8192, 1}}; // down

static const int64_t batches[] = {1, 128, 0};
static const char *const formats[] = {"tq1_0", "tq2_0", "q4_0"}; // the tightest first

static Size size_of(size_t matrix) {
    g_autoptr(GArray) one = sizes_of_shape(matrices[matrix].rows, matrices[matrix].row_weights);
    return g_array_index(one, Size, 0);
}

// As `run --model` does: calls take turns among copies of a matrix, so its weights come from DRAM.
static GArray *model_shapes(const Conditions *conditions) {
    GArray *sizes = g_array_new(false, false, sizeof(Size));
    for (size_t m = 0; m < G_N_ELEMENTS(matrices); m++) {
        Size size = size_of(m);
        size.walked_bytes = dram_bytes(&conditions->caches);
        g_array_append_val(sizes, size);
    }
    return sizes;
}

static int64_t weights_in(size_t matrix) {
    return LAYERS * matrices[matrix].in_a_layer * matrices[matrix].rows *
           matrices[matrix].row_weights;
}

static int64_t model_weights(void) {
    int64_t weights = 0;
    for (size_t m = 0; m < G_N_ELEMENTS(matrices); m++)
        weights += weights_in(m);
    return weights;
}

// A batch's way through every matrix of the model.
typedef struct {
    const Kernel *kernel; // of the last matrix; NULL unless all were timed
    double ns[PROCESSES];
} Pass;

static Pass pass_of(const Lab *lab, const char *format, int64_t tokens) {
    Pass pass = {0};
    for (size_t m = 0; m < G_N_ELEMENTS(matrices); m++) {
        const Size size = size_of(m);
        const Timed timed =
            lab_fastest(lab, batch_title(size.label, tokens), "%s/matmul/*", format);
        if (!(pass.kernel = timed.kernel))
            break;
        for (int process = 0; process < PROCESSES; process++)
            pass.ns[process] += (double)weights_in(m) * ns_per_weight_in(timed, process);
    }
    return pass;
}

static char *name_of_batch(int64_t tokens) {
    return tokens == 1 ? g_strdup("one token")
                       : g_strdup_printf("a prompt of %" G_GINT64_FORMAT, tokens);
}

static Table *tokens_a_second(const Lab *lab) {
    Table *table = table_new("tokens a second,>weights");
    for (const int64_t *tokens = batches; *tokens; tokens++) {
        g_autofree char *name = name_of_batch(*tokens), *column = g_strconcat(">", name, NULL);
        table_add_column(table, column);
    }
    for (size_t f = 0; f < G_N_ELEMENTS(formats); f++) {
        g_autofree char *bytes =
            format_bytes((int64_t)pb_packed_bytes(find_format(formats[f]), model_weights()));
        table_text(table, formats[f]);
        table_text(table, bytes);
        for (const int64_t *tokens = batches; *tokens; tokens++) {
            Pass pass = pass_of(lab, formats[f], *tokens);
            add_figure(table,
                       pass.kernel ? 1e9 * (double)*tokens / median(pass.ns, PROCESSES) : NAN, "");
        }
    }
    return table;
}

static void test(const Lab *lab, Finding *finding) {
    finding->subject = "A model's tokens a second in tq1_0, over each looser format";
    for (size_t f = 1; f < G_N_ELEMENTS(formats); f++) {
        for (const int64_t *tokens = batches; *tokens; tokens++) {
            const Pass tight = pass_of(lab, formats[0], *tokens);
            const Pass loose = pass_of(lab, formats[f], *tokens);
            g_autofree char *batch = name_of_batch(*tokens);
            if (tight.kernel && loose.kernel)
                finding_record(finding, (Matchup){formats[f], batch, tight.kernel, loose.kernel,
                                                  speedup_by_process(tight.ns, loose.ns), true});
        }
    }
    finding_rule_on_speed(finding);
    if (!finding->matchups->len)
        return;
    finding->details = tokens_a_second(lab);
    finding_say(
        finding,
        "The model has %d layers and %.0f million weights, which come from DRAM. Only its "
        "matrix products count. Threads: %d. With more, memory counts for more (--threads).",
        LAYERS, (double)model_weights() / 1e6, lab->conditions->threads);
    finding_correct(finding, "Tighter packing always saves memory, but saves time only where the "
                             "bytes saved outweigh the extra decoding.");
}

CLAIM(.order = 90, .id = "trit-inference", .source = &ternary_article,
      .statement = "Tight packing speeds up inference", .kernels = "@(tq1_0|tq2_0|q4_0)/matmul/*",
      .preferred_only = true, .sizes = model_shapes, .columns = batches, .test = test);
