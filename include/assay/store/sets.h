/* Sets as wholes. */
#pragma once

#include "assay/store/store.h"

/* How many items are in the set of exactly this name. */
bool store_count_set(Store *store, const char *set, int64_t *count, Error *error);
