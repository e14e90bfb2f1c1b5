/* Spans that are given as quoted strings, and their places in an output. */
#pragma once

#include "assay/core/item.h"

/* Whether a list of spans has an entry without offsets: a string, or an object with only a "text". */
bool quotes_present(const cJSON *spans);

/* Gives each such entry of the "spans" in a verdict's JSON its offsets in the item. A span says how it was
 * found under "matched" and "placed", where that was not plain; quotes that are nowhere go to the verdict's
 * "unplaced". Gives a static remark for each repair, choice and loss. */
StringList quotes_place(Arena *arena, const Item *item, cJSON *verdict);
