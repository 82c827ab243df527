// The widest vectors that this CPU has: AVX-512 or AVX2.

#pragma once

#include <immintrin.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "ggml-cpu.h"
#include "ggml.h"

namespace nightscribe {

static inline float largest(__m256 v) {
    const __m128 four = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1)), two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return std::max(two[0], two[1]);
}

#ifdef __AVX512BW__
#define VECTOR(operation) _mm512_##operation
using Floats = __m512;
using Integers = __m512i;
using HalfWidth = __m256i;
constexpr int TILE_VECTORS = 4;
static inline float sum(Floats v) { return _mm512_reduce_add_ps(v); }
static inline float largest(Floats v) { return _mm512_reduce_max_ps(v); }
static inline void store_bytes(int8_t * to, Integers v) { _mm_storeu_si128((__m128i *) to, _mm512_cvtepi32_epi8(v)); }
static inline Floats first_floats(const float * x, int count) { return _mm512_maskz_loadu_ps((1 << count) - 1, x); }
static inline HalfWidth first_halves(const ggml_fp16_t * x, int count) {
    return _mm512_castsi512_si256(_mm512_maskz_loadu_epi16((1 << count) - 1, x));
}
#else
#define VECTOR(operation) _mm256_##operation
using Floats = __m256;
using Integers = __m256i;
using HalfWidth = __m128i;
constexpr int TILE_VECTORS = 2;
static inline float sum(Floats v) {
    const __m128 four = _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1), two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}
static inline void store_bytes(int8_t * to, Integers v) {
    const __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
    _mm_storel_epi64((__m128i *) to, _mm_packs_epi16(shorts, shorts));
}
static inline Floats first_floats(const float * x, int count) {
    return _mm256_maskload_ps(x, _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
}
static inline HalfWidth first_halves(const ggml_fp16_t * x, int count) {
    ggml_fp16_t some[8] = {};
    for (int at = 0; at < 8; ++at) some[at] = at < count ? x[at] : 0;
    return _mm_loadu_si128((const __m128i *) some);
}
#endif

// VNNI multiplies and adds in one instruction. This goes before its name.
#if defined(__AVX512BW__) && defined(__AVX512VNNI__)
#define NIGHTSCRIBE_VNNI ""
#elif !defined(__AVX512BW__) && defined(__AVXVNNI__)
#define NIGHTSCRIBE_VNNI "%{vex%} "
#endif

constexpr int LANES = sizeof(Floats) / sizeof(float);
using Shorts = int16_t __attribute__((vector_size(2 * LANES)));

template <class Vector = Floats> static inline Vector load(const void * from) {
    Vector v;
    memcpy(&v, from, sizeof(v));
    return v;
}

template <class Vector> static inline void store(void * to, Vector v) { memcpy(to, &v, sizeof(v)); }

}  // namespace nightscribe
