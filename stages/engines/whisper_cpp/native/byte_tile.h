// One tile of an 8-bit product. In assembly, since it needs all registers and compilers spill some.

#pragma once

#include "byte_groups.h"

namespace nightscribe {

// A tile's registers: CELL(row, part, its total, its column), and the columns themselves.
#ifdef __AVX512BW__
#define NIGHTSCRIBE_REGISTER(number) "%%zmm" #number
#define NIGHTSCRIBE_SPARE NIGHTSCRIBE_REGISTER(28)
#define NIGHTSCRIBE_PRODUCT NIGHTSCRIBE_REGISTER(29)
#define NIGHTSCRIBE_COLUMNS(COLUMN) COLUMN(0, 24) COLUMN(1, 25) COLUMN(2, 26) COLUMN(3, 27)
#define NIGHTSCRIBE_CELLS(ROW, CELL, row, a, b, c, d) ROW(row) CELL(row, 0, a, 24) CELL(row, 1, b, 25) CELL(row, 2, c, 26) CELL(row, 3, d, 27)
#define NIGHTSCRIBE_TILE(...) \
    NIGHTSCRIBE_CELLS(__VA_ARGS__, 0, 0, 1, 2, 3) NIGHTSCRIBE_CELLS(__VA_ARGS__, 1, 4, 5, 6, 7) NIGHTSCRIBE_CELLS(__VA_ARGS__, 2, 8, 9, 10, 11) \
    NIGHTSCRIBE_CELLS(__VA_ARGS__, 3, 12, 13, 14, 15) NIGHTSCRIBE_CELLS(__VA_ARGS__, 4, 16, 17, 18, 19) NIGHTSCRIBE_CELLS(__VA_ARGS__, 5, 20, 21, 22, 23)
#else
#define NIGHTSCRIBE_REGISTER(number) "%%ymm" #number
#define NIGHTSCRIBE_SPARE NIGHTSCRIBE_REGISTER(14)
#define NIGHTSCRIBE_PRODUCT NIGHTSCRIBE_REGISTER(15)
#define NIGHTSCRIBE_COLUMNS(COLUMN) COLUMN(0, 12) COLUMN(1, 13)
#define NIGHTSCRIBE_CELLS(ROW, CELL, row, a, b) ROW(row) CELL(row, 0, a, 12) CELL(row, 1, b, 13)
#define NIGHTSCRIBE_TILE(...) \
    NIGHTSCRIBE_CELLS(__VA_ARGS__, 0, 0, 1) NIGHTSCRIBE_CELLS(__VA_ARGS__, 1, 2, 3) NIGHTSCRIBE_CELLS(__VA_ARGS__, 2, 4, 5) \
    NIGHTSCRIBE_CELLS(__VA_ARGS__, 3, 6, 7) NIGHTSCRIBE_CELLS(__VA_ARGS__, 4, 8, 9) NIGHTSCRIBE_CELLS(__VA_ARGS__, 5, 10, 11)
#endif
// By the end, rows points at the first row's unit and columns at the columns' units.
#define NIGHTSCRIBE_NOTHING(row)
#define NIGHTSCRIBE_START(row, part, total, column) \
    "vpbroadcastd " #row "*%c[row_bytes]+%c[length]+4+.Lrun*(4-%c[run])(%[rows]), " NIGHTSCRIBE_REGISTER(total) ";"
#define NIGHTSCRIBE_READ_COLUMN(part, column) "vmovups " #part "*%c[bytes](%[columns]), " NIGHTSCRIBE_REGISTER(column) ";"
#define NIGHTSCRIBE_READ_ROW(row) "vpbroadcastd " #row "*%c[row_bytes](%[rows]), " NIGHTSCRIBE_SPARE ";"
#ifdef NIGHTSCRIBE_VNNI
#define NIGHTSCRIBE_MULTIPLY(row, part, total, column) \
    NIGHTSCRIBE_VNNI "vpdpbusd " NIGHTSCRIBE_SPARE ", " NIGHTSCRIBE_REGISTER(column) ", " NIGHTSCRIBE_REGISTER(total) ";"
#define NIGHTSCRIBE_END_RUN
#else
#define NIGHTSCRIBE_MULTIPLY(row, part, total, column) \
    "vpmaddubsw " NIGHTSCRIBE_SPARE ", " NIGHTSCRIBE_REGISTER(column) ", " NIGHTSCRIBE_PRODUCT ";" \
    "vpaddw " NIGHTSCRIBE_PRODUCT ", " NIGHTSCRIBE_REGISTER(total) ", " NIGHTSCRIBE_REGISTER(total) ";"
// The two 16-bit sums become one of 32 bits, and join those of the earlier runs.
#define NIGHTSCRIBE_WIDEN(row, part, total, column) \
    "vpmaddwd " NIGHTSCRIBE_SPARE ", " NIGHTSCRIBE_REGISTER(total) ", " NIGHTSCRIBE_REGISTER(total) ";" \
    ".if .Lrun; vpaddd " #total "*%c[bytes](%[earlier]), " NIGHTSCRIBE_REGISTER(total) ", " NIGHTSCRIBE_REGISTER(total) "; .endif;" \
    ".if .Lrun+1-%c[length]/%c[run]; vmovups " NIGHTSCRIBE_REGISTER(total) ", " #total "*%c[bytes](%[earlier]); .endif;"
#define NIGHTSCRIBE_END_RUN "vpbroadcastd %[ones], " NIGHTSCRIBE_SPARE ";" NIGHTSCRIBE_TILE(NIGHTSCRIBE_NOTHING, NIGHTSCRIBE_WIDEN)
#endif
#define NIGHTSCRIBE_NEXT_ROW(row) NIGHTSCRIBE_READ_ROW(row) ".if " #row "; add %[stride], %[out]; .endif;"
#define NIGHTSCRIBE_WRITE(row, part, total, column) \
    "vcvtdq2ps " NIGHTSCRIBE_REGISTER(total) ", " NIGHTSCRIBE_REGISTER(total) ";" \
    "vmulps " NIGHTSCRIBE_REGISTER(column) ", " NIGHTSCRIBE_REGISTER(total) ", " NIGHTSCRIBE_REGISTER(total) ";" \
    ".if %c[adds]; vfmadd213ps " #part "*%c[bytes](%[out]), " NIGHTSCRIBE_SPARE ", " NIGHTSCRIBE_REGISTER(total) ";" \
    ".else; vmulps " NIGHTSCRIBE_SPARE ", " NIGHTSCRIBE_REGISTER(total) ", " NIGHTSCRIBE_REGISTER(total) "; .endif;" \
    "vmovups " NIGHTSCRIBE_REGISTER(total) ", " #part "*%c[bytes](%[out]);"

// Writes one tile of the product, or adds it to what is there.
template <bool ADDS, int LENGTH> static inline void byte_tile(const RowGroup<LENGTH> * rows, const PackedGroup<LENGTH> * columns, float * out, size_t stride) {
    static const int32_t ones = 0x10001;
    Integers earlier[TILE_ROWS * TILE_VECTORS];
    int steps;
    asm volatile(
        ".set .Lrun, 0\n .rept %c[length]/%c[run]\n"
        NIGHTSCRIBE_TILE(NIGHTSCRIBE_NOTHING, NIGHTSCRIBE_START) "mov $%c[run]/4, %[steps];"
        ".p2align 5; 1:" NIGHTSCRIBE_COLUMNS(NIGHTSCRIBE_READ_COLUMN) NIGHTSCRIBE_TILE(NIGHTSCRIBE_READ_ROW, NIGHTSCRIBE_MULTIPLY)
        "add $4, %[rows]; add %[width], %[columns]; dec %[steps]; jnz 1b;" NIGHTSCRIBE_END_RUN
        ".set .Lrun, .Lrun+1\n .endr\n"
        NIGHTSCRIBE_COLUMNS(NIGHTSCRIBE_READ_COLUMN) NIGHTSCRIBE_TILE(NIGHTSCRIBE_NEXT_ROW, NIGHTSCRIBE_WRITE)
        : [rows] "+&r"(rows), [columns] "+&r"(columns), [out] "+&r"(out), [steps] "=&r"(steps)
        : [stride] "r"(stride * sizeof(float)), [row_bytes] "i"(sizeof(*rows)), [length] "i"(LENGTH), [bytes] "i"(sizeof(Floats)),
          [width] "i"(TILE_COLUMNS * 4), [adds] "i"((int) ADDS), [run] "i"(RUN<LENGTH>), [earlier] "r"(earlier), [ones] "m"(ones)
        : NIGHTSCRIBE_CHANGED);
}

}  // namespace nightscribe
