/* The objects of a JSON file, one at a time: JSON Lines, an array, or pretty-printed objects in a row. */
#pragma once

#include "assay/base/json.h"
#include "assay/formats/io/input.h"

/* Start with {.input = input, .name = the file's name}. */
typedef struct {
    Input *input;
    const char *name;
    int64_t line; /* where the last row starts, or where its fault is */
    size_t lone_surrogates;
    int64_t first_surrogate_line;
    int64_t list_number; /* how many arrays of rows have begun */

    bool in_array, in_outer_array, is_mid_line;
    size_t indent; /* of the line that the next row starts on */
} JsonRows;

/* Sets *row to the next object, or to NULL at the end. After an ERROR_INPUT, which names no place, the next
 * call goes on with the row after the bad one. Any other failure names its place and is final. */
bool json_rows_next(JsonRows *rows, Arena *arena, const cJSON **row, Error *error);
