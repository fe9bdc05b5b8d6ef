// Inputs for kernels that keep something between calls, or share it between threads.
#include "verify/cases.h"

#include <string.h>

static void begin_at_rest(Suite *suite, const char *name) {
    begin_case(suite, name, FAMILY_WEIGHTS, suite->takes_matrix ? suite->tile_rows : 1);
    fill_typical_values(suite);
    submit_as_placed(suite);
}

// Other cases move their buffers for each trial, and so would miss a cache keyed on an address.
static void try_refilled_buffers(Suite *suite) {
    for (int i = 0; i < 3; i++)
        begin_at_rest(suite, "new values at the same addresses");
}

// The first, the middle and the last block in turn take their neighbour's values.
static void change_blocks(Suite *suite, uint8_t *buffer, size_t bytes, size_t block) {
    const size_t places[] = {0, bytes / block / 2 * block, bytes - block};
    for (int i = 0; i < 3; i++) {
        memcpy(buffer + places[i], buffer + (i ? places[i] - block : block), block);
        submit_as_placed(suite);
    }
}

// To a kernel that looks at only part of a call, each of these is the same call again.
static void try_small_changes(Suite *suite) {
    const Kernel *kernel = suite->sandbox->kernel;
    const pb_format *format = suite->format;
    Trial *trial = suite->trial;
    begin_at_rest(suite, "the last call again, with one block or result changed");
    trial->keeps_output = true;
    change_blocks(suite, trial->input, trial_bytes(kernel, trial, INPUT),
                  input_bytes(format, suite->op, format->block_weights));
    if (op_multiplies(suite->op))
        change_blocks(suite, trial->activations, trial_column_bytes(kernel, trial),
                      (size_t)format->activations->block_bytes);
    const Output output = sandbox_output(suite->sandbox, OUTPUT);
    for (ptrdiff_t part = 0; part <= 2; part++) {
        output.start[(output.end - output.start - 1) * part / 2] ^= 0x10;
        submit_as_placed(suite);
    }
    trial->keeps_output = false;
}

// Every buffer but a product's output spans several pages, and so is interrupted several times.
static void try_second_thread(Suite *suite) {
    begin_case(suite, "several pages of values",
               (suite->takes_matrix ? 2 : 10) * (int64_t)FAMILY_WEIGHTS,
               suite->takes_matrix ? suite->tile_rows + 8 : 1);
    fill_typical_values(suite);
    submit(suite);
    suite->trial->interrupted = true;
    submit(suite);
    submit(suite);
    suite->trial->interrupted = false;
}

void try_shared_state(Suite *suite) {
    try_refilled_buffers(suite);
    try_small_changes(suite);
    if (!suite->sandbox->kernel->device)
        try_second_thread(suite);
}
