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
//
// Where decoding is dear, a kernel may expand the weights instead: decode a short segment of a tile
// into bytes that stay in L1, once for all the strips. The panel then holds the first segment of
// every strip, then the second, and so on, so that it is still read from front to back.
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
    int (*stored_sum)(const void *block); // of those bytes; NULL if the block stores none
} ActivationLayout;

PB_INLINE float scale_of_q8_0_block(const void *block) {
    return float_from_half(((const block_q8_0 *)block)->d);
}

PB_INLINE float scale_of_q8_K_block(const void *block) {
    return ((const block_q8_K *)block)->d;
}

PB_INLINE int sum_of_q8_K_block(const void *block) {
    return sum_of_activations(block);
}

static const ActivationLayout q8_0_layout = {32, sizeof(block_q8_0), offsetof(block_q8_0, qs),
                                             scale_of_q8_0_block, NULL};
static const ActivationLayout q8_K_layout = {256, sizeof(block_q8_K), offsetof(block_q8_K, qs),
                                             scale_of_q8_K_block, sum_of_q8_K_block};

// The last four functions get `context` first.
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

    // The rest is for a kernel that expands, which it does for a batch of `expand_from` columns or
    // more. Narrow strips still go to `multiply`, unless that is NULL.
    int expand_from, segment_blocks;
    // Writes at most EXPANDED_BYTES.
    void (*expand)(const void *context, int64_t blocks, void *expanded, const char *tile);
    // As `multiply`, with a stride of one tile. Unless `upcoming` is NULL, it also prefetches a
    // segment of weights from there.
    void (*multiply_expanded)(const void *context, int width, int64_t blocks, float *s,
                              const void *expanded, const char *strip, const char *upcoming);
} PanelSteps;

// The scratch memory holds a panel. After it come one column's quantised blocks while the panel is
// filled, and then an expanded segment and a tile's results.
enum { PANEL_BYTES = 448 << 10, SHORTEST_CHUNK = 8192, LONGEST_CHUNK = 1 << 17 };
enum { EXPANDED_BYTES = 24 << 10, MOST_EXPANDED_COLUMNS = 128 };
_Static_assert(PANEL_BYTES + 2 * LONGEST_CHUNK <= PB_SCRATCH_BYTES, "the scratch memory is enough");

// Some columns, and the part of each that meets `blocks` blocks of a row from `first_block` on.
typedef struct {
    int64_t row_blocks, first_block, blocks, columns;
    bool expands;
    int64_t segment_blocks; // all of them, unless it expands
    int64_t column_bytes;   // of a segment
    char *staged;
} Panel;

PB_INLINE int64_t fewer_of(int64_t a, int64_t b) {
    return a < b ? a : b;
}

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

// `staged` is the column's place in the first segment of a strip of `width` columns.
PB_INLINE void stage_column(const PanelSteps *steps, const Panel *panel, int64_t width,
                            char *staged, const char *column) {
    const int64_t parts = steps->block_weights / steps->activation_weights;
    for (int64_t left = panel->blocks; left > 0; left -= panel->segment_blocks) {
        const int64_t count = fewer_of(left, panel->segment_blocks) * parts;
        for (int64_t i = 0; i < count; i++, column += steps->activation_bytes)
            steps->stage(steps->context, staged + i * width * steps->staged_bytes, column);
        staged += panel->columns * panel->column_bytes;
    }
}

// Each column also meets the leftover rows here, while it is still in the form that they need.
PB_INLINE void fill_panel(const PanelSteps *steps, const Panel *panel, int64_t rows, float *s,
                          int64_t stride, const char *x, const float *y) {
    const int64_t n = panel->row_blocks * steps->block_weights,
                  tiled = rows - rows % steps->tile_rows;
    char *column = panel->staged + PANEL_BYTES;
    for (int64_t first = 0, width; first < panel->columns; first += width) {
        width = strip_width(panel->columns - first);
        for (int64_t c = 0; c < width; c++) {
            steps->quantize(y + (first + c) * n + panel->first_block * steps->block_weights, column,
                            panel->blocks * steps->block_weights);
            stage_column(steps, panel, width,
                         panel->staged + first * panel->column_bytes + c * steps->staged_bytes,
                         column);
            add_leftover_rows(steps, panel, rows - tiled, s + (first + c) * stride + tiled,
                              x + tiled * panel->row_blocks * steps->block_bytes, column);
        }
    }
}

// One segment of a tile, times each of the strips from `strips` on.
PB_INLINE void multiply_segment(const PanelSteps *steps, const Panel *panel, int64_t blocks,
                                float *s, int64_t stride, const char *tile, const char *strips) {
    char *expanded = panel->staged + PANEL_BYTES;
    const char *upcoming = tile + blocks * steps->tile_rows * steps->block_bytes;
    if (panel->expands)
        steps->expand(steps->context, blocks, expanded, tile);
    int64_t c = 0;
    PB_UNROLL
    for (int width = WIDEST_STRIP; width > 0; width /= 2) {
        for (; c + width <= panel->columns; c += width) {
            const char *strip = strips + c * panel->column_bytes;
            if (!steps->multiply || (panel->expands && width == WIDEST_STRIP))
                steps->multiply_expanded(steps->context, width, blocks, s + c * stride, expanded,
                                         strip, c ? NULL : upcoming);
            else
                steps->multiply(steps->context, width, blocks, s + c * stride, stride, tile, strip);
        }
    }
}

// Every segment adds to the results. Those of different columns lie a power of two apart, and would
// evict each other, so a tile's are gathered side by side until it is done.
PB_INLINE void multiply_by_panel(const PanelSteps *steps, const Panel *panel, int64_t rows,
                                 float *s, int64_t stride, const char *x) {
    const int64_t tile_rows = steps->tile_rows;
    float *restrict gathered = (void *)(panel->staged + PANEL_BYTES + EXPANDED_BYTES);
    for (int64_t r = 0; r + tile_rows <= rows; r += tile_rows) {
        const char *strips = panel->staged;
        for (int64_t c = 0; panel->expands && c < panel->columns; c++)
            memcpy(gathered + c * tile_rows, s + c * stride + r, (size_t)tile_rows * sizeof *s);
        for (int64_t b = 0; b < panel->blocks; b += panel->segment_blocks) {
            const int64_t block = r * panel->row_blocks + (panel->first_block + b) * tile_rows;
            multiply_segment(steps, panel, fewer_of(panel->blocks - b, panel->segment_blocks),
                             panel->expands ? gathered : s + r, panel->expands ? tile_rows : stride,
                             x + block * steps->block_bytes, strips);
            strips += panel->columns * panel->column_bytes;
        }
        for (int64_t c = 0; panel->expands && c < panel->columns; c++)
            memcpy(s + c * stride + r, gathered + c * tile_rows, (size_t)tile_rows * sizeof *s);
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
    const bool expands = steps->expand && (!steps->multiply || columns >= steps->expand_from);
    const int64_t chunk = even_part(row_blocks, fitting > fewest ? fitting : fewest,
                                    expands ? steps->segment_blocks : 1);
    const int64_t room = PANEL_BYTES / staged_block_bytes / chunk;
    const int64_t breadth =
        even_part(columns, expands ? fewer_of(room, MOST_EXPANDED_COLUMNS) : room, WIDEST_STRIP);
    for (int64_t c = 0; c < columns; c += breadth) {
        for (int64_t first = 0; first < row_blocks; first += chunk) {
            const int64_t blocks = fewer_of(row_blocks - first, chunk);
            const int64_t segment_blocks = expands ? steps->segment_blocks : blocks;
            const Panel panel = {.row_blocks = row_blocks,
                                 .first_block = first,
                                 .blocks = blocks,
                                 .columns = fewer_of(columns - c, breadth),
                                 .expands = expands,
                                 .segment_blocks = segment_blocks,
                                 .column_bytes = segment_blocks * staged_block_bytes,
                                 .staged = scratch};
            fill_panel(steps, &panel, rows, s + c * stride, stride, x, y + c * n);
            multiply_by_panel(steps, &panel, rows, s + c * stride, stride, x);
        }
    }
}
