/* A study's corpus: passages that are only ever appended, and BM25 over them. */
#pragma once

#include "assay/core/search.h"
#include "assay/store/store.h"

typedef struct {
    int64_t passage_count;
    Uid digest; /* of every passage's title, text and address, in order; unset without any */
} CorpusState;

bool store_corpus_state(Store *store, CorpusState *state, Error *error);
/* The passage of that number, from 1 up to the count. Its score is 0. */
bool store_get_passage(Store *store, Arena *arena, int64_t number, Hit *passage, Error *error);

typedef struct CorpusWriter CorpusWriter;

/* Inside a batch, which publishes the passages or removes them. Lasts as long as the arena. NULL on
 * failure. */
CorpusWriter *corpus_writer_open(Store *store, Arena *arena, Error *error);
/* Appends the passage unless one with its title and text is there. Its id and score are not read. It calls
 * store_yield. */
bool corpus_writer_add(CorpusWriter *writer, const Hit *passage, bool *added, Error *error);
/* Indexes what is left. The batch must not be published unless this has succeeded. */
bool corpus_writer_finish(CorpusWriter *writer, Error *error);

/* Searches the corpus as it was when it had that many passages, whatever is added meanwhile. Lasts as long as
 * the arena, and borrows the store. Threads must take turns. NULL on failure. */
const Searcher *store_open_searcher(Store *store, Arena *arena, int64_t passage_count, Error *error);
