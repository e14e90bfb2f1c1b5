/* Where two texts differ, word by word. */
#pragma once

#include "assay/text/segment.h"

typedef struct {
    RangeList first, second; /* the runs of words that the other text lacks there */
    double shared;           /* the share of all their words that they have in common, from 0 to 1 */
} WordDifference;

/* By a longest common subsequence of the words; case and punctuation do not count. Of texts too long for
 * that, only the common start and end are found. `lang` may be NULL. */
WordDifference text_differing_words(Arena *arena, const char *first, const char *second, const char *lang);
