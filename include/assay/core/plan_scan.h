/* Walks the text of a plan's record, so that only the entries that are wanted need to be parsed. */
#pragma once

#include "assay/core/plan.h"

typedef struct {
    const char *text;
    const char *first; /* where the entries begin; NULL if none were found */
    const char *next;  /* what has not been walked */
} PlanScan;

/* An entry that has not been parsed. It borrows from the text. */
typedef struct {
    const char *text;
    size_t size;
    const char *uid;    /* its 32 digits, with no zero after them; or NULL */
    const char *people; /* the JSON of its "for"; or NULL */
} EntryText;

/* Borrows the text. */
PlanScan plan_scan_begin(const char *text);
/* False after the last entry, and at anything that json_write would not have written. */
bool plan_scan_next(PlanScan *scan, EntryText *entry);
/* The record's body without the entries that were walked. */
const char *plan_scan_rest(Arena *arena, const PlanScan *scan);

/* False only where entry_is_for would be. `quoted` is the person's name as json_write_string gives it. */
bool entry_text_may_be_for(const EntryText *entry, const char *quoted);
