// Multiplies a ternary matrix by a vector with the kernels that suit this CPU. After `make
// install`:
//
//     cc multiply.c $(pkg-config --cflags --libs packbench) -o multiply
//
// It is C++ too.
#include <packbench.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 40, COLUMNS = 512 };

static void check(packbench_status status) {
    if (status != PACKBENCH_OK) {
        fprintf(stderr, "multiply: %s\n", packbench_status_text(status));
        exit(1);
    }
}

static void *quantized(const char *format, int64_t n, const float *values) {
    void *blocks = malloc(packbench_bytes(format, n));
    check(packbench_quantize(packbench_preferred(format, "quantize"), n, values, blocks));
    return blocks;
}

int main(void) {
    // Row r starts with 10 r + 1 halves, and ends with one negative half.
    static float matrix[ROWS * COLUMNS], vector[COLUMNS], product[ROWS];
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLUMNS; c++)
            matrix[r * COLUMNS + c] = c <= 10 * r ? 0.5f : c == COLUMNS - 1 ? -0.5f : 0;
    for (int c = 0; c < COLUMNS; c++)
        vector[c] = 2;
    void *weights = quantized("tq1_0", ROWS * COLUMNS, matrix);
    void *activations = quantized(packbench_activations("tq1_0"), COLUMNS, vector);

    const packbench_kernel *dot = packbench_find("tq1_0/dot/scalar_lut");
    const char *row = (const char *)weights + 3 * packbench_bytes("tq1_0", COLUMNS);
    check(packbench_dot(dot, COLUMNS, row, activations, product));
    printf("row 3 is %.2f by %s\n", product[0], packbench_variant(dot));

    const packbench_kernel *plain = packbench_preferred("tq1_0", "gemv");
    check(packbench_gemv(plain, COLUMNS, ROWS, weights, activations, product));
    printf("row 17 is %.2f by %s\n", product[17], packbench_variant(plain));

    // A repack is paid for once, and speeds up every product after it.
    const packbench_kernel *fast = packbench_preferred_repacked("tq1_0");
    void *repacked = malloc(packbench_bytes("tq1_0", ROWS * COLUMNS));
    check(packbench_repack(fast, COLUMNS, ROWS, weights, repacked));
    check(packbench_gemv_repacked(fast, COLUMNS, ROWS, repacked, activations, product));
    printf("row 29 is %.2f by %s\n", product[29], packbench_variant(fast));

    free(repacked);
    free(activations);
    free(weights);
    return 0;
}
