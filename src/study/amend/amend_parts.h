/* What removing, renaming and undoing share. */
#pragma once

#include "assay/study/amend/amend.h"

typedef struct {
    Store *store;
    Arena *arena;
    const AmendRequest *request;
    AmendSummary *summary;
    Changes changes;
    int32_t step; /* for the new records */
    bool of_removal;
    const char *clash_remedy; /* if the change can give a set two items with one id; else NULL */
} AmendWork;

/* Lets `add` append its records within a batch, and applies them. */
bool amend_run(AmendWork *work, bool (*add)(AmendWork *work, Error *error), const Progress *progress,
               Error *error);
/* Change.what for the request. */
const char *amend_describe(Arena *arena, const AmendRequest *request);
/* Ends the name's present generation. `to` is NULL for a removal. */
bool amend_add_rename(const AmendWork *work, const char *subject, const char *from, const char *to,
                      Error *error);

/* Whoever has a verdict or a tag, or is named by a plan. */
bool amend_list_raters(const AmendWork *work, StringList *names, Error *error);
/* Each fails, suggesting the nearest, unless the study has exactly that name. */
bool amend_check_rater(const AmendWork *work, const char *name, Error *error);
bool amend_check_set(const AmendWork *work, const char *name, Error *error);
