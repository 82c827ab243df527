// A layer of the encoder on packed weights. A block of frames goes through all steps at once, and stays in the cache.

#pragma once

#include "attention.h"
#include "byte_products.h"

namespace nightscribe {

constexpr float NORM_EPSILON = 1e-5f;

static void normalize(Block & block, const ggml_tensor * x, int first, int count, const ggml_tensor * gain, const ggml_tensor * bias) {
    const int width = x->ne[0];
    block.count = count;
    for (int row = 0; row < count; ++row) {
        const float * values = row_of(x, first + row);
        Floats total = {}, squares = {};
        for (int at = 0; at < width; at += LANES) total += load(values + at);
        const float mean = sum(total) / width;
        for (int at = 0; at < width; at += LANES) squares += (load(values + at) - mean) * (load(values + at) - mean);
        const float scale = 1 / sqrtf(sum(squares) / width + NORM_EPSILON);
        block.set_row(row, [&](int at) { return (load(values + at) - mean) * scale * load(row_of(gain, 0) + at) + load(row_of(bias, 0) + at); });
    }
}

// Queries, keys and values, side by side.
template <class Layer> static void before_attention(ggml_tensor * out, int thread, int threads, void * weights) {
    const Layer & layer = *(const Layer *) weights;
    const ggml_tensor * x = out->src[0];
    Block block(x->ne[0]);
    in_blocks(x->ne[1], thread, threads, [&](int first, int count) {
        normalize(block, x, first, count, layer.attn_ln_0_w, layer.attn_ln_0_b);
        multiply_into(out, first, 0, block, layer.attn_q_w, layer.attn_q_b);
        multiply_into(out, first, x->ne[0], block, layer.attn_k_w, nullptr);
        multiply_into(out, first, 2 * x->ne[0], block, layer.attn_v_w, layer.attn_v_b);
    });
}

template <class Layer> static void after_attention(ggml_tensor * x, int thread, int threads, void * weights) {
    const Layer & layer = *(const Layer *) weights;
    const ggml_tensor * attended = x->src[1];
    Block block(x->ne[0]), hidden(layer.mlp_0_w->ne[1]);
    in_blocks(x->ne[1], thread, threads, [&](int first, int count) {
        const auto add = [&](int row, int column, auto vector_at) {
            float * to = row_of(x, first + row) + column;
            for (int at = 0; at < GROUP_VECTORS; ++at) store(to + at * LANES, load(to + at * LANES) + vector_at(at));
        };
        block.count = hidden.count = count;
        for (int row = 0; row < count; ++row) block.set_row(row, [&](int column) { return load(row_of(attended, first + row) + column); });
        multiply(block, layer.attn_ln_1_w, layer.attn_ln_1_b, add);
        normalize(block, x, first, count, layer.mlp_ln_w, layer.mlp_ln_b);
        multiply(block, layer.mlp_0_w, layer.mlp_0_b, [&](int row, int column, auto vector_at) {
            hidden.at(row, column).set([&](int at) { return gelu(vector_at(at)); });
        });
        multiply(hidden, layer.mlp_1_w, layer.mlp_1_b, add);
    });
}

// Before any worker is forked, so that all share the result.
template <class Model> static void pack_encoder(Model & model) {
    for (auto & layer : model.layers_encoder) {
        const auto all = {layer.attn_q_w, layer.attn_k_w, layer.attn_v_w, layer.attn_ln_1_w, layer.mlp_0_w, layer.mlp_1_w};
        if (std::all_of(all.begin(), all.end(), can_pack)) std::for_each(all.begin(), all.end(), pack);
    }
    for (auto & layer : model.layers_decoder) pack(layer.cross_attn_k_w), pack(layer.cross_attn_v_w);
}

// Null where the weights are not packed. It changes x in place.
template <class Layer> static ggml_tensor * encoder_layer(ggml_context * context, ggml_tensor * x, const Layer & layer, int heads) {
    if (!is_packed(layer.attn_q_w)) return nullptr;
    const int64_t width = x->ne[0], frames = x->ne[1];
    ggml_tensor * all = ggml_custom_4d(context, GGML_TYPE_F32, 3 * width, frames, 1, 1, &x, 1, before_attention<Layer>, GGML_N_TASKS_MAX, (void *) &layer);
    const auto third = [&](int which) { return ggml_view_2d(context, all, width, frames, all->nb[1], which * width * sizeof(float)); };
    ggml_tensor * attended = attention(context, third(0), third(1), third(2), heads);
    return ggml_custom_inplace(context, x, &attended, 1, after_attention<Layer>, GGML_N_TASKS_MAX, (void *) &layer);
}

}  // namespace nightscribe
