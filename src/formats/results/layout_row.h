/* What a layout does to one row, before and after its fields are found. */
#pragma once

#include "formats/generic/columns.h"
#include "layout.h"

/* The row with its attachments, or its likeliest choice, in place. */
const cJSON *layout_prepare_row(const ResultLayout *layout, Arena *arena, const cJSON *row);
/* Lifts and drops metadata, and puts the source's passages in one list. */
void layout_tidy_columns(const ResultLayout *layout, Arena *arena, Columns *columns);
/* After any messages were read: a question or an output that is a record becomes text. */
void layout_settle_texts(const ResultLayout *layout, Arena *arena, Columns *columns);
/* Lists of lists of passages as one list, in which none is repeated. With `opens_texts`, a text that spells
 * such a list counts as it. */
const cJSON *layout_flatten_passages(Arena *arena, const cJSON *source, bool opens_texts);
/* Why the row is no item, or NULL; an empty answer is one, unless the call failed. `why` is what its messages
 * say of that, and `layout` may be NULL. */
const char *layout_explain_absence(const Reading *reading, Arena *arena, const cJSON *json,
                                   const ResultLayout *layout, const Columns *columns, const char *why);
/* The row with the layout's `nested` records put together again. */
const cJSON *layout_nest_row(const ResultLayout *layout, Arena *arena, const cJSON *row);
