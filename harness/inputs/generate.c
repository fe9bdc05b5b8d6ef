#include "inputs/generate.h"

#include "ops/foreign.h"

#include <math.h>
#include <reference.h>
#include <string.h>

// SplitMix64.
uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

Random random_new(uint64_t seed, uint64_t stream) {
    Random mixer = {seed};
    mixer.state = random_bits(&mixer) + stream;
    return (Random){random_bits(&mixer)};
}

int random_between(Random *random, int low, int high) {
    return low + (int)((random_bits(random) >> 32) * (uint64_t)(high - low + 1) >> 32);
}

float random_unit(Random *random) {
    return (float)(int32_t)random_bits(random) * 0x1p-31f;
}

void random_bytes(Random *random, void *bytes, size_t count) {
    for (size_t i = 0; i < count; i += 8) {
        const uint64_t bits = random_bits(random);
        memcpy((char *)bytes + i, &bits, count - i < 8 ? count - i : 8);
    }
}

void random_shuffle(Random *random, int *items, int count) {
    for (int i = count - 1; i > 0; i--) {
        const int other = random_between(random, 0, i), item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

void generate_floats(Random *random, float *x, int64_t n, float limit) {
    for (int64_t i = 0; i < n; i++) {
        const uint64_t bits = random_bits(random);
        const int sum = (int)(bits & 0x1fffff) + (int)(bits >> 21 & 0x1fffff) + (int)(bits >> 43);
        x[i] = ((float)sum / (3 << 20) - 1) * limit;
    }
}

void generate_values(Random *random, const pb_format *format, int8_t *values, int64_t n) {
    for (int64_t i = 0; i < n; i++)
        values[i] = (int8_t)random_between(random, format->min_value, format->max_value);
}

static void generate_sub_blocks(Random *random, const pb_format *format, uint8_t *block) {
    const pb_sub_blocks *sub = format->sub_blocks;
    int8_t scales[PB_MAX_SUB_BLOCKS], minimums[PB_MAX_SUB_BLOCKS];
    for (int s = 0; s < format->block_weights / sub->weights; s++) {
        scales[s] = (int8_t)random_between(random, sub->lowest_scale, sub->highest_scale);
        minimums[s] = (int8_t)random_between(random, 0, sub->highest_minimum);
    }
    sub->encode(scales, minimums, block);
}

void generate_blocks(Random *random, const pb_format *format, uint8_t *blocks, int64_t n) {
    int8_t values[PB_MAX_BLOCK_WEIGHTS];
    for (int64_t i = 0; i < n; i += format->block_weights, blocks += format->block_bytes) {
        if (format_is_foreign(format)) {
            foreign_typical_block(random, format, blocks);
            continue;
        }
        generate_values(random, format, values, format->block_weights);
        format->encode(values, blocks);
        if (format->sub_blocks)
            generate_sub_blocks(random, format, blocks);
        if (format->scale_type != PB_SCALE_NONE)
            pb_set_scale(format, blocks, 0.02f + 0.01f * random_unit(random));
    }
}

void generate_input(Random *random, const pb_format *format, pb_op op, void *input, int64_t n) {
    if (op_of(op)->input == TRITS)
        generate_values(random, format, input, n);
    else if (op_of(op)->input == FLOATS)
        generate_floats(random, input, n, 1);
    else
        generate_blocks(random, format, input, n);
}

static float finite_or_zero(float scale) {
    return isfinite(scale) ? scale : 0;
}

static void transcode_block(const pb_format *from, const uint8_t *in, const pb_format *to,
                            uint8_t *out) {
    int8_t values[PB_MAX_BLOCK_WEIGHTS], scales[PB_MAX_SUB_BLOCKS], minimums[PB_MAX_SUB_BLOCKS];
    from->decode(in, values);
    to->encode(values, out);
    if (from->sub_blocks) {
        from->sub_blocks->decode(in, scales, minimums);
        to->sub_blocks->encode(scales, minimums, out);
    }
}

static void copy_legal_blocks(const pb_format *format, const uint8_t *in, uint8_t *out, int64_t n) {
    Random random = random_new(1, 0);
    const size_t bytes = pb_packed_bytes(format, n);
    memcpy(out, in, bytes);
    for (uint8_t *block = out; block < out + bytes; block += format->block_bytes)
        if (!foreign_is_legal(format, block, true))
            foreign_typical_block(&random, format, block);
}

void transcode(const pb_format *from, const uint8_t *in, const pb_format *to, uint8_t *out,
               int64_t n) {
    if (format_is_foreign(to)) {
        copy_legal_blocks(to, in, out, n);
        return;
    }
    for (int64_t i = 0; i < n; i += to->block_weights) {
        const float scale = pb_get_scale(from, in), minimum_scale = pb_get_minimum_scale(from, in);
        if (from == to)
            memcpy(out, in, (size_t)to->block_bytes);
        else
            transcode_block(from, in, to, out);
        if (from != to || !isfinite(scale) || !isfinite(minimum_scale)) {
            pb_set_scale(to, out, finite_or_zero(scale));
            pb_set_minimum_scale(to, out, finite_or_zero(minimum_scale));
        }
        in += from->block_bytes;
        out += to->block_bytes;
    }
}
