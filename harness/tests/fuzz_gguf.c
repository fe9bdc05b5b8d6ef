// The libFuzzer target for the GGUF reader; scripts/fuzz-gguf.sh builds and runs it.
#include "inputs/gguf.h"
#include "inputs/tensor_statistics.h"

int LLVMFuzzerTestOneInput(const uint8_t *file, size_t length);

static void check_decodable(const Gguf *gguf, const GgufTensor *stored, const uint8_t *end) {
    g_assert(stored->weights > 0 && stored->shape[0] % stored->format->block_weights == 0);
    g_assert(stored->bytes == pb_tensor_bytes(stored->format, stored->weights));
    g_assert(stored->blocks < end && stored->bytes <= (size_t)(end - stored->blocks));
    for (const GgufTensor *other = gguf->tensors; other < stored; other++)
        g_assert(!other->blocks || other->blocks + other->bytes <= stored->blocks ||
                 stored->blocks + stored->bytes <= other->blocks);

    const TensorStatistics statistics = tensor_statistics(
        &(Tensor){stored->name, stored->format, stored->weights, 1, stored->blocks, {0}},
        stored->scale);
    int64_t counted = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(statistics.code_counts); i++)
        counted += statistics.code_counts[i];
    g_assert(counted == stored->weights);
}

static void check_printable(const char *text) {
    g_assert(g_utf8_validate(text, -1, NULL));
    for (; *text; text = g_utf8_find_next_char(text, NULL))
        g_assert(!g_unichar_iscntrl(g_utf8_get_char(text)));
}

int LLVMFuzzerTestOneInput(const uint8_t *file, size_t length) {
    g_autofree char *error = NULL;
    g_autoptr(Gguf) gguf = gguf_parse(file, length, &error);
    g_assert(!gguf != !error);
    if (error)
        check_printable(error);
    for (size_t i = 0; gguf && i < gguf->tensor_count; i++) {
        check_printable(gguf->tensors[i].name);
        if (gguf->tensors[i].status == GGUF_DECODABLE)
            check_decodable(gguf, &gguf->tensors[i], file + length);
    }
    return 0;
}
