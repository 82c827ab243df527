// Matrix products in 8-bit integers. The weights are rearranged once, where they lie.

#pragma once

#include "byte_tile.h"

namespace nightscribe {

// Their totals, one group of their values and its weights fit the first-level cache together.
constexpr int BLOCK_ROWS = 13 * TILE_ROWS;
constexpr int32_t PACKED_MARK = 0x38626974;

static bool is_packed(const ggml_tensor * weights) { return weights->op == GGML_OP_NONE && weights->op_params[0] == PACKED_MARK; }

// ggml aligns a tensor to only half a cache line. The room that packing frees makes up for that.
static PackedGroup<> * groups_of(const ggml_tensor * weights, int column) {
    return (PackedGroup<> *) (((uintptr_t) weights->data + column * weights->nb[1] + 63) / 64 * 64);
}

// Other weights keep the precision that the user chose, or the arrangement that ggml gave them.
static bool can_pack(const ggml_tensor * weights) {
    return weights->type == GGML_TYPE_Q8_0 && !weights->extra && weights->ne[0] % GROUP == 0 && weights->ne[1] % GROUP == 0;
}

// From then on, only this file's kernels can read them.
static void pack(ggml_tensor * weights) {
    if (!can_pack(weights)) return;
    std::vector<PackedGroup<>> packed(weights->ne[0] / GROUP);
    std::vector<float> buffer;
    for (int first = 0; first < weights->ne[1]; first += TILE_COLUMNS) {
        for (int column = 0; column < TILE_COLUMNS; ++column) {
            const float * x = floats(weights, first + column, 0, buffer);
            for (size_t group = 0; group < packed.size(); ++group) packed[group].set(column, [&](int at) { return load(x + group * GROUP + at * LANES); });
        }
        memcpy(groups_of(weights, first), packed.data(), packed.size() * sizeof(PackedGroup<>));
    }
    weights->op_params[0] = PACKED_MARK;
}

// Up to BLOCK_ROWS vectors, rounded.
struct Block {
    std::vector<RowGroup<>> groups;
    int count = 0;

    explicit Block(int length) : groups(length / GROUP * BLOCK_ROWS) {}

    RowGroup<> & at(int row, int column) { return groups[column / GROUP * BLOCK_ROWS + row]; }

    template <class Read> void set_row(int row, Read vector_at_column) {
        for (int column = 0; column < (int) groups.size() / BLOCK_ROWS * GROUP; column += GROUP) {
            at(row, column).set([&](int vector) { return vector_at_column(column + vector * LANES); });
        }
    }
};

// GROUP columns of a product.
struct Stripe {
    Floats totals[GROUP / TILE_COLUMNS][BLOCK_ROWS][TILE_VECTORS];

    Floats at(int row, int vector) const { return totals[vector / TILE_VECTORS][row][vector % TILE_VECTORS]; }
};

__attribute__((noinline)) static void multiply_stripe(const Block & block, const ggml_tensor * weights, const float * bias, int first, Stripe & stripe) {
    constexpr int AHEAD_LINES = sizeof(PackedGroup<>) / 64 / (BLOCK_ROWS / TILE_ROWS) + 1;
    for (int column = first; column < first + GROUP; column += TILE_COLUMNS) {
        const auto totals = stripe.totals[(column - first) / TILE_COLUMNS];
        for (int part = 0; part < TILE_VECTORS; ++part) {
            const Floats start = bias ? load(bias + column + part * LANES) : Floats{};
            for (int row = 0; row < padded(block.count, TILE_ROWS); ++row) totals[row][part] = start;
        }
        const PackedGroup<> * packed = groups_of(weights, column);
        for (int group = 0; group < weights->ne[0] / GROUP; ++group) {
            const char * ahead = (const char *) (group + 1 < weights->ne[0] / GROUP ? packed + group + 1 : groups_of(weights, column + TILE_COLUMNS));
            for (int row = 0; row < block.count; row += TILE_ROWS) {
                for (int line = 0; line < AHEAD_LINES; ++line, ahead += 64) __builtin_prefetch(ahead, 0, 2);
                byte_tile<true>(&block.groups[group * BLOCK_ROWS + row], packed + group, (float *) totals[row], TILE_COLUMNS);
            }
        }
    }
}

// Calls take(row, column, vector_at) for each group of the result, while that is still in the cache.
template <class Take> static void multiply(const Block & block, const ggml_tensor * weights, const ggml_tensor * bias, Take take) {
    Stripe stripe;
    for (int column = 0; column < weights->ne[1]; column += GROUP) {
        multiply_stripe(block, weights, bias ? (const float *) bias->data : nullptr, column, stripe);
        for (int row = 0; row < block.count; ++row) take(row, column, [&](int vector) { return stripe.at(row, vector); });
    }
}

static inline float * row_of(const ggml_tensor * tensor, int row) { return (float *) ((char *) tensor->data + row * tensor->nb[1]); }

static void multiply_into(ggml_tensor * out, int first_row, int first_column, const Block & block, const ggml_tensor * weights, const ggml_tensor * bias) {
    multiply(block, weights, bias, [&](int row, int column, auto vector_at) {
        for (int at = 0; at < GROUP_VECTORS; ++at) store(row_of(out, first_row + row) + first_column + column + at * LANES, vector_at(at));
    });
}

// Calls work(first, count) for this thread's rows, in blocks of about one size.
template <class Work> static void in_blocks(int rows, int thread, int threads, Work work) {
    const int tiles = padded(rows, TILE_ROWS) / TILE_ROWS, each = padded(rows, BLOCK_ROWS * threads) / (BLOCK_ROWS * threads);
    const auto start = [&](int block) { return std::min(rows, tiles * block / (each * threads) * TILE_ROWS); };
    for (int block = each * thread; block < each * (thread + 1); ++block) {
        if (start(block + 1) > start(block)) work(start(block), start(block + 1) - start(block));
    }
}

static void packed_by_matrix(ggml_tensor * out, int thread, int threads, void *) {
    const ggml_tensor * weights = out->src[0], * x = out->src[1];
    Block block(x->ne[0]);
    in_blocks(x->ne[1], thread, threads, [&](int first, int count) {
        block.count = count;
        for (int row = 0; row < count; ++row) block.set_row(row, [&](int column) { return load(row_of(x, first + row) + column); });
        multiply_into(out, first, 0, block, weights, nullptr);
    });
}

}  // namespace nightscribe
