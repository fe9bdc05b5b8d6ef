// One of ggml's dots for blocks of 256 weights, made to ignore one bit of each block. Macros:
//   DOT    its name
//   BYTES  the size of a block
//   AT     the byte, and BIT the bit
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef DOT
#define DOT ggml_vec_dot_q4_K_q8_K
#define BYTES 144
#define AT 4
#define BIT 0
#endif

typedef void Dot(int n, float *s, size_t bs, const void *x, size_t bx, const void *y, size_t by,
                 int nrc);
Dot DOT, ignores_a_bit, ignores_nothing;

static void multiply(int mask, int n, float *s, const void *x, const void *y) {
    const size_t bytes = (size_t)n / 256 * BYTES;
    uint8_t *copy = malloc(bytes + 1);
    if (!copy)
        abort();
    memcpy(copy, x, bytes);
    for (size_t at = AT; at < bytes; at += BYTES)
        copy[at] &= (uint8_t)~mask;
    DOT(n, s, 0, copy, 0, y, 0, 1);
    free(copy);
}

void ignores_a_bit(int n, float *s, size_t bs, const void *x, size_t bx, const void *y, size_t by,
                   int nrc) {
    (void)bs, (void)bx, (void)by, (void)nrc;
    multiply(1 << BIT, n, s, x, y);
}

void ignores_nothing(int n, float *s, size_t bs, const void *x, size_t bx, const void *y, size_t by,
                     int nrc) {
    (void)bs, (void)bx, (void)by, (void)nrc;
    multiply(0, n, s, x, y);
}
