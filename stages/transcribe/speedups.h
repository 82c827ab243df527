// Faster forms of whisper.cpp's slowest steps, for AVX2 and AVX-512. speedups.py puts this file before its source.

#include <immintrin.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "ggml-cpu.h"
#include "ggml.h"

namespace nightscribe {

// ---- The widest vectors that this CPU has

#ifdef __AVX512BW__
#define VECTOR(operation) _mm512_##operation
using Floats = __m512;
using Integers = __m512i;
using HalfWidth = __m256i;
constexpr int TILE_VECTORS = 4;
static inline float sum(Floats v) { return _mm512_reduce_add_ps(v); }
static inline Floats first_floats(const float * x, int count) { return _mm512_maskz_loadu_ps((1 << count) - 1, x); }
static inline HalfWidth first_halves(const ggml_fp16_t * x, int count) {
    return _mm512_castsi512_si256(_mm512_maskz_loadu_epi16((1 << count) - 1, x));
}
#else
#define VECTOR(operation) _mm256_##operation
using Floats = __m256;
using Integers = __m256i;
using HalfWidth = __m128i;
constexpr int TILE_VECTORS = 2;
static inline float sum(Floats v) {
    const __m128 four = _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1), two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}
static inline Floats first_floats(const float * x, int count) {
    return _mm256_maskload_ps(x, _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)));
}
static inline HalfWidth first_halves(const ggml_fp16_t * x, int count) {
    ggml_fp16_t some[8] = {};
    for (int at = 0; at < 8; ++at) some[at] = at < count ? x[at] : 0;
    return _mm_loadu_si128((const __m128i *) some);
}
#endif

constexpr int LANES = sizeof(Floats) / sizeof(float);
using Shorts = int16_t __attribute__((vector_size(2 * LANES)));

template <class Vector = Floats> static inline Vector load(const void * from) {
    Vector v;
    memcpy(&v, from, sizeof(v));
    return v;
}

template <class Vector> static inline void store(void * to, Vector v) { memcpy(to, &v, sizeof(v)); }

// ---- Rows of floats

static inline float highest(const float * x, int n) {
    Floats best[4];
    std::fill(best, best + 4, VECTOR(set1_ps)(-INFINITY));
    int at = 0;
    for (; at + 4 * LANES <= n; at += 4 * LANES) {
        for (int part = 0; part < 4; ++part) best[part] = VECTOR(max_ps)(best[part], load(x + at + LANES * part));
    }
    const Floats all = VECTOR(max_ps)(VECTOR(max_ps)(best[0], best[1]), VECTOR(max_ps)(best[2], best[3]));
    float result = -INFINITY;
    for (int lane = 0; lane < LANES; ++lane) result = std::max(result, all[lane]);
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
    for (; at < n; ++at) rest += y[at] = expf(x[at] - shift);
    return sum(total) + rest;
}

static void log_softmax(const float * logits, float * out, int n) {
    const float top = highest(logits, n), shift = top + logf(exponentials(logits, out, n, top));
    for (int at = 0; at < n; ++at) out[at] = logits[at] - shift;
}

static void gelu_rows(ggml_tensor * out, const ggml_tensor * in, int thread, int threads, void *) {
    const int64_t count = ggml_nelements(in) / LANES;
    for (int64_t at = count * thread / threads; at < count * (thread + 1) / threads; ++at) {
        const Floats x = load((const float *) in->data + LANES * at);
        store((float *) out->data + LANES * at, x / (1 + exponential(x * (-1.59576912f - 0.07135481f * x * x))));
    }
}

// ggml looks each value up in a table, one at a time.
static ggml_tensor * gelu(ggml_context * context, ggml_tensor * x) {
    if (!ggml_is_contiguous(x) || ggml_nelements(x) % LANES) return ggml_gelu(context, x);
    return ggml_map_custom1_inplace(context, x, gelu_rows, GGML_N_TASKS_MAX, nullptr);
}

// ---- Matrix products in 16-bit integers, of which a vector holds twice as many as floats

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

    template <class Read> void fill(int vectors, int length, bool as_columns, Read read) {
        count = vectors, pairs = padded(length, 2 * LANES) / 2;
        const size_t room = padded(count, as_columns ? TILE_COLUMNS : TILE_ROWS);
        units.resize(room);
        if (capacity < room * pairs) {
            capacity = room * pairs;
            storage.reset(values = (int16_t *) aligned_alloc(64, capacity * 4 + 64 - capacity * 4 % 64));
            GGML_ASSERT(values);
        }
        line.resize(pairs * 2);
        for (int index = 0; index < count; ++index) {
            units[index] = quantize(read(index), as_columns ? line.data() : &values[(size_t) index * pairs * 2], length);
            int16_t * column = &values[((size_t) index / TILE_COLUMNS * TILE_COLUMNS * pairs + index % TILE_COLUMNS) * 2];
            for (int pair = 0; as_columns && pair < pairs; ++pair) memcpy(column + pair * TILE_COLUMNS * 2, &line[pair * 2], 4);
        }
    }
};

// One row's pair of values against the tile's columns. In assembly, since it needs all registers and compilers spill some.
#ifdef __AVX512BW__
#define NIGHTSCRIBE_TOTALS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23"
#define NIGHTSCRIBE_CLEAR "vpxord %%xmm\\n, %%xmm\\n, %%xmm\\n"
#define NIGHTSCRIBE_SAVE "vmovdqu32 %%zmm\\n, 64*\\n(%[totals])"
#define NIGHTSCRIBE_PART(columns, total) "vpmaddwd %%zmm" #columns ", %%zmm28, %%zmm29; vpaddd %%zmm29, %%zmm" #total ", %%zmm" #total ";"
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
    "vpbroadcastd " address ", %%ymm14; vpmaddwd %%ymm12, %%ymm14, %%ymm15; vpmaddwd %%ymm13, %%ymm14, %%ymm14;" \
    "vpaddd %%ymm15, %%ymm" #left ", %%ymm" #left "; vpaddd %%ymm14, %%ymm" #right ", %%ymm" #right ";"
#define NIGHTSCRIBE_STEP \
    "vmovdqu (%[b]), %%ymm12; vmovdqu 32(%[b]), %%ymm13;" \
    NIGHTSCRIBE_ROW("(%[a])", 0, 1) NIGHTSCRIBE_ROW("(%[a],%[step])", 2, 3) NIGHTSCRIBE_ROW("(%[a],%[step],2)", 4, 5) \
    NIGHTSCRIBE_ROW("(%[lower])", 6, 7) NIGHTSCRIBE_ROW("(%[lower],%[step])", 8, 9) NIGHTSCRIBE_ROW("(%[lower],%[step],2)", 10, 11)
#define NIGHTSCRIBE_MORE_REGISTERS
#endif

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
        : "memory", "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
          "xmm12", "xmm13", "xmm14", "xmm15" NIGHTSCRIBE_MORE_REGISTERS);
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

// ---- Products for one token or a few beams. They wait for memory, so each reads its matrix once, in order, and asks ahead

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

// In place of ggml_mul_mat, which keeps the odd shapes and the weights that ggml has rearranged for its own kernels.
static ggml_tensor * product(ggml_context * context, ggml_tensor * a, ggml_tensor * b) {
    const bool is_plain = !a->extra && a->ne[2] == b->ne[2] && b->ne[3] == 1 && a->nb[0] == ggml_type_size(a->type) &&
                          b->nb[0] == ggml_type_size(b->type);
    ggml_custom_op_t kernel = b->type == GGML_TYPE_F32 ? vector_kernel(a, b->ne[1]) : nullptr;
    if (b->ne[1] >= 4 * TILE_ROWS && a->ne[0] >= 64) kernel = matrix_by_matrix;
    if (!is_plain || !kernel) return ggml_mul_mat(context, a, b);
    ggml_tensor * inputs[] = {a, b};
    return ggml_custom_4d(context, GGML_TYPE_F32, a->ne[1], b->ne[1], b->ne[2], 1, inputs, 2, kernel, GGML_N_TASKS_MAX, nullptr);
}

// The ids of the highest few, best first.
static std::vector<int> likeliest(const std::vector<float> & scores, int count) {
    std::vector<int> ids;
    float lowest = -INFINITY;
    for (int id = 0; id < (int) scores.size(); ++id) {
        if (scores[id] <= lowest && (int) ids.size() == count) continue;
        ids.insert(std::find_if(ids.begin(), ids.end(), [&](int other) { return scores[other] < scores[id]; }), id);
        ids.resize(std::min<size_t>(ids.size(), count));
        lowest = scores[ids.back()];
    }
    return ids;
}

// ---- The model's steps

// In place of ggml_conv_1d_ph.
static ggml_tensor * convolution(ggml_context * context, ggml_tensor * kernel, ggml_tensor * x, int stride, int dilation) {
    ggml_tensor * patches = ggml_im2col(context, kernel, x, stride, 0, kernel->ne[0] / 2, 0, dilation, 0, false, GGML_TYPE_F32);
    return product(context, patches, ggml_reshape_2d(context, kernel, kernel->ne[0] * kernel->ne[1], kernel->ne[2]));
}

// The encoder's self-attention, a few queries at a time: all scores at once (72 MB with base) miss every cache.
// q, k, v and out are [width, frames], heads side by side.
static void attention(
        ggml_tensor * out, const ggml_tensor * q, const ggml_tensor * k, const ggml_tensor * v,
        int thread, int threads, void * head_count) {
    const int heads = (int) (intptr_t) head_count, width = q->ne[0], frames = q->ne[1], size = width / heads;
    const int blocks = padded(frames, TILE_ROWS) / TILE_ROWS;
    Quantized queries, keys, weights, values;
    std::vector<float> scores(TILE_ROWS * frames), transposed(size * frames);
    const auto at = [&](const ggml_tensor * tensor, int frame, int head) { return (float *) tensor->data + (size_t) frame * width + head * size; };
    int loaded = -1;
    for (int job = heads * blocks * thread / threads; job < heads * blocks * (thread + 1) / threads; ++job) {
        const int head = job / blocks, first = job % blocks * TILE_ROWS, rows = std::min(TILE_ROWS, frames - first);
        if (head != loaded) {
            for (int frame = 0; frame < frames; ++frame) {
                for (int column = 0; column < size; ++column) transposed[column * frames + frame] = at(v, frame, head)[column];
            }
            keys.fill(frames, size, true, [&](int frame) { return at(k, frame, head); });
            values.fill(size, frames, true, [&](int column) { return &transposed[column * frames]; });
            loaded = head;
        }
        queries.fill(rows, size, false, [&](int row) { return at(q, first + row, head); });
        for (float & unit : queries.units) unit /= sqrtf(size);
        multiply(queries, keys, scores.data(), frames);
        float sums[TILE_ROWS];
        weights.fill(rows, frames, false, [&](int row) {
            float * line = &scores[row * frames];
            sums[row] = exponentials(line, line, frames, highest(line, frames));
            return line;
        });
        for (int row = 0; row < rows; ++row) weights.units[row] /= sums[row];
        multiply(weights, values, at(out, first, head), width);
    }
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
