/* What the scores and labels of a rater have in common. */
#pragma once

#include "assay/store/store.h"

/* Whether no verdict of the rater that stands has a score below 0 or above 1 on the task. */
bool store_scores_are_shares(Store *store, const char *rater, const char *task, bool *are_shares,
                             Error *error);
/* Up to `most` of the rater's distinct labels on the task, whatever their case, from verdicts that stand. */
bool store_list_labels(Store *store, Arena *arena, const char *rater, const char *task, size_t most,
                       StringList *labels, Error *error);
