/* Loads oneDNN and calls its matrix products. The work is divided here and each product runs in one thread,
 * so what follows a product finds its result in the cache, and oneDNN never starts threads of its own. */
#include "kernels_context.h"

#include "assay/base/library.h"
#include "assay/base/parallel.h"

#include <dnnl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_THREADS = 256, CACHE_LINE = 64, HUGE_PAGE = 2 << 20, NUMBERS_IN_A_JOB = 16384 };

static struct {
    LIBRARY_FUNCTION(dnnl_sgemm);
    LIBRARY_FUNCTION(dnnl_gemm_u8s8s32);
    void (*omp_set_num_threads)(int count);
} dnnl;

static const LibrarySymbol symbols[] = {
    LIBRARY_SYMBOL(dnnl, dnnl_sgemm),
    LIBRARY_SYMBOL(dnnl, dnnl_gemm_u8s8s32),
    LIBRARY_SYMBOL(dnnl, omp_set_num_threads),
};

#ifdef __SANITIZE_ADDRESS__
/* GCC 12's sanitizer guesses the size of a loaded library's thread-local storage from its address. In
 * other threads it can guess wrong, and then crashes as it looks for leaks. */
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "intercept_tls_get_addr=0";
}
#endif

static const Vectors *best_vectors(void) {
#ifdef __x86_64__
    if (vectors_avx512.is_supported())
        return &vectors_avx512;
    if (vectors_avx2.is_supported())
        return &vectors_avx2;
#endif
    return &vectors_plain;
}

static void keep_products_in_this_thread(void) {
    dnnl.omp_set_num_threads(1);
}

Kernels *kernels_open(size_t threads, Error *error) {
    if (!library_load("libdnnl.so.3 libdnnl.so.2 libdnnl.so", "libdnnl-dev", symbols, COUNT_OF(symbols),
                      error))
        return NULL;
    Kernels *kernels = memory_new(1, sizeof *kernels);
    kernels->vectors = best_vectors();
    kernels->threads = MIN(threads ? threads : parallel_processors(), (size_t)MOST_THREADS);
    kernels->own = memory_new(kernels->threads, sizeof *kernels->own);
    kernels->team = kernel_team_new(kernels->threads, keep_products_in_this_thread);
    return kernels;
}

void kernels_close(Kernels *kernels) {
    if (!kernels)
        return;
    kernel_team_free(kernels->team);
    for (size_t i = 0; i < kernels->threads; i++)
        free(kernels->own[i].memory);
    free(kernels->own);
    free(kernels->shared.memory);
    free(kernels);
}

void kernels_widen(const void *numbers, NumberType type, size_t count, float *floats) {
    if (type == NUMBER_F32)
        memcpy(floats, numbers, count * sizeof *floats);
    else
        best_vectors()->widen(numbers, type, count, floats);
}

void *kernels_allocate(size_t size) {
    void *memory = NULL;
    if (size < HUGE_PAGE || posix_memalign(&memory, HUGE_PAGE, size) != 0)
        return memory_resize(NULL, size, 1);
    /* Filling small pages, a fault for each, takes longer than a model's first pass. */
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

void *kernels_reserve(KernelScratch *scratch, size_t size) {
    if (scratch->size < size + CACHE_LINE) {
        free(scratch->memory);
        scratch->size = size + CACHE_LINE;
        scratch->memory = memory_resize(NULL, scratch->size, 1);
    }
    return (char *)scratch->memory + -(uintptr_t)scratch->memory % CACHE_LINE;
}

void *kernels_reserve_own(Kernels *kernels, size_t size) {
    return kernels_reserve(&kernels->own[kernel_team_member()], size);
}

void kernels_each(Kernels *kernels, size_t count, void (*job)(void *context, size_t index), void *context) {
    keep_products_in_this_thread();
    kernel_team_each(kernels->team, count, job, context);
}

typedef struct {
    void (*job)(void *context, size_t first, size_t end);
    void *context;
    size_t count, step;
} Ranges;

static void run_range(void *context, size_t index) {
    const Ranges *ranges = context;
    ranges->job(ranges->context, index * ranges->step, MIN(ranges->count, (index + 1) * ranges->step));
}

void kernels_each_range(Kernels *kernels, size_t count, size_t width,
                        void (*job)(void *context, size_t first, size_t end), void *context) {
    Ranges ranges = {job, context, count, MAX(NUMBERS_IN_A_JOB / MAX(width, 1), 1)};
    kernels_each(kernels, (count + ranges.step - 1) / ranges.step, run_range, &ranges);
}

/* With shapes that are right, a product fails only for want of memory, which ends the process everywhere. */
static void check(dnnl_status_t status) {
    if (status == dnnl_success)
        return;
    fprintf(stderr, "assay: oneDNN failed with status %d; it may be out of memory\n", (int)status);
    _Exit(EXIT_FAILURE);
}

static void multiply(const Product *product, char left_order, float kept) {
    check(dnnl.dnnl_sgemm(left_order, product->is_transposed ? 'T' : 'N', (dnnl_dim_t)product->rows,
                          (dnnl_dim_t)product->columns, (dnnl_dim_t)product->depth, 1, product->left,
                          (dnnl_dim_t)product->left_stride, product->right, (dnnl_dim_t)product->right_stride,
                          kept, product->output, (dnnl_dim_t)product->output_stride));
}

void kernels_multiply(const Product *product) {
    multiply(product, 'N', 0);
}

void kernels_multiply_add(const Product *product) {
    multiply(product, 'N', 1);
}

void kernels_multiply_add_columns(const Product *product) {
    multiply(product, 'T', 1);
}

void kernels_multiply_bytes(const Product *product) {
    const int32_t offset = 0;
    check(dnnl.dnnl_gemm_u8s8s32('N', product->is_transposed ? 'T' : 'N', 'F', (dnnl_dim_t)product->rows,
                                 (dnnl_dim_t)product->columns, (dnnl_dim_t)product->depth, 1, product->left,
                                 (dnnl_dim_t)product->left_stride, 0, product->right,
                                 (dnnl_dim_t)product->right_stride, 0, 0, product->output,
                                 (dnnl_dim_t)product->output_stride, &offset));
}
