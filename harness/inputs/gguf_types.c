#include "inputs/gguf_types.h"

#include <glib.h>

#define TYPE(id, type_name, weights, bytes)                                                        \
    [id] = {.name = type_name, .block = {weights, bytes, 0, 0}}

// As of ggml 0.21.
static const GgufType types[] = {
    TYPE(0, "f32", 1, 4),
    TYPE(1, "f16", 1, 2),
    TYPE(2, "q4_0", 32, 18),
    TYPE(3, "q4_1", 32, 20),
    TYPE(6, "q5_0", 32, 22),
    TYPE(7, "q5_1", 32, 24),
    TYPE(8, "q8_0", 32, 34),
    TYPE(9, "q8_1", 32, 36),
    TYPE(10, "q2_K", 256, 84),
    TYPE(11, "q3_K", 256, 110),
    TYPE(12, "q4_K", 256, 144),
    TYPE(13, "q5_K", 256, 176),
    TYPE(14, "q6_K", 256, 210),
    TYPE(15, "q8_K", 256, 292),
    TYPE(16, "iq2_xxs", 256, 66),
    TYPE(17, "iq2_xs", 256, 74),
    TYPE(18, "iq3_xxs", 256, 98),
    TYPE(19, "iq1_s", 256, 50),
    TYPE(20, "iq4_nl", 32, 18),
    TYPE(21, "iq3_s", 256, 110),
    TYPE(22, "iq2_s", 256, 82),
    TYPE(23, "iq4_xs", 256, 136),
    TYPE(24, "i8", 1, 1),
    TYPE(25, "i16", 1, 2),
    TYPE(26, "i32", 1, 4),
    TYPE(27, "i64", 1, 8),
    TYPE(28, "f64", 1, 8),
    TYPE(29, "iq1_m", 256, 56),
    TYPE(30, "bf16", 1, 2),
    TYPE(34, "tq1_0", 256, 54),
    TYPE(35, "tq2_0", 256, 66),
    [36] = {.name = "i2_s",
            .block = {128, 32, 32, 0},
            .fork_blocks = {{32, 18, 0, 0}},
            .retired_name = "iq4_nl_4_4"},
    TYPE(39, "mxfp4", 32, 17),
    TYPE(40, "nvfp4", 64, 36),
    TYPE(41, "q1_0", 128, 18),
    [42] = {.name = "q2_0",
            .block = {64, 18, 0, 0},
            .fork_blocks = {{128, 34, 0, 0}, {256, 42, 0, 0}}},
};

static GHashTable *defined;

void gguf_type_define(uint32_t id, GgufType type) {
    if (!defined)
        defined = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(defined, GUINT_TO_POINTER(id), g_memdup2(&type, sizeof type));
}

const GgufType *gguf_type(uint32_t id) {
    if (defined && g_hash_table_contains(defined, GUINT_TO_POINTER(id)))
        return g_hash_table_lookup(defined, GUINT_TO_POINTER(id));
    return id < G_N_ELEMENTS(types) && types[id].name ? &types[id] : NULL;
}
