/* Choosing and ordering items, the same way for every command and screen. */
#pragma once

#include "assay/store/filter/filter.h"

/* {0} selects everything. */
typedef struct {
    const char *where;         /* a query, or NULL */
    const char *ref;           /* NULL means gold */
    const char *person, *task; /* whose work is:todo, is:skipped and is:flagged mean; NULL for anyone's */
    const char *shown_meta;    /* plan_shown_meta on a blind screen, else NULL */
} Selection;

/* For screens, which take the rows a step at a time with filter_step. NULL on failure. */
Filter *selection_open(Store *store, Arena *arena, const Selection *selection, Error *error);
/* All the rows, in study order. */
bool selection_rows(Store *store, Arena *arena, const Selection *selection, IntList *rows, Error *error);
/* The same, with the filter that filter_get_item needs in order to read them as selected. NULL on failure. */
const Filter *selection_find(Store *store, Arena *arena, const Selection *selection, IntList *rows,
                             Error *error);

/* Sorts by a field, by `text` or `english`, by `score:RATER` or by `spans:RATER`; a leading "-" reverses.
 * Numbers sort as numbers, text by its language's rules, and items without the value come last. Ties keep
 * their order. The filter is the one that found the rows, or NULL. */
bool selection_sort(Store *store, const Filter *filter, IntList *rows, const char *order,
                    const Progress *progress, Error *error);
