/* A verdict's JSON form, shared by the native format, the store and the scorer protocol. */
#pragma once

#include "assay/core/verdict.h"

/* Appends one JSON object. What verdict_read makes of it is written as the same bytes again. */
void verdict_write(Buffer *buffer, const Verdict *verdict);

/* Reads one verdict, which borrows from `json`. Nothing is required here: `rater` and `task` may come
 * back NULL, though the task is told from the answer where that is plain. An `of` that is no verdict id
 * is taken as `of_rater`. An `id` that is no verdict id stays among the fields, as "given_id". A span's
 * quoted "text" stays in its `extra`. Checks shapes only, not offsets against a text. ERROR_INPUT. */
bool verdict_read(Arena *arena, const cJSON *json, Verdict *verdict, Error *error);

/* Checks the rater, the task and that every range lies inside its text. The item needs its source.
 * ERROR_INPUT. */
bool verdict_validate(const Verdict *verdict, const Item *item, Error *error);
