/* Ranks the corpus by BM25, exactly: every posting of every term of the query is counted. */
#include "assay/store/corpus.h"
#include "assay/text/normalize.h"
#include "db.h"

#include <string.h>

#define BM25_K1 1.2F
#define BM25_B 0.75F

typedef struct {
    Searcher searcher;
    Store *store;
    Arena *arena;
    Map frequencies;
    /* Both by the passage's number, from 1. */
    float *dampers; /* what BM25 adds to a term's count in the divisor */
    float *scores;  /* zero between searches */
} Index;

typedef struct {
    int64_t number;
    float score;
} Ranked;

/* Nothing is allocated on the word of a number in the file, which may be anything. */
static bool read_lengths(Index *index, Error *error) {
    Store *store = index->store;
    const int64_t count = index->searcher.passage_count;
    Buffer lengths = {0};
    sqlite3_stmt *row =
        db_query(store, "SELECT lengths FROM segment WHERE last_passage <= ?1 ORDER BY last_passage",
                 VALUES(INT(count)));
    while (db_next(store, row))
        if (sqlite3_column_blob(row, 0))
            buffer_add(&lengths, sqlite3_column_blob(row, 0), (size_t)sqlite3_column_bytes(row, 0));
    if (lengths.size != 2 * (size_t)count)
        db_damaged(store, "the corpus's index does not cover its passages");
    const bool ok = db_check(store, error);
    if (ok) {
        const uint8_t *bytes = (const uint8_t *)buffer_string(&lengths);
        double total = 0;
        index->dampers = ARENA_NEW(index->arena, float, (size_t)count + 1);
        index->scores = ARENA_NEW(index->arena, float, (size_t)count + 1);
        for (int64_t i = 1; i <= count; i++, bytes += 2) {
            index->dampers[i] = (float)(bytes[0] | bytes[1] << 8);
            total += index->dampers[i];
        }
        const float slope = BM25_K1 * BM25_B * (float)((double)count / MAX(total, 1));
        for (int64_t i = 1; i <= count; i++)
            index->dampers[i] = BM25_K1 * (1 - BM25_B) + slope * index->dampers[i];
    }
    buffer_free(&lengths);
    return ok;
}

/* A failure stays with the store, and the next search reports it. */
static int64_t count_passages(void *context, const char *term) {
    Index *index = context;
    const int64_t *known = map_find_string(&index->frequencies, term);
    if (known || index->searcher.passage_count == 0)
        return known ? *known : 0;
    const int64_t count =
        db_integer(index->store, "SELECT sum(count) FROM posting WHERE term = ?1 AND after_passage < ?2",
                   VALUES(TEXT(term), INT(index->searcher.passage_count)));
    const int64_t possible = CLAMP(count, 0, index->searcher.passage_count);
    if (!index->store->has_failed)
        *map_put_string(index->arena, &index->frequencies, term) = possible;
    return possible;
}

static inline uint64_t read_varint(const uint8_t **at, const uint8_t *end) {
    uint64_t number = 0;
    for (int shift = 0; *at < end && shift < 35; shift += 7) {
        const uint8_t byte = *(*at)++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

static void add_postings(const Index *index, sqlite3_stmt *row, float weight) {
    uint64_t number = (uint64_t)sqlite3_column_int64(row, 0);
    const uint64_t last = (uint64_t)index->searcher.passage_count;
    const uint8_t *at = sqlite3_column_blob(row, 1);
    for (const uint8_t *end = at ? at + sqlite3_column_bytes(row, 1) : NULL; at != end;) {
        const uint64_t step = read_varint(&at, end);
        const float repeats = step & 1 ? (float)(int64_t)read_varint(&at, end) : 1;
        number += step >> 1;
        if (number == 0 || number > last) {
            db_damaged(index->store, "the corpus's index names a passage that is not there");
            return;
        }
        index->scores[number] += weight * repeats / (repeats + index->dampers[number]);
    }
}

static void add_term(Index *index, const char *term) {
    const int64_t count = index->searcher.passage_count;
    const float weight = (float)search_weight(count_passages(index, term), count) * (BM25_K1 + 1);
    sqlite3_stmt *row = db_query(
        index->store, "SELECT after_passage, list FROM posting WHERE term = ?1 AND after_passage < ?2",
        VALUES(TEXT(term), INT(count)));
    while (db_next(index->store, row))
        add_postings(index, row, weight);
}

/* Scripts without spaces are indexed by pairs of letters, so a word of one letter is found by every pair that
 * starts with it, and those weigh as one term. */
static void add_letter(Index *index, Arena *arena, const char *letter) {
    const int64_t count = index->searcher.passage_count;
    const Value values[] = {TEXT(letter), TEXT(arena_printf(arena, "%s\xFF", letter)), INT(count)};
#define STARTING " FROM posting WHERE term >= ?1 AND term < ?2 AND after_passage < ?3"
    const int64_t frequency =
        db_integer(index->store, "SELECT sum(count)" STARTING, values, COUNT_OF(values));
    const float weight = (float)search_weight(CLAMP(frequency, 0, count), count) * (BM25_K1 + 1);
    sqlite3_stmt *row =
        db_query(index->store, "SELECT after_passage, list" STARTING, values, COUNT_OF(values));
    while (db_next(index->store, row))
        add_postings(index, row, weight);
}

/* The letter at the end of a longer run is no word of its own: the pair before it has it too. */
static bool is_lone_letter(Arena *arena, const StringList *terms, size_t i) {
    const char *term = terms->items[i];
    const size_t size = strlen(term), before = i ? strlen(terms->items[i - 1]) : 0;
    return (uint8_t)term[0] >= 0x80 && size <= 4 &&
           !(before > size && strcmp(terms->items[i - 1] + before - size, term) == 0) &&
           text_search_phrase(arena, term).last_is_prefix;
}

/* Of equal scores, the passage that was added first wins. Leaves the scores at zero. */
static size_t take_best(const Index *index, Ranked *best, size_t k) {
    size_t count = 0;
    float floor = 0;
    for (int64_t number = 1; number <= index->searcher.passage_count; number++) {
        const float score = index->scores[number];
        if (!(score > floor))
            continue;
        size_t place = count < k ? count++ : k - 1;
        for (; place > 0 && best[place - 1].score < score; place--)
            best[place] = best[place - 1];
        best[place] = (Ranked){number, score};
        floor = count == k ? best[k - 1].score : 0;
    }
    memset(index->scores, 0, ((size_t)index->searcher.passage_count + 1) * sizeof(float));
    return count;
}

static bool search(void *context, Arena *arena, const char *query, size_t k, HitList *hits, Error *error) {
    Index *index = context;
    *hits = (HitList){0};
    k = MIN(k, (size_t)SEARCH_HIT_LIMIT);
    if (index->searcher.passage_count == 0 || k == 0)
        return true;
    const StringList terms = search_terms(arena, query);
    Map seen = {0};
    for (size_t i = 0; i < terms.count; i++) {
        if ((*map_put_string(arena, &seen, terms.items[i]))++)
            continue;
        if (is_lone_letter(arena, &terms, i))
            add_letter(index, arena, terms.items[i]);
        else
            add_term(index, terms.items[i]);
    }
    Ranked *best = ARENA_NEW(arena, Ranked, k);
    const size_t count = take_best(index, best, k);
    bool ok = db_check(index->store, error);
    for (size_t i = 0; ok && i < count; i++) {
        Hit hit = {0};
        ok = store_get_passage(index->store, arena, best[i].number, &hit, error);
        hit.score = best[i].score;
        LIST_PUSH(arena, hits, hit);
    }
    return ok;
}

const Searcher *store_open_searcher(Store *store, Arena *arena, int64_t passage_count, Error *error) {
    Index *index = ARENA_NEW(arena, Index, 1);
    *index =
        (Index){.searcher = {passage_count, search, count_passages, index}, .store = store, .arena = arena};
    return passage_count == 0 || read_lengths(index, error) ? &index->searcher : NULL;
}
