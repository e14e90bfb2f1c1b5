/* What other readers need of the one for a user's own rows. */
#pragma once

#include "assay/base/map.h"
#include "assay/formats/io/sheet.h"
#include "columns.h"
#include "formats/results/layout.h"

/* The state of one file. {0} starts one of JSON. */
typedef struct {
    const Sheet *sheet;         /* NULL for JSON */
    const ResultLayout *layout; /* or NULL */
    const cJSON *document;      /* that the rows were taken from, or NULL */
    Map found_keys;             /* of --map, that are no ColumnField */
    bool is_described;
    bool was_found[FIELD_COUNT];
    /* "labels" holds spans in some files and tags in others, and only the whole file tells which. */
    bool is_surveyed, labels_have_ranges, labels_have_others;
} OwnRows;

/* Whether the row has a text under a name that the native format would keep as metadata. */
bool own_rows_claim(const cJSON *json);
/* Whether it has a context under one of the usual names other than "source", which often means an origin. */
bool own_rows_have_source(const cJSON *json);
/* `state` is an OwnRows. */
JsonRowReader own_rows_read;
/* Hands over each row of reading->source as JSON. `sheet` is NULL unless it is a table. */
bool own_rows_each(Reading *reading, const Sheet *sheet, JsonRowReader *read_row, void *state, Error *error);
/* Usage error for a field that is none. */
bool own_rows_check_map(const Options *map, Error *error);
/* After the last row: fails if a path of --map led nowhere in any. */
bool own_rows_check_found(const Reading *reading, const OwnRows *rows, Error *error);
/* For messages. */
const char *own_rows_list_columns(Arena *arena, const cJSON *json);
