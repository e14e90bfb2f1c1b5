/* Which column of a user's own row holds which field: by its usual names, or by a path from --map. */
#pragma once

#include "assay/formats/sheet.h"

typedef enum {
    FIELD_ID,
    FIELD_SET,
    FIELD_LANG,
    FIELD_QUESTION,
    FIELD_SOURCE,
    FIELD_OUTPUT,
    FIELD_REFERENCES,
    FIELD_CANDIDATES,
    FIELD_PROMPT,
    FIELD_SPANS,
    FIELD_COUNT
} Field;

/* As --map and the native format spell it. */
const char *field_name(Field field);
/* The field that a column's name usually means, or FIELD_COUNT. */
Field field_of_column(Arena *arena, const char *name);

typedef struct {
    const char *path[FIELD_COUNT];   /* NULL where the row has no such column */
    const cJSON *value[FIELD_COUNT]; /* NULL also where it is null */
    bool is_mapped[FIELD_COUNT];
    cJSON *rest; /* an object with what no field took, and what was mapped to meta.KEY */
} Columns;

/* Usage error for a field that is none. */
bool columns_check_map(const Options *map, Error *error);
/* Two columns with an equal claim to a field are a failure that asks for --map. */
bool columns_assign(const Reading *reading, Arena *arena, const cJSON *row, Columns *columns, Error *error);
/* Whether a path starts at the column of this name. */
bool path_starts_at(Arena *arena, const char *path, const char *column);

/* In these two, `sheet` is NULL for a row of JSON. */
/* The list that is written into a cell, or else the value as it is, which may be NULL. */
const cJSON *columns_unpack(const Sheet *sheet, Arena *arena, const cJSON *value, Field field);
/* All fields but the spans, and the rest as metadata. ERROR_INPUT. */
bool columns_read_item(const Sheet *sheet, Arena *arena, const Columns *columns, Item *item, Error *error);
