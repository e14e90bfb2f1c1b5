/* Gives a pack a small corpus: the passages that the study's has on the questions to be ranked. */
#include "assay/store/corpus.h"
#include "assay/study/work/passages.h"
#include "pack_state.h"

static bool is_ranked(const Packing *packing, const PackItem *item) {
    for (size_t i = 0; i < item->turns.count; i++)
        if (packing->tasks.items[item->turns.items[i].task].type->shows_trails)
            return true;
    return false;
}

static bool add_question(const Packing *packing, Arena *arena, const Searcher *searcher, CorpusWriter *writer,
                         int64_t row, Error *error) {
    Item item;
    if (!store_get_item(packing->store, arena, row, ITEM_BRIEF, &item, error))
        return false;
    PassageSearch search = passages_of_question(arena, &item);
    bool ok = true, added = false;
    while (ok && search.asked < search.queries.count)
        ok = passages_step(searcher, arena, &search, error);
    for (size_t i = 0; ok && i < search.found.count; i++) {
        search.found.items[i].origin = ""; /* a file is often named for a model */
        ok = corpus_writer_add(writer, &search.found.items[i], &added, error);
    }
    return ok;
}

bool pack_passages(const Packing *packing, Error *error) {
    CorpusState corpus;
    IntList rows = {0};
    for (size_t i = 0; i < packing->items.count; i++)
        if (is_ranked(packing, &packing->items.items[i]))
            LIST_PUSH(packing->arena, &rows, packing->items.items[i].row);
    if (!store_corpus_state(packing->store, &corpus, error))
        return false;
    if (corpus.passage_count == 0 || rows.count == 0)
        return true;
    Arena arena = {0}, scratch = {0};
    const Searcher *searcher = store_open_searcher(packing->store, &arena, corpus.passage_count, error);
    CorpusWriter *writer = searcher ? corpus_writer_open(packing->pack, &arena, error) : NULL;
    bool ok = writer != NULL;
    for (size_t i = 0; ok && i < rows.count; i++, arena_clear(&scratch))
        ok =
            progress_advance(packing->progress, "Packing evidence", (int64_t)i, (int64_t)rows.count, error) &&
            add_question(packing, &scratch, searcher, writer, rows.items[i], error);
    ok = ok && corpus_writer_finish(writer, error);
    arena_free(&scratch);
    arena_free(&arena);
    return ok;
}
