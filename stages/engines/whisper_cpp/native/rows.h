// Rows of floats: softmax and GELU.

#pragma once

#include "vectors.h"

namespace nightscribe {

static inline float highest(const float * x, int n) {
    Floats best[4];
    std::fill(best, best + 4, VECTOR(set1_ps)(-INFINITY));
    int at = 0;
    for (; at + 4 * LANES <= n; at += 4 * LANES) {
        for (int part = 0; part < 4; ++part) best[part] = VECTOR(max_ps)(best[part], load(x + at + LANES * part));
    }
    float result = largest(VECTOR(max_ps)(VECTOR(max_ps)(best[0], best[1]), VECTOR(max_ps)(best[2], best[3])));
    for (; at < n; ++at) result = std::max(result, x[at]);
    return result;
}

// e^x to about three parts in a million, and exactly 0 far below zero, where suppressed tokens are.
static inline Floats exponential(Floats x) {
    const Floats twos = VECTOR(min_ps)(VECTOR(max_ps)(x * 1.44269504f, VECTOR(set1_ps)(-127)), VECTOR(set1_ps)(126));
    const Integers whole = VECTOR(cvtps_epi32)(twos);
    const Floats r = twos - VECTOR(cvtepi32_ps)(whole);
    const Floats series = ((((r * 0.00133336f + 0.00961813f) * r + 0.05550411f) * r + 0.24022651f) * r + 0.69314718f) * r + 1;
    return series * (Floats) VECTOR(slli_epi32)(VECTOR(add_epi32)(whole, VECTOR(set1_epi32)(127)), 23);
}

// 2^x for x up to 0, to about one part in ten thousand.
static inline Floats rough_power_of_two(Floats x) {
    // Adding this rounds to a whole number, and leaves that in the lowest bits.
    constexpr float ROUNDING = 0x1.8p23f;
    const Floats limited = VECTOR(max_ps)(x, VECTOR(set1_ps)(-60)), rounded = limited + ROUNDING, r = limited - (rounded - ROUNDING);
    const Floats series = ((r * 0.05500893f + 0.24221097f) * r + 0.69328293f) * r + 1;
    return (Floats) VECTOR(add_epi32)((Integers) series, VECTOR(slli_epi32)((Integers) rounded, 23));
}

// y = e^(x - shift). Returns the sum.
static float exponentials(const float * x, float * y, int n, float shift) {
    Floats total = {};
    int at = 0;
    for (; at + LANES <= n; at += LANES) {
        const Floats value = exponential(load(x + at) - shift);
        store(y + at, value);
        total += value;
    }
    float rest = 0;
    // Not with expf, whose rounding differs: equal scores must stay equal.
    const Floats last = exponential(first_floats(x + at, n - at) - shift);
    for (int lane = 0; at + lane < n; ++lane) rest += y[at + lane] = last[lane];
    return sum(total) + rest;
}

static void log_softmax(const float * logits, float * out, int n) {
    const float top = highest(logits, n), shift = top + logf(exponentials(logits, out, n, top));
    for (int at = 0; at < n; ++at) out[at] = logits[at] - shift;
}

static inline Floats gelu(Floats x) { return x / (1 + exponential(x * (-1.59576912f - 0.07135481f * x * x))); }

static void gelu_rows(ggml_tensor * out, const ggml_tensor * in, int thread, int threads, void *) {
    const int64_t count = ggml_nelements(in) / LANES;
    for (int64_t at = count * thread / threads; at < count * (thread + 1) / threads; ++at) {
        store((float *) out->data + LANES * at, gelu(load((const float *) in->data + LANES * at)));
    }
}

// ggml looks each value up in a table, one at a time.
static ggml_tensor * gelu(ggml_context * context, ggml_tensor * x) {
    if (!ggml_is_contiguous(x) || ggml_nelements(x) % LANES) return ggml_gelu(context, x);
    return ggml_map_custom1_inplace(context, x, gelu_rows, GGML_N_TASKS_MAX, nullptr);
}

}  // namespace nightscribe
