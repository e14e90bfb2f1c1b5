/* One fact about each of many items, read from the indexes and without their texts.
 *
 * `rows` are in study order. No query is open while progress is reported. */
#pragma once

#include "assay/store/filter/filter.h"

typedef struct {
    ClusterKeys keys; /* of what the output answers */
    bool is_output;   /* false for an item of any other kind */
} InputKeys;
/* Fills in one for each row. */
bool store_scan_inputs(Store *store, const IntList *rows, const Progress *progress, InputKeys *inputs,
                       Error *error);

/* A value that the item has in one of its memberships. */
typedef struct {
    size_t place; /* among the rows */
    size_t value;
} FieldEntry;

typedef struct {
    StringList values;        /* all in the study, as first imported, and one for those that differ in case */
    LIST(FieldEntry) entries; /* by place */
    bool has_lists;           /* some membership has several values */
} FieldScan;
/* For any field but `id`. Only the memberships that the filter matches count; it may be NULL. */
bool store_scan_field(Store *store, Arena *arena, const char *field, const Filter *filter,
                      const IntList *rows, const Progress *progress, FieldScan *scan, Error *error);

/* What the caller needs of an answer beyond its score. Less is quicker. */
typedef enum {
    DETAIL_WHOLE,
    DETAIL_SPAN_COUNT, /* a blank span for each hallucination will do */
    DETAIL_VALUE       /* its verdict_value, "higher_is" and "threshold"; all else may be another answer's */
} AnswerDetail;

/* Calls `take` with the verdicts_find of each row that has one. */
typedef struct {
    const char *task, *rater;
    AnswerDetail detail;
    void (*take)(void *context, size_t place, const Verdict *verdict);
    void *context;
} AnswerScan;
bool store_scan_answers(Store *store, const IntList *rows, const AnswerScan *scan, const Progress *progress,
                        Error *error);
