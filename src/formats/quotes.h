/* Spans that are given as quoted strings, and their places in an output. */
#pragma once

#include "assay/formats/reading.h"

/* Whether a list of spans has an entry without offsets: a string, or an object with only a "text". */
bool quotes_present(const cJSON *spans);

/* Gives each such entry of the "spans" in a verdict's JSON its offsets in the item. A span says how it was
 * found under "matched" and "placed", where that was not plain; quotes that are nowhere go to the verdict's
 * "unplaced". Each repair, choice and loss is noted. */
void quotes_place(const Reading *reading, Arena *arena, const Item *item, cJSON *verdict);
