/* Replaces people's names with p1, p2, ... in what is exported. */
#pragma once

#include "assay/store/store.h"
#include "mentions.h"

typedef struct {
    StringList people; /* the first is p1 */
    Mentions mentions;
    Uid salt;
    StringList kept_keys; /* of metadata that would otherwise be left out */
} Pseudonyms;

/* Numbers the people who have no number yet, at random, and keeps the list in the study, which must be open
 * for writing. An order worked out from names or ids could be worked out again by anyone who guesses them. */
bool pseudonyms_assign(Store *store, Arena *arena, Pseudonyms *pseudonyms, Error *error);

/* --- pseudonyms_apply.c. All rewrite in copies. --- */

/* A rater's pseudonym, or the name itself if it is no person's. */
const char *pseudonyms_rename(const Pseudonyms *pseudonyms, Arena *arena, const char *name);
/* Ids change too, since an imported verdict's is a hash of its rater's name. */
void pseudonyms_apply(const Pseudonyms *pseudonyms, Arena *arena, VerdictList *verdicts);
/* Its sets, id and metadata; of its texts, only one that was made up from a file's name. It needs its source.
 */
void pseudonyms_apply_to_item(const Pseudonyms *pseudonyms, Arena *arena, Item *item);
bool pseudonyms_apply_to_records(const Pseudonyms *pseudonyms, Store *store, Arena *arena,
                                 RecordList *records, Error *error);
/* The rewritten record of a table, by its rewritten name. Its body is NULL if there is none. */
bool pseudonyms_get_sheet(const Pseudonyms *pseudonyms, Store *store, Arena *arena, const char *table,
                          Record *record, Error *error);
