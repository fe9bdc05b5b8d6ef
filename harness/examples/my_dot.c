// A kernel of your own needs no packbench header, only ggml's signature. Check and time this one
// with
//
//     packbench run --kernel tq1_0/dot=harness/examples/my_dot.c:my_dot
//
// then break a constant, and see what the verifier says.
#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t qs[48], qh[4]; // five trits in each byte of qs, four in each of qh
    uint16_t d;            // an fp16 scale
} block_tq1_0;

typedef struct {
    float d;
    int8_t qs[256];
    int16_t bsums[16];
} block_q8_K;

// Scales can be zero, negative or subnormal.
static float half_to_float(uint16_t half) {
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    const float magnitude =
        exponent ? ldexpf((float)(1024 + fraction), exponent - 25) : ldexpf((float)fraction, -24);
    return half & 0x8000 ? -magnitude : magnitude;
}

// In a run of `count` bytes, trit k of byte m is weight count * k + m.
static int dot_run(const uint8_t *bytes, int count, int trits, const int8_t *activations) {
    int sum = 0;
    for (int k = 0, power = 1; k < trits; k++, power *= 3) {
        for (int m = 0; m < count; m++) {
            const uint8_t fraction = (uint8_t)(bytes[m] * power);
            sum += ((fraction * 3 >> 8) - 1) * activations[count * k + m];
        }
    }
    return sum;
}

void my_dot(int n, float *s, size_t bs, const void *vx, size_t bx, const void *vy, size_t by,
            int nrc);

void my_dot(int n, float *s, size_t bs, const void *vx, size_t bx, const void *vy, size_t by,
            int nrc) {
    (void)bs, (void)bx, (void)by, (void)nrc; // one row at a time: nrc is 1
    const block_tq1_0 *x = vx;
    const block_q8_K *y = vy;
    float total = 0;
    for (int i = 0; i < n / 256; i++) {
        const int sum = dot_run(x[i].qs, 32, 5, y[i].qs) +
                        dot_run(x[i].qs + 32, 16, 5, y[i].qs + 160) +
                        dot_run(x[i].qh, 4, 4, y[i].qs + 240);
        total += (float)sum * half_to_float(x[i].d) * y[i].d;
    }
    *s = total;
}
