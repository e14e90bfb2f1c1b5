/* The rater `likeliest`: a run of MACE over people's answers, which knows when they have changed. */
#pragma once

#include "assay/store/store.h"

typedef enum {
    LIKELIEST_ABSENT,
    LIKELIEST_STALE,
    LIKELIEST_CURRENT /* also where the name is someone else's */
} LikeliestState;

/* Whether a query names the rater. Takes NULL. */
bool likeliest_is_in_query(const char *query);
/* Reads every item's verdicts, unless the rater is absent. */
bool likeliest_check(Store *store, LikeliestState *state, Error *error);
/* Estimates every task with labels that people share. Fails if there is none, and never was. */
bool likeliest_estimate(Store *store, const Progress *progress, Error *error);
