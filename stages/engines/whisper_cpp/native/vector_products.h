// Products for one token or a few beams. They wait for memory, so each reads its matrix once, in order, and asks ahead.

#pragma once

#include "matrix_products.h"

namespace nightscribe {

constexpr int AHEAD_BYTES = 2048;

template <int VECTORS> static void q8_by_vectors(ggml_tensor * out, int thread, int threads, void *) {
    struct Block { ggml_fp16_t unit; int8_t values[32]; };
    const ggml_tensor * a = out->src[0], * b = out->src[1];
    const int length = a->ne[0], rows = a->ne[1];
    Quantized x;
    x.fill(VECTORS, length, false, [&](int vector) { return (const float *) ((const char *) b->data + vector * b->nb[1]); });
    constexpr int PARTS = 16 / LANES;
    for (int row = rows * thread / threads; row < rows * (thread + 1) / threads; ++row) {
        const Block * weights = (const Block *) ((const char *) a->data + row * a->nb[1]);
        Floats totals[VECTORS] = {};
        #pragma GCC unroll 2
        for (int block = 0; block < length / 32; ++block) {
            __builtin_prefetch((const char *) (weights + block) + AHEAD_BYTES);
            Integers wide[PARTS];
            for (int part = 0; part < PARTS; ++part) wide[part] = VECTOR(cvtepi8_epi16)(load<HalfWidth>(weights[block].values + 16 * part));
            const Floats unit = VECTOR(cvtph_ps)((HalfWidth) (Shorts{} + (int16_t) weights[block].unit));
            #pragma GCC unroll 8
            for (int vector = 0; vector < VECTORS; ++vector) {
                const Integers * values = (const Integers *) (x.values + vector * length + 32 * block);
                Integers products = VECTOR(madd_epi16)(wide[0], values[0]);
                for (int part = 1; part < PARTS; ++part) products = VECTOR(add_epi32)(products, VECTOR(madd_epi16)(wide[part], values[part]));
                totals[vector] += unit * VECTOR(cvtepi32_ps)(products);
            }
        }
        #pragma GCC unroll 8
        for (int vector = 0; vector < VECTORS; ++vector) ((float *) out->data)[vector * rows + row] = sum(totals[vector]) * x.units[vector];
    }
}

template <int VECTORS> static void f16_by_vectors(ggml_tensor * out, int thread, int threads, void *) {
    const ggml_tensor * a = out->src[0], * b = out->src[1];
    const int length = a->ne[0], rows = a->ne[1], heads = a->ne[2];
    const bool heads_side_by_side = a->nb[2] < a->nb[1];
    const int outer = heads_side_by_side ? rows : heads, inner = heads_side_by_side ? heads : rows;
    const size_t vector_step = b->nb[1] / sizeof(float), head_step = b->nb[2] / sizeof(float);
    for (int i = outer * thread / threads; i < outer * (thread + 1) / threads; ++i) {
        for (int j = 0; j < inner; ++j) {
            const int row = heads_side_by_side ? i : j, head = heads_side_by_side ? j : i;
            const ggml_fp16_t * values = (const ggml_fp16_t *) ((const char *) a->data + row * a->nb[1] + head * a->nb[2]);
            const float * x = (const float *) b->data + head * head_step;
            Floats totals[VECTORS] = {};
            int at = 0;
            for (; at + 2 * LANES <= length; at += 2 * LANES) {
                __builtin_prefetch((const char *) (values + at) + AHEAD_BYTES);
                const Floats low = VECTOR(cvtph_ps)(load<HalfWidth>(values + at));
                const Floats high = VECTOR(cvtph_ps)(load<HalfWidth>(values + at + LANES));
                #pragma GCC unroll 8
                for (int vector = 0; vector < VECTORS; ++vector) {
                    const float * part = x + vector * vector_step + at;
                    totals[vector] += low * load(part) + high * load(part + LANES);
                }
            }
            // The rest, padded with zeros: one at a time, it would cost as much as all that came before.
            for (; at < length; at += LANES) {
                const int count = std::min(LANES, length - at);
                const Floats last = VECTOR(cvtph_ps)(first_halves(values + at, count));
                for (int vector = 0; vector < VECTORS; ++vector) totals[vector] += last * first_floats(x + vector * vector_step + at, count);
            }
            #pragma GCC unroll 8
            for (int vector = 0; vector < VECTORS; ++vector) ((float *) out->data)[(head * VECTORS + vector) * rows + row] = sum(totals[vector]);
        }
    }
}

template <int VECTORS = 8> static ggml_custom_op_t vector_kernel(const ggml_tensor * a, int vectors) {
    if constexpr (VECTORS == 0) return nullptr;
    else if (vectors != VECTORS) return vector_kernel<VECTORS - 1>(a, vectors);
    else if (a->type == GGML_TYPE_Q8_0 && a->ne[2] == 1) return q8_by_vectors<VECTORS>;
    else return a->type == GGML_TYPE_F16 ? f16_by_vectors<VECTORS> : nullptr;
}

}  // namespace nightscribe
