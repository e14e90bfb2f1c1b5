/* Gathers rows by a key, and makes one row of each group. */
#pragma once

#include "assay/base/map.h"
#include "layout.h"

typedef struct {
    const char *json; /* as text, which takes a tenth of the memory */
    const char *order;
    size_t place;
    const Source *source;
} JoinedRow;

typedef struct {
    const char *key;
    LIST(JoinedRow) rows;
    int64_t line; /* of its first row */
} JoinGroup;

/* Start with {.arena = arena, .layout = layout}. */
typedef struct {
    Arena *arena;
    const ResultLayout *layout;
    Map places;
    LIST(JoinGroup) groups;
} Join;

/* Adds a row of reading->source, at the line that is being read. */
void join_add(Join *join, const Reading *reading, Arena *scratch, const cJSON *row);
/* Adds the rows of the companion files that have a group's key. Where several files have it, the one whose
 * name is most like the main file's counts. */
bool join_add_companions(Join *join, Reading *reading, Error *error);
/* NULL on failure. */
const cJSON *join_row(const Join *join, Arena *arena, JoinGroup *group, Error *error);
