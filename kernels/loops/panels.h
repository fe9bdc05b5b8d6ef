// The outer loops of a matmul, for any ISA.
//
// The columns are quantised once, and laid out in scratch memory as a panel that stays in L2 while
// the tiles of weights stream by. A panel is cut into strips of 8, 4, 2 or 1 columns. The inner
// loop takes one tile and one strip, so each weight that it decodes serves all the strip's columns.
//
//     strip of 2:   block 0 of column 0 | block 0 of column 1 | block 1 of column 0 | ...
//
// A wide batch takes several panels, and then a long row is cut into chunks too: that fits more
// columns into a panel, and so the weights are read fewer times.
#pragma once

#include "common/scalar.h"
#include "q8_0/block.h"
#include "q8_K/block.h"

#include <stddef.h>

enum { WIDEST_STRIP = 8 };

// A block of activations, as its quantiser writes it.
typedef struct {
    int weights, bytes;
    int value_offset; // where its signed bytes start
    float (*scale_of)(const void *block);
} ActivationLayout;

PB_INLINE float scale_of_q8_0_block(const void *block) {
    return float_from_half(((const block_q8_0 *)block)->d);
}

PB_INLINE float scale_of_q8_K_block(const void *block) {
    return ((const block_q8_K *)block)->d;
}

static const ActivationLayout q8_0_layout = {32, sizeof(block_q8_0), offsetof(block_q8_0, qs),
                                             scale_of_q8_0_block};
static const ActivationLayout q8_K_layout = {256, sizeof(block_q8_K), offsetof(block_q8_K, qs),
                                             scale_of_q8_K_block};

// Both functions get `context` first.
typedef struct {
    const void *context;
    int block_weights, block_bytes,
        tile_rows;                            // of the weights; a tile is as large as its rows were
    int activation_weights, activation_bytes; // of a block, as `quantize` writes it
    int staged_bytes;                         // of that block in a strip
    pb_quantize_fn *quantize;
    pb_gemv_fn *gemv;        // on the same tiles, for a single column; may be NULL
    pb_gemv_fn *stored_gemv; // takes the rows that fill no tile, which follow the tiles as stored
    // Rewrites a block of activations as the inner loop wants it.
    void (*stage)(const void *context, char *staged, const void *block);
    // Adds the products of `blocks` blocks of a tile to s[c * stride + r]. `width` is a constant.
    void (*multiply)(const void *context, int width, int64_t blocks, float *s, int64_t stride,
                     const char *tile, const char *strip);
} PanelSteps;

// The scratch memory holds a panel, and then one column's quantised blocks.
enum { PANEL_BYTES = 448 << 10, SHORTEST_CHUNK = 8192, LONGEST_CHUNK = 1 << 17 };
_Static_assert(PANEL_BYTES + 2 * LONGEST_CHUNK <= PB_SCRATCH_BYTES, "the scratch memory is enough");

// Some columns, and the part of each that meets `blocks` blocks of a row from `first_block` on.
typedef struct {
    int64_t row_blocks, first_block, blocks, columns;
    int64_t column_bytes; // in the panel
    char *staged;
} Panel;

PB_INLINE int strip_width(int64_t columns_left) {
    return columns_left >= 8 ? 8 : columns_left >= 4 ? 4 : columns_left >= 2 ? 2 : 1;
}

// The length of the fewest equal parts of `count` that are at most `most`, in whole `step`s.
PB_INLINE int64_t even_part(int64_t count, int64_t most, int64_t step) {
    const int64_t steps = (count + step - 1) / step, most_steps = most / step;
    const int64_t parts = (steps + most_steps - 1) / most_steps;
    return (steps + parts - 1) / parts * step;
}

// Adds one column's products with the rows that fill no tile. Their parts are consecutive only if
// each is a whole row.
PB_INLINE void add_leftover_rows(const PanelSteps *steps, const Panel *panel, int64_t rows,
                                 float *s, const char *x, const void *column) {
    const int64_t together = panel->blocks == panel->row_blocks ? rows : 1;
    for (int64_t r = 0; r < rows; r += together) {
        float sums[PB_MAX_TILE_ROWS];
        steps->stored_gemv(panel->blocks * steps->block_weights, together, sums,
                           x + (r * panel->row_blocks + panel->first_block) * steps->block_bytes,
                           column);
        for (int64_t i = 0; i < together; i++)
            s[r + i] += sums[i];
    }
}

// Each column also meets the leftover rows here, while it is still in the form that they need.
PB_INLINE void fill_panel(const PanelSteps *steps, const Panel *panel, int64_t rows, float *s,
                          int64_t stride, const char *x, const float *y) {
    const int64_t n = panel->row_blocks * steps->block_weights,
                  tiled = rows - rows % steps->tile_rows;
    const int64_t weights = panel->blocks * steps->block_weights;
    char *column = panel->staged + PANEL_BYTES;
    for (int64_t first = 0, width; first < panel->columns; first += width) {
        width = strip_width(panel->columns - first);
        for (int64_t c = 0; c < width; c++) {
            steps->quantize(y + (first + c) * n + panel->first_block * steps->block_weights, column,
                            weights);
            char *staged = panel->staged + first * panel->column_bytes + c * steps->staged_bytes;
            for (int64_t i = 0; i < weights / steps->activation_weights; i++)
                steps->stage(steps->context, staged + i * width * steps->staged_bytes,
                             column + i * steps->activation_bytes);
            add_leftover_rows(steps, panel, rows - tiled, s + (first + c) * stride + tiled,
                              x + tiled * panel->row_blocks * steps->block_bytes, column);
        }
    }
}

PB_INLINE void multiply_by_panel(const PanelSteps *steps, const Panel *panel, int64_t rows,
                                 float *s, int64_t stride, const char *x) {
    for (int64_t r = 0; r + steps->tile_rows <= rows; r += steps->tile_rows) {
        const char *tile = x + (r * panel->row_blocks + panel->first_block * steps->tile_rows) *
                                   steps->block_bytes;
        int64_t c = 0;
        PB_UNROLL
        for (int width = WIDEST_STRIP; width > 0; width /= 2)
            for (; c + width <= panel->columns; c += width)
                steps->multiply(steps->context, width, panel->blocks, s + c * stride + r, stride,
                                tile, panel->staged + c * panel->column_bytes);
    }
}

PB_INLINE void matmul_by_panels(const PanelSteps *steps, int64_t n, int64_t rows, int64_t columns,
                                float *s, int64_t stride, const char *x, const float *y,
                                char *scratch) {
    if (columns == 1 && steps->gemv && n <= LONGEST_CHUNK) {
        steps->quantize(y, scratch, n);
        steps->gemv(n, rows, s, x, scratch);
        return;
    }
    for (int64_t c = 0; c < columns; c++)
        memset(s + c * stride, 0, (size_t)rows * sizeof *s);
    if (n == 0 || rows == 0 || columns == 0)
        return;
    const int64_t staged_block_bytes =
        steps->block_weights / steps->activation_weights * steps->staged_bytes;
    const int64_t row_blocks = n / steps->block_weights;
    const int64_t fitting = PANEL_BYTES / staged_block_bytes / ((columns + 7) / 8 * 8);
    const int64_t fewest = SHORTEST_CHUNK / steps->block_weights;
    const int64_t chunk = even_part(row_blocks, fitting > fewest ? fitting : fewest, 1);
    const int64_t breadth =
        even_part(columns, PANEL_BYTES / staged_block_bytes / chunk, WIDEST_STRIP);
    for (int64_t c = 0; c < columns; c += breadth) {
        for (int64_t first = 0; first < row_blocks; first += chunk) {
            const int64_t blocks = row_blocks - first < chunk ? row_blocks - first : chunk;
            const Panel panel = {row_blocks,
                                 first,
                                 blocks,
                                 columns - c < breadth ? columns - c : breadth,
                                 blocks * staged_block_bytes,
                                 scratch};
            fill_panel(steps, &panel, rows, s + c * stride, stride, x, y + c * n);
            multiply_by_panel(steps, &panel, rows, s + c * stride, stride, x);
        }
    }
}
