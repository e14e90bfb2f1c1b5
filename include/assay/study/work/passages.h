/* The passages of the study's corpus that a person reads while ranking. No scorer has a say in them. */
#pragma once

#include "assay/core/search.h"
#include "assay/study/work/work.h"

/* What a verdict's "visible" has once the person has been shown passages. */
#define VISIBLE_CORPUS "corpus"

/* Several queries whose hits are merged by reciprocal rank. It is done when `asked` is their count. */
typedef struct {
    StringList queries;
    size_t asked, depth;
    HitList found; /* best first, whatever the order of the queries */
} PassageSearch;

/* The question alone, and with each of its candidates and references. */
PassageSearch passages_of_question(Arena *arena, const Item *item);
PassageSearch passages_of_query(Arena *arena, const char *query);
/* Asks the next query. */
bool passages_step(const Searcher *searcher, Arena *arena, PassageSearch *search, Error *error);

/* The study's corpus as it was when first needed; *searcher is NULL if there is none. */
bool work_searcher(Work *work, const Searcher **searcher, Error *error);
