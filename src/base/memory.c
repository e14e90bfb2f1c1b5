/* Heap allocation, arenas and list growth. */
#include "assay/base/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_SIZE = 4 * 1024, LARGEST_BLOCK_SIZE = 1024 * 1024 };

/* Under ASan a poisoned gap follows each allocation, so that overruns inside a block are caught. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP_SIZE = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
enum { GAP_SIZE = 0 };
#endif

typedef struct ArenaBlock {
    struct ArenaBlock *previous;
    size_t used, size;
    alignas(max_align_t) char data[];
} ArenaBlock;

typedef struct ArenaCleanup {
    struct ArenaCleanup *previous;
    void (*release)(void *);
    void *object;
} ArenaCleanup;

static atomic_bool has_run_out;

static _Noreturn void out_of_memory(void) {
    has_run_out = true;
    exit(EXIT_FAILURE);
}

/* This runs after the exit handlers. Until one of them gives the terminal back, a message would be lost. */
__attribute__((destructor)) static void say_if_run_out(void) {
    if (has_run_out)
        (void)fputs(
            "assay: out of memory; all that was saved is safe. Allow more (see ulimit -v), or work on "
            "less at once\n",
            stderr);
}

static size_t total_size(size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX / 2)
        out_of_memory();
    return total;
}

void *memory_new(size_t count, size_t size) {
    const size_t total = total_size(count, size);
    void *memory = calloc(1, total ? total : 1);
    if (!memory)
        out_of_memory();
    return memory;
}

void *memory_resize(void *memory, size_t count, size_t size) {
    const size_t total = total_size(count, size);
    void *resized = realloc(memory, total ? total : 1);
    if (!resized)
        out_of_memory();
    return resized;
}

char *memory_string(const char *string) {
    const size_t size = strlen(string) + 1;
    return memcpy(memory_resize(NULL, size, 1), string, size);
}

static void *arena_take(Arena *arena, size_t size) {
    const size_t padded = (size + GAP_SIZE + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    ArenaBlock *block = arena->block;
    if (!block || block->size - block->used < padded) {
        const size_t usual = block ? MIN(block->size * 2, (size_t)LARGEST_BLOCK_SIZE) : FIRST_BLOCK_SIZE;
        const size_t block_size = MAX(usual, padded);
        block = memory_resize(NULL, 1, sizeof *block + block_size);
        *block = (ArenaBlock){.previous = arena->block, .size = block_size};
        ASAN_POISON_MEMORY_REGION(block->data, block_size);
        arena->block = block;
    }
    char *memory = block->data + block->used;
    block->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    const size_t total = total_size(count, size);
    return memset(arena_take(arena, total), 0, total);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    char *copy = arena_take(arena, total_size(size, 1) + 1);
    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

char *arena_string(Arena *arena, const char *string) {
    return string ? arena_copy(arena, string, strlen(string)) : NULL;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        out_of_memory();
    char *string = arena_take(arena, (size_t)length + 1);
    va_start(arguments, format);
    (void)vsnprintf(string, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return string;
}

void arena_defer(Arena *arena, void (*release)(void *), void *object) {
    ArenaCleanup *cleanup = arena_take(arena, sizeof *cleanup);
    *cleanup = (ArenaCleanup){arena->cleanup, release, object};
    arena->cleanup = cleanup;
}

void arena_clear(Arena *arena) {
    for (const ArenaCleanup *cleanup = arena->cleanup; cleanup; cleanup = cleanup->previous)
        cleanup->release(cleanup->object);
    arena->cleanup = NULL;
    ArenaBlock *kept = arena->block;
    if (!kept)
        return;
    while (kept->previous) {
        ArenaBlock *block = kept->previous;
        kept->previous = block->previous;
        free(block);
    }
    kept->used = 0;
    ASAN_POISON_MEMORY_REGION(kept->data, kept->size);
}

void arena_free(Arena *arena) {
    arena_clear(arena);
    free(arena->block);
    arena->block = NULL;
}

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    if (items && count < *capacity)
        return items;
    *capacity = MAX(count * 2, (size_t)4);
    void *grown = arena_take(arena, total_size(*capacity, size));
    return items ? memcpy(grown, items, count * size) : grown;
}

void list_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}

int integer_compare(const void *a, const void *b) {
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

int number_compare(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}
