/* The table of recipes, which make new items, and what a recipe is given. It never sees the store. */
#pragma once

#include "assay/base/options.h"
#include "assay/base/progress.h"
#include "assay/core/verdict.h"

/* What a file that is not JSON is taken for. */
typedef enum {
    PLAIN_AS_LINES, /* each row is a string */
    PLAIN_AS_TABLE, /* each row is an object of strings, from CSV or TSV with a header */
    PLAIN_BY_NAME   /* a table if the file is named .csv or .tsv, and else lines */
} PlainFiles;

/* The arena is cleared after each call. An ERROR_INPUT from a row gets its file and line. */
typedef bool RowVisitor(void *state, Arena *arena, const cJSON *row, Error *error);
typedef bool ItemVisitor(void *state, Arena *arena, const Item *item, Error *error);

typedef struct {
    const char *what; /* completes "passed over 3: ..." */
    int64_t count;
} PassedOver;
typedef LIST(PassedOver) PassedOverList;

/* A new item, with any verdicts that come with it. A verdict needs its task, type, rater and answer. */
typedef struct {
    Item item;
    VerdictList verdicts;
} Made;
typedef LIST(Made) MadeList;

typedef struct Building {
    Arena *arena;      /* lasts until the items are in the study */
    const char *lang;  /* or NULL */
    const char *set;   /* that the items go into */
    StringList models; /* each --model, as it was given */
    const char *where; /* the user's choice among the study's items, or NULL */
    const char *ref;   /* whose labels to trust */
    uint64_t seed;
    const Options *options;
    const Progress *progress;
    bool has_files;
    bool dry_run; /* nothing may be sent anywhere; `remarks` says what would be */

    /* Every row of the user's files, unpacked and decoded. A table's header is the row that names
     * a column in `key` (spaces between), so a title may stand above it; without one it is the first row. */
    bool (*each_row)(struct Building *building, PlainFiles plain, const char *key, RowVisitor *visit,
                     void *state, Error *error);
    /* The study's items that match the query, whole. */
    bool (*each_item)(struct Building *building, const char *where, ItemVisitor *visit, void *state,
                      Error *error);
    /* Everyone's current verdicts on one of those items. */
    bool (*get_verdicts)(struct Building *building, Arena *arena, const Item *item, VerdictList *verdicts,
                         Error *error);
    /* Publishes these now, all or none, so that they outlast a failure or Ctrl-C; a dry run only counts
     * them. They are completed in `arena`, which may be cleared afterwards. An item that the study has
     * gets none of the verdicts. Never call it from a visitor. */
    bool (*save)(struct Building *building, Arena *arena, MadeList *made, Error *error);
    void *context;

    /* Filled in by the recipe, in `arena`. The items are saved when it has ended well. Saving gives an item
     * its set, its id and the user's metadata. */
    LIST(Item) items;
    PassedOverList passed_over;
    int64_t dropped; /* inputs that came to nothing, and that the remarks tell of */
    StringList remarks;
} Building;

/* Counts more things that were left out for this reason, which is borrowed. */
void passed_over_add(Arena *arena, PassedOverList *list, const char *what, int64_t count);
/* The same in the building's own list. */
void building_pass_over(Building *building, const char *what, int64_t count);

typedef struct {
    const char *name, *summary;
    const char *set;           /* the default */
    const OptionSpec *options; /* Building.options has been checked against them */
    bool takes_models, takes_where, takes_ref;
    bool (*make)(Building *building, Error *error);
} Recipe;

/* Ended by NULL. */
extern const Recipe *const recipe_table[];
extern const Recipe recipe_choice, recipe_paired;
extern const Recipe recipe_entities, recipe_graded;
extern const Recipe recipe_answers, recipe_corrupt;

/* NULL with a usage error that suggests the nearest name. */
const Recipe *recipe_require(const char *name, Error *error);
