// A Q4_0 matmul of your own, on the weights as stored and on a repack. Check and time them with
//
//     packbench run --kernel q4_0/matmul=harness/examples/my_matmul.c:my_matmul
//     packbench run --kernel q4_0/matmul=harness/examples/my_matmul.c:my_tiled_matmul+my_repack
//
// They are plain C, so add `--columns 1,8` for a quick run.
#include <math.h>
#include <stdint.h>

typedef struct {
    uint16_t d;     // an fp16 scale
    uint8_t qs[16]; // weights 0 to 15 in the low nibbles, 16 to 31 in the high ones; each plus 8
} block_q4_0;

typedef struct {
    float d;
    int8_t qs[32];
} Activations;

// A repack may mix rows only within each 32, since threads split the matrix there.
enum { TILE = 4 };

void my_repack(int64_t n, int64_t rows, const void *x, void *repacked);
void my_matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride, const void *x,
               const float *y, void *scratch);
void my_tiled_matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                     const void *x, const float *y, void *scratch);

// Scales can be zero, negative or subnormal.
static float half_to_float(uint16_t half) {
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    const float magnitude = exponent ? (float)(1024 + fraction) * (float)(1 << exponent) * 0x1p-25F
                                     : (float)fraction * 0x1p-24F;
    return half & 0x8000 ? -magnitude : magnitude;
}

static float round_to_half(float value) {
    int exponent;
    frexpf(value, &exponent);
    const float step = ldexpf(1, exponent < -13 ? -24 : exponent - 11);
    return rintf(value / step) * step;
}

// The floats must become Q8_0 as in ggml: rounded to the nearest, under a scale that fits an fp16.
static Activations quantise(const float *y) {
    float largest = 0;
    for (int j = 0; j < 32; j++)
        largest = fabsf(y[j]) > largest ? fabsf(y[j]) : largest;
    const float d = largest / 127, inverse = d > 0 ? 1 / d : 0;
    Activations block = {.d = round_to_half(d)};
    for (int j = 0; j < 32; j++)
        block.qs[j] = (int8_t)roundf(y[j] * inverse);
    return block;
}

static float dot_block(const block_q4_0 *x, const Activations *y) {
    int sum = 0;
    for (int j = 0; j < 16; j++)
        sum += ((x->qs[j] & 15) - 8) * y->qs[j] + ((x->qs[j] >> 4) - 8) * y->qs[j + 16];
    return (float)sum * half_to_float(x->d) * y->d;
}

// A tile holds the first block of each of its rows, then the second, and so on. The last tile may
// have fewer rows. Weights as stored are tiles of one row.
static void multiply(int tile, int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                     const block_q4_0 *x, const float *y, Activations *column) {
    const int64_t blocks = n / 32;
    for (int64_t c = 0; c < columns; c++) {
        for (int64_t b = 0; b < blocks; b++)
            column[b] = quantise(y + c * n + b * 32);
        for (int64_t first = 0; first < rows; first += tile) {
            const int64_t height = rows - first < tile ? rows - first : tile;
            float sums[TILE] = {0};
            for (int64_t b = 0; b < blocks; b++)
                for (int64_t r = 0; r < height; r++)
                    sums[r] += dot_block(&x[first * blocks + b * height + r], &column[b]);
            // The stride exceeds `rows` when a call has only some of the rows.
            for (int64_t r = 0; r < height; r++)
                s[c * stride + first + r] = sums[r];
        }
    }
}

void my_repack(int64_t n, int64_t rows, const void *x, void *repacked) {
    const block_q4_0 *in = x;
    block_q4_0 *out = repacked;
    const int64_t blocks = n / 32;
    for (int64_t first = 0; first < rows; first += TILE)
        for (int64_t b = 0; b < blocks; b++)
            for (int64_t r = first; r < first + TILE && r < rows; r++)
                *out++ = in[r * blocks + b];
}

// `scratch` is 1 MiB of the caller's, which is room for a column of any length that it passes.
void my_matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride, const void *x,
               const float *y, void *scratch) {
    multiply(1, n, rows, columns, s, stride, x, y, scratch);
}

void my_tiled_matmul(int64_t n, int64_t rows, int64_t columns, float *s, int64_t stride,
                     const void *x, const float *y, void *scratch) {
    multiply(TILE, n, rows, columns, s, stride, x, y, scratch);
}
