/* One item with its highlights, on standard output. */
#pragma once

#include "assay/store/store.h"

/* Highlights the spans of `rater`, or if it has none here, of the first rater that has. */
bool show_item(Store *store, int64_t row, const char *rater, Error *error);
