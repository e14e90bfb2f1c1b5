/* What the scores of a rater have in common. */
#pragma once

#include "assay/store/store.h"

/* Whether no current run of the rater gave a score below 0 or above 1 on the task. */
bool store_scores_are_shares(Store *store, const char *rater, const char *task, bool *are_shares,
                             Error *error);
