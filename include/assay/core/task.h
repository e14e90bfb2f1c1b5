/* What a task type must say about itself. The types are in the `tasks` layer; this shape is here so that
 * its neighbours can be handed one. */
#pragma once

#include "assay/core/verdict.h"

/* One question to a person about an item. With the item, the task and the person it names a slot. */
typedef struct {
    Uid of;
    const char *part;
    const char *stratum; /* what `plan` counts and can stratify it by, such as a word's type; or NULL */
} Unit;
typedef LIST(Unit) UnitList;

typedef struct {
    const Item *item;
    const Verdict *reference;     /* the reference's spans on the item, or NULL */
    LIST(const Verdict *) judged; /* the verdicts to be judged */
} UnitSource;

typedef struct {
    const char *name, *summary;
    unsigned kinds;       /* bit (1 << ItemKind) for each kind of item that it can be asked of */
    bool judges_verdicts; /* its units point at other raters' verdicts */
    const char
        *shown_meta; /* the metadata keys that its screen, filters and packs get, with spaces between */

    /* Checks an answered verdict beyond verdict_validate. Fails with ERROR_INPUT. */
    bool (*validate)(const Verdict *verdict, const Item *item, Error *error);
    /* Appends the item's units in reading order, those with one part together. NULL: the item is one unit. */
    void (*list_units)(Arena *arena, const UnitSource *source, UnitList *units);
    /* An answered verdict in a few words: "2 spans: conflict, baseless". */
    const char *(*describe)(Arena *arena, const Verdict *verdict);
} TaskType;
