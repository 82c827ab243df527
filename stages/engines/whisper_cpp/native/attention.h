// The encoder's self-attention, a few queries at a time: all scores at once (72 MB with base) miss every cache.

#pragma once

#include "byte_products.h"
#include "rows.h"

namespace nightscribe {

constexpr int HEAD = 64, HEAD_VECTORS = HEAD / LANES;
// Scores are powers of two, which are quicker than those of e.
constexpr float SCORE_SCALE = 1.44269504f / 8;

// One head's part of a tensor whose rows are frames.
struct Head {
    const char * data;
    size_t step;

    Head(const ggml_tensor * tensor, int head) : data((const char *) tensor->data + head * HEAD * sizeof(float)), step(tensor->nb[1]) {}

    const float * operator()(int frame) const { return (const float *) (data + frame * step); }
};

// In 8 bits. What all keys have in common adds the same to each score, so it is taken off before they are rounded.
struct Keys {
    std::vector<PackedGroup<HEAD>> tiles;

    void fill(Head keys, int frames) {
        Floats mean[HEAD_VECTORS] = {};
        for (int frame = 0; frame < frames; ++frame) {
            for (int at = 0; at < HEAD_VECTORS; ++at) mean[at] += load(keys(frame) + at * LANES) * (1.0f / frames);
        }
        tiles.resize(padded(frames, TILE_COLUMNS) / TILE_COLUMNS);
        for (int frame = 0; frame < frames; ++frame) {
            tiles[frame / TILE_COLUMNS].set(frame % TILE_COLUMNS, [&](int at) { return load(keys(frame) + at * LANES) - mean[at]; });
        }
    }

    void score(Head queries, int first, int rows, float * scores, size_t stride) const {
        RowGroup<HEAD> rounded[TILE_ROWS] = {};
        for (int row = 0; row < rows; ++row) rounded[row].set([&](int at) { return load(queries(first + row) + at * LANES) * SCORE_SCALE; });
        for (const PackedGroup<HEAD> & tile : tiles) {
            byte_tile<false>(rounded, &tile, scores, stride);
            scores += TILE_COLUMNS;
        }
    }
};

// Two values in each 32 bits, where a product takes them as a pair.
static inline Integers paired(Floats first, Floats second) {
    const Integers low = VECTOR(cvtps_epi32)(first) & VECTOR(set1_epi32)(0xFFFF);
    return low | VECTOR(slli_epi32)(VECTOR(cvtps_epi32)(second), 16);
}

// Each frame is paired with the one a vector further on, here and in the weights. That spares sorting either.
static void fill_values(Quantized & columns, Head values, int frames) {
    columns.reserve(HEAD, frames, true);
    Floats scales[HEAD_VECTORS] = {};
    for (int frame = 0; frame < frames; ++frame) {
        for (int at = 0; at < HEAD_VECTORS; ++at) scales[at] += load(values(frame) + at * LANES) * load(values(frame) + at * LANES);
    }
    for (int at = 0; at < HEAD_VECTORS; ++at) {
        scales[at] = ROW_LENGTH / VECTOR(sqrt_ps)(scales[at] + 1e-36f);
        store(&columns.units[at * LANES], 1 / scales[at]);
    }
    for (int pair = 0; pair < columns.pairs; ++pair) {
        const int frame = pair / LANES * 2 * LANES + pair % LANES;
        for (int at = 0; at < HEAD_VECTORS; ++at) {
            const auto scaled = [&](int own) { return own < frames ? load(values(own) + at * LANES) * scales[at] : Floats{}; };
            const size_t place = (at / TILE_VECTORS * columns.pairs + pair) * TILE_COLUMNS + at % TILE_VECTORS * LANES;
            store(columns.values + 2 * place, paired(scaled(frame), scaled(frame + LANES)));
        }
    }
}

// One query's softmax, rounded. Returns what one unit stands for.
static float weigh(float * scores, int frames, int16_t * out) {
    const int length = padded(frames, 2 * LANES);
    std::fill(scores + frames, scores + length, -INFINITY);
    const float top = highest(scores, length);
    Floats totals[2] = {}, squares[2] = {};
    for (int at = 0; at < length; at += 2 * LANES) {
        for (int half = 0; half < 2; ++half) {
            const Floats weight = rough_power_of_two(load(scores + at + half * LANES) - top);
            store(scores + at + half * LANES, weight);
            totals[half] += weight, squares[half] += weight * weight;
        }
    }
    const float scale = ROW_LENGTH / sqrtf(sum(squares[0] + squares[1]));
    for (int at = 0; at < length; at += 2 * LANES) store(out + at, paired(load(scores + at) * scale, load(scores + at + LANES) * scale));
    return 1 / (scale * sum(totals[0] + totals[1]));
}

// q, k, v and out are [width, frames], heads side by side.
static void attend(ggml_tensor * out, const ggml_tensor * q, const ggml_tensor * k, const ggml_tensor * v, int thread, int threads, void *) {
    const int width = q->ne[0], frames = q->ne[1], blocks = padded(frames, TILE_ROWS) / TILE_ROWS, jobs = width / HEAD * blocks;
    const size_t stride = padded(frames, TILE_COLUMNS) + LANES;
    Keys keys;
    Quantized weights, values;
    weights.reserve(TILE_ROWS, frames, false);
    struct Line { Floats values; };  // Keeps them aligned.
    std::vector<Line> room(TILE_ROWS * stride / LANES);
    float * scores = (float *) room.data();
    for (int job = jobs * thread / threads, loaded = -1; job < jobs * (thread + 1) / threads; ++job) {
        const int head = job / blocks, first = job % blocks * TILE_ROWS;
        if (head != loaded) {
            keys.fill(Head(k, head), frames);
            fill_values(values, Head(v, head), frames);
            loaded = head;
        }
        weights.count = std::min(TILE_ROWS, frames - first);
        keys.score(Head(q, head), first, weights.count, scores, stride);
        for (int row = 0; row < weights.count; ++row) weights.units[row] = weigh(scores + row * stride, frames, weights.values + row * weights.pairs * 2);
        multiply(weights, values, (float *) out->data + (size_t) first * width + head * HEAD, width);
    }
}

static ggml_tensor * attention(ggml_context * context, ggml_tensor * q, ggml_tensor * k, ggml_tensor * v, int heads) {
    GGML_ASSERT(q->ne[0] == heads * HEAD);
    return ggml_map_custom3(context, q, k, v, attend, GGML_N_TASKS_MAX, nullptr);
}

}  // namespace nightscribe
