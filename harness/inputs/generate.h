// Seeded data. The same seed gives the same values on every machine, and in every format of a
// family.
#pragma once

#include "ops/op.h"

typedef struct {
    uint64_t state;
} Random;

Random random_new(uint64_t seed, uint64_t stream);
uint64_t random_bits(Random *random);
int random_between(Random *random, int low, int high); // both included
float random_unit(Random *random);                     // from -1 to 1
void random_bytes(Random *random, void *bytes, size_t count);
void random_shuffle(Random *random, int *items, int count);

// Bell-shaped, like trained weights, and within `limit` of zero.
void generate_floats(Random *random, float *x, int64_t n, float limit);
// Integers that the format's packer accepts.
void generate_values(Random *random, const pb_format *format, int8_t *values, int64_t n);
// Such integers, packed, with scales of the size that models have.
void generate_blocks(Random *random, const pb_format *format, uint8_t *blocks, int64_t n);

// Any op's input: such integers for pack, floats for quantize, and else blocks.
void generate_input(Random *random, const pb_format *format, pb_op op, void *input, int64_t n);

// The same values in any format of the family. Infinite and NaN scales, which kernels are not asked
// to handle, become 0; a foreign block that has one is replaced.
void transcode(const pb_format *from, const uint8_t *in, const pb_format *to, uint8_t *out,
               int64_t n);
