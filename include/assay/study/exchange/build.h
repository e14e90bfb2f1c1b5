/* Adds the items that a recipe makes to a study. */
#pragma once

#include "assay/recipes/recipe.h"
#include "assay/store/store.h"

/* Only `recipe` is required. */
typedef struct {
    const char *recipe;
    StringList paths; /* files, folders, pipes, and "-" for standard input */
    const char *set;  /* NULL: the recipe's own */
    const char *lang;
    StringList models;
    const char *where, *ref;
    uint64_t seed;
    Options meta; /* added to each item's metadata */
    Options options;
    bool skip_bad; /* warn of a bad row and go on */
    bool dry_run;  /* send nothing and publish nothing */
} BuildRequest;

typedef struct {
    int64_t items_added;
    bool is_fruitless; /* it had inputs, and none made an item, now or before */
    PassedOverList passed_over;
    StringList remarks;
    StringList first_items; /* a line for each of the first few that were added */
} BuildSummary;

/* The store must be open for writing. The recipe holds no lock; its items go in as one batch,
 * or one for each step that it saves. The summary lives in the arena, is unsanitised, and is also set on
 * failure. */
bool build_items(Store *store, Arena *arena, const BuildRequest *request, const Progress *progress,
                 BuildSummary *summary, Error *error);
