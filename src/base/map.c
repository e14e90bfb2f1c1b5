/* An open-addressing hash table. */
#include "assay/base/map.h"

#include "assay/base/hash.h"

#include <string.h>

typedef struct MapEntry {
    const void *key; /* NULL in a free entry */
    uint32_t size, hash;
    int64_t value;
} MapEntry;

/* The key's entry, or the free one where it belongs. */
static MapEntry *probe(const Map *map, const void *key, size_t size, uint32_t hash) {
    for (size_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0))
            return entry;
    }
}

void map_reserve(Arena *arena, Map *map, size_t count) {
    if (count * 4 <= map->capacity * 3)
        return;
    const Map old = *map;
    while (count * 4 > map->capacity * 3)
        map->capacity = map->capacity ? map->capacity * 2 : 16;
    map->entries = ARENA_NEW(arena, MapEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        const MapEntry *entry = &old.entries[i];
        if (entry->key)
            *probe(map, entry->key, entry->size, entry->hash) = *entry;
    }
}

int64_t *map_find(const Map *map, const void *key, size_t size) {
    if (map->count == 0)
        return NULL;
    MapEntry *entry = probe(map, key, size, (uint32_t)hash_bytes(key, size, 0));
    return entry->key ? &entry->value : NULL;
}

int64_t *map_put(Arena *arena, Map *map, const void *key, size_t size) {
    map_reserve(arena, map, map->count + 1);
    const uint32_t hash = (uint32_t)hash_bytes(key, size, 0);
    MapEntry *entry = probe(map, key, size, hash);
    if (!entry->key) {
        *entry = (MapEntry){.key = arena_copy(arena, key, size), .size = (uint32_t)size, .hash = hash};
        map->count++;
    }
    return &entry->value;
}

int64_t *map_find_string(const Map *map, const char *key) {
    return map_find(map, key, strlen(key));
}

int64_t *map_put_string(Arena *arena, Map *map, const char *key) {
    return map_put(arena, map, key, strlen(key));
}

size_t map_number(Arena *arena, Map *map, const void *key, size_t size) {
    const size_t before = map->count;
    int64_t *number = map_put(arena, map, key, size);
    if (map->count > before)
        *number = (int64_t)before;
    return (size_t)*number;
}
