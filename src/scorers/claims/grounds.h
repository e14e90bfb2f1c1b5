/* Finds what bears on a fact, in the item's source or else in the corpus, and weighs it by rules. */
#pragma once

#include "assay/core/claims.h"
#include "assay/scorers/premises.h"
#include "assay/scorers/scorer.h"

typedef struct {
    Arena *arena;
    const Item *item;
    const Searcher *searcher;
    PremiseList premises; /* of the source; none means that the corpus is searched */
    PremiseIndex *index;
} Library;

/* The reason to decline the item, or NULL. */
const char *library_open(Arena *arena, const Item *item, const Searcher *searcher, Library *library);
/* The source, or else the best passages for the text with their titles; "" if none is found. NULL on failure.
 */
const char *library_document(const Library *library, const char *text, Error *error);

/* The text as a model is to judge it: a candidate's comes after its question. */
const char *library_hypothesis(Arena *arena, const Item *item, const char *text);

typedef struct {
    const char *premise; /* the sentences that were chosen; "" if nothing was found */
    double coverage;     /* how much of what the fact adds to its subject or question they hold, 0 to 1 */
    bool differs;        /* they speak of the same thing, with another number or a denial */
} Finding;

/* Sets the claim's evidence too. `subject` may be NULL. */
bool library_find(const Library *library, const char *subject, size_t most_words, Claim *claim,
                  Finding *finding, Error *error);
