// The fastest kernel that was measured for each tier of CPU, which is the widest ISA that it has.
// scripts/dispatch.py writes this file from the runs in results/: edit those, and not this.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// clang-format off
enum { MEASURED_TIERS = 5 };
static const char *const measured_tiers[] = {"scalar", "avx2", "avx2vnni", "avx512bw", "avx512"};

typedef struct {
    const char *format, *op;
    bool may_repack;
    const char *variants[MEASURED_TIERS];
} Fastest;

static const Fastest fastest[] = {
    {"base3",   "pack",     false, {"scalar_multiply",       "avx2_madd",       "avx2_madd",       "avx2_madd",       "avx512_lut"}},
    {"base3",   "unpack",   false, {"scalar_lut",            "avx2_reciprocal", "avx2_reciprocal", "avx2_reciprocal", "avx512_reciprocal"}},
    {"fixed3",  "pack",     false, {"scalar_multiply",       "avx2_madd",       "avx2_madd",       "avx2_madd",       "avx512_lut"}},
    {"fixed3",  "unpack",   false, {"scalar_lut",            "avx2_mulshift",   "avx2_mulshift",   "avx2_mulshift",   "avx512_mulshift"}},
    {"fixed3w", "pack",     false, {"scalar_multiply",       "scalar_multiply", "scalar_multiply", "scalar_multiply", "scalar_multiply"}},
    {"fixed3w", "unpack",   false, {"scalar_mulhigh",        "avx2_mulhigh",    "avx2_mulhigh",    "avx2_mulhigh",    "avx512_mulhigh"}},
    {"i2_s",    "dequant",  false, {"scalar_shift",          "avx2_shift",      "avx2_shift",      "avx512bw_shift",  "avx512bw_shift"}},
    {"i2_s",    "dot",      false, {"scalar_shift",          "avx2_shift",      "avx2vnni_shift",  "avx512bw_shift",  "avx512_shift"}},
    {"i2_s",    "gemv",     false, {"scalar_shift",          "avx2_shift",      "avx2vnni_shift",  "avx512bw_shift",  "avx512_shift"}},
    {"i2_s",    "gemv",     true,  {"scalar_shift",          "avx2_repack",     "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"i2_s",    "matmul",   true,  {"scalar_shift",          "avx2_repack",     "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"iq4_nl",  "dequant",  false, {"scalar_lut",            "avx2_lut",        "avx2_lut",        "avx2_lut",        "avx512_lut"}},
    {"iq4_nl",  "dot",      false, {"scalar_lut",            "avx2_lut",        "avx2_lut",        "avx2_lut",        "avx512_lut"}},
    {"iq4_nl",  "gemv",     false, {"scalar_lut",            "avx2_lut",        "avx2_lut",        "avx2_lut",        "avx512_lut"}},
    {"iq4_nl",  "gemv",     true,  {"scalar_lut",            "avx2_lut",        "avx2vnni_repack", "avx2_lut",        "avx512_repack"}},
    {"iq4_nl",  "matmul",   true,  {"scalar_lut_batch",      "avx2_repack",     "avx2vnni_repack", "avx2_repack",     "avx512_repack"}},
    {"mxfp4",   "dequant",  false, {"scalar_lut",            "avx2_lut",        "avx2_lut",        "avx2_lut",        "avx512_lut"}},
    {"mxfp4",   "dot",      false, {"scalar_lut",            "avx2_lut",        "avx2_lut",        "avx2_lut",        "avx512_lut"}},
    {"mxfp4",   "gemv",     false, {"scalar_lut",            "avx2_lut",        "avx2_lut",        "avx2_lut",        "avx512_lut"}},
    {"mxfp4",   "gemv",     true,  {"scalar_lut",            "avx2_repack",     "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"mxfp4",   "matmul",   true,  {"scalar_lut_batch",      "avx2_repack",     "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"q1_0",    "dequant",  false, {"scalar_lut",            "avx2_flip",       "avx2_flip",       "avx2_flip",       "avx512_blend"}},
    {"q1_0",    "dot",      false, {"scalar_lut",            "avx2_flip",       "avx2_flip",       "avx2_flip",       "avx512_negate"}},
    {"q1_0",    "gemv",     false, {"scalar_lut",            "avx2_flip",       "avx2_flip",       "avx2_flip",       "avx512_affine"}},
    {"q1_0",    "gemv",     true,  {"scalar_lut",            "avx2_repack",     "avx2_repack",     "avx512bw_repack", "avx512_repack"}},
    {"q1_0",    "matmul",   true,  {"scalar_lut",            "avx2_lanes",      "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"q1_0",    "quantize", false, {"scalar_sign",           "avx2_sign",       "avx2_sign",       "avx2_sign",       "avx512_sign"}},
    {"q2_0",    "dequant",  false, {"scalar_shift",          "avx2_shift",      "avx2_shift",      "avx2_shift",      "avx512_lut"}},
    {"q2_0",    "dot",      false, {"scalar_shift",          "avx2_shift",      "avx2_shift",      "avx2_shift",      "avx512_multishift"}},
    {"q2_0",    "gemv",     false, {"scalar_shift",          "avx2_shift",      "avx2_shift",      "avx2_shift",      "avx512_multishift"}},
    {"q2_0",    "gemv",     true,  {"scalar_shift",          "avx2_lanes",      "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"q2_0",    "matmul",   true,  {"scalar_shift",          "avx2_lanes",      "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"q2_0",    "quantize", false, {"scalar_round",          "avx2_round",      "avx2_round",      "avx2_round",      "avx512_round"}},
    {"q4_0",    "dequant",  false, {"scalar_bias",           "avx2_xor",        "avx2_xor",        "avx512bw_lut",    "avx512bw_lut"}},
    {"q4_0",    "dot",      false, {"scalar_bias",           "avx2_bias",       "avx2_bias",       "avx512bw_bias",   "avx512_bias"}},
    {"q4_0",    "gemv",     false, {"scalar_bias",           "avx2_bias",       "avx2vnni_bias",   "avx512bw_bias",   "avx512_bias"}},
    {"q4_0",    "gemv",     true,  {"scalar_bias",           "avx2_repack",     "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"q4_0",    "matmul",   true,  {"scalar_bias_batch",     "avx2_lanes",      "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"q4_0",    "quantize", false, {"scalar_round",          "avx2_round",      "avx2_round",      "avx2_round",      "avx512_round"}},
    {"q4_K",    "dequant",  false, {"scalar_shift",          "avx2_shift",      "avx2_shift",      "avx512bw_shift",  "avx512_shift"}},
    {"q4_K",    "dot",      false, {"scalar_shift",          "avx2_shift",      "avx2vnni_shift",  "avx512bw_shift",  "avx512_shift"}},
    {"q4_K",    "gemv",     false, {"scalar_shift",          "avx2_shift",      "avx2vnni_shift",  "avx512bw_shift",  "avx512_shift"}},
    {"q4_K",    "gemv",     true,  {"scalar_shift",          "avx2_repack",     "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"q4_K",    "matmul",   true,  {"scalar_shift",          "avx2_repack",     "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"q4_cast", "dequant",  false, {"scalar_cast",           "avx2_cast",       "avx2_cast",       "avx2_cast",       "avx512_cast"}},
    {"q4_cast", "dot",      false, {"scalar_cast",           "avx2_cast",       "avx2_cast",       "avx2_cast",       "avx512_cast"}},
    {"q4_cast", "gemv",     false, {"scalar_cast",           "avx2_cast",       "avx2_cast",       "avx2_cast",       "avx512_cast"}},
    {"q4_cast", "matmul",   true,  {"scalar_cast_batch",     "avx2_lanes",      "avx2vnni_repack", "avx2_lanes",      "avx512_repack"}},
    {"q6_K",    "dequant",  false, {"scalar_shift",          "avx2_shift",      "avx2vnni_shift",  "avx512bw_shift",  "avx512_shift"}},
    {"q6_K",    "dot",      false, {"scalar_shift",          "avx2_shift",      "avx2vnni_shift",  "avx512bw_shift",  "avx512_shift"}},
    {"q6_K",    "gemv",     false, {"scalar_shift",          "avx2_shift",      "avx2vnni_shift",  "avx512bw_shift",  "avx512bw_shift"}},
    {"q6_K",    "gemv",     true,  {"scalar_shift",          "avx2_repack",     "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"q6_K",    "matmul",   true,  {"scalar_shift",          "avx2_repack",     "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"q8_0",    "dequant",  false, {"scalar_widen",          "avx2_widen",      "avx2_widen",      "avx2_widen",      "avx512_widen"}},
    {"q8_0",    "dot",      false, {"scalar_widen",          "avx2_widen",      "avx2_widen",      "avx2_widen",      "avx512_widen"}},
    {"q8_0",    "gemv",     false, {"scalar_widen",          "avx2_widen",      "avx2_widen",      "avx2_widen",      "avx512_widen"}},
    {"q8_0",    "gemv",     true,  {"scalar_widen",          "avx2_widen",      "avx2vnni_repack", "avx2_widen",      "avx512_repack"}},
    {"q8_0",    "matmul",   true,  {"scalar_widen",          "avx2_lanes",      "avx2vnni_repack", "avx2_lanes",      "avx512_repack"}},
    {"q8_0",    "quantize", false, {"scalar_round",          "avx2_round",      "avx2_round",      "avx2_round",      "avx2_round"}},
    {"q8_K",    "quantize", false, {"scalar_round",          "avx2_round",      "avx2_round",      "avx2_round",      "avx512_round"}},
    {"tq1_0",   "dequant",  false, {"scalar_lut",            "avx2_mulshift",   "avx2_mulshift",   "avx512bw_lut",    "avx512_lut"}},
    {"tq1_0",   "dot",      false, {"scalar_lut",            "avx2_mulshift",   "avx2_mulshift",   "avx2_mulshift",   "avx512_fields"}},
    {"tq1_0",   "gemv",     false, {"scalar_mulshift",       "avx2_mulshift",   "avx2_mulshift",   "avx2_mulshift",   "avx512_fields"}},
    {"tq1_0",   "gemv",     true,  {"scalar_mulshift",       "avx2_repack",     "avx2_repack",     "avx512bw_repack", "avx512_repack"}},
    {"tq1_0",   "matmul",   true,  {"scalar_mulshift_batch", "avx2_lanes",      "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"tq1_0",   "quantize", false, {"scalar_round",          "avx2_round",      "avx2_round",      "avx2_round",      "avx2_round"}},
    {"tq2_0",   "dequant",  false, {"scalar_shift",          "avx2_shift",      "avx2_shift",      "avx512bw_lut",    "avx512_lut"}},
    {"tq2_0",   "dot",      false, {"scalar_shift",          "avx2_shift",      "avx2vnni_shift",  "avx512bw_shift",  "avx512_affine"}},
    {"tq2_0",   "gemv",     false, {"scalar_shift",          "avx2_shift",      "avx2_shift",      "avx512bw_shift",  "avx512_affine"}},
    {"tq2_0",   "gemv",     true,  {"scalar_shift",          "avx2_repack",     "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"tq2_0",   "matmul",   true,  {"scalar_shift",          "avx2_lanes",      "avx2vnni_repack", "avx512bw_repack", "avx512_repack"}},
    {"tq2_0",   "quantize", false, {"scalar_round",          "avx2_round",      "avx2_round",      "avx2_round",      "avx2_round"}},
    {0},
};
// clang-format on
