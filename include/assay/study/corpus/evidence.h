/* Where a search looks: the study's corpus, the web sources in the user's config, and a reranker over them.
 * The options are SEARCH_OPTIONS. The web is reached only when `sources` names it. */
#pragma once

#include "assay/scorers/scorer.h"
#include "assay/store/store.h"

/* Checks the options, and pins the corpus as it is now. It is quick, and reaches nothing. */
bool evidence_settle(Store *store, Arena *arena, const Options *options, SearchScope *scope, Error *error);
/* scorer_configure, with the evidence settled first if the scorer searches. */
bool evidence_configure_scorer(Store *store, Arena *arena, const ScorerSpec *spec, Scorer *scorer,
                               Error *error);
/* Lasts as long as the arena, and borrows the store, which is NULL where there is no corpus. `threads` is the
 * reranker's, 0 for all. NULL on failure. */
const Searcher *evidence_open(Store *store, Arena *arena, const Options *options, const SearchScope *scope,
                              size_t threads, Error *error);
/* Sets the searcher of a scorer that searches, and does nothing for any other. */
bool evidence_attach(Store *store, Arena *arena, Scorer *scorer, Error *error);
