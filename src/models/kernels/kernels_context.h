/* What the kernels share: threads, scratch memory and oneDNN's matrix products. */
#pragma once

#include "kernels_team.h"
#include "kernels_vectors.h"

typedef struct {
    void *memory;
    size_t size;
} KernelScratch;

struct Kernels {
    const Vectors *vectors;
    KernelTeam *team;
    size_t threads;
    int32_t largest_weight; /* in int8; 0 until it is first needed */
    bool is_packing;        /* int8 goes through kernels_packed.h; set with largest_weight */
    KernelScratch shared;   /* lasts for one kernel */
    KernelScratch *own;     /* [threads]; lasts for one job */
};

/* At least `size` bytes that start a cache line. What they held before is lost. */
void *kernels_reserve(KernelScratch *scratch, size_t size);
/* The same, from the scratch of the thread that runs the calling job. */
void *kernels_reserve_own(Kernels *kernels, size_t size);
/* Calls job for ranges that together cover `count` rows of `width` numbers, each worth a thread's while. */
void kernels_each_range(Kernels *kernels, size_t count, size_t width,
                        void (*job)(void *context, size_t first, size_t end), void *context);

/* An odd number of cache lines, so that the rows do not all fall in the same sets of the cache. */
static inline size_t kernels_score_stride(size_t keys) {
    return ((keys + 15) / 16 | 1) * 16;
}

/* output [rows][columns] = left [rows][depth] times right. A stride counts the numbers from row to row. */
typedef struct {
    size_t rows, columns, depth;
    const void *left, *right;
    void *output;
    size_t left_stride, right_stride, output_stride;
    bool is_transposed; /* right is [columns][depth], and not [depth][columns] */
} Product;

/* These run in the calling thread, and are for jobs. */
void kernels_multiply(const Product *product);
/* The same, added to the output. */
void kernels_multiply_add(const Product *product);
/* The same again, where left is [depth][rows]. */
void kernels_multiply_add_columns(const Product *product);
/* left is uint8, right is int8 and output is int32. */
void kernels_multiply_bytes(const Product *product);
