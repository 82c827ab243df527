// Runs the tuned build's kernels on arrays, for test_kernels.py.

#include <utility>

#include "kernels.h"
#include "decoding.h"

static ggml_context * context;

static ggml_tensor * holding(void * data, int type, int64_t length, int64_t rows, int64_t matrices = 1) {
    ggml_set_no_alloc(context, true);
    ggml_tensor * tensor = ggml_new_tensor_3d(context, (ggml_type) type, length, rows, matrices);
    ggml_set_no_alloc(context, false);
    tensor->data = data;
    return tensor;
}

// As the decoder sees its cache: each row holds all heads.
static ggml_tensor * by_heads(void * data, int type, int length, int rows, int heads) {
    return ggml_permute(context, holding(data, type, length, heads, rows), 0, 2, 1, 3);
}

static void begin() {
    if (context) ggml_free(context);
    context = ggml_init({1 << 30, nullptr, false});
}

// Returns whether our kernel did the work, and not ggml's.
static bool compute(ggml_tensor * result, float * out, int threads) {
    ggml_cgraph * graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, result);
    ggml_graph_compute_with_ctx(context, graph, threads);
    memcpy(out, result->data, ggml_nbytes(result));
    return result->op != GGML_OP_MUL_MAT && result->op != GGML_OP_UNARY && result->op != GGML_OP_CPY;
}

extern "C" {

int lanes() { return nightscribe::LANES; }

int product(void * a, int type, float * b, int length, int rows, int vectors, int heads, int side_by_side, int threads, float * out) {
    begin();
    const auto lay = [&](void * data, int of_type, int count) {
        return side_by_side ? by_heads(data, of_type, length, count, heads) : holding(data, of_type, length, count, heads);
    };
    return compute(nightscribe::product(context, lay(a, type, rows), lay(b, GGML_TYPE_F32, vectors)), out, threads);
}

int convolution(void * kernel, float * x, int inputs, int outputs, int frames, int stride, int threads, float * out) {
    begin();
    ggml_tensor * weights = holding(kernel, GGML_TYPE_F16, 3, inputs, outputs);
    return compute(nightscribe::convolution(context, weights, holding(x, GGML_TYPE_F32, frames, inputs), stride, 1), out, threads);
}

int attention(float * q, float * k, float * v, int width, int frames, int heads, int threads, float * out) {
    begin();
    const auto lay = [&](float * data) { return holding(data, GGML_TYPE_F32, width, frames); };
    return compute(nightscribe::attention(context, lay(q), lay(k), lay(v), heads), out, threads);
}

int packed_product(void * a, float * b, int length, int rows, int vectors, int threads, float * out) {
    begin();
    ggml_tensor * weights = ggml_new_tensor_2d(context, GGML_TYPE_Q8_0, length, rows);
    memcpy(weights->data, a, ggml_nbytes(weights));
    nightscribe::pack(weights);
    return compute(nightscribe::product(context, weights, holding(b, GGML_TYPE_F32, length, vectors)), out, threads);
}

// matrices and vectors hold the layer's, one after the other, in the order of these names.
int encoder_layer(char * matrices, float * vectors, float * x, int width, int frames, int threads, float * out) {
    struct Layer {
        ggml_tensor * attn_q_w, * attn_k_w, * attn_v_w, * attn_ln_1_w, * mlp_0_w, * mlp_1_w;
        ggml_tensor * attn_ln_0_w, * attn_ln_0_b, * attn_q_b, * attn_v_b, * attn_ln_1_b, * mlp_ln_w, * mlp_ln_b, * mlp_1_b, * mlp_0_b;
        ggml_tensor * cross_attn_k_w, * cross_attn_v_w;
    };
    begin();
    const auto matrix = [&](int length, int rows) {
        ggml_tensor * tensor = ggml_new_tensor_2d(context, GGML_TYPE_Q8_0, length, rows);
        memcpy(tensor->data, std::exchange(matrices, matrices + ggml_nbytes(tensor)), ggml_nbytes(tensor));
        return tensor;
    };
    const auto square = [&] { return matrix(width, width); };
    const auto line = [&](int times = 1) { return holding(std::exchange(vectors, vectors + times * width), GGML_TYPE_F32, times * width, 1); };
    struct { std::vector<Layer> layers_encoder, layers_decoder; } model = {{{
        square(), square(), square(), square(), matrix(width, 4 * width), matrix(4 * width, width),
        line(), line(), line(), line(), line(), line(), line(), line(), line(4),
    }}};
    nightscribe::pack_encoder(model);
    ggml_tensor * input = ggml_cont(context, holding(x, GGML_TYPE_F32, width, frames));
    ggml_tensor * result = nightscribe::encoder_layer(context, input, model.layers_encoder[0], width / 64);
    return result && compute(result, out, threads);
}

int gelu(float * x, int length, int rows, int threads, float * out) {
    begin();
    return compute(nightscribe::gelu(context, ggml_cont(context, holding(x, GGML_TYPE_F32, length, rows))), out, threads);
}

int transposed(float * x, int length, int rows, int matrices, int threads, float * out) {
    begin();
    return compute(nightscribe::transposed(context, holding(x, GGML_TYPE_F32, length, rows, matrices)), out, threads);
}

// Into the middle third of a cache, all of which comes back.
int copy_to_cache(float * x, int length, int rows, int turns, int threads, float * out) {
    begin();
    std::vector<ggml_fp16_t> cache(3 * length * rows);
    ggml_tensor * source = holding(x, GGML_TYPE_F32, length, rows), * all = holding(cache.data(), GGML_TYPE_F16, cache.size(), 1);
    ggml_tensor * part = ggml_view_1d(context, all, length * rows, ggml_nbytes(all) / 3);
    const bool is_ours = compute(nightscribe::copy_to_cache(context, turns ? ggml_transpose(context, source) : source, part), out, threads);
    ggml_fp16_to_fp32_row(cache.data(), out, cache.size());
    return is_ours;
}

int chosen_heads(float * scores, float * mask, int frames, int tokens, int heads, int chosen, int threads, float * out) {
    begin();
    ggml_tensor * all = holding(scores, GGML_TYPE_F32, frames, tokens, heads);
    return compute(nightscribe::chosen_heads(context, all, holding(mask, GGML_TYPE_F32, heads, chosen)), out, threads);
}

int median_of_seven(float * x, int heads, int tokens, int frames, float * out) {
    begin();
    ggml_tensor * in = holding(x, GGML_TYPE_F32, heads, tokens, frames);
    return compute(ggml_map_custom1(context, in, nightscribe::median_of_seven, 1, nullptr), out, 2);
}

int softmax(float * logits, int count, float * out) {
    nightscribe::log_softmax(logits, out, count);
    nightscribe::exponentials(out, out + count, count, 0);
    out[2 * count] = nightscribe::highest(logits, count);
    return true;
}

int likeliest(float * scores, int length, int count, float * out) {
    const auto ids = nightscribe::likeliest(std::vector<float>(scores, scores + length), count);
    std::copy(ids.begin(), ids.end(), out);
    return true;
}

// For each start of the text.
int ends_in_loop(int * ids, int count, float * out) {
    struct Token { int id; };
    std::vector<Token> tokens;
    for (int at = 0; at < count; ++at) {
        tokens.push_back({ids[at]});
        out[at] = nightscribe::ends_in_loop(tokens);
    }
    return true;
}

}
