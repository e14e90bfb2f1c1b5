/* Allocation that never fails, arenas, and lists that grow inside an arena. */
#pragma once

#include "assay/base/error.h"

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))

/* Heap memory, released with free(). Running out ends the process with a message: every
 * acknowledged write is on disk already. memory_new gives zeroes. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_string(const char *string) __attribute__((returns_nonnull));

/* Memory that is released all at once. `Arena arena = {0}` is ready for use. */
typedef struct {
    struct ArenaBlock *block;
    struct ArenaCleanup *cleanup;
} Arena;

/* Zeroed, and aligned for any type. */
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc((arena), (count), sizeof(Type)))
/* A copy with a zero byte after it. */
void *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
/* NULL gives NULL. */
char *arena_string(Arena *arena, const char *string);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3) __attribute__((returns_nonnull));
/* Calls release(object) when the arena is cleared or freed, the latest first. */
void arena_defer(Arena *arena, void (*release)(void *), void *object);
/* Forgets everything, and keeps one block for the next use. */
void arena_clear(Arena *arena);
void arena_free(Arena *arena);

/* A growable array; {0} is empty. With capacity 0 it borrows `items`, and a push copies them. */
#define LIST(Type)                                                                                           \
    struct {                                                                                                 \
        Type *items; /* NOLINT(bugprone-macro-parentheses) */                                                \
        size_t count, capacity;                                                                              \
    }

/* Appends the value. `list` is a pointer and is evaluated more than once. Growing moves the items. */
#define LIST_PUSH(arena, list, ...)                                                                          \
    do {                                                                                                     \
        (list)->items =                                                                                      \
            list_grow((arena), (list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items);      \
        (list)->items[(list)->count] = __VA_ARGS__;                                                          \
        (list)->count++;                                                                                     \
    } while (0)

#define LIST_SORT(list, compare) list_sort((list)->items, (list)->count, sizeof *(list)->items, (compare))

void *list_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));
/* qsort that also takes an empty list. */
void list_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

typedef LIST(const char *) StringList;
typedef LIST(int64_t) IntList;

/* For sorting and searching int64_t and double, in ascending order. */
int integer_compare(const void *a, const void *b);
int number_compare(const void *a, const void *b);
