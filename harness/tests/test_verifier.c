// Broken kernels that the verifier must catch and explain, and odd but correct ones that it must
// pass. Most are a real kernel with one fault around it, so that one fault serves every op.
#include "tests/unit.h"

#include "platform/process.h"
#include "verify/trial.h"

#include <fenv.h>
#include <library/preference.h>
#include <reference.h>
#include <signal.h>
#include <unistd.h>

// The ops that take no batch. matmul.bats has the faults that only a batch can show.
#define SINGLE_OPS PB_MATMUL

typedef void Behaviour(const Call *call);

static Kernel honest;
static Behaviour *behave;

static void as_unpack(const void *in, void *out, int64_t n) {
    behave(&(Call){n, 1, in, NULL, out, 1, 1});
}

static void as_quantize(const float *x, void *y, int64_t n) {
    as_unpack(x, y, n);
}

static void as_dequant(const void *x, float *y, int64_t n) {
    as_unpack(x, y, n);
}

static void as_gemv(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    behave(&(Call){n, rows, x, y, s, 1, rows});
}

static void as_dot(int n, float *s, size_t bs, const void *x, size_t bx, const void *y, size_t by,
                   int nrc) {
    (void)bs, (void)bx, (void)by;
    as_gemv(n, nrc, s, x, y);
}

static Verdict verdict_on(const Kernel *kernel) {
    Verdict verdict;
    verify_kernels(kernel, 1, &(VerifyOptions){.seed = 1}, &verdict);
    return verdict;
}

static Verdict verdict_on_behaviour(const char *name, Behaviour *behaviour) {
    const pb_function functions[SINGLE_OPS] = {{.pack = as_unpack},       {.unpack = as_unpack},
                                               {.quantize = as_quantize}, {.dequant = as_dequant},
                                               {.dot = as_dot},           {.gemv = as_gemv}};
    Kernel kernel = honest = built_in_kernel(name);
    kernel.function = functions[kernel.op];
    behave = behaviour;
    return verdict_on(&kernel);
}

static void assert_report(const char *name, const Verdict *verdict, const char *pattern) {
    if (verdict->passed || !g_regex_match_simple(pattern, verdict->report, G_REGEX_DOTALL, 0))
        fail_msg("%s: wanted a report like\n%s\nbut got\n%s", name, pattern,
                 verdict->passed ? "a pass" : verdict->report);
}

static void assert_caught(const char *name, Behaviour *behaviour, const char *pattern) {
    const Verdict verdict = verdict_on_behaviour(name, behaviour);
    assert_report(name, &verdict, pattern);
}

static void assert_passes(const char *name, Behaviour *behaviour) {
    const Verdict verdict = verdict_on_behaviour(name, behaviour);
    if (!verdict.passed)
        fail_msg("%s: %s", name, verdict.report);
}

static const char *const kernel_of[SINGLE_OPS] = {
    "fixed3/pack/scalar_multiply", "fixed3/unpack/scalar_lut", "tq1_0/quantize/scalar_round",
    "tq1_0/dequant/scalar_lut",    "tq1_0/dot/scalar_lut",     "tq1_0/gemv/scalar_mulshift"};

static void assert_caught_from(pb_op first, Behaviour *behaviour, const char *pattern) {
    for (pb_op op = first; op < SINGLE_OPS; op++)
        assert_caught(kernel_of[op], behaviour, pattern);
}

static void assert_caught_in_every_op(Behaviour *behaviour, const char *pattern) {
    assert_caught_from(PB_PACK, behaviour, pattern);
}

static void work(const Call *call) {
    kernel_call(&honest, call, 1);
}

static size_t bytes_of(const Call *call, Buffer buffer) {
    if (buffer == ACTIVATIONS)
        return activation_bytes(honest.format, honest.op, call->n);
    return (size_t)call->rows *
           (buffer == OUTPUT ? output_bytes : input_bytes)(honest.format, honest.op, call->n);
}

static uint8_t *start_of(const Call *call, Buffer buffer) {
    const void *const starts[] = {call->input, call->activations, call->output};
    return (uint8_t *)(uintptr_t)starts[buffer];
}

static _Alignas(8) uint8_t copy[TRIAL_BYTES];

// The same call, on a copy of one input that the caller may then spoil.
static Call with_copy_of(const Call *call, Buffer buffer) {
    Call changed = *call;
    memcpy(copy, start_of(call, buffer), bytes_of(call, buffer));
    *(buffer == INPUT ? &changed.input : &changed.activations) = copy;
    return changed;
}

// ---- Wrong values

// Byte 207 is the trits 2 1 0 2 1, and 208 is 2 1 0 2 2. In a tq1_0 block that is weight 233.
static void confuse_one_byte(uint8_t *packed, size_t bytes) {
    for (size_t i = 41; i < bytes; i += honest.format->block_bytes == 1 ? 64 : 54)
        if (packed[i] == 207)
            packed[i] = 208;
}

static void one_wrong_trit(const Call *call) {
    if (op_encodes(honest.op)) {
        work(call);
        confuse_one_byte(call->output, bytes_of(call, OUTPUT));
    } else {
        const Call changed = with_copy_of(call, INPUT);
        confuse_one_byte(copy, bytes_of(call, INPUT));
        work(&changed);
    }
}

TEST(one_wrong_trit_is_caught_shrunk_and_named) {
    const char *const sum = "^row 0: expected .*must be exact.*\nblock 0, element 233: weight 0, "
                            "from byte 41 = 0xcf.*the other activations are 0\n.*; 256 weights;";
    const char *const reports[SINGLE_OPS] = {
        "^block 41, byte 0: expected 0xcf, got 0xd0\nelement 4: expected 1, got 2\n.*; 21\\d "
        "weights;",
        "^element 209: expected 1, got 2\nblock 41, element 4: .* = 0xcf\n.*; 21\\d weights;",
        "^block 0, byte 41: expected 0xcf, got 0xd0\nelement 233: expected 0, got 1.*; 256 "
        "weights;",
        "^element 233: expected 0, got 1\nblock 0, element 233: .*byte 41 = 0xcf.*; 256 weights;",
        sum,
        sum};
    for (pb_op op = 0; op < SINGLE_OPS; op++)
        assert_caught(kernel_of[op], one_wrong_trit, reports[op]);
}

static void clear_low_bits(uint8_t *floats, size_t bytes, size_t stride, int bits) {
    for (size_t i = 0; i < bytes; i += stride)
        *(uint32_t *)(floats + i) &= ~0U << bits;
}

// The least that each op can lose: a bit of an input, a bit of an fp16 scale, and in a product,
// where rounding is allowed, the last 6 of a scale's 24.
static void lose_precision(const Call *call) {
    if (honest.op == PB_DEQUANT) {
        work(call);
        clear_low_bits(call->output, bytes_of(call, OUTPUT), sizeof(float), 14);
        return;
    }
    const Buffer buffer = honest.op == PB_QUANTIZE ? INPUT : ACTIVATIONS;
    const Call changed = with_copy_of(call, buffer);
    if (buffer == INPUT)
        clear_low_bits(copy, bytes_of(call, buffer), sizeof(float), 1);
    else
        clear_low_bits(copy, bytes_of(call, buffer), PB_MAX_BLOCK_BYTES, 6);
    work(&changed);
}

TEST(lost_precision_is_caught) {
    assert_caught(kernel_of[PB_QUANTIZE], lose_precision, "^block 0, byte \\d+: expected");
    assert_caught(kernel_of[PB_DEQUANT], lose_precision, "^element \\d+: expected");
    assert_caught_from(PB_DOT, lose_precision, "^row 0: expected .*rounding allows");
}

static void give_nan(const Call *call) {
    memset(call->output, 0xff, bytes_of(call, OUTPUT));
}

TEST(nan_is_within_no_bound) {
    assert_caught_from(PB_DEQUANT, give_nan, "got -?nan");
}

static void lose_the_sign_of_zero(const Call *call) {
    work(call);
    for (float *y = call->output; y < (float *)call->output + call->n; y++)
        *y += 0.0f;
}

TEST(a_dequant_must_keep_the_sign_of_zero) {
    assert_caught(kernel_of[PB_DEQUANT], lose_the_sign_of_zero, "expected -0, got 0");
}

static void stop_short_of_long_rows(const Call *call) {
    Call changed = *call;
    changed.n -= call->n >= MAX_ROW_WEIGHTS ? 256 : 0;
    work(&changed);
}

TEST(the_longest_row_is_tried) {
    assert_caught_in_every_op(stop_short_of_long_rows, "expected");
}

// ---- Memory

static Buffer victim;
static bool past_the_end;

static volatile uint8_t *stray_byte(const Call *call) {
    return past_the_end ? start_of(call, victim) + bytes_of(call, victim)
                        : start_of(call, victim) - 1;
}

static void read_astray(const Call *call) {
    work(call);
    (void)*stray_byte(call);
}

static void write_astray(const Call *call) {
    work(call);
    *stray_byte(call) = 0;
}

// As a kernel would that rounds a pointer down, or its count up, to whole vectors.
static void write_astray_within_a_cache_line(const Call *call) {
    work(call);
    if ((uintptr_t)start_of(call, victim) % 64 && (uintptr_t)stray_byte(call) % 64)
        *stray_byte(call) = 0;
}

static pb_op first_op_with(Buffer buffer) {
    return buffer == ACTIVATIONS ? PB_DOT : PB_PACK;
}

static const char *const buffer_names[] = {"input", "activations", "output"};

static void assert_caught_at_both_ends(Buffer buffer, Behaviour *behaviour) {
    victim = buffer;
    for (int end = 0; end < 2; end++) {
        past_the_end = end;
        g_autofree char *pattern = g_strdup_printf(
            "writes %s of its %s: byte %s", end ? "past the end" : "before the start",
            buffer_names[buffer], end ? "(\\d+) of \\1\n" : "-1 ");
        assert_caught_from(first_op_with(buffer), behaviour, pattern);
    }
}

TEST(a_stray_read_is_caught_at_either_end_of_every_buffer) {
    for (Buffer buffer = INPUT; buffer <= OUTPUT; buffer++)
        assert_caught_at_both_ends(buffer, read_astray);
}

TEST(a_stray_write_is_caught_at_either_end_even_far_from_a_guard_page) {
    assert_caught_at_both_ends(OUTPUT, write_astray);
    assert_caught_at_both_ends(OUTPUT, write_astray_within_a_cache_line);
}

static void change_an_input_and_restore_it(const Call *call) {
    volatile uint8_t *first = start_of(call, victim);
    for (int i = 0; i < 2 && bytes_of(call, victim); i++)
        *first ^= 1;
    work(call);
}

TEST(writing_an_input_is_caught_even_if_it_is_undone) {
    victim = INPUT;
    assert_caught_in_every_op(change_an_input_and_restore_it, "^writes to its input: byte 0 ");
    victim = ACTIVATIONS;
    assert_caught_from(PB_DOT, change_an_input_and_restore_it, "^writes to its activations");
}

static uint64_t *offsets_seen;

static void note_offsets(const Call *call) {
    for (Buffer buffer = INPUT; buffer <= OUTPUT && call->n; buffer++)
        offsets_seen[buffer] |= (uint64_t)1 << (uintptr_t)start_of(call, buffer) % 64;
    work(call);
}

TEST(a_correct_kernel_passes_having_met_every_legal_offset_and_no_other) {
    const uint64_t any = ~0ULL, even = any / 3, fourth = any / 15, null = 1;
    const uint64_t legal[SINGLE_OPS][3] = {{any, null, any},       {any, null, any},
                                           {fourth, null, even},   {even, null, fourth},
                                           {even, fourth, fourth}, {even, fourth, fourth}};
    for (pb_op op = 0; op < SINGLE_OPS; op++) {
        offsets_seen = shared_new(sizeof *legal);
        assert_passes(kernel_of[op], note_offsets);
        assert_memory_equal(offsets_seen, legal[op], sizeof *legal);
        shared_free(offsets_seen, sizeof *legal);
    }
}

static void assume_alignment(const Call *call) {
    if ((uintptr_t)start_of(call, victim) % 64 == 36)
        raise(SIGBUS);
    work(call);
}

TEST(a_misaligned_wide_load_or_store_is_caught) {
    for (victim = INPUT; victim <= OUTPUT; victim++)
        assert_caught_from(first_op_with(victim), assume_alignment, "^crashes: Bus error");
}

// ---- State

static uint8_t assumed_byte;

static void assume_what_the_output_held(const Call *call) {
    uint8_t *output = call->output;
    const size_t bytes = bytes_of(call, OUTPUT);
    const uint8_t old = bytes ? output[bytes - 1] : 0;
    work(call);
    if (bytes && output[bytes - 1] == assumed_byte)
        output[bytes - 1] = old;
}

TEST(depending_on_the_old_output_is_caught) {
    assumed_byte = 0;
    assert_caught_in_every_op(assume_what_the_output_held, "expected");
    assumed_byte = 0xff;
    assert_caught(kernel_of[PB_PACK], assume_what_the_output_held, "expected 0xff");
}

static void skip_empty_rows(const Call *call) {
    if (call->n)
        work(call);
}

TEST(a_product_of_no_weights_must_be_written_as_zero) {
    assert_caught_from(PB_DOT, skip_empty_rows, "^row 0: expected 0, .*; 0 weights");
}

static void tire_after_many_calls(const Call *call) {
    static int calls;
    if (++calls < 300)
        work(call);
}

// Fast in a timed loop, and wrong in a program, which refills the same buffers.
static void remember_an_input_by_its_address(const Call *call) {
    static Call last, remembered;
    if (start_of(call, victim) != start_of(&last, victim) || call->n != last.n ||
        call->rows != last.rows)
        remembered = with_copy_of(call, victim);
    last = *call;
    Call changed = *call;
    if (victim == INPUT)
        changed.input = remembered.input;
    else
        changed.activations = remembered.activations;
    work(&changed);
}

TEST(depending_on_earlier_calls_is_caught_and_said) {
    assert_caught_in_every_op(tire_after_many_calls, "depends on earlier calls");
    for (victim = INPUT; victim <= ACTIVATIONS; victim++)
        assert_caught_from(first_op_with(victim), remember_an_input_by_its_address,
                           "depends on earlier calls");
}

static void change_the_rounding_mode(const Call *call) {
    work(call);
    fesetround(FE_TOWARDZERO);
}

TEST(leaving_the_rounding_mode_changed_is_caught) {
    assert_caught_in_every_op(change_the_rounding_mode, "^leaves the rounding mode");
}

// Skips the work while the call's ends look as they did.
static void keep_the_last_result(const Call *call) {
    static Call last;
    static uint8_t ends[BUFFER_COUNT][2][4];
    bool same = call->n >= 1024 && memcmp(call, &last, sizeof last) == 0;
    for (Buffer b = INPUT; b <= OUTPUT && same; b++)
        same = !bytes_of(call, b) ||
               (memcmp(ends[b][0], start_of(call, b), 4) == 0 &&
                memcmp(ends[b][1], start_of(call, b) + bytes_of(call, b) - 4, 4) == 0);
    if (same)
        return;
    work(call);
    last = *call;
    for (Buffer b = INPUT; b <= OUTPUT && call->n >= 1024; b++) {
        for (size_t end = 0; end < 2 && bytes_of(call, b); end++)
            memcpy(ends[b][end], start_of(call, b) + end * (bytes_of(call, b) - 4), 4);
    }
}

TEST(a_result_kept_from_the_last_call_is_caught) {
    assert_caught_in_every_op(keep_the_last_result,
                              "the last call again.*depends on earlier calls");
}

static void work_in_static_scratch(const Call *call) {
    Call changed = *call;
    changed.output = copy;
    work(&changed);
    for (size_t i = 0; i < bytes_of(call, OUTPUT); i++)
        ((volatile uint8_t *)call->output)[i] = copy[i];
}

static void work_in_locked_scratch(const Call *call) {
    static GMutex lock;
    g_mutex_lock(&lock);
    work_in_static_scratch(call);
    g_mutex_unlock(&lock);
}

TEST(scratch_that_threads_share_is_caught_unless_it_is_locked) {
    assert_caught_in_every_op(work_in_static_scratch, "expected.*\nraces: ");
    assert_passes(kernel_of[PB_DEQUANT], work_in_locked_scratch);
}

// ---- Not returning

static int fatal_signal;

static void crash(const Call *call) {
    (void)call;
    raise(fatal_signal);
}

TEST(a_crash_is_caught_and_named) {
    const int signals[] = {SIGSEGV, SIGILL, SIGFPE, SIGABRT};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        fatal_signal = signals[i];
        g_autofree char *pattern = g_strconcat("^crashes: ", strsignal(fatal_signal), NULL);
        assert_caught_in_every_op(crash, pattern);
    }
}

static void exit_as_if_done(const Call *call) {
    work(call);
    _exit(0);
}

TEST(an_exit_with_status_zero_is_no_pass) {
    assert_caught_in_every_op(exit_as_if_done, "^exits the process, with status 0");
}

static void hang(const Call *call) {
    (void)call;
    for (;;)
        pause();
}

static void judge_a_hang(void *verdicts, int op) {
    ((Verdict *)verdicts)[op] = verdict_on_behaviour(kernel_of[op], hang);
}

TEST(a_hang_is_caught) {
    Verdict *verdicts = shared_new(SINGLE_OPS * sizeof *verdicts);
    for (int op = 0; op < SINGLE_OPS; op++)
        process_start(judge_a_hang, verdicts, op); // all at once: each waits for the watchdog
    for (int op = 0; op < SINGLE_OPS; op++)
        process_wait(-1);
    for (int op = 0; op < SINGLE_OPS; op++)
        assert_report(kernel_of[op], &verdicts[op], "^hangs");
    shared_free(verdicts, SINGLE_OPS * sizeof *verdicts);
}

// ---- Ways to sum, right and wrong

typedef struct {
    int weight, activation;
    float scale;
} Term;

static float (*sum_terms)(const Term *terms, int64_t n);

static void dot_by_terms(const Call *call) {
    static _Thread_local Term terms[LONGEST_ROW];
    const pb_format *x_format = honest.format, *y_format = x_format->activations;
    const uint8_t *x = call->input, *y = call->activations;
    for (Term *term = terms; term < terms + call->n;
         x += x_format->block_bytes, y += y_format->block_bytes) {
        int8_t weights[PB_MAX_BLOCK_WEIGHTS], activations[PB_MAX_BLOCK_WEIGHTS];
        x_format->decode(x, weights);
        y_format->decode(y, activations);
        const float scale = pb_get_scale(x_format, x) * pb_get_scale(y_format, y);
        for (int j = 0; j < x_format->block_weights; j++)
            *term++ = (Term){weights[j], activations[j], scale};
    }
    *(float *)call->output = sum_terms(terms, call->n);
}

static float sum_backwards(const Term *terms, int64_t n) {
    float sum = 0;
    while (n--)
        sum += terms[n].scale * (float)terms[n].weight * (float)terms[n].activation;
    return sum;
}

// The worst order for cancellation.
static float sum_each_sign_apart(const Term *terms, int64_t n) {
    float sums[2] = {0};
    for (const Term *term = terms; term < terms + n; term++) {
        const float product = term->scale * (float)(term->weight * term->activation);
        sums[product < 0] += product;
    }
    return sums[0] + sums[1];
}

static float sum_the_bias_apart(const Term *terms, int64_t n) {
    const int bias = -honest.format->min_value;
    float codes = 0, biases = 0;
    for (const Term *term = terms; term < terms + n; term++) {
        codes += term->scale * (float)((term->weight + bias) * term->activation);
        biases += term->scale * (float)(bias * term->activation);
    }
    return codes - biases;
}

TEST(any_order_of_summation_passes) {
    float (*const orders[])(const Term *, int64_t) = {sum_backwards, sum_each_sign_apart,
                                                      sum_the_bias_apart};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        sum_terms = orders[i];
        assert_passes("q4_0/dot/scalar_bias", dot_by_terms);
    }
    assert_passes("tq2_0/dot/scalar_shift", dot_by_terms);
}

// ---- Faults that have shipped in other projects

// Sixteen lanes, which are widened only when the scale changes.
static float sum_in_16_bits(const Term *terms, int64_t n) {
    float sum = 0;
    int16_t lanes[16] = {0};
    for (int64_t i = 0; i < n; i++) {
        lanes[i % 16] = (int16_t)(lanes[i % 16] + terms[i].weight * terms[i].activation);
        for (int j = 0; (i + 1 == n || terms[i + 1].scale != terms[i].scale) && j < 16; j++) {
            sum += terms[i].scale * (float)lanes[j];
            lanes[j] = 0;
        }
    }
    return sum;
}

TEST(a_16_bit_accumulator_that_overflows_is_caught) {
    sum_terms = sum_in_16_bits;
    assert_caught("tq2_0/dot/scalar_shift", dot_by_terms, "must be exact.*input: extreme sums");
}

// Only the lowest codes times the lowest scales reach a q6_K block's largest sum.
static void overflow_at_the_largest_sum(const Call *call) {
    enum { CODES = 192, SCALES = 16 };
    uint8_t lowest[CODES + SCALES] = {0};
    memset(lowest + CODES, 0x80, SCALES);
    work(call);
    if (call->n && call->rows && memcmp(call->input, lowest, sizeof lowest) == 0)
        *(float *)call->output *= -1;
}

TEST(extreme_codes_meet_extreme_sub_block_scales) {
    assert_caught("q6_K/dot/scalar_shift", overflow_at_the_largest_sum,
                  "input: extreme sub-blocks");
}

// Nibbles times 16, as the unsigned operand of maddubs.
static float sum_saturating_pairs(const Term *terms, int64_t n) {
    float sum = 0;
    for (const Term *a = terms, *b = a + 1; a < terms + n; a += 2, b += 2) {
        const int pair = 16 * ((a->weight + 8) * a->activation + (b->weight + 8) * b->activation);
        sum += a->scale * ((float)CLAMP(pair, INT16_MIN, INT16_MAX) / 16 -
                           (float)(8 * (a->activation + b->activation)));
    }
    return sum;
}

TEST(a_saturating_maddubs_is_caught_and_shrunk_to_its_pair) {
    sum_terms = sum_saturating_pairs;
    assert_caught("q4_0/dot/scalar_bias", dot_by_terms,
                  "exact\\)\n(block 0, [^\n]*\n){2}the other activations are 0");
}

static void load_blocks_in_pairs(const Call *call) {
    if (call->n % 64)
        (void)*(volatile uint8_t *)(start_of(call, INPUT) + bytes_of(call, INPUT));
    work(call);
}

TEST(an_odd_block_count_is_tried_at_a_guard_page) {
    assert_caught("q4_0/dot/scalar_bias", load_blocks_in_pairs,
                  "past the end of its input: byte 18 of 18\n.*32 weights; buffers end at a guard");
}

static void read_another_layout(const Call *call) {
    const Call changed = with_copy_of(call, INPUT);
    for (size_t i = 0; i < bytes_of(call, INPUT); i++)
        if (i % 18 >= 2)
            copy[i] = (uint8_t)(copy[i] << 4 | copy[i] >> 4);
    work(&changed);
}

TEST(reading_another_layout_is_caught) {
    assert_caught("q4_0/dot/scalar_bias", read_another_layout, "must be exact.*; 32 weights;");
}

static void flush_the_smallest_scale(const Call *call) {
    const Call changed = with_copy_of(call, victim);
    const pb_format *format = victim == INPUT ? honest.format : honest.format->activations;
    for (size_t i = 0; i < bytes_of(call, victim); i += (size_t)format->block_bytes)
        if (pb_get_scale(format, copy + i) == -0x1p-24f)
            pb_set_scale(format, copy + i, -0.0f);
    work(&changed);
}

TEST(one_mishandled_subnormal_scale_is_caught) {
    victim = INPUT;
    assert_caught_from(PB_DEQUANT, flush_the_smallest_scale, "scale -5.96046448e-08");
    victim = ACTIVATIONS;
    assert_caught("q4_0/dot/scalar_bias", flush_the_smallest_scale, "scale -5.96046448e-08");
}

// ---- Repacks and families

static void repack_one_byte_too_many(int64_t n, int64_t rows, const void *x, void *repacked) {
    const size_t bytes = (size_t)rows * pb_packed_bytes(honest.format, n);
    memcpy(repacked, x, bytes);
    ((volatile uint8_t *)repacked)[bytes] = 7;
}

TEST(a_repack_that_grows_is_caught) {
    Kernel kernel = honest = built_in_kernel(kernel_of[PB_GEMV]);
    kernel.repack = repack_one_byte_too_many;
    const Verdict verdict = verdict_on(&kernel);
    assert_report(kernel.name, &verdict, "past the end of its repacked weights");
}

// A layout with a byte of padding after each row.
static size_t padded_bytes(int64_t n, int64_t rows) {
    return (size_t)rows * (pb_packed_bytes(honest.format, n) + 1);
}

static void repack_padded(int64_t n, int64_t rows, const void *x, void *repacked) {
    const size_t row = pb_packed_bytes(honest.format, n);
    memset(repacked, 0, padded_bytes(n, rows));
    for (int64_t r = 0; r < rows; r++)
        memcpy((char *)repacked + padded_bytes(n, r), (const char *)x + (size_t)r * row, row);
}

static void gemv_padded(int64_t n, int64_t rows, float *s, const void *x, const void *y) {
    static _Thread_local _Alignas(8) uint8_t aligned[LONGEST_ROW];
    for (int64_t r = 0; r < rows; r++) {
        memcpy(aligned, (const char *)x + padded_bytes(n, r), pb_packed_bytes(honest.format, n));
        honest.function.gemv(n, 1, s + r, aligned, y);
    }
}

TEST(a_repack_may_grow_if_its_kernel_says_so) {
    Kernel kernel = honest = built_in_kernel(kernel_of[PB_GEMV]);
    kernel.function.gemv = gemv_padded;
    kernel.repack = repack_padded;
    kernel.prepared_bytes = padded_bytes;
    kernel.tile_rows = PB_MAX_TILE_ROWS;
    assert_null(kernel_declaration_problem(&kernel));
    assert_true(verdict_on(&kernel).passed);
    kernel.tile_rows = 24;
    assert_non_null(kernel_declaration_problem(&kernel));
}

TEST(a_tile_that_is_larger_than_its_kernel_says_is_caught) {
    const pb_kernel *entry = pb_preferred(find_format("tq2_0"), PB_GEMV, pb_cpu_features(), true);
    if (!entry->repack) {
        print_message("# this CPU runs no repacked gemv\n");
        skip();
    }
    Kernel kernel = kernel_from_catalog(entry);
    kernel.tile_rows /= 2;
    const Verdict verdict = verdict_on(&kernel);
    assert_report(kernel.name, &verdict, "^row \\d+: expected");
}

static pb_format stray_format;

static void encode_in_reverse(const int8_t *values, uint8_t *block) {
    honest.format->encode((int8_t[]){values[4], values[3], values[2], values[1], values[0]}, block);
}

TEST(a_format_that_strays_from_its_family_fails_the_cross_check) {
    honest = built_in_kernel("fixed3/unpack/scalar_lut");
    stray_format = *honest.format;
    stray_format.encode = encode_in_reverse;
    Kernel kernels[] = {honest, honest, built_in_kernel("base3/unpack/scalar_lut")};
    kernels[0].format = &stray_format;
    Verdict verdicts[3];
    verify_kernels(kernels, 3, &(VerifyOptions){.seed = 1}, verdicts);
    assert_report("the stray", &verdicts[0], "disagrees with base3/unpack/scalar_lut");
    assert_true(verdicts[1].passed && verdicts[2].passed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_wrong_trit_is_caught_shrunk_and_named),
        cmocka_unit_test(lost_precision_is_caught),
        cmocka_unit_test(nan_is_within_no_bound),
        cmocka_unit_test(a_dequant_must_keep_the_sign_of_zero),
        cmocka_unit_test(the_longest_row_is_tried),
        cmocka_unit_test(a_stray_read_is_caught_at_either_end_of_every_buffer),
        cmocka_unit_test(a_stray_write_is_caught_at_either_end_even_far_from_a_guard_page),
        cmocka_unit_test(writing_an_input_is_caught_even_if_it_is_undone),
        cmocka_unit_test(a_correct_kernel_passes_having_met_every_legal_offset_and_no_other),
        cmocka_unit_test(a_misaligned_wide_load_or_store_is_caught),
        cmocka_unit_test(depending_on_the_old_output_is_caught),
        cmocka_unit_test(a_product_of_no_weights_must_be_written_as_zero),
        cmocka_unit_test(depending_on_earlier_calls_is_caught_and_said),
        cmocka_unit_test(leaving_the_rounding_mode_changed_is_caught),
        cmocka_unit_test(a_result_kept_from_the_last_call_is_caught),
        cmocka_unit_test(scratch_that_threads_share_is_caught_unless_it_is_locked),
        cmocka_unit_test(a_crash_is_caught_and_named),
        cmocka_unit_test(an_exit_with_status_zero_is_no_pass),
        cmocka_unit_test(a_hang_is_caught),
        cmocka_unit_test(any_order_of_summation_passes),
        cmocka_unit_test(a_16_bit_accumulator_that_overflows_is_caught),
        cmocka_unit_test(extreme_codes_meet_extreme_sub_block_scales),
        cmocka_unit_test(a_saturating_maddubs_is_caught_and_shrunk_to_its_pair),
        cmocka_unit_test(an_odd_block_count_is_tried_at_a_guard_page),
        cmocka_unit_test(reading_another_layout_is_caught),
        cmocka_unit_test(one_mishandled_subnormal_scale_is_caught),
        cmocka_unit_test(a_repack_that_grows_is_caught),
        cmocka_unit_test(a_repack_may_grow_if_its_kernel_says_so),
        cmocka_unit_test(a_tile_that_is_larger_than_its_kernel_says_is_caught),
        cmocka_unit_test(a_format_that_strays_from_its_family_fails_the_cross_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
