// Faster forms of whisper.cpp's slowest steps. kernels.patch calls them, and tests/test_kernels.py checks each.

#pragma once

#include "copies.h"
#include "encoder_layer.h"
#include "vector_products.h"

// binding.py raises it where cores fall idle. The decoder's many small steps would only wait for each other.
extern "C" { __attribute__((visibility("default"))) int nightscribe_encoder_threads = 0; }

namespace nightscribe {

// In place of ggml_mul_mat, which keeps the odd shapes and the weights that ggml has rearranged for its own kernels.
static ggml_tensor * product(ggml_context * context, ggml_tensor * a, ggml_tensor * b) {
    const bool is_plain = !a->extra && a->ne[2] == b->ne[2] && b->ne[3] == 1 && a->nb[0] == ggml_type_size(a->type) &&
                          b->nb[0] == ggml_type_size(b->type);
    ggml_custom_op_t kernel = b->type == GGML_TYPE_F32 ? vector_kernel(a, b->ne[1]) : nullptr;
    if (b->ne[1] >= 4 * TILE_ROWS && a->ne[0] >= 64) kernel = matrix_by_matrix;
    if (is_packed(a)) kernel = packed_by_matrix;
    if (!is_plain || !kernel) return ggml_mul_mat(context, a, b);
    ggml_tensor * inputs[] = {a, b};
    return ggml_custom_4d(context, GGML_TYPE_F32, a->ne[1], b->ne[1], b->ne[2], 1, inputs, 2, kernel, GGML_N_TASKS_MAX, nullptr);
}

// In place of ggml_conv_1d_ph.
static ggml_tensor * convolution(ggml_context * context, ggml_tensor * kernel, ggml_tensor * x, int stride, int dilation) {
    ggml_tensor * patches = ggml_im2col(context, kernel, x, stride, 0, kernel->ne[0] / 2, 0, dilation, 0, false, GGML_TYPE_F32);
    return product(context, patches, ggml_reshape_2d(context, kernel, kernel->ne[0] * kernel->ne[1], kernel->ne[2]));
}

// Word alignment's median of seven along the last axis, mirrored at the ends. The same values, without a sort for each.
static void median_of_seven(ggml_tensor * out, const ggml_tensor * in, int thread, int, void *) {
    const int length = in->ne[2];
    GGML_ASSERT(length > 7 && in->type == GGML_TYPE_F32);
    std::vector<float> line(length + 6), medians(length);
    for (int i = 0; thread == 0 && i < in->ne[0]; ++i) {
        for (int j = 0; j < in->ne[1]; ++j) {
            for (int at = -3; at < length + 3; ++at) {
                const int mirrored = at < length ? std::abs(at) : 2 * (length - 1) - at;
                line[at + 3] = *(const float *) ((const char *) in->data + i * in->nb[0] + j * in->nb[1] + mirrored * in->nb[2]);
            }
            #pragma omp simd
            for (int at = 0; at < length; ++at) {
                float window[7];
                for (int n = 0; n < 7; ++n) window[n] = line[at + n];
                // Four passes of a bubble sort bring the four largest to the end; the least of them is the median.
                for (int pass = 0; pass < 4; ++pass) {
                    for (int n = 0; n < 6 - pass; ++n) {
                        const float a = window[n], b = window[n + 1];
                        window[n] = a < b ? a : b;
                        window[n + 1] = a > b ? a : b;
                    }
                }
                medians[at] = window[3];
            }
            for (int at = 0; at < length; ++at) {
                *(float *) ((char *) out->data + i * out->nb[0] + j * out->nb[1] + at * out->nb[2]) = medians[at];
            }
        }
    }
}

}  // namespace nightscribe
