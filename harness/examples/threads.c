// Multiplies a matrix by a batch on several threads, through packbench.h.
//   cc threads.c $(pkg-config --cflags --libs packbench) -pthread
#include <packbench.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 512, ROWS = 1000, COLUMNS = 13, THREADS = 3 };

static float matrix[ROWS][N], activations[COLUMNS][N], results[COLUMNS][ROWS];
static const packbench_weights *weights;

static void check(packbench_status status) {
    if (status == PACKBENCH_OK)
        return;
    fprintf(stderr, "packbench: %s\n", packbench_status_text(status));
    exit(1);
}

// A real program would keep its threads, and each one's scratch memory, from call to call.
static void *multiply_share(void *thread) {
    void *scratch = malloc(packbench_scratch_bytes());
    check(packbench_matmul(weights, COLUMNS, *activations, *results, *(int *)thread, THREADS,
                           scratch));
    free(scratch);
    return NULL;
}

int main(void) {
    // Values that the formats hold exactly, so that the results can be checked exactly.
    for (int i = 0; i < N; i++) {
        for (int r = 0; r < ROWS; r++)
            matrix[r][i] = i <= r ? 1.0f : 0.0f;
        for (int c = 0; c < COLUMNS; c++)
            activations[c][i] = 127.0f * (float)(1 << c);
    }

    const packbench_kernel *kernel = packbench_preferred("tq1_0", "matmul");
    const size_t bytes = packbench_prepared_bytes(kernel, N, ROWS);
    void *stored = malloc(ROWS * packbench_bytes("tq1_0", N)), *memory = malloc(bytes);
    check(packbench_quantize(packbench_preferred("tq1_0", "quantize"), (int64_t)ROWS * N, *matrix,
                             stored));
    check(packbench_prepare(kernel, N, ROWS, stored, memory, bytes, &weights));
    free(stored);

    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int t = 0; t < THREADS; t++) {
        numbers[t] = t;
        if (pthread_create(&threads[t], NULL, multiply_share, &numbers[t]) != 0)
            abort();
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    free(memory);

    int wrong = 0;
    for (int c = 0; c < COLUMNS; c++)
        for (int r = 0; r < ROWS; r++)
            wrong += results[c][r] != (float)(r < N ? r + 1 : N) * activations[c][0];
    printf("%s on %d threads: %d of %d results are wrong\n", packbench_variant(kernel), THREADS,
           wrong, ROWS * COLUMNS);
    return wrong > 0;
}
