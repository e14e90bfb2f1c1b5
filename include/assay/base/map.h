/* A hash table from bytes to an integer, inside an arena. */
#pragma once

#include "assay/base/memory.h"

/* `Map map = {0}` is empty. */
typedef struct {
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

/* Makes room for that many keys in all, which spares a large map the tables that it would outgrow. */
void map_reserve(Arena *arena, Map *map, size_t count);
/* The key's value, or NULL. The pointer is valid until the next map_put. */
int64_t *map_find(const Map *map, const void *key, size_t size);
/* The key's value, added as 0 if the key is new. The key is copied. */
int64_t *map_put(Arena *arena, Map *map, const void *key, size_t size) __attribute__((returns_nonnull));
int64_t *map_find_string(const Map *map, const char *key);
int64_t *map_put_string(Arena *arena, Map *map, const char *key) __attribute__((returns_nonnull));
/* Numbers keys 0, 1, 2, ... in the order that they are first seen. Do not mix it with map_put. */
size_t map_number(Arena *arena, Map *map, const void *key, size_t size);
