/* A wide table: one row holds several systems' outputs, in columns such as answer_a and answer_b. */
#pragma once

#include "assay/base/json.h"
#include "assay/base/options.h"

typedef struct {
    const char *system;
    /* The shared columns and the system's own, without its name: "output", "model", "context", ... */
    cJSON *row;
    StringList own; /* the names in `row` of the columns that are this system's alone, but for its output */
} SystemRow;
typedef LIST(SystemRow) SystemRows;

/* Empty unless the row is wide, by its names or by `--map output.SYSTEM=PATH`. */
SystemRows wide_split(Arena *arena, const cJSON *row, const Options *map);
