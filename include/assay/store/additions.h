/* The items that annotators added: see core/additions.h. */
#pragma once

#include "assay/core/additions.h"
#include "assay/store/store.h"

typedef struct {
    IntList standing, withdrawn; /* rows, each sorted */
} AddedRows;

/* What the person (NULL: anyone) has ever added. */
bool store_list_additions(Store *store, Arena *arena, const char *person, AddedRows *rows, Error *error);
/* Whether the sorted list has the row. */
bool added_rows_contain(const IntList *rows, int64_t row);
