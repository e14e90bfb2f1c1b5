/* Writes one rater's corrections into the cells of a sheet of entities or contexts. */
#pragma once

#include "assay/base/progress.h"
#include "assay/core/verdict.h"

typedef enum {
    CORRECTED_TEXT,
    CORRECTED_ENGLISH,
    CORRECTED_TYPE,
    CORRECTED_LABEL,
    CORRECTED_SENTIMENT,
    CORRECTED_COUNT
} CorrectedField;

/* What the rater would change in one item. */
typedef struct {
    const char *values[CORRECTED_COUNT]; /* NULL where it stays */
    const char *place;                   /* "food:12" */
    const char *text_column, *english_column, *lang, *target;
    bool is_context, is_labelled, repairs_mask;
} Correction;
typedef LIST(Correction) CorrectionList;

/* {0} with an arena and a rater is empty. */
typedef struct {
    Arena *arena;
    const char *rater;
    int64_t applied[CORRECTED_COUNT], masks;
    StringList disputed, shared, unplaced; /* the places of those that were left */
    StringList spellings;                  /* of the types, labels and sentiments that the sheets have */
} Corrections;

/* From everyone's verdicts on the item. The result is in the corrections' arena. */
Correction corrections_find(Corrections *corrections, const Item *item, const VerdictList *verdicts);
/* Call it for every row before any is changed, so that new values are spelt like the old. */
void corrections_note_spellings(Corrections *corrections, const StringList *columns, const cJSON *cells);
/* Changes a row's cells, given an entry for each of its items, and adds any column that is needed. */
void corrections_apply_to_row(Corrections *corrections, const CorrectionList *row, StringList *columns,
                              cJSON *cells, cJSON *origin);
/* For an item that is written to a plain table. */
Item corrections_apply_to_item(Corrections *corrections, Arena *arena, const Correction *correction,
                               const Item *item);
void corrections_report(const Corrections *corrections, const Progress *progress);
