/* Finding items: queries over the study's indexes, and the fields that they can name. */
#pragma once

#include "assay/core/query.h"
#include "assay/store/store.h"

/* What a query is read against. {0} will do. */
typedef struct {
    const char *ref;           /* for missed: and spurious:; NULL means gold */
    const char *person, *task; /* for is:todo, is:skipped and is:flagged; NULL means anyone, and any task */
    bool follows_plans;        /* is:todo is what the plans still ask for, if there are any */
    /* For a blind task: the only metadata keys allowed. Raters other than `person` are then refused too. */
    const StringList *shown_meta;
    bool is_interactive; /* no step may be long, even where that makes the whole search longer */
    /* For faulty:RATER, since it takes the reports to read a verdict so. Without it there is no such term. */
    bool (*find_faulty)(Store *store, Arena *arena, const char *rater, IntList *rows, Error *error);
} FilterScope;

typedef struct Filter Filter;

/* Checks the query's fields and raters against the study. The filter lives in the arena, and covers the
 * items that are there now. NULL on failure. */
Filter *filter_open(Store *store, Arena *arena, const Query *query, const FilterScope *scope, Error *error);
/* Appends the next matching rows in study order, perhaps none, within a few milliseconds. */
bool filter_step(Filter *filter, Arena *arena, IntList *rows, Error *error);
bool filter_is_done(const Filter *filter);
/* store_get_item with only the memberships that the query matches, so that an item found by `model:m2`
 * counts, shows and is exported as m2's. The filter may be NULL. */
bool filter_get_item(Store *store, const Filter *filter, Arena *arena, int64_t row, ItemDetail detail,
                     Item *item, Error *error);

/* The fields to filter, sort and group by: id, set, kind, lang, then the metadata keys, each written bare
 * unless something else has that name. */
bool store_list_fields(Store *store, Arena *arena, StringList *fields, Error *error);
/* An unknown field is an error that suggests the nearest. */
bool store_check_field(Store *store, const char *field, Error *error);

/* Up to `most` of the values that the field (not `id`) has anywhere in the study, in alphabetical order. */
bool store_list_values(Store *store, Arena *arena, const char *field, size_t most, StringList *values,
                       Error *error);

typedef struct {
    const char *value;
    int64_t count;
} ValueCount;
typedef LIST(ValueCount) ValueCounts;
/* How many of the rows that the filter found have each value of the field (not `id`), the commonest first. It
 * has read `rows` before it first reports progress, and has no query open when it does. */
bool store_count_values(Store *store, Arena *arena, const char *field, const Filter *filter,
                        const IntList *rows, const Progress *progress, ValueCounts *counts, Error *error);
