/* Rows that were saved as one JSON document by pandas or the like. */
#pragma once

#include "assay/base/json.h"

/* The rows of a data frame that is written by column, by index or "split"; NULL for any other record. */
const cJSON *frame_rows(Arena *arena, const cJSON *record);
