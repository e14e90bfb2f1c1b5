/* Searching for evidence: all that a scorer sees of a study's corpus, or of the web. */
#pragma once

#include "assay/base/hash.h"

enum { SEARCH_HIT_LIMIT = 1000 };

/* A passage that was found. No string is NULL; an absent one is "". */
typedef struct {
    const char *id; /* hashes the title and the text, so it is the same in every study */
    const char *title, *text, *url;
    const char *origin; /* the file that it was added from, or the web source's name */
    double score;       /* higher is better: BM25, a reranker's logit, or 1 / rank on the web */
} Hit;
typedef LIST(Hit) HitList;

/* Threads may share one. */
typedef struct {
    int64_t passage_count; /* in the study's corpus; 0 without one, when every search of it finds nothing */
    /* Sets `hits` to the k best passages, best first, in the arena. The query is plain words with no syntax,
     * and a passage need not have them all. Finding nothing is no failure. */
    bool (*search)(void *context, Arena *arena, const char *query, size_t k, HitList *hits, Error *error);
    /* How many of the corpus's passages have the term, which is one of search_terms. Answers are
     * remembered, so it is cheap to ask again. */
    int64_t (*frequency)(void *context, const char *term);
    void *context;
} Searcher;

/* What Hit.id spells. */
Uid search_passage_uid(const char *title, const char *text);
/* The text's terms as the corpus indexes them, in order and with repeats: text_index_tokens, unstemmed. */
StringList search_terms(Arena *arena, const char *text);
/* BM25's weight for a term in that many passages of so many. Always above 0. */
double search_weight(int64_t frequency, int64_t passage_count);
