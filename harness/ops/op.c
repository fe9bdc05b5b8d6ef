#include "ops/op.h"

extern const Op pack_op, unpack_op, quantize_op, dequant_op, dot_op, gemv_op, matmul_op;

const Op *op_of(pb_op op) {
    static const Op *const ops[PB_OP_COUNT] = {
        [PB_PACK] = &pack_op,       [PB_UNPACK] = &unpack_op, [PB_QUANTIZE] = &quantize_op,
        [PB_DEQUANT] = &dequant_op, [PB_DOT] = &dot_op,       [PB_GEMV] = &gemv_op,
        [PB_MATMUL] = &matmul_op};
    return ops[op];
}

int contents_alignment(const pb_format *format, Contents contents) {
    return contents == BLOCKS ? format->alignment : contents == TRITS ? 1 : (int)sizeof(float);
}

static size_t contents_bytes(const pb_format *format, Contents contents, int64_t n) {
    if (contents == BLOCKS)
        return pb_packed_bytes(format, n);
    return (contents == SUMS ? 1 : (size_t)n) * (contents == TRITS ? 1 : sizeof(float));
}

size_t input_bytes(const pb_format *format, pb_op op, int64_t n) {
    return contents_bytes(format, op_of(op)->input, n);
}

size_t output_bytes(const pb_format *format, pb_op op, int64_t n) {
    return contents_bytes(format, op_of(op)->output, n);
}

size_t activation_bytes(const pb_format *format, pb_op op, int64_t n) {
    return op_takes_batch(op) ? contents_bytes(format, FLOATS, n)
                              : quantised_activation_bytes(format, op, n);
}

size_t quantised_activation_bytes(const pb_format *format, pb_op op, int64_t n) {
    return op_multiplies(op) ? pb_packed_bytes(format->activations, n) : 0;
}

int length_step(const pb_format *format, pb_op op) {
    return op_of(op)->input == TRITS || op_of(op)->output == TRITS ? 1 : format->block_weights;
}
