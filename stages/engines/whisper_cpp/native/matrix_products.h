// Matrix products in 16-bit integers, of which a vector holds twice as many as floats.

#pragma once

#include "vectors.h"

namespace nightscribe {

constexpr int TILE_ROWS = 6, TILE_COLUMNS = TILE_VECTORS * LANES;
// Half of the second-level cache that such CPUs have.
constexpr int CACHED_BYTES = LANES * 32 * 1024;
// Every row is scaled to this Euclidean length. No dot product can then overflow 32 bits, and rounding costs about as
// much as f16 does.
constexpr float ROW_LENGTH = 32000;

static inline int padded(int n, int step) { return (n + step - 1) / step * step; }

// Fills padded(n, 2 * LANES) integers, and returns what one unit stands for.
static float quantize(const float * x, int16_t * out, int n) {
    Floats squares[2] = {};
    const int whole = n / (2 * LANES) * 2 * LANES;
    float tail[2 * LANES] = {};
    memcpy(tail, x + whole, (n - whole) * sizeof(float));
    for (int at = 0; at < n; at += 2 * LANES) {
        const float * from = at < whole ? x + at : tail;
        for (int half = 0; half < 2; ++half) squares[half] += load(from + LANES * half) * load(from + LANES * half);
    }
    const float unit = std::max(sqrtf(sum(squares[0] + squares[1])), 1e-18f) / ROW_LENGTH, scale = 1 / unit;
    for (int at = 0; at < n; at += 2 * LANES) {
        const float * from = at < whole ? x + at : tail;
        // Packing takes four from each vector in turn, so they need sorting.
        const Integers packed = VECTOR(packs_epi32)(VECTOR(cvtps_epi32)(load(from) * scale), VECTOR(cvtps_epi32)(load(from + LANES) * scale));
#ifdef __AVX512BW__
        store(out + at, _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed));
#else
        store(out + at, _mm256_permute4x64_epi64(packed, 0xD8));
#endif
    }
    return unit;
}

// Vectors of one length. Those that are to be a product's columns are interleaved, a tile at a time.
struct Quantized {
    std::vector<int16_t> line;
    std::unique_ptr<int16_t, decltype(&free)> storage{nullptr, free};
    int16_t * values = nullptr;
    size_t capacity = 0;
    std::vector<float> units;
    int count, pairs;

    void reserve(int vectors, int length, bool as_columns) {
        count = vectors, pairs = padded(length, 2 * LANES) / 2;
        const size_t room = padded(count, as_columns ? TILE_COLUMNS : TILE_ROWS);
        units.resize(room);
        if (capacity < room * pairs) {
            capacity = room * pairs;
            storage.reset(values = (int16_t *) aligned_alloc(64, capacity * 4 + 64 - capacity * 4 % 64));
            GGML_ASSERT(values);
        }
    }

    template <class Read> void fill(int vectors, int length, bool as_columns, Read read) {
        reserve(vectors, length, as_columns);
        line.resize(pairs * 2);
        for (int index = 0; index < count; ++index) {
            units[index] = quantize(read(index), as_columns ? line.data() : &values[(size_t) index * pairs * 2], length);
            int16_t * column = &values[((size_t) index / TILE_COLUMNS * TILE_COLUMNS * pairs + index % TILE_COLUMNS) * 2];
            for (int pair = 0; as_columns && pair < pairs; ++pair) memcpy(column + pair * TILE_COLUMNS * 2, &line[pair * 2], 4);
        }
    }
};

// One row's pair of values against the tile's columns. In assembly, since it needs all registers and compilers spill some.
#ifdef NIGHTSCRIBE_VNNI
#define NIGHTSCRIBE_ADD(a, b, spare, total) NIGHTSCRIBE_VNNI "vpdpwssd %%" a ", %%" b ", %%" total ";"
#else
#define NIGHTSCRIBE_ADD(a, b, spare, total) "vpmaddwd %%" a ", %%" b ", %%" spare "; vpaddd %%" spare ", %%" total ", %%" total ";"
#endif
#ifdef __AVX512BW__
#define NIGHTSCRIBE_TOTALS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23"
#define NIGHTSCRIBE_CLEAR "vpxord %%xmm\\n, %%xmm\\n, %%xmm\\n"
#define NIGHTSCRIBE_SAVE "vmovdqu32 %%zmm\\n, 64*\\n(%[totals])"
#define NIGHTSCRIBE_PART(columns, total) NIGHTSCRIBE_ADD("zmm" #columns, "zmm28", "zmm29", "zmm" #total)
#define NIGHTSCRIBE_ROW(address, a, b, c, d) \
    "vpbroadcastd " address ", %%zmm28;" NIGHTSCRIBE_PART(24, a) NIGHTSCRIBE_PART(25, b) NIGHTSCRIBE_PART(26, c) NIGHTSCRIBE_PART(27, d)
#define NIGHTSCRIBE_STEP \
    "vmovdqu32 (%[b]), %%zmm24; vmovdqu32 64(%[b]), %%zmm25; vmovdqu32 128(%[b]), %%zmm26; vmovdqu32 192(%[b]), %%zmm27;" \
    "prefetcht0 1024(%[b]); prefetcht0 1088(%[b]); prefetcht0 1152(%[b]); prefetcht0 1216(%[b]);" \
    NIGHTSCRIBE_ROW("(%[a])", 0, 1, 2, 3) NIGHTSCRIBE_ROW("(%[a],%[step])", 4, 5, 6, 7) \
    NIGHTSCRIBE_ROW("(%[a],%[step],2)", 8, 9, 10, 11) NIGHTSCRIBE_ROW("(%[lower])", 12, 13, 14, 15) \
    NIGHTSCRIBE_ROW("(%[lower],%[step])", 16, 17, 18, 19) NIGHTSCRIBE_ROW("(%[lower],%[step],2)", 20, 21, 22, 23)
#define NIGHTSCRIBE_MORE_REGISTERS , "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", \
    "xmm25", "xmm26", "xmm27", "xmm28", "xmm29"
#else
#define NIGHTSCRIBE_TOTALS "0,1,2,3,4,5,6,7,8,9,10,11"
#define NIGHTSCRIBE_CLEAR "vpxor %%xmm\\n, %%xmm\\n, %%xmm\\n"
#define NIGHTSCRIBE_SAVE "vmovdqu %%ymm\\n, 32*\\n(%[totals])"
#define NIGHTSCRIBE_ROW(address, left, right) \
    "vpbroadcastd " address ", %%ymm14;" \
    NIGHTSCRIBE_ADD("ymm12", "ymm14", "ymm15", "ymm" #left) NIGHTSCRIBE_ADD("ymm13", "ymm14", "ymm14", "ymm" #right)
#define NIGHTSCRIBE_STEP \
    "vmovdqu (%[b]), %%ymm12; vmovdqu 32(%[b]), %%ymm13;" \
    NIGHTSCRIBE_ROW("(%[a])", 0, 1) NIGHTSCRIBE_ROW("(%[a],%[step])", 2, 3) NIGHTSCRIBE_ROW("(%[a],%[step],2)", 4, 5) \
    NIGHTSCRIBE_ROW("(%[lower])", 6, 7) NIGHTSCRIBE_ROW("(%[lower],%[step])", 8, 9) NIGHTSCRIBE_ROW("(%[lower],%[step],2)", 10, 11)
#define NIGHTSCRIBE_MORE_REGISTERS
#endif
#define NIGHTSCRIBE_CHANGED "memory", "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
    "xmm11", "xmm12", "xmm13", "xmm14", "xmm15" NIGHTSCRIBE_MORE_REGISTERS

static inline void multiply_tile(const Quantized & rows, int row, const Quantized & columns, int column, float * out, size_t stride) {
    size_t pairs = rows.pairs;
    const int16_t * a = &rows.values[row * pairs * 2], * lower = a + 3 * pairs * 2, * b = &columns.values[column * pairs * 2];
    Integers totals[TILE_ROWS][TILE_VECTORS];
    asm volatile(
        ".irp n," NIGHTSCRIBE_TOTALS ";" NIGHTSCRIBE_CLEAR "; .endr\n"
        ".p2align 5; 1:" NIGHTSCRIBE_STEP "add $4, %[a]; add $4, %[lower]; add %[width], %[b]; dec %[pairs]; jnz 1b\n"
        ".irp n," NIGHTSCRIBE_TOTALS ";" NIGHTSCRIBE_SAVE "; .endr\n"
        : [a] "+&r"(a), [lower] "+&r"(lower), [b] "+&r"(b), [pairs] "+&r"(pairs)
        : [step] "r"((size_t) rows.pairs * 4), [totals] "r"(totals), [width] "i"(TILE_COLUMNS * 4)
        : NIGHTSCRIBE_CHANGED);
    const bool is_whole = row + TILE_ROWS <= rows.count && column + TILE_COLUMNS <= columns.count;
    float edge[TILE_ROWS][TILE_COLUMNS];
    #pragma GCC unroll 6
    for (int r = 0; r < TILE_ROWS; ++r) {
        float * to = is_whole ? out + (row + r) * stride + column : edge[r];
        #pragma GCC unroll 4
        for (int part = 0; part < TILE_VECTORS; ++part) {
            const Floats units = load(&columns.units[column + LANES * part]) * rows.units[row + r];
            store(to + LANES * part, VECTOR(cvtepi32_ps)(totals[r][part]) * units);
        }
    }
    for (int r = 0; !is_whole && r < std::min(TILE_ROWS, rows.count - row); ++r) {
        memcpy(out + (row + r) * stride + column, edge[r], std::min(TILE_COLUMNS, columns.count - column) * sizeof(float));
    }
}

__attribute__((noinline)) static void multiply(const Quantized & rows, const Quantized & columns, float * out, size_t stride) {
    for (int row = 0; row < rows.count; row += TILE_ROWS) {
        for (int column = 0; column < columns.count; column += TILE_COLUMNS) multiply_tile(rows, row, columns, column, out, stride);
    }
}

static const float * floats(const ggml_tensor * tensor, int row, int matrix, std::vector<float> & buffer) {
    const char * data = (const char *) tensor->data + row * tensor->nb[1] + matrix * tensor->nb[2];
    if (tensor->type == GGML_TYPE_F32) return (const float *) data;
    buffer.resize(tensor->ne[0]);
    if (tensor->type == GGML_TYPE_F16) ggml_cpu_fp16_to_fp32((const ggml_fp16_t *) data, buffer.data(), tensor->ne[0]);
    else ggml_get_type_traits(tensor->type)->to_float(data, buffer.data(), tensor->ne[0]);
    return buffer.data();
}

static void matrix_by_matrix(ggml_tensor * out, int thread, int threads, void *) {
    const ggml_tensor * a = out->src[0], * b = out->src[1];
    Quantized rows, columns;
    std::vector<float> buffer;
    const int length = a->ne[0], step = std::max(1, CACHED_BYTES / 2 / length / TILE_COLUMNS) * TILE_COLUMNS;
    const int first_row = b->ne[1] * thread / threads, last_row = b->ne[1] * (thread + 1) / threads;
    for (int matrix = 0; matrix < b->ne[2]; ++matrix) {
        rows.fill(last_row - first_row, length, false, [&](int row) { return floats(b, first_row + row, matrix, buffer); });
        for (int first = 0; first < a->ne[1]; first += step) {
            const int count = std::min<int>(step, a->ne[1] - first);
            columns.fill(count, length, true, [&](int row) { return floats(a, first + row, matrix, buffer); });
            multiply(rows, columns, (float *) out->data + (matrix * b->ne[1] + first_row) * a->ne[1] + first, a->ne[1]);
        }
    }
}

}  // namespace nightscribe
