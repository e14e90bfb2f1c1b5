/* What packing and merging share: the aliases, and the order of a person's steps. */
#pragma once

#include "assay/base/map.h"
#include "assay/store/store.h"

/* A pack holds no table of aliases. A verdict keeps its uid, so the study can tell whose it is, and the
 * pack's record names the plan, which knows the reference and the key. */
#define ALIAS_PREFIX "hidden-" /* and a number, which means nothing from one item to the next */
#define ALIAS_KEY ALIAS_PREFIX "key"
#define ALIAS_REF ALIAS_PREFIX "reference"
#define ALIAS_START ALIAS_PREFIX "facts"
#define ALIAS_TRAIL ALIAS_PREFIX "trail"
#define ALIAS_OTHER ALIAS_PREFIX "other" /* seen earlier, and not in the pack */

/* Appends to `names` what stands for the name in the field `key`, which may be nothing. */
typedef void Renamer(void *context, const char *key, const char *name, StringList *names);
/* Rewrites the fields that name the raters whom a person saw, in a copy. */
void seen_rename(Arena *arena, Verdict *verdict, Renamer *rename, void *context);

typedef struct {
    int64_t place; /* in the study that it comes from */
    int64_t row;   /* in the study that it goes to */
    Verdict verdict;
} Move;

/* Verdicts on their way between studies. Undo goes by the order of appending, across items, so they are
 * gathered item by item and then written in the order that they had. */
typedef struct {
    Arena arena;
    Store *from;
    LIST(Move) list;
} Moves;

/* Copies the verdict. */
bool moves_add(Moves *moves, int64_t from_row, int64_t to_row, const Verdict *verdict, Error *error);
/* Call it inside a batch. */
bool moves_write(Moves *moves, Store *to, Error *error);
