/* What the query term faulty:RATER means. */
#pragma once

#include "assay/store/store.h"

/* Appends, in study order, the rows that `rate` counts as faulty by that rater. For FilterScope. */
bool faulty_find_rows(Store *store, Arena *arena, const char *rater, IntList *rows, Error *error);
