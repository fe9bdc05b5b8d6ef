// Decoding every block would be slow. Instead this counts how often each byte value occurs at each
// position in a block, and asks the format once what such a byte means. Only a format that
// splits a weight between bytes is decoded.
#include "inputs/tensor_statistics.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <reference.h>

typedef struct {
    int8_t codes[8];
    uint8_t code_count;
    bool stray;
} Meaning;

typedef struct {
    const pb_format *format;
    int lowest_code, highest_code;
    int pieces; // of weights that a block's bytes hold: more than its weights, if any is split
    Meaning meanings[][256]; // by position, then byte value
} Dictionary;

static void learn_position(Dictionary *dictionary, int position) {
    const pb_format *format = dictionary->format;
    const int at = format->code_offset + position;
    uint8_t block[PB_MAX_BLOCK_BYTES] = {0}, repacked[PB_MAX_BLOCK_BYTES] = {0};
    int8_t decoded[256][PB_MAX_BLOCK_WEIGHTS];
    Meaning *meanings = dictionary->meanings[position];
    for (int byte = 0; byte < 256; byte++) {
        block[at] = (uint8_t)byte;
        format->decode(block, decoded[byte]);
        format->encode(decoded[byte], repacked);
        meanings[byte].stray = repacked[at] != byte;
    }
    for (int weight = 0; weight < format->block_weights; weight++) {
        bool is_held_here = false;
        for (int byte = 1; byte < 256; byte++)
            is_held_here |= decoded[byte][weight] != decoded[0][weight];
        dictionary->pieces += is_held_here;
        for (int byte = 0; is_held_here && byte < 256; byte++) {
            Meaning *meaning = &meanings[byte];
            const int8_t code = decoded[byte][weight];
            g_assert(meaning->code_count < G_N_ELEMENTS(meaning->codes));
            meaning->codes[meaning->code_count++] = code;
            meaning->stray |= code < format->min_value || code > format->max_value;
            dictionary->lowest_code = MIN(dictionary->lowest_code, code);
            dictionary->highest_code = MAX(dictionary->highest_code, code);
        }
    }
}

static const Dictionary *dictionary_of(const pb_format *format) {
    static GSList *known;
    for (const GSList *item = known; item; item = item->next)
        if (((const Dictionary *)item->data)->format == format)
            return item->data;
    Dictionary *dictionary =
        g_malloc0(sizeof *dictionary + (size_t)format->code_bytes * sizeof *dictionary->meanings);
    dictionary->format = format;
    dictionary->lowest_code = format->min_value;
    dictionary->highest_code = format->max_value;
    for (int position = 0; position < format->code_bytes; position++)
        learn_position(dictionary, position);
    known = g_slist_prepend(known, dictionary);
    return dictionary;
}

// A scale's traits are these bits.
enum { ZERO = 1, SUBNORMAL = 2, NON_FINITE = 4, LOSSY_SIXTEENTH = 8, TRAIT_SETS = 16 };

static uint8_t scale_traits(float scale, float least_normal) {
    return !isfinite(scale)              ? NON_FINITE
           : scale == 0                  ? ZERO
           : fabsf(scale) < least_normal ? SUBNORMAL
                                         : 0;
}

static const uint8_t *traits_of_halves(void) {
    static uint8_t traits[UINT16_MAX + 1];
    if (traits[0] == ZERO)
        return traits;
    for (int bits = 0; bits <= UINT16_MAX; bits++) {
        const float scale = pb_half_to_float((uint16_t)bits);
        traits[bits] = scale_traits(scale, 0x1p-14f);
        if (isfinite(scale) && pb_half_to_float(pb_float_to_half(scale / 16)) * 16 != scale)
            traits[bits] |= LOSSY_SIXTEENTH;
    }
    return traits;
}

static const uint8_t *traits_of_exponents(void) {
    static uint8_t traits[256];
    const bool is_filled = traits[0] == SUBNORMAL;
    for (int e = 0; !is_filled && e < 256; e++)
        traits[e] = scale_traits(
            pb_scale_coding_of(PB_SCALE_E8M0_HALVED)->read(&(uint8_t){(uint8_t)e}), FLT_MIN);
    return traits;
}

static void count_scales(const pb_format *format, const uint8_t *block, int64_t blocks,
                         float tensor_scale, int64_t *restrict trait_sets) {
    const uint8_t *halves = traits_of_halves(), *exponents = traits_of_exponents();
    const int tensor_traits = scale_traits(tensor_scale, FLT_MIN);
    const bool has_minimums = pb_has_minimums(format);
    for (; blocks > 0; blocks--, block += format->block_bytes) {
        const uint8_t *scale = block + format->scale_offset;
        int traits = format->scale_type == PB_SCALE_F16 ? halves[scale[0] | scale[1] << 8]
                     : format->scale_type == PB_SCALE_E8M0_HALVED
                         ? exponents[*scale]
                         : scale_traits(pb_get_scale(format, block), FLT_MIN);
        if (has_minimums && !isfinite(pb_get_minimum_scale(format, block)))
            traits |= NON_FINITE;
        trait_sets[traits | tensor_traits]++;
    }
}

// Short counters keep the histogram in L1. The extra cache line in each row keeps a byte value that
// is common at every position out of a single cache set.
enum { BATCH_BLOCKS = UINT16_MAX };
typedef uint16_t ByteCounts[256 + 32];

static void count_batch(const pb_format *format, const uint8_t *block, int64_t blocks,
                        ByteCounts *restrict bytes) {
    const ptrdiff_t positions = format->code_bytes;
    for (; blocks > 0; blocks--, block += format->block_bytes) {
        const uint8_t *codes = block + format->code_offset;
        ptrdiff_t position = 0;
        for (; position + 8 <= positions; position += 8)
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++)
                bytes[position + i][codes[position + i]]++;
        for (; position < positions; position++)
            bytes[position][codes[position]]++;
    }
}

static void add_codes(TensorStatistics *statistics, const Meaning *meanings,
                      const uint16_t *counts) {
    for (int byte = 0; byte < 256; byte++) {
        const Meaning *meaning = &meanings[byte];
        for (int i = 0; counts[byte] && i < meaning->code_count; i++)
            statistics->code_counts[meaning->codes[i] - statistics->lowest_code] += counts[byte];
        statistics->stray_bytes += meaning->stray ? counts[byte] : 0;
    }
}

static void add_by_bytes(TensorStatistics *statistics, const Dictionary *dictionary,
                         const uint8_t *blocks, int64_t count) {
    const pb_format *format = dictionary->format;
    g_autofree ByteCounts *bytes = g_new0(ByteCounts, (size_t)format->code_bytes);
    count_batch(format, blocks, count, bytes);
    for (int position = 0; position < format->code_bytes; position++)
        add_codes(statistics, dictionary->meanings[position], bytes[position]);
}

// Neighbours go to different counters, so that equal codes do not wait for each other.
static void add_by_decoding(TensorStatistics *statistics, const pb_format *format,
                            const uint8_t *block, int64_t count) {
    uint32_t counts[4][256] = {0};
    for (; count > 0; count--, block += format->block_bytes) {
        int8_t values[PB_MAX_BLOCK_WEIGHTS];
        format->decode(block, values);
#pragma GCC unroll 4
        for (int i = 0; i < format->block_weights; i++)
            counts[i & 3][(uint8_t)values[i]]++;
    }
    for (int code = statistics->lowest_code; code <= statistics->highest_code; code++)
        for (int i = 0; i < 4; i++)
            statistics->code_counts[code - statistics->lowest_code] += counts[i][(uint8_t)code];
}

static int64_t count_with(const int64_t *trait_sets, int trait) {
    int64_t count = 0;
    for (int set = 0; set < TRAIT_SETS; set++)
        count += set & trait ? trait_sets[set] : 0;
    return count;
}

TensorStatistics tensor_statistics(const Tensor *tensor, float tensor_scale) {
    const pb_format *format = tensor->format;
    const Dictionary *dictionary = dictionary_of(format);
    const int64_t weights = tensor->rows * tensor->row_weights;
    TensorStatistics statistics = {.blocks = weights / format->block_weights,
                                   .weights = weights,
                                   .lowest_code = dictionary->lowest_code,
                                   .highest_code = dictionary->highest_code};
    int64_t trait_sets[TRAIT_SETS] = {0};
    for (int64_t done = 0; done < statistics.blocks; done += BATCH_BLOCKS) {
        const uint8_t *blocks = tensor->blocks + done * format->block_bytes;
        const int64_t count = MIN(statistics.blocks - done, BATCH_BLOCKS);
        if (dictionary->pieces > format->block_weights)
            add_by_decoding(&statistics, format, blocks, count);
        else
            add_by_bytes(&statistics, dictionary, blocks, count);
        count_scales(format, blocks, count, tensor_scale, trait_sets);
    }
    statistics.zero_scales = count_with(trait_sets, ZERO);
    statistics.subnormal_scales = count_with(trait_sets, SUBNORMAL);
    statistics.non_finite_scales = count_with(trait_sets, NON_FINITE);
    statistics.lossy_sixteenths = count_with(trait_sets, LOSSY_SIXTEENTH);
    return statistics;
}

void tensor_statistics_add(TensorStatistics *total, const TensorStatistics *part) {
    total->lowest_code = part->lowest_code;
    total->highest_code = part->highest_code;
    total->blocks += part->blocks;
    total->weights += part->weights;
    for (size_t i = 0; i < G_N_ELEMENTS(total->code_counts); i++)
        total->code_counts[i] += part->code_counts[i];
    total->stray_bytes += part->stray_bytes;
    total->zero_scales += part->zero_scales;
    total->subnormal_scales += part->subnormal_scales;
    total->non_finite_scales += part->non_finite_scales;
    total->lossy_sixteenths += part->lossy_sixteenths;
}
