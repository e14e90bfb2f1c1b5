/* The user's files, read for a recipe. */
#pragma once

#include "assay/study/exchange/build.h"

/* What Building.context points to. */
typedef struct {
    Store *store;
    const BuildRequest *request;
    BuildSummary *summary;
} Build;

/* Building.each_row. */
bool build_each_row(Building *building, PlainFiles plain, const char *key, RowVisitor *visit, void *state,
                    Error *error);
