/* Finds what bears on a fact, in the item's source or else in the corpus, and weighs it by rules. */
#pragma once

#include "assay/scorers/premises/premises.h"
#include "assay/scorers/scorer.h"
#include "assay/tasks/claim_list.h"

typedef struct {
    Arena *arena;
    const Item *item;
    const Searcher *searcher;
    PremiseList premises; /* of the source; none means that the corpus is searched */
    PremiseIndex *index;
} EvidenceSource;

/* The reason to decline the item, or NULL. */
const char *library_open(Arena *arena, const Item *item, const Searcher *searcher, EvidenceSource *library);
/* The source, or else the best passages for the text with their titles; "" if none is found. NULL on failure.
 */
const char *library_document(const EvidenceSource *library, const char *text, Error *error);

/* The text as a model is to judge it: a candidate's comes after its question. */
const char *library_hypothesis(Arena *arena, const Item *item, const char *text);

typedef struct {
    const char *premise; /* the sentences that were chosen; "" if nothing was found */
    double coverage;     /* how much of what the fact adds to its subject or question they hold, 0 to 1 */
    bool differs;        /* they speak of the same thing, with another number or a denial */
} FactEvidence;

/* Sets the claim's evidence too. `subject` may be NULL. */
bool library_find(const EvidenceSource *library, const char *subject, size_t most_words, Claim *claim,
                  FactEvidence *finding, Error *error);
