// How sdot and smmla multiply a quad by the columns of a strip. A quad is four rows, which fill the
// lanes of one accumulator. A block of a column, staged in a strip, is a series of 8-byte units.
//
// Each quad has a "slot" of four sums for each column. With sdot, slot c is column c. With smmla,
// slots c and c + 1 are two rows of column c and then of column c + 1: the quad's first two rows in
// one, and its last two in the other.
//
// The multiplies are written out. That keeps their order, which needs no spills, and stops gcc from
// copying sums between registers.
#pragma once

#include "common/neon.h"

enum { NEONDOT_TILE_ROWS = 32, NEONDOT_QUADS = NEONDOT_TILE_ROWS / 4 };

// A quad's weights are a series of vectors, in "places" 0, 1 and so on. For sdot, each is 4 rows of
// 4 columns. For smmla it is 2 rows of 8, and the quad's first and last two rows take turns.
#ifdef PB_ISA_neoni8mm
enum { NEONDOT_VECTOR_ROWS = 2 };
#else
enum { NEONDOT_VECTOR_ROWS = 4 };
#endif
enum { NEONDOT_VECTOR_COLUMNS = 16 / NEONDOT_VECTOR_ROWS, NEONDOT_TURNS = 4 / NEONDOT_VECTOR_ROWS };

PB_INLINE int place_of_weight(int row, int column) {
    return column / NEONDOT_VECTOR_COLUMNS * NEONDOT_TURNS + row % 4 / NEONDOT_VECTOR_ROWS;
}

PB_INLINE int byte_of_weight(int row, int column) {
    return row % NEONDOT_VECTOR_ROWS * NEONDOT_VECTOR_COLUMNS + column % NEONDOT_VECTOR_COLUMNS;
}

#ifdef PB_ISA_neoni8mm
// smmla wants 8 bytes each of two columns, so every two blocks of a panel interleave their units.
// A panel starts a cache line and a block is an odd multiple of 16 bytes, so a block's address
// tells which of the two it is. A lone last block still has room: a panel can hold an even count.
PB_INLINE ptrdiff_t staged_unit_at(int staged_bytes, const char *staged, int unit) {
    return 16 * unit + ((uintptr_t)staged & 16 ? 8 - staged_bytes : 0);
}

// A unit of each of the two columns that a slot sums. A single column stands for both.
PB_INLINE int8x16_t load_slot_unit(int staged_bytes, int width, const char *y, int slot, int unit) {
    if (width > 1)
        return vld1q_s8((const int8_t *)y + slot / 2 * 2 * staged_bytes + 16 * unit);
    return (int8x16_t)vld1q_dup_s64((const void *)(y + staged_unit_at(staged_bytes, y, unit)));
}

// Between them, the slots' loads hold two units of each column.
PB_INLINE int8x16_t load_slot_values(int staged_bytes, int width, const char *y, int slot,
                                     int unit) {
    return load_slot_unit(staged_bytes, width, y, slot, unit + slot % 2);
}

PB_INLINE int32x4_t add_slot_products(int32x4_t sums, int8x16_t weights, const int8x16_t values[],
                                      int slot, int place) {
    if (slot % 2 == place % 2)
        __asm__ volatile("smmla %0.4s, %1.16b, %2.16b"
                         : "+w"(sums)
                         : "w"(values[slot / 2 * 2 + place / 2]), "w"(weights));
    return sums;
}

// A value for each row of a quad, in the order of a slot's lanes.
PB_INLINE float32x4_t rows_in_slot(float32x4_t rows, int slot) {
    const float64x2_t halves = (float64x2_t)rows;
    return (float32x4_t)(slot % 2 ? vzip2q_f64(halves, halves) : vzip1q_f64(halves, halves));
}

PB_INLINE float32x4_t column_of_slots(const float32x4_t slots[], int c) {
    const float64x2_t first = (float64x2_t)slots[c & ~1], last = (float64x2_t)slots[c | 1];
    return (float32x4_t)(c % 2 ? vzip2q_f64(first, last) : vzip1q_f64(first, last));
}
#else
PB_INLINE ptrdiff_t staged_unit_at(int staged_bytes, const char *staged, int unit) {
    (void)staged_bytes, (void)staged;
    return 8 * unit;
}

// The first word of a unit of a slot's column, in every lane.
PB_INLINE int8x16_t load_slot_unit(int staged_bytes, int width, const char *y, int slot, int unit) {
    (void)width;
    return (int8x16_t)vld1q_dup_f32((const void *)(y + slot * staged_bytes + 8 * unit));
}

// Two units of a slot's column.
PB_INLINE int8x16_t load_slot_values(int staged_bytes, int width, const char *y, int slot,
                                     int unit) {
    (void)width;
    return vld1q_s8((const int8_t *)y + slot * staged_bytes + 8 * unit);
}

PB_INLINE int32x4_t add_slot_products(int32x4_t sums, int8x16_t weights, const int8x16_t values[],
                                      int slot, int place) {
#define SDOT_IF_PLACE(lane)                                                                        \
    if (place == (lane))                                                                           \
    __asm__ volatile("sdot %0.4s, %1.16b, %2.4b[" #lane "]"                                        \
                     : "+w"(sums)                                                                  \
                     : "w"(weights), "w"(values[slot]))
    SDOT_IF_PLACE(0);
    SDOT_IF_PLACE(1);
    SDOT_IF_PLACE(2);
    SDOT_IF_PLACE(3);
#undef SDOT_IF_PLACE
    return sums;
}

PB_INLINE float32x4_t rows_in_slot(float32x4_t rows, int slot) {
    (void)slot;
    return rows;
}

PB_INLINE float32x4_t column_of_slots(const float32x4_t slots[], int c) {
    return slots[c];
}
#endif

// With smmla, even a single column takes two slots.
PB_INLINE bool has_slot(int width, int slot) {
    return slot < width || slot < NEONDOT_TURNS;
}

// Writes `count` units of a staged block, from unit `first` on.
PB_INLINE void stage_units(int staged_bytes, char *staged, int first, const void *units,
                           int count) {
    for (int i = 0; i < count; i++)
        memcpy(staged + staged_unit_at(staged_bytes, staged, first + i),
               (const char *)units + 8 * i, 8);
}
