/* Groups the items that share a source or a question, so that folds and bootstraps can keep them together. */
#include "assay/base/strings.h"
#include "assay/core/fitted.h"

#include <inttypes.h>
#include <stdlib.h>

/* A question has a handful of retrieved contexts at most; an instruction has one for each document. */
enum { MOST_SOURCES_OF_A_QUESTION = 20 };

static uint64_t key_of(const char *text) {
    return string_empty(text) ? 0 : hash_string(text, 0) | 1;
}

ClusterKeys item_cluster_keys(const Item *item) {
    const uint64_t question = key_of(item->kind == ITEM_CONTEXT ? item->text : item->question);
    const Uid turns = item_hash_turns((Uid){0}, item);
    return (ClusterKeys){key_of(item->source),
                         item->earlier_turns.count ? hash_bytes(&turns, sizeof turns, question) : question};
}

static size_t find_root(size_t *parents, size_t i) {
    while (parents[i] != i)
        i = parents[i] = parents[parents[i]];
    return i;
}

/* Joins item i with the first one that had the key. The earlier root stays the root. */
static void join(Arena *arena, Map *firsts, size_t *parents, uint64_t key, size_t i) {
    int64_t *first = map_put(arena, firsts, &key, sizeof key);
    if (*first == 0)
        *first = (int64_t)i + 1;
    const size_t a = find_root(parents, (size_t)*first - 1), b = find_root(parents, i);
    parents[MAX(a, b)] = MIN(a, b);
}

static ClusterKeys *without_instructions(Arena *arena, const ClusterKeys *keys, size_t count) {
    Map pairs = {0}, sources_of_question = {0};
    for (size_t i = 0; i < count; i++)
        if (keys[i].question && (*map_put(arena, &pairs, &keys[i], sizeof keys[i]))++ == 0)
            ++*map_put(arena, &sources_of_question, &keys[i].question, sizeof keys[i].question);
    ClusterKeys *tying = ARENA_NEW(arena, ClusterKeys, count);
    for (size_t i = 0; i < count; i++) {
        const int64_t *sources = map_find(&sources_of_question, &keys[i].question, sizeof keys[i].question);
        tying[i] = (ClusterKeys){keys[i].source,
                                 sources && *sources <= MOST_SOURCES_OF_A_QUESTION ? keys[i].question : 0};
    }
    return tying;
}

size_t clusters_assign(const ClusterKeys *keys, size_t count, size_t *clusters) {
    Arena arena = {0};
    Map firsts = {0};
    size_t *parents = ARENA_NEW(&arena, size_t, count);
    keys = without_instructions(&arena, keys, count);
    for (size_t i = 0; i < count; i++) {
        parents[i] = i;
        if (keys[i].source)
            join(&arena, &firsts, parents, keys[i].source, i);
        if (keys[i].question)
            join(&arena, &firsts, parents, keys[i].question, i);
    }
    size_t cluster_count = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t root = find_root(parents, i);
        clusters[i] = root == i ? cluster_count++ : clusters[root];
    }
    arena_free(&arena);
    return cluster_count;
}

const char *fitted_write(Arena *arena, const ClusterKeys *keys, size_t count) {
    Map seen = {0};
    StringList hashes = {0};
    keys = without_instructions(arena, keys, count);
    for (size_t i = 0; i < 2 * count; i++) {
        const uint64_t key = i % 2 ? keys[i / 2].question : keys[i / 2].source;
        if (key && (*map_put(arena, &seen, &key, sizeof key))++ == 0)
            LIST_PUSH(arena, &hashes, arena_printf(arena, "%016" PRIx64, key));
    }
    LIST_SORT(&hashes, string_compare);
    return strings_join(arena, &hashes, " ");
}

const char *fitted_join(Arena *arena, const char *a, const char *b) {
    if (!a || !b)
        return string_or(a, b);
    StringList all = strings_split(arena, arena_printf(arena, "%s %s", a, b), ' '), distinct = {0};
    LIST_SORT(&all, string_compare);
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || !string_equal(all.items[i], all.items[i - 1]))
            LIST_PUSH(arena, &distinct, all.items[i]);
    return strings_join(arena, &distinct, " ");
}

Map fitted_read(Arena *arena, const char *text) {
    const StringList hashes = strings_split(arena, text, ' ');
    Map fitted = {0};
    for (size_t i = 0; i < hashes.count; i++) {
        const uint64_t key = strtoull(hashes.items[i], NULL, 16);
        if (key)
            map_put(arena, &fitted, &key, sizeof key);
    }
    return fitted;
}

bool fitted_holds(const Map *fitted, ClusterKeys keys) {
    return map_find(fitted, &keys.source, sizeof keys.source) ||
           map_find(fitted, &keys.question, sizeof keys.question);
}
