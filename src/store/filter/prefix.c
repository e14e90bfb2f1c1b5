/* Finds the texts with a word that starts so. FTS5 would merge the lists of all such words before it gave one
 * row, which takes a second for one letter among a million items, so they are read here in slices. */
#include "assay/base/strings.h"
#include "terms.h"

#include <string.h>

enum { SLICE_ENTRIES = 1 << 14, LONGEST_WORD_BYTE = 32768 /* FTS5 cuts them there */, MOST_ROWS = 1 << 28 };

/* The reading of one search table. */
typedef struct {
    uint8_t *bits; /* by row */
    int64_t last_row;
    char word[LONGEST_WORD_BYTE + 2]; /* where it goes on */
    int64_t after_row;                /* within that word, or 0 */
    bool has_rows, is_done;
} Reading;

struct Prefix {
    const char *start;
    Reading readings[SEARCH_TABLE_COUNT];
};

/* clang-format off */
#define SQL_OF(table, search, tokens) { \
    "SELECT max(id) FROM " table, \
    "SELECT doc, term FROM temp." tokens " WHERE term >= ?1 AND term < ?2 || x'F8'", \
    "SELECT rowid FROM " search " WHERE " search " MATCH '\"' || ?1 || '\"' AND rowid > ?2 ORDER BY rowid"}
/* clang-format on */

static const struct {
    const char *last_row, *from_word, *within_word;
} sql_of_table[] = {
    [SEARCH_ITEMS] = SQL_OF("item", "item_search", "item_tokens"),
    [SEARCH_SOURCES] = SQL_OF("shared_text", "source_search", "source_tokens"),
};

Prefix *prefix_open(Store *store, Arena *arena, const char *start) {
    Prefix *prefix = ARENA_NEW(arena, Prefix, 1);
    prefix->start = arena_string(arena, start);
    for (size_t table = 0; table < SEARCH_TABLE_COUNT; table++) {
        Reading *reading = &prefix->readings[table];
        reading->last_row = db_integer(store, sql_of_table[table].last_row, NO_VALUES);
        if ((uint64_t)reading->last_row > MOST_ROWS || strlen(start) > LONGEST_WORD_BYTE)
            return NULL;
        reading->bits = ARENA_NEW(arena, uint8_t, (size_t)reading->last_row / 8 + 1);
        memcpy(reading->word, start, strlen(start));
    }
    return prefix;
}

static bool has_row(const Reading *reading, int64_t row) {
    return row > 0 && row <= reading->last_row && reading->bits[row / 8] & 1 << row % 8;
}

/* Returns the last row of a full slice, with the statement still on it, or else 0. */
static int64_t read_slice(Store *store, sqlite3_stmt *entries, Reading *reading) {
    for (int count = 1; db_next(store, entries); count++) {
        const int64_t row = sqlite3_column_int64(entries, 0);
        reading->has_rows = true;
        if (row > 0 && row <= reading->last_row)
            reading->bits[row / 8] |= (uint8_t)(1 << row % 8);
        if (row > 0 && count >= SLICE_ENTRIES)
            return row;
    }
    return 0;
}

static void read_within_word(Store *store, SearchTable table, Reading *reading) {
    sqlite3_stmt *entries = db_query(store, sql_of_table[table].within_word,
                                     VALUES(TEXT(reading->word), INT(reading->after_row)));
    reading->after_row = read_slice(store, entries, reading);
    sqlite3_reset(entries);
    /* The least text that sorts after the word. */
    if (!reading->after_row)
        memcpy(reading->word + strlen(reading->word), "\x01", 2);
}

static void read_from_word(Store *store, SearchTable table, const char *start, Reading *reading) {
    Arena arena = {0};
    const char *first_word = arena_string(&arena, reading->word);
    search_expose_tokens(store);
    sqlite3_stmt *entries =
        db_query(store, sql_of_table[table].from_word, VALUES(TEXT(first_word), TEXT(start)));
    reading->after_row = read_slice(store, entries, reading);
    reading->is_done = !reading->after_row;
    const char *word = reading->is_done ? first_word : string_or(column_text(&arena, entries, 1), "");
    if (strcmp(word, first_word) < 0 || (!reading->is_done && strlen(word) > LONGEST_WORD_BYTE))
        db_damaged(store, "a word of the search index");
    else
        memcpy(reading->word, word, strlen(word) + 1);
    sqlite3_reset(entries);
    arena_free(&arena);
}

static bool is_read(const Prefix *prefix) {
    return prefix->readings[SEARCH_ITEMS].is_done && prefix->readings[SEARCH_SOURCES].is_done;
}

bool prefix_read(Store *store, Prefix *prefix) {
    for (SearchTable table = 0; table < SEARCH_TABLE_COUNT; table++) {
        Reading *reading = &prefix->readings[table];
        if (reading->after_row)
            read_within_word(store, table, reading);
        else if (!reading->is_done)
            read_from_word(store, table, prefix->start, reading);
    }
    return is_read(prefix);
}

void prefix_mark(Store *store, const Prefix *prefix, const RowWindow *window, bool *marks) {
    for (size_t i = 0; i < window->size; i++)
        marks[i] = has_row(&prefix->readings[SEARCH_ITEMS], window->first_row + (int64_t)i);
    if (is_read(prefix) && !prefix->readings[SEARCH_SOURCES].has_rows)
        return;
    Arena arena = {0};
    const int64_t *sources = window_sources(store, &arena, window);
    for (size_t i = 0; i < window->size; i++)
        marks[i] = marks[i] || has_row(&prefix->readings[SEARCH_SOURCES], sources[i]) ||
                   (!is_read(prefix) && sources[i] >= 0 &&
                    search_item_has_prefix(store, window->first_row + (int64_t)i, prefix->start));
    arena_free(&arena);
}
