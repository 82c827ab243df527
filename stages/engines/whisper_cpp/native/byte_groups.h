// Values rounded to 8 bits, a group at a time.

#pragma once

#include "matrix_products.h"

namespace nightscribe {

// This many values share a scale. Large models have a few values far above the rest, which would cost a whole row its
// precision. Every width of Whisper is a multiple.
constexpr int GROUP = 128, GROUP_VECTORS = GROUP / LANES;

#ifdef NIGHTSCRIBE_VNNI

// A run of values is summed without leaving the registers.
template <int LENGTH> constexpr int RUN = LENGTH;

template <int LENGTH> static inline float unit_for(const Floats * x, bool) {
    Floats most = {};
    for (int at = 0; at < LENGTH / LANES; ++at) most = VECTOR(max_ps)(most, VECTOR(max_ps)(x[at], -x[at]));
    return std::max(largest(most), 1e-18f) / 127;
}

template <int LENGTH> static inline int32_t start_for(const Integers * run) {
    Floats total = {};
    for (int at = 0; at < LENGTH / LANES; ++at) total += VECTOR(cvtepi32_ps)(run[at]);
    return -128 * (int) sum(total);
}

#else

// Without VNNI only 16-bit sums are quick. Of each four values in a run, one sum takes the first two and one the others.
template <int LENGTH> constexpr int RUN = 32;
// The Euclidean length of the 16 values of a sum. Rounding adds 2 at most, and 181 times 181 fits 16 bits.
constexpr float SUM_LENGTH = 179;

// No sum may overflow. Nor may a row's two neighbours exceed 128 together, since the instruction clips their products' sum.
template <int LENGTH> static inline float unit_for(const Floats * x, bool is_row) {
    __m256 most = {}, longest = {};
    for (int run = 0; run < LENGTH; run += RUN<LENGTH>) {
        __m256 squares = {};
        for (int at = run; at < run + RUN<LENGTH>; at += 8) {
            const __m256 values = load<__m256>((const float *) x + at), sizes = _mm256_max_ps(values, -values);
            most = _mm256_max_ps(most, is_row ? sizes + _mm256_permute_ps(sizes, 0xB1) : sizes);
            squares += values * values;
        }
        squares += _mm256_permute_ps(squares, 0xB1);
        longest = _mm256_max_ps(longest, squares + _mm256_permute2f128_ps(squares, squares, 1));
    }
    return std::max(largest(_mm256_max_ps(most * (1 / 127.f), _mm256_sqrt_ps(longest) * (1 / SUM_LENGTH))), 1e-20f);
}

// One for each sum. It may wrap around, as they do on their way.
template <int LENGTH> static inline int32_t start_for(const Integers * run) {
    __m128i fours = {};
    for (int at = 0; at < RUN<LENGTH>; at += 4) fours = _mm_add_epi32(fours, load<__m128i>((const int32_t *) run + at));
    const __m128i sums = _mm_hadd_epi32(fours, fours);
    return _mm_cvtsi128_si32(_mm_mullo_epi16(_mm_packs_epi32(sums, sums), _mm_set1_epi16(-128)));
}

#endif

// Returns what one unit stands for.
template <int LENGTH, class Read> static inline float round_group(Read vector_at, bool is_row, Integers * whole, int8_t * out) {
    Floats x[LENGTH / LANES];
    for (int at = 0; at < LENGTH / LANES; ++at) x[at] = vector_at(at);
    const float unit = unit_for<LENGTH>(x, is_row), scale = 1 / unit;
    for (int at = 0; at < LENGTH / LANES; ++at) store_bytes(out + at * LANES, whole[at] = VECTOR(cvtps_epi32)(x[at] * scale));
    return unit;
}

template <int LENGTH = GROUP> struct RowGroup {
    int8_t values[LENGTH];
    float unit;
    int32_t starts[LENGTH / RUN<LENGTH>];  // They make up for the 128 in a PackedGroup.

    template <class Read> void set(Read vector_at) {
        Integers whole[LENGTH / LANES];
        unit = round_group<LENGTH>(vector_at, true, whole, values);
        for (int run = 0; run < LENGTH / RUN<LENGTH>; ++run) starts[run] = start_for<LENGTH>(whole + run * RUN<LENGTH> / LANES);
    }
};

// One group of a tile's columns. It is smaller than the q8_0 blocks that it replaces.
template <int LENGTH = GROUP> struct alignas(sizeof(Integers)) PackedGroup {
    uint8_t values[LENGTH / 4][TILE_COLUMNS][4];  // The instructions want one side unsigned, so 128 is added.
    float units[TILE_COLUMNS];

    template <class Read> void set(int column, Read vector_at) {
        Integers whole[LENGTH / LANES];
        int8_t rounded[LENGTH];
        units[column] = round_group<LENGTH>(vector_at, false, whole, rounded);
        for (int four = 0; four < LENGTH / 4; ++four) store(values[four][column], load<uint32_t>(rounded + 4 * four) ^ 0x80808080);
    }
};

}  // namespace nightscribe
