/* What other readers need of the one for a user's own rows. */
#pragma once

#include "assay/formats/io/sheet.h"
#include "columns.h"

/* The state of one file. {0} starts one of JSON. */
typedef struct {
    const Sheet *sheet; /* NULL for JSON */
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
