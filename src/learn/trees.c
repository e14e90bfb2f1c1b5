/* Predicts with boosted trees, and writes and reads them as JSON. */
#include "forest.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

Trees *trees_new(Arena *arena, size_t count, int depth, size_t feature_count) {
    const size_t leaf_count = (size_t)1 << depth;
    Trees *trees = ARENA_NEW(arena, Trees, 1);
    *trees = (Trees){.count = count,
                     .feature_count = feature_count,
                     .depth = depth,
                     .splits = ARENA_NEW(arena, Split, count * (leaf_count - 1)),
                     .leaves = ARENA_NEW(arena, float, count *leaf_count)};
    for (size_t i = 0; i < count * (leaf_count - 1); i++)
        trees->splits[i].cut = INFINITY;
    return trees;
}

void trees_predict(const Trees *trees, const float *values, size_t count, float *margins) {
    /* Rows go down a tree side by side, since one row's steps each wait for the step before. */
    enum { BLOCK = 32 };
    const size_t split_count = ((size_t)1 << trees->depth) - 1;
    for (size_t first = 0; first < count; first += BLOCK) {
        const size_t size = MIN(count - first, (size_t)BLOCK);
        const float *block = values + first * trees->feature_count;
        for (size_t row = 0; row < size; row++)
            margins[first + row] = trees->base;
        for (size_t tree = 0; tree < trees->count; tree++) {
            const Split *splits = trees->splits + tree * split_count;
            const float *leaves = trees->leaves + tree * (split_count + 1);
            uint32_t nodes[BLOCK] = {0};
            for (int level = 0; level < trees->depth; level++)
                for (size_t row = 0; row < size; row++) {
                    const Split split = splits[nodes[row]];
                    nodes[row] =
                        2 * nodes[row] + 1 + (block[row * trees->feature_count + split.feature] > split.cut);
                }
            for (size_t row = 0; row < size; row++)
                margins[first + row] += leaves[nodes[row] - split_count];
        }
    }
}

/* In the fewest digits that give the same float back. */
static cJSON *json_of_float(float value) {
    char text[32];
    for (int digits = 1; digits <= FLT_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, (double)value);
        if ((float)strtod(text, NULL) == value)
            break;
    }
    return cJSON_CreateNumber(strtod(text, NULL));
}

/* A leaf is a number, and a split is [feature, cut, left, right]. */
static cJSON *json_of_node(const Split *splits, const float *leaves, size_t split_count, size_t node) {
    if (node >= split_count)
        return json_of_float(leaves[node - split_count]);
    cJSON *left = json_of_node(splits, leaves, split_count, 2 * node + 1);
    if (splits[node].cut == INFINITY)
        return left;
    cJSON *json = cJSON_CreateArray();
    cJSON_AddItemToArray(json, cJSON_CreateNumber(splits[node].feature));
    cJSON_AddItemToArray(json, json_of_float(splits[node].cut));
    cJSON_AddItemToArray(json, left);
    cJSON_AddItemToArray(json, json_of_node(splits, leaves, split_count, 2 * node + 2));
    return json;
}

cJSON *trees_to_json(const Trees *trees) {
    const size_t split_count = ((size_t)1 << trees->depth) - 1;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "features", (double)trees->feature_count);
    cJSON_AddNumberToObject(json, "depth", trees->depth);
    json_set(json, "base", json_of_float(trees->base));
    cJSON *list = cJSON_AddArrayToObject(json, "trees");
    for (size_t i = 0; i < trees->count; i++)
        cJSON_AddItemToArray(list, json_of_node(trees->splits + i * split_count,
                                                trees->leaves + i * (split_count + 1), split_count, 0));
    return json;
}

static bool read_float(const cJSON *json, float *value) {
    const bool ok = json && cJSON_IsNumber(json) && isfinite((float)json->valuedouble);
    *value = ok ? (float)json->valuedouble : 0;
    return ok;
}

static bool read_node(Trees *trees, size_t tree, size_t node, const cJSON *json) {
    const size_t split_count = ((size_t)1 << trees->depth) - 1;
    if (node >= split_count)
        return read_float(json, &trees->leaves[tree * (split_count + 1) + node - split_count]);
    if (!cJSON_IsArray(json))
        return read_node(trees, tree, 2 * node + 1, json);
    Split *split = &trees->splits[tree * split_count + node];
    int32_t feature = 0;
    const bool ok = json_integer(cJSON_GetArrayItem(json, 0), 0, (int32_t)trees->feature_count - 1, &feature);
    split->feature = (uint32_t)feature;
    return ok && read_float(cJSON_GetArrayItem(json, 1), &split->cut) &&
           read_node(trees, tree, 2 * node + 1, cJSON_GetArrayItem(json, 2)) &&
           read_node(trees, tree, 2 * node + 2, cJSON_GetArrayItem(json, 3));
}

const Trees *trees_from_json(Arena *arena, const cJSON *json, size_t feature_count, Error *error) {
    enum { MOST_TREES = 100000 };
    const cJSON *list = json_get(json, "trees");
    int32_t depth = 0;
    if (json_get_number(json, "features", 0) != (double)feature_count) {
        error_set(error, "the trees were fitted on other features; train them again");
        return NULL;
    }
    bool ok = cJSON_IsArray(list) && cJSON_GetArraySize(list) <= MOST_TREES &&
              json_integer(json_get(json, "depth"), 1, DEEPEST_TREE, &depth);
    Trees *trees = trees_new(arena, ok ? (size_t)cJSON_GetArraySize(list) : 0, depth, feature_count);
    ok = ok && read_float(json_get(json, "base"), &trees->base);
    size_t number = 0;
    JSON_EACH(tree, list) {
        ok = ok && read_node(trees, number++, 0, tree);
    }
    if (!ok)
        error_set(error, "the trees are damaged; train them again");
    return ok ? trees : NULL;
}
