// Matrix products in 8-bit integers, for CPUs with VNNI. The weights are rearranged once, where they lie.

#pragma once

#include "matrix_products.h"

#ifdef NIGHTSCRIBE_VNNI

namespace nightscribe {

// This many values share a scale. Large models have a few values far above the rest, which would cost a whole row its
// precision. Every width of Whisper is a multiple.
constexpr int GROUP = 128, GROUP_VECTORS = GROUP / LANES;
// Their totals, one group of their values and its weights fit the first-level cache together.
constexpr int BLOCK_ROWS = 13 * TILE_ROWS;
constexpr int32_t PACKED_MARK = 0x38626974;

template <int LENGTH = GROUP> struct RowGroup {
    int8_t values[LENGTH];
    float unit;
    int32_t start;  // Makes up for the 128 in a PackedGroup.

    template <class Read> void set(Read vector_at) {
        Floats x[LENGTH / LANES], most = {}, total = {};
        for (int at = 0; at < LENGTH / LANES; ++at) {
            x[at] = vector_at(at);
            most = VECTOR(max_ps)(most, VECTOR(max_ps)(x[at], -x[at]));
        }
        unit = std::max(largest(most), 1e-18f) / 127;
        const float scale = 1 / unit;
        for (int at = 0; at < LENGTH / LANES; ++at) {
            const Integers whole = VECTOR(cvtps_epi32)(x[at] * scale);
            total += VECTOR(cvtepi32_ps)(whole);
            store_bytes(values + at * LANES, whole);
        }
        start = -128 * (int) sum(total);
    }
};

// One group of a tile's columns. It is smaller than the q8_0 blocks that it replaces.
template <int LENGTH = GROUP> struct alignas(sizeof(Integers)) PackedGroup {
    uint8_t values[LENGTH / 4][TILE_COLUMNS][4];  // The instruction wants one side unsigned, so 128 is added.
    float units[TILE_COLUMNS];

    template <class Read> void set(int column, Read vector_at) {
        RowGroup<LENGTH> rounded;
        rounded.set(vector_at);
        units[column] = rounded.unit;
        for (int four = 0; four < LENGTH / 4; ++four) store(values[four][column], load<uint32_t>(rounded.values + 4 * four) ^ 0x80808080);
    }
};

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

// A tile's registers: CELL(row, part, its total, its column), and the columns themselves.
#ifdef __AVX512BW__
#define NIGHTSCRIBE_REGISTER(number) "%%zmm" #number
#define NIGHTSCRIBE_SPARE NIGHTSCRIBE_REGISTER(28)
#define NIGHTSCRIBE_COLUMNS(COLUMN) COLUMN(0, 24) COLUMN(1, 25) COLUMN(2, 26) COLUMN(3, 27)
#define NIGHTSCRIBE_CELLS(ROW, CELL, row, a, b, c, d) ROW(row) CELL(row, 0, a, 24) CELL(row, 1, b, 25) CELL(row, 2, c, 26) CELL(row, 3, d, 27)
#define NIGHTSCRIBE_TILE(...) \
    NIGHTSCRIBE_CELLS(__VA_ARGS__, 0, 0, 1, 2, 3) NIGHTSCRIBE_CELLS(__VA_ARGS__, 1, 4, 5, 6, 7) NIGHTSCRIBE_CELLS(__VA_ARGS__, 2, 8, 9, 10, 11) \
    NIGHTSCRIBE_CELLS(__VA_ARGS__, 3, 12, 13, 14, 15) NIGHTSCRIBE_CELLS(__VA_ARGS__, 4, 16, 17, 18, 19) NIGHTSCRIBE_CELLS(__VA_ARGS__, 5, 20, 21, 22, 23)
#else
#define NIGHTSCRIBE_REGISTER(number) "%%ymm" #number
#define NIGHTSCRIBE_SPARE NIGHTSCRIBE_REGISTER(14)
#define NIGHTSCRIBE_COLUMNS(COLUMN) COLUMN(0, 12) COLUMN(1, 13)
#define NIGHTSCRIBE_CELLS(ROW, CELL, row, a, b) ROW(row) CELL(row, 0, a, 12) CELL(row, 1, b, 13)
#define NIGHTSCRIBE_TILE(...) \
    NIGHTSCRIBE_CELLS(__VA_ARGS__, 0, 0, 1) NIGHTSCRIBE_CELLS(__VA_ARGS__, 1, 2, 3) NIGHTSCRIBE_CELLS(__VA_ARGS__, 2, 4, 5) \
    NIGHTSCRIBE_CELLS(__VA_ARGS__, 3, 6, 7) NIGHTSCRIBE_CELLS(__VA_ARGS__, 4, 8, 9) NIGHTSCRIBE_CELLS(__VA_ARGS__, 5, 10, 11)
#endif
// By the end, rows points at the first row's unit and columns at the columns' units.
#define NIGHTSCRIBE_NOTHING(row)
#define NIGHTSCRIBE_START(row, part, total, column) "vpbroadcastd " #row "*%c[row_bytes]+%c[length]+4(%[rows]), " NIGHTSCRIBE_REGISTER(total) ";"
#define NIGHTSCRIBE_READ_COLUMN(part, column) "vmovups " #part "*%c[bytes](%[columns]), " NIGHTSCRIBE_REGISTER(column) ";"
#define NIGHTSCRIBE_READ_ROW(row) "vpbroadcastd " #row "*%c[row_bytes](%[rows]), " NIGHTSCRIBE_SPARE ";"
#define NIGHTSCRIBE_MULTIPLY(row, part, total, column) \
    NIGHTSCRIBE_VNNI "vpdpbusd " NIGHTSCRIBE_SPARE ", " NIGHTSCRIBE_REGISTER(column) ", " NIGHTSCRIBE_REGISTER(total) ";"
#define NIGHTSCRIBE_NEXT_ROW(row) NIGHTSCRIBE_READ_ROW(row) ".if " #row "; add %[stride], %[out]; .endif;"
#define NIGHTSCRIBE_WRITE(row, part, total, column) \
    "vcvtdq2ps " NIGHTSCRIBE_REGISTER(total) ", " NIGHTSCRIBE_REGISTER(total) ";" \
    "vmulps " NIGHTSCRIBE_REGISTER(column) ", " NIGHTSCRIBE_REGISTER(total) ", " NIGHTSCRIBE_REGISTER(total) ";" \
    ".if %c[adds]; vfmadd213ps " #part "*%c[bytes](%[out]), " NIGHTSCRIBE_SPARE ", " NIGHTSCRIBE_REGISTER(total) ";" \
    ".else; vmulps " NIGHTSCRIBE_SPARE ", " NIGHTSCRIBE_REGISTER(total) ", " NIGHTSCRIBE_REGISTER(total) "; .endif;" \
    "vmovups " NIGHTSCRIBE_REGISTER(total) ", " #part "*%c[bytes](%[out]);"

// Writes one tile of the product, or adds it to what is there.
template <bool ADDS, int LENGTH> static inline void byte_tile(const RowGroup<LENGTH> * rows, const PackedGroup<LENGTH> * columns, float * out, size_t stride) {
    int steps = LENGTH / 4;
    asm volatile(
        NIGHTSCRIBE_TILE(NIGHTSCRIBE_NOTHING, NIGHTSCRIBE_START)
        ".p2align 5; 1:" NIGHTSCRIBE_COLUMNS(NIGHTSCRIBE_READ_COLUMN) NIGHTSCRIBE_TILE(NIGHTSCRIBE_READ_ROW, NIGHTSCRIBE_MULTIPLY)
        "add $4, %[rows]; add %[width], %[columns]; dec %[steps]; jnz 1b;"
        NIGHTSCRIBE_COLUMNS(NIGHTSCRIBE_READ_COLUMN) NIGHTSCRIBE_TILE(NIGHTSCRIBE_NEXT_ROW, NIGHTSCRIBE_WRITE)
        : [rows] "+&r"(rows), [columns] "+&r"(columns), [out] "+&r"(out), [steps] "+&r"(steps)
        : [stride] "r"(stride * sizeof(float)), [row_bytes] "i"(sizeof(*rows)), [length] "i"(LENGTH), [bytes] "i"(sizeof(Floats)),
          [width] "i"(TILE_COLUMNS * 4), [adds] "i"((int) ADDS)
        : NIGHTSCRIBE_CHANGED);
}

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

#endif
