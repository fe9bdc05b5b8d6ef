#include "inputs/model_survey.h"

#include "ops/foreign.h"

#include <math.h>

enum { PIECE_BYTES = 16 << 20, PROGRESS_STEPS = 100 };

typedef struct {
    const Surveyor *surveyor;
    uint64_t bytes_read, bytes_to_read;
} Scan;

typedef struct {
    Tally tally;
    TensorStatistics *statistics;
} Total;

double bits_per_weight(const Tally *tally) {
    return tally->weights ? 8 * (double)tally->bytes / (double)tally->weights : NAN;
}

// Nothing says where a foreign format's codes and scales are.
static bool has_statistics(const GgufTensor *tensor) {
    return tensor->format && !format_is_foreign(tensor->format);
}

uint64_t model_decodable_bytes(const Model *model) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < model->gguf->tensor_count; i++)
        bytes += has_statistics(&model->gguf->tensors[i]) ? model->gguf->tensors[i].bytes : 0;
    return bytes;
}

static void advance(Scan *scan, uint64_t bytes) {
    const uint64_t before = scan->bytes_read * PROGRESS_STEPS / scan->bytes_to_read;
    scan->bytes_read += bytes;
    const uint64_t after = scan->bytes_read * PROGRESS_STEPS / scan->bytes_to_read;
    if (scan->surveyor->progress && after > before)
        scan->surveyor->progress((int)after, PROGRESS_STEPS);
}

static TensorStatistics scan_tensor(Scan *scan, const GgufTensor *tensor) {
    const pb_format *format = tensor->format;
    const int64_t most = PIECE_BYTES / format->block_bytes * (int64_t)format->block_weights;
    TensorStatistics statistics = {0};
    for (int64_t done = 0; done < tensor->weights; done += most) {
        const Tensor piece = {tensor->name,
                              format,
                              MIN(tensor->weights - done, most),
                              1,
                              tensor->blocks + pb_packed_bytes(format, done),
                              tensor->file};
        const TensorStatistics part = tensor_statistics(&piece, tensor->scale);
        tensor_statistics_add(&statistics, &part);
        const size_t bytes = pb_packed_bytes(format, piece.row_weights);
        mapping_release(tensor->file, piece.blocks, bytes);
        advance(scan, bytes);
    }
    return statistics;
}

// The shape of a skipped tensor can claim any number of weights.
static int64_t saturated_sum(int64_t a, int64_t b) {
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

static void add_to_total(GTree *totals, const Tally *part) {
    Total *total = g_tree_lookup(totals, part->first);
    if (!total) {
        total = g_memdup2(&(Total){.tally.first = part->first}, sizeof *total);
        g_tree_insert(totals, (void *)(uintptr_t)part->first, total);
    }
    Tally *sum = &total->tally;
    sum->tensors += part->tensors;
    sum->skipped += part->skipped;
    sum->weights = saturated_sum(sum->weights, part->weights);
    sum->bytes = saturated_sum(sum->bytes, part->bytes);
    sum->format = part->format ? part->format : sum->format;
    if (!part->statistics)
        return;
    if (!total->statistics)
        sum->statistics = total->statistics = g_new0(TensorStatistics, 1);
    tensor_statistics_add(total->statistics, part->statistics);
}

static void total_free(void *total) {
    g_free(((Total *)total)->statistics);
    g_free(total);
}

static int by_type(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    const uint32_t left = ((const GgufTensor *)a)->type, right = ((const GgufTensor *)b)->type;
    return (left > right) - (left < right);
}

void model_survey(const Model *model, const Surveyor *surveyor) {
    Scan scan = {surveyor, 0, MAX(model_decodable_bytes(model), 1)};
    g_autoptr(GTree) totals = g_tree_new_full(by_type, NULL, NULL, total_free);
    for (size_t i = 0; i < model->gguf->tensor_count; i++) {
        const GgufTensor *tensor = &model->gguf->tensors[i];
        const bool is_read = has_statistics(tensor) && !surveyor->skips_statistics;
        const TensorStatistics statistics =
            is_read ? scan_tensor(&scan, tensor) : (TensorStatistics){0};
        const Tally tally = {.first = tensor,
                             .format = tensor->format,
                             .tensors = 1,
                             .skipped = !tensor->format,
                             .weights = tensor->weights,
                             .bytes = (int64_t)tensor->bytes,
                             .statistics = is_read ? &statistics : NULL};
        surveyor->tensor(&tally, surveyor->context);
        add_to_total(totals, &tally);
    }
    for (GTreeNode *node = g_tree_node_first(totals); node; node = g_tree_node_next(node))
        surveyor->total(&((const Total *)g_tree_node_value(node))->tally, surveyor->context);
}
