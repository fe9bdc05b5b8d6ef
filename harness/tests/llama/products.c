// The module through ggml's own calls, in the ways that a plain llama does not use it. Each answer
// is compared with ggml's, for the same weights in a plain buffer. Needs GGML_BACKEND_PATH.
#include <ggml-backend.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

// Large enough that two threads take several shares each of one column.
enum { N = 1024, ROWS = 8203, BYTES = N / 32 * 18 * ROWS, COLUMNS = 6, THREADS = 2 };

typedef struct ggml_tensor Tensor;
typedef Tensor *Op(struct ggml_context *context, Tensor *weights, Tensor *activations);

typedef struct {
    struct ggml_context *context;
    ggml_backend_buffer_t buffer;
    Tensor *tensor;
} Weights;

static char stored[BYTES];
static float activations[N * COLUMNS];
static ggml_backend_dev_t cpu, module;
static ggml_backend_buffer_type_t for_models, for_device;

static struct ggml_context *new_context(void) {
    return ggml_init((struct ggml_init_params){.mem_size = 1 << 20, .no_alloc = true});
}

static Weights new_weights(ggml_backend_buffer_type_t type) {
    Weights weights = {.context = new_context()};
    weights.tensor = ggml_new_tensor_2d(weights.context, GGML_TYPE_Q4_0, N, ROWS);
    ggml_set_name(weights.tensor, "the.weight");
    weights.buffer = ggml_backend_alloc_ctx_tensors_from_buft(weights.context, type);
    ggml_backend_buffer_set_usage(weights.buffer, GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    return weights;
}

static Weights weights_from(ggml_backend_buffer_type_t type, const char *bytes) {
    const Weights weights = new_weights(type);
    ggml_backend_tensor_set(weights.tensor, bytes, 0, BYTES);
    return weights;
}

// As llama.cpp loads them: from within a mapped file, which it then unmaps.
static Weights weights_from_file(void) {
    enum { OFFSET = 96 };
    FILE *file = tmpfile();
    assert_int_equal(pwrite(fileno(file), stored, BYTES, OFFSET), BYTES);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    FILE *read_only = fopen(path, "rb");
    char *mapped = mmap(NULL, OFFSET + BYTES, PROT_READ, MAP_SHARED, fileno(read_only), 0);
    const Weights weights = weights_from(for_models, mapped + OFFSET);
    munmap(mapped, OFFSET + BYTES);
    fclose(read_only);
    fclose(file);
    return weights;
}

static void free_weights(Weights weights) {
    ggml_backend_buffer_free(weights.buffer);
    ggml_free(weights.context);
}

// The result, or NULL if the graph fails.
static float *compute(Weights weights, Op *op, int64_t *count) {
    struct ggml_context *context = new_context();
    Tensor *input = ggml_new_tensor_2d(context, GGML_TYPE_F32, N, COLUMNS);
    Tensor *output = op(context, weights.tensor, input);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, output);
    ggml_backend_dev_t device =
        ggml_backend_buffer_get_type(weights.buffer) == for_device ? module : cpu;
    ggml_backend_t backend = ggml_backend_dev_init(device, NULL);
    ((ggml_backend_set_n_threads_t)ggml_backend_reg_get_proc_address(
        ggml_backend_dev_backend_reg(device), "ggml_backend_set_n_threads"))(backend, THREADS);
    assert_true(ggml_backend_supports_op(backend, output));
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(context, backend);
    ggml_backend_buffer_clear(buffer, 0xff);
    ggml_backend_tensor_set(input, activations, 0, sizeof activations);
    float *result = NULL;
    if (ggml_backend_graph_compute(backend, graph) == GGML_STATUS_SUCCESS) {
        result = malloc(ggml_nbytes(output));
        ggml_backend_tensor_get(output, result, 0, ggml_nbytes(output));
    }
    *count = ggml_nelements(output);
    ggml_backend_buffer_free(buffer);
    ggml_backend_free(backend);
    ggml_free(context);
    return result;
}

// A result is about 10 in size. ggml's quantiser and ours may round a few activations differently.
static void assert_as_ggml(Weights weights, const char *bytes, Op *op) {
    const Weights plain = weights_from(ggml_backend_dev_buffer_type(cpu), bytes);
    int64_t count;
    float *expected = compute(plain, op, &count), *found = compute(weights, op, &count);
    assert_non_null(found);
    for (int64_t i = 0; i < count; i++)
        if (!(fabsf(found[i] - expected[i]) <= 0.02F))
            fail_msg("result %ld is %g, not %g", (long)i, (double)found[i], (double)expected[i]);
    free(expected);
    free(found);
    free_weights(plain);
}

static void assert_holds(Weights weights, const char *bytes) {
    static char found[BYTES];
    ggml_backend_tensor_get(weights.tensor, found, 0, 1000);
    ggml_backend_tensor_get(weights.tensor, found + 1000, 1000, BYTES - 1000);
    assert_int_equal(memcmp(found, bytes, BYTES), 0);
}

static Tensor *by_one_column(struct ggml_context *context, Tensor *x, Tensor *y) {
    return ggml_mul_mat(context, x, ggml_view_1d(context, y, N, y->nb[1]));
}

static Tensor *by_every_other_column(struct ggml_context *context, Tensor *x, Tensor *y) {
    return ggml_mul_mat(context, x, ggml_view_2d(context, y, N, COLUMNS / 2, 2 * y->nb[1], 0));
}

static Tensor *by_permuted_batches(struct ggml_context *context, Tensor *x, Tensor *y) {
    return ggml_mul_mat(
        context, x,
        ggml_permute(context, ggml_reshape_3d(context, y, N, 2, COLUMNS / 2), 0, 2, 1, 3));
}

static Tensor *some_rows_by_all(struct ggml_context *context, Tensor *x, Tensor *y) {
    return ggml_mul_mat(context, ggml_view_2d(context, x, N, 50, x->nb[1], 7 * x->nb[1]), y);
}

static Tensor *as_floats(struct ggml_context *context, Tensor *x, Tensor *y) {
    (void)y;
    return ggml_cast(context, x, GGML_TYPE_F32);
}

static void activations_may_have_any_shape_and_strides(void **state) {
    (void)state;
    const Weights weights = weights_from(for_models, stored);
    Op *const ops[] = {ggml_mul_mat, by_one_column, by_every_other_column, by_permuted_batches};
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++)
        assert_as_ggml(weights, stored, ops[i]);
    free_weights(weights);
}

static void weights_from_a_file_can_be_viewed_and_read(void **state) {
    (void)state;
    const Weights weights = weights_from_file();
    assert_as_ggml(weights, stored, ggml_mul_mat);
    assert_as_ggml(weights, stored, some_rows_by_all);
    assert_as_ggml(weights, stored, as_floats);
    assert_holds(weights, stored);
    free_weights(weights);
}

// Shared memory looks much like a file, but its owner may reuse it.
static void an_op_that_needs_weights_that_are_gone_fails(void **state) {
    (void)state;
    char *shared = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const char *const sources[] = {stored, memcpy(shared, stored, BYTES)};
    for (int i = 0; i < 2; i++) {
        const Weights weights = weights_from(for_models, sources[i]);
        int64_t count;
        assert_null(compute(weights, some_rows_by_all, &count));
        free_weights(weights);
    }
    munmap(shared, BYTES);
}

static void weights_may_come_in_pieces_in_any_order(void **state) {
    (void)state;
    const ggml_backend_buffer_type_t types[] = {for_models, for_device};
    for (int i = 0; i < 2; i++) {
        const Weights weights = new_weights(types[i]);
        ggml_backend_tensor_set(weights.tensor, stored + 777, 777, BYTES - 777);
        ggml_backend_tensor_set(weights.tensor, stored, 0, 1001);
        assert_as_ggml(weights, stored, ggml_mul_mat);
        assert_holds(weights, stored);
        free_weights(weights);
    }
}

static void weights_may_change_after_they_are_used(void **state) {
    (void)state;
    static char changed[BYTES];
    memcpy(changed, stored, BYTES);
    memcpy(changed + 18, stored + 1800, 1800);
    const Weights all[] = {weights_from_file(), weights_from(for_device, stored)};
    for (int i = 0; i < 2; i++) {
        assert_as_ggml(all[i], stored, by_one_column);
        ggml_backend_tensor_set(all[i].tensor, changed + 18, 18, 1800);
        assert_as_ggml(all[i], changed, by_one_column);
        assert_holds(all[i], changed);
        free_weights(all[i]);
    }
}

static long resident_bytes(void) {
    char text[128] = "", *second;
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    strtol(text, &second, 10);
    return strtol(second, NULL, 10) * getpagesize();
}

static void a_model_is_in_memory_once(void **state) {
    (void)state;
    enum { COUNT = 8 };
    Weights all[COUNT];
    const long before = resident_bytes();
    for (int i = 0; i < COUNT; i++)
        all[i] = i % 2 ? weights_from_file() : weights_from(for_models, stored);
    assert_true(resident_bytes() - before < COUNT * BYTES / 4 * 5);
    for (int i = 0; i < COUNT; i++) {
        assert_true(ggml_backend_buffer_get_size(all[i].buffer) <= BYTES + 256);
        free_weights(all[i]);
    }
}

// llama.cpp asks in this way which buffer a weight should go in.
static bool takes(enum ggml_type type, int64_t n, int64_t matrices, enum ggml_type other) {
    struct ggml_context *context = new_context();
    Tensor *x = ggml_new_tensor_3d(context, type, n, 64, matrices);
    Tensor *y = ggml_new_tensor_3d(context, other, n, 1, matrices);
    x->buffer = ggml_backend_buft_alloc_buffer(for_models, 0);
    const bool taken = ggml_backend_dev_supports_op(
        cpu, other == GGML_TYPE_I32 ? ggml_get_rows(context, x, y) : ggml_mul_mat(context, x, y));
    ggml_backend_buffer_free(x->buffer);
    ggml_free(context);
    return taken;
}

static void it_takes_only_what_it_computes(void **state) {
    (void)state;
    assert_true(takes(GGML_TYPE_Q4_0, 65536, 1, GGML_TYPE_F32));
    assert_false(takes(GGML_TYPE_Q4_0, 65536 + 32, 1, GGML_TYPE_F32));
    assert_false(takes(GGML_TYPE_Q4_0, 256, 2, GGML_TYPE_F32));
    assert_false(takes(GGML_TYPE_Q4_0, 256, 1, GGML_TYPE_F16));
    assert_false(takes(GGML_TYPE_Q4_0, 256, 1, GGML_TYPE_I32));
    assert_false(takes(GGML_TYPE_F16, 256, 1, GGML_TYPE_F32));
}

static int load_module(void **state) {
    (void)state;
    float *values = malloc(sizeof(float) * N * ROWS);
    for (int i = 0; i < N * ROWS; i++)
        values[i] = (float)(2 * drand48() - 1);
    ggml_quantize_chunk(GGML_TYPE_Q4_0, values, stored, 0, ROWS, N, NULL);
    memcpy(activations, values + N / 2, sizeof activations);
    free(values);

    ggml_backend_load_all();
    cpu = ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU);
    module = ggml_backend_dev_by_name("PACKBENCH");
    assert_non_null(module);
    for_device = ggml_backend_dev_buffer_type(module);
    ggml_backend_buffer_type_t *extra =
        ((ggml_backend_dev_get_extra_bufts_t)ggml_backend_reg_get_proc_address(
            ggml_backend_dev_backend_reg(cpu), "ggml_backend_dev_get_extra_bufts"))(cpu);
    while (*extra && strcmp(ggml_backend_buft_name(*extra), "CPU_PACKBENCH") != 0)
        extra++;
    for_models = *extra;
    return !for_models;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_is_in_memory_once),
        cmocka_unit_test(activations_may_have_any_shape_and_strides),
        cmocka_unit_test(weights_from_a_file_can_be_viewed_and_read),
        cmocka_unit_test(an_op_that_needs_weights_that_are_gone_fails),
        cmocka_unit_test(weights_may_come_in_pieces_in_any_order),
        cmocka_unit_test(weights_may_change_after_they_are_used),
        cmocka_unit_test(it_takes_only_what_it_computes),
    };
    return cmocka_run_group_tests(tests, load_module, NULL);
}
