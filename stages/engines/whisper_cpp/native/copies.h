// Copies that change the layout. ggml makes them one value at a time, and misses the cache for each.

#pragma once

#include "vectors.h"

namespace nightscribe {

// So many rows are read side by side. Their values fill a cache line or two of the target.
constexpr int TURNED_ROWS = 32;

static inline void put(float * to, const float * values, int count) { memcpy(to, values, count * sizeof(float)); }
static inline void put(ggml_fp16_t * to, const float * values, int count) { ggml_cpu_fp32_to_fp16(values, to, count); }

template <class Value> static void turn(ggml_tensor * out, const ggml_tensor * x, int thread, int threads) {
    const int columns = x->ne[0], rows = x->ne[1];
    for (int matrix = 0; matrix < x->ne[2]; ++matrix) {
        const float * from = (const float *) x->data + (size_t) matrix * rows * columns;
        Value * to = (Value *) out->data + (size_t) matrix * rows * columns;
        for (int first = thread * TURNED_ROWS; first < rows; first += threads * TURNED_ROWS) {
            const int count = std::min(TURNED_ROWS, rows - first);
            for (int column = 0; column < columns; column += LANES) {
                const int width = std::min(LANES, columns - column);
                float lines[LANES][TURNED_ROWS];
                for (int row = 0; row < count; ++row) {
                    const Floats values = first_floats(from + (size_t) (first + row) * columns + column, width);
                    for (int lane = 0; lane < LANES; ++lane) lines[lane][row] = values[lane];
                }
                for (int lane = 0; lane < width; ++lane) put(to + (size_t) (column + lane) * rows + first, lines[lane], count);
            }
        }
    }
}

// In place of ggml_cont(ggml_transpose(x)).
static ggml_tensor * transposed(ggml_context * context, ggml_tensor * x) {
    GGML_ASSERT(ggml_is_contiguous(x) && x->type == GGML_TYPE_F32);
    const auto kernel = [](ggml_tensor * out, int thread, int threads, void *) { turn<float>(out, out->src[0], thread, threads); };
    return ggml_custom_4d(context, GGML_TYPE_F32, x->ne[1], x->ne[0], x->ne[2], 1, &x, 1, kernel, GGML_N_TASKS_MAX, nullptr);
}

// In place of ggml_cpy, for the keys and values that the decoder attends to.
static ggml_tensor * copy_to_cache(ggml_context * context, ggml_tensor * x, ggml_tensor * cache) {
    const ggml_custom_op_t turned = [](ggml_tensor * out, int thread, int threads, void *) { turn<ggml_fp16_t>(out, out->src[1], thread, threads); };
    const ggml_custom_op_t straight = [](ggml_tensor * out, int thread, int, void *) {
        if (thread == 0) put((ggml_fp16_t *) out->data, (const float *) out->src[1]->data, ggml_nelements(out));
    };
    if (cache->type != GGML_TYPE_F16) return ggml_cpy(context, x, cache);
    ggml_tensor * source = x->op == GGML_OP_TRANSPOSE ? x->src[0] : x;
    GGML_ASSERT(ggml_is_contiguous(source) && ggml_is_contiguous(cache) && ggml_nelements(x) == ggml_nelements(cache));
    return ggml_custom_inplace(context, cache, &source, 1, source == x ? straight : turned, GGML_N_TASKS_MAX, nullptr);
}

// The heads that word alignment reads. Each row of the mask has a 1 for one of them.
static ggml_tensor * chosen_heads(ggml_context * context, ggml_tensor * scores, ggml_tensor * mask) {
    GGML_ASSERT(ggml_is_contiguous(scores));
    const auto kernel = [](ggml_tensor * out, int thread, int threads, void *) {
        const ggml_tensor * scores = out->src[0], * mask = out->src[1];
        for (int row = thread; row < mask->ne[1]; row += threads) {
            const float * marks = (const float *) mask->data + row * mask->ne[0];
            const int head = std::max_element(marks, marks + mask->ne[0]) - marks;
            memcpy((char *) out->data + row * out->nb[2], (const char *) scores->data + head * scores->nb[2], out->nb[2]);
        }
    };
    ggml_tensor * inputs[] = {scores, mask};
    return ggml_custom_4d(context, GGML_TYPE_F32, scores->ne[0], scores->ne[1], mask->ne[1], 1, inputs, 2, kernel, GGML_N_TASKS_MAX, nullptr);
}

}  // namespace nightscribe
