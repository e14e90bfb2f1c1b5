/* Replaces people's names with p1, p2, ... in what is exported. */
#pragma once

#include "assay/store/store.h"

typedef struct {
    StringList people; /* the first is p1 */
    Uid salt;
} Pseudonyms;

/* Numbers the people who have no number yet, at random, and keeps the list in the study, which must be open
 * for writing. An order worked out from names or ids could be worked out again by anyone who guesses them. */
bool pseudonyms_assign(Store *store, Arena *arena, Pseudonyms *pseudonyms, Error *error);
/* Both rewrite in copies. Ids change too, since an imported verdict's is a hash of its rater's name. */
void pseudonyms_apply(const Pseudonyms *pseudonyms, Arena *arena, VerdictList *verdicts);
void pseudonyms_apply_to_records(const Pseudonyms *pseudonyms, Arena *arena, RecordList *records);
