#include "sources/row_matmul.h"

#include "platform/fail.h"

enum { SLOTS = 8 };
static RowMatmul slots[SLOTS];
static int used_slots;

static void multiply(const RowMatmul *parts, const Call *call, uint8_t *scratch) {
    const Kernel *product = parts->product;
    const int64_t n = call->n, tile = kernel_split_rows(product);
    const size_t column_bytes = pb_packed_bytes(product->format->activations, n);
    const int64_t width = MIN(ROW_MATMUL_COLUMNS, (int64_t)(PB_SCRATCH_BYTES / column_bytes));
    for (int64_t first = 0; first < call->columns; first += width) {
        const int64_t columns = MIN(width, call->columns - first);
        const int64_t step = columns > 1 ? tile : call->rows;
        parts->quantiser->function.quantize((const float *)call->activations + first * n, scratch,
                                            columns * n);
        for (int64_t row = 0; row < call->rows; row += step) {
            const Call part = {.n = n,
                               .rows = MIN(step, call->rows - row),
                               .input =
                                   (const char *)call->input + kernel_input_bytes(product, n, row),
                               .columns = 1};
            for (int64_t c = 0; c < columns; c++) {
                Call one = part;
                one.activations = scratch + (size_t)c * column_bytes;
                one.output = (float *)call->output + (first + c) * call->stride + row;
                kernel_call(product, &one, 1);
            }
        }
    }
}

// A kernel's function takes no context, so each slot has its own.
#define DEFINE_SLOT(slot)                                                                          \
    static void multiply_##slot(int64_t n, int64_t rows, int64_t columns, float *s,                \
                                int64_t stride, const void *x, const float *y, void *scratch) {    \
        multiply(&slots[slot], &(Call){n, rows, x, y, s, columns, stride}, scratch);               \
    }
#define LIST_SLOT(slot) multiply_##slot,
#define EACH_SLOT(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7)
EACH_SLOT(DEFINE_SLOT)
static pb_matmul_fn *const slot_functions[SLOTS] = {EACH_SLOT(LIST_SLOT)};

const Kernel *catalog_add_row_matmul(Catalog *catalog, RowMatmul parts) {
    if (used_slots == SLOTS)
        fail("--kernel: a model can be timed with at most %d dots and gemvs at once", SLOTS);
    const Kernel *product = parts.product;
    Kernel kernel = kernel_new(product->format, PB_MATMUL, product->variant, product->isa,
                               (pb_function){.matmul = slot_functions[used_slots]});
    kernel.repack = product->repack;
    kernel.tile_rows = product->tile_rows;
    kernel.prepared_bytes = product->prepared_bytes;
    slots[used_slots++] = parts;
    catalog_add(catalog, &kernel);
    return catalog_find(catalog, kernel.name);
}

const RowMatmul *row_matmul_parts(const Kernel *kernel) {
    for (int i = 0; i < used_slots; i++)
        if (kernel->function.matmul == slot_functions[i])
            return &slots[i];
    return NULL;
}
