// A row in each 32-bit lane. Sixteen rows are interleaved four bytes at a time, so four activations
// repeated across a vector meet eight rows at once: there is no horizontal sum, eight scales
// convert in one instruction, and the bias is one subtraction that all rows share.
#include "q4_0/avx2_steps.h"

enum { TILE = 16, CHUNK_BLOCKS = 512 };

typedef struct {
    uint16_t d[TILE];
    uint8_t qs[4][TILE][4];
} TileBlock;

static void repack(int64_t n, int64_t rows, const void *stored, void *repacked) {
    const int64_t blocks = n / 32;
    const Block *x = stored;
    TileBlock *out = repacked;
    for (; rows >= TILE; rows -= TILE, x += TILE * blocks) {
        for (int64_t i = 0; i < blocks; i++, out++) {
            for (int r = 0; r < TILE; r++) {
                out->d[r] = x[r * blocks + i].d;
                for (int quad = 0; quad < 4; quad++)
                    memcpy(out->qs[quad][r], x[r * blocks + i].qs + 4 * quad, 4);
            }
        }
    }
    memcpy(out, x, (size_t)(rows * blocks) * sizeof *x);
}

typedef struct {
    float scale;
    int32_t start; // for each of a lane's two words, minus the bias times the activations it meets
} Prepared;

PB_INLINE Prepared prepare(const block_q8_0 *y) {
    const __m256i pairs = _mm256_sub_epi16(_mm256_setzero_si256(), bias_products(load_32(y->qs)));
    __m128i sums = _mm_add_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1));
    sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 8));
    sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 4));
    return (Prepared){_cvtsh_ss(y->d), _mm_cvtsi128_si32(sums)};
}

// A word ends as 16 products of at most 8 x 127, whatever it held on the way.
PB_INLINE void add_tile_block(__m256 sums[2], const TileBlock *x, const int8_t *activations,
                              const Prepared *prepared) {
    __m256i words[2] = {repeat_4(&prepared->start), repeat_4(&prepared->start)};
    PB_UNROLL
    for (int quad = 0; quad < 4; quad++) {
        const __m256i low = repeat_4(activations + 4 * quad),
                      high = repeat_4(activations + 16 + 4 * quad);
        PB_UNROLL
        for (int half = 0; half < 2; half++) {
            __m256i bytes = load_32(x->qs[quad][8 * half]);
            PIN(bytes);
            words[half] =
                _mm256_add_epi16(words[half], _mm256_maddubs_epi16(mask_bytes(bytes, 0x0f), low));
            words[half] = _mm256_add_epi16(
                words[half],
                _mm256_maddubs_epi16(mask_bytes(_mm256_srli_epi16(bytes, 4), 0x0f), high));
            PIN(words[half]);
        }
    }
    PB_UNROLL
    for (int half = 0; half < 2; half++) {
        const __m256 d = _mm256_cvtph_ps(_mm_loadu_si128((const void *)(x->d + 8 * half)));
        sums[half] = _mm256_fmadd_ps(_mm256_cvtepi32_ps(sum_word_pairs(words[half])),
                                     _mm256_mul_ps(d, _mm256_set1_ps(prepared->scale)), sums[half]);
    }
}

static void gemv(int64_t n, int64_t rows, float *s, const void *weights, const void *activations) {
    const int64_t blocks = n / 32, tiled = rows - rows % TILE;
    const block_q8_0 *y = activations;
    Prepared prepared[CHUNK_BLOCKS];
    memset(s, 0, (size_t)tiled * sizeof *s);
    for (int64_t first = 0; first < blocks && tiled; first += CHUNK_BLOCKS) {
        const int64_t count = blocks - first < CHUNK_BLOCKS ? blocks - first : CHUNK_BLOCKS;
        for (int64_t i = 0; i < count; i++)
            prepared[i] = prepare(y + first + i);
        for (int64_t r = 0; r < tiled; r += TILE) {
            const TileBlock *x = (const TileBlock *)weights + r / TILE * blocks + first;
            __m256 sums[2] = {_mm256_loadu_ps(s + r), _mm256_loadu_ps(s + r + 8)};
            for (int64_t i = 0; i < count; i++) {
                prefetch_ahead(x + i, sizeof *x);
                add_tile_block(sums, x + i, y[first + i].qs, prepared + i);
            }
            _mm256_storeu_ps(s + r, sums[0]);
            _mm256_storeu_ps(s + r + 8, sums[1]);
        }
    }
    gemv_as_stored(n, rows - tiled, s + tiled, (const Block *)weights + tiled * blocks, y);
}
PB_EXPORT_REPACKED_GEMV();
