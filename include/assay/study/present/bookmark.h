/* Where a person left a study. It is theirs, so it is kept in their data directory and not in the study. */
#pragma once

#include "assay/study/present/views.h"

/* {0} is the top of the whole list. */
typedef struct {
    SavedView view;
    int64_t row; /* of the item in hand, or 0 */
    bool is_inspecting;
} Bookmark;

/* {0} if there is none, or if it is another study's that had this path. */
Bookmark bookmark_load(Store *store, Arena *arena, const char *person);
/* A bookmark that cannot be written is no loss of work, so nothing is reported. */
void bookmark_save(Store *store, const char *person, const Bookmark *bookmark);
