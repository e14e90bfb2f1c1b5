/* Reads and appends passages, and writes their inverted index a segment at a time. */
#include "assay/store/corpus.h"

#include "assay/base/strings.h"
#include "db.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* A segment's postings are gathered in memory, and this bounds them. */
enum { SEGMENT_PASSAGES = 1 << 17, SEGMENT_TERMS = 1 << 20 };

typedef struct {
    const char *term;
    Buffer list;
    int64_t count, listed_passage;
    uint32_t repeats; /* in the passage at hand */
} Postings;

struct CorpusWriter {
    Store *store;
    CorpusState state;
    int64_t indexed_count;
    Arena segment_arena, scratch;
    Map term_numbers;
    LIST(Postings) postings;
    Buffer lengths;
};

bool store_corpus_state(Store *store, CorpusState *state, Error *error) {
    *state = (CorpusState){0};
    if (store->version < CORPUS_VERSION)
        return true;
    sqlite3_stmt *row = db_query(store, "SELECT last_passage, digest FROM segment WHERE" VISIBLE("segment") "ORDER BY 1 DESC LIMIT 1", NO_VALUES);
    if (db_next(store, row))
        *state = (CorpusState){sqlite3_column_int64(row, 0), column_uid(row, 1)};
    sqlite3_reset(row);
    if (state->passage_count < 0 || state->passage_count > INT32_MAX)
        db_damaged(store, "the corpus has an impossible size");
    return db_check(store, error);
}

bool store_get_passage(Store *store, Arena *arena, int64_t number, Hit *passage, Error *error) {
    sqlite3_stmt *row = db_query(store, "SELECT uid, title, text, url, origin FROM passage WHERE id = ?1",
                                 VALUES(INT(number)));
    if (db_next(store, row))
        *passage = (Hit){.id = arena_string(arena, uid_text(column_uid(row, 0)).text),
                         .title = string_or(column_text(arena, row, 1), ""),
                         .text = string_or(column_text(arena, row, 2), ""),
                         .url = string_or(column_text(arena, row, 3), ""),
                         .origin = string_or(column_text(arena, row, 4), "")};
    else
        db_damaged(store, "a passage of the corpus is missing");
    sqlite3_reset(row);
    return db_check(store, error);
}

static void forget_segment(void *object) {
    CorpusWriter *writer = object;
    for (size_t i = 0; i < writer->postings.count; i++)
        buffer_free(&writer->postings.items[i].list);
    arena_free(&writer->segment_arena);
    arena_free(&writer->scratch);
    buffer_free(&writer->lengths);
    *writer = (CorpusWriter){
        .store = writer->store, .state = writer->state, .indexed_count = writer->state.passage_count};
}

CorpusWriter *corpus_writer_open(Store *store, Arena *arena, Error *error) {
    assert(store->batch);
    CorpusWriter *writer = ARENA_NEW(arena, CorpusWriter, 1);
    *writer = (CorpusWriter){.store = store};
    /* Hashes arrive in no order, so all of their index is in use at once. */
    db_script(store, "PRAGMA cache_size = -65536");
    if (!store_corpus_state(store, &writer->state, error))
        return NULL;
    writer->indexed_count = writer->state.passage_count;
    arena_defer(arena, forget_segment, writer);
    return writer;
}

static void index_passage(CorpusWriter *writer, const Hit *passage) {
    Arena *scratch = &writer->scratch;
    const StringList terms =
        search_terms(scratch, arena_printf(scratch, "%s\n%s", passage->title, passage->text));
    size_t *distinct = ARENA_NEW(scratch, size_t, terms.count), distinct_count = 0;
    for (size_t i = 0; i < terms.count; i++) {
        const char *term = terms.items[i];
        const size_t number = map_number(&writer->segment_arena, &writer->term_numbers, term, strlen(term));
        if (number == writer->postings.count)
            LIST_PUSH(&writer->segment_arena, &writer->postings,
                      (Postings){.term = arena_string(&writer->segment_arena, term),
                                 .listed_passage = writer->indexed_count});
        if (writer->postings.items[number].repeats++ == 0)
            distinct[distinct_count++] = number;
    }
    for (size_t i = 0; i < distinct_count; i++) {
        Postings *postings = &writer->postings.items[distinct[i]];
        const uint64_t distance = (uint64_t)(writer->state.passage_count - postings->listed_passage);
        buffer_add_varint(&postings->list, distance << 1 | (postings->repeats > 1));
        if (postings->repeats > 1)
            buffer_add_varint(&postings->list, postings->repeats);
        postings->listed_passage = writer->state.passage_count;
        postings->repeats = 0;
        postings->count++;
    }
    const size_t length = MIN(terms.count, (size_t)UINT16_MAX);
    buffer_add(&writer->lengths, (const uint8_t[]){(uint8_t)length, (uint8_t)(length >> 8)}, 2);
    arena_clear(scratch);
}

static int compare_terms(const void *a, const void *b) {
    return strcmp(((const Postings *)a)->term, ((const Postings *)b)->term);
}

bool corpus_writer_finish(CorpusWriter *writer, Error *error) {
    Store *store = writer->store;
    if (writer->state.passage_count == writer->indexed_count)
        return true;
    LIST_SORT(&writer->postings, compare_terms);
    bool ok = true;
    for (size_t i = 0; ok && i < writer->postings.count; i++) {
        const Postings *postings = &writer->postings.items[i];
        db_run(store, "INSERT INTO posting (after_passage, term, count, list) VALUES (?1, ?2, ?3, ?4)",
               VALUES(INT(writer->indexed_count), TEXT(postings->term), INT(postings->count),
                      BLOB(&postings->list)));
        ok = store_yield(store, error) && progress_advance(NULL, "", 0, 0, error);
    }
    if (ok)
        db_run(store, "INSERT INTO segment (last_passage, batch, digest, lengths) VALUES (?1, ?2, ?3, ?4)",
               VALUES(INT(writer->state.passage_count), INT(store->batch), UID(writer->state.digest),
                      BLOB(&writer->lengths)));
    forget_segment(writer);
    return ok && db_check(store, error);
}

bool corpus_writer_add(CorpusWriter *writer, const Hit *passage, bool *added, Error *error) {
    const Uid uid = search_passage_uid(passage->title, passage->text);
    *added = db_run(writer->store,
                    "INSERT INTO passage (id, uid, origin, url, title, text) VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
                    " ON CONFLICT (uid) DO NOTHING",
                    VALUES(INT(writer->state.passage_count + 1), UID(uid), TEXT(passage->origin),
                           TEXT(passage->url), TEXT(passage->title), TEXT(passage->text))) > 0;
    if (*added) {
        writer->state.passage_count++;
        writer->state.digest = uid_add_string(uid_add(writer->state.digest, &uid, sizeof uid), passage->url);
        index_passage(writer, passage);
    }
    const bool is_full = writer->state.passage_count - writer->indexed_count >= SEGMENT_PASSAGES ||
                         writer->postings.count >= SEGMENT_TERMS;
    return store_yield(writer->store, error) && (!is_full || corpus_writer_finish(writer, error));
}
