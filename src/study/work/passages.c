/* Finds the passages for a question, or for a person's own query. */
#include "assay/study/work/passages.h"

#include "assay/base/strings.h"
#include "assay/store/corpus.h"
#include "assay/text/segment.h"
#include "work_state.h"

#include <string.h>

enum { QUESTION_DEPTH = 10, QUERY_DEPTH = 20, MOST_REFERENCES = 2 };
/* Over a rank of at most QUERY_DEPTH. Whole shares add up the same in any order. */
static const double FIRST_SHARE = 1e6;

/* Small words are slow to count, and "No, they are not" finds passages on anything. */
static void add_query(Arena *arena, PassageSearch *search, const Item *item, const char *answer) {
    const char *text = arena_printf(arena, "%s %s", string_or(item->question, ""), answer);
    const SegmentList content = text_content_words(arena, text, item->lang);
    StringList words = {0};
    for (size_t i = 0; i < content.count; i++)
        LIST_PUSH(arena, &words,
                  arena_copy(arena, text + content.items[i].start_byte,
                             (size_t)(content.items[i].end_byte - content.items[i].start_byte)));
    const bool has_small_words = words.count && words.count < text_words(arena, text, item->lang).count;
    strings_add_unique(arena, &search->queries, has_small_words ? strings_join(arena, &words, " ") : text);
}

PassageSearch passages_of_question(Arena *arena, const Item *item) {
    PassageSearch search = {.depth = QUESTION_DEPTH};
    add_query(arena, &search, item, "");
    for (size_t i = 0; i < item->candidates.count; i++)
        add_query(arena, &search, item, item->candidates.items[i].text);
    for (size_t i = 0; i < MIN(item->references.count, (size_t)MOST_REFERENCES); i++)
        add_query(arena, &search, item, item->references.items[i]);
    return search;
}

PassageSearch passages_of_query(Arena *arena, const char *query) {
    PassageSearch search = {.depth = QUERY_DEPTH};
    strings_add_unique(arena, &search.queries, query);
    return search;
}

/* Ids settle ties, since a file often has its candidates best first. */
static int compare_hits(const void *a, const void *b) {
    const Hit *first = a, *second = b;
    const int order = (first->score < second->score) - (first->score > second->score);
    return order ? order : strcmp(first->id, second->id);
}

bool passages_step(const Searcher *searcher, Arena *arena, PassageSearch *search, Error *error) {
    HitList hits, *found = &search->found;
    if (!searcher->search(searcher->context, arena, search->queries.items[search->asked++], search->depth,
                          &hits, error))
        return false;
    for (size_t i = 0; i < hits.count; i++) {
        size_t place = 0;
        while (place < found->count && !string_equal(found->items[place].id, hits.items[i].id))
            place++;
        if (place == found->count) {
            hits.items[i].score = 0;
            LIST_PUSH(arena, found, hits.items[i]);
        }
        found->items[place].score += round(FIRST_SHARE / (double)(i + 1));
    }
    LIST_SORT(found, compare_hits);
    return true;
}

bool work_searcher(Work *work, const Searcher **searcher, Error *error) {
    CorpusState corpus = {0};
    const bool ok =
        work->searcher ||
        (store_corpus_state(work->store, &corpus, error) &&
         (corpus.passage_count == 0 ||
          (work->searcher = store_open_searcher(work->store, &work->arena, corpus.passage_count, error))));
    *searcher = work->searcher;
    return ok;
}
