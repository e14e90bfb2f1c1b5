/* Where in a user's own sheets an entity or a context that an annotator added belongs. */
#pragma once

#include "assay/base/map.h"
#include "assay/store/store.h"

/* Set the store and the arena, and leave the rest zero. */
typedef struct {
    Store *store;
    Arena *arena;
    Headwords words;
    Map kin; /* by group and label: a row, or -1 */
} SheetKin;

/* The row of an item that came from a sheet, and has the addition's kind, language, culture and type, and
 * the label that the verdicts give it or else none. 0 if there is none, and for any other item. */
bool sheet_kin_find(SheetKin *kin, const Item *item, const VerdictList *verdicts, int64_t *row, Error *error);
/* The addition's cells by their columns' names, given the META_SHEET of its kin. */
cJSON *sheet_addition_cells(Arena *arena, const Item *item, const VerdictList *verdicts, const cJSON *sheet);
