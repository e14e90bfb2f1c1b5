/* Finds and counts items by their tags, and finds them by their notes. */
#include "tag_search.h"

#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "store/tag_index.h"

#include <string.h>

/* With more names than this, reading a window's tags is quicker than asking for each name. */
enum { MOST_SOUGHT_NAMES = 16, ROWS_AT_A_TIME = 4096 };

struct TagSearch {
    WrittenNames names;
    Map keys; /* of those names */
};

static Uid key_of(WrittenName name) {
    return uid_add_integer(uid_add_string((Uid){0}, name.text), name.generation);
}

static const char *fold(Arena *arena, const char *text) {
    return text_fold(arena, text, strlen(text));
}

TagSearch *tag_search_open(Store *store, Arena *arena, const Query *leaf) {
    TagSearch *search = ARENA_NEW(arena, TagSearch, 1);
    const Renames renames = tags_renames(store, arena);
    const WrittenNames written = tags_written(store, arena);
    StringList used = {0};
    Error error;
    if (!leaf->is_prefix && !store_list_tags(store, arena, &used, &error))
        db_fail(store, &error);
    const char *sought = leaf->is_prefix ? fold(arena, leaf->value + strspn(leaf->value, "#"))
                                         : tag_match(arena, &used, tag_tidy(arena, leaf->value));
    for (size_t i = 0; i < written.count; i++) {
        const char *name = renames_resolve(&renames, written.items[i]);
        if (leaf->is_prefix ? !string_starts(fold(arena, name), sought) : !string_equal(name, sought))
            continue;
        const Uid key = key_of(written.items[i]);
        map_put(arena, &search->keys, &key, sizeof key);
        LIST_PUSH(arena, &search->names, written.items[i]);
    }
    return search;
}

#define TAGS_BETWEEN                                                                                         \
    "SELECT item, name, generation FROM tag t WHERE item BETWEEN ?1 AND ?2 AND" TAG_IS_LIVE("t")

static WrittenName column_name(sqlite3_stmt *found) {
    return (WrittenName){string_or((const char *)sqlite3_column_text(found, 1), ""),
                         sqlite3_column_int(found, 2)};
}

void tag_search_mark(Store *store, const TagSearch *search, const RowWindow *window, bool *marks) {
    const Value first = INT(window->first_row), last = INT(window_last_row(window));
    if (search->names.count <= MOST_SOUGHT_NAMES) {
        for (size_t i = 0; i < search->names.count; i++) {
            const WrittenName name = search->names.items[i];
            window_mark_found(store, window,
                              db_query(store, TAGS_BETWEEN "AND name = ?3 AND generation = ?4",
                                       VALUES(first, last, TEXT(name.text), INT(name.generation))),
                              marks);
        }
        return;
    }
    sqlite3_stmt *found = db_query(store, TAGS_BETWEEN, VALUES(first, last));
    while (db_next(store, found)) {
        const uint64_t index = (uint64_t)sqlite3_column_int64(found, 0) - (uint64_t)window->first_row;
        const Uid key = key_of(column_name(found));
        if (index < window->size && map_find(&search->keys, &key, sizeof key))
            marks[index] = true;
    }
}

bool tags_count(Store *store, Arena *arena, const bool *is_wanted, int64_t last_row, const Progress *progress,
                ValueCounts *counts, Error *error) {
    Arena scratch = {0};
    const Renames renames = tags_renames(store, &scratch);
    Map numbers = {0};
    IntList counted_rows = {0}; /* for each tag, the last */
    bool ok = true;
    for (int64_t first_row = 1; ok && first_row <= last_row; first_row += ROWS_AT_A_TIME) {
        sqlite3_stmt *found =
            db_query(store, TAGS_BETWEEN "ORDER BY item",
                     VALUES(INT(first_row), INT(MIN(first_row + ROWS_AT_A_TIME - 1, last_row))));
        while (db_next(store, found)) {
            const int64_t row = sqlite3_column_int64(found, 0);
            if (row < 0 || row > last_row || !is_wanted[row])
                continue;
            const char *name = renames_resolve(&renames, column_name(found));
            const size_t number = map_number(&scratch, &numbers, name, strlen(name));
            if (number >= counted_rows.count) {
                LIST_PUSH(arena, counts, (ValueCount){arena_string(arena, name), 0});
                LIST_PUSH(&scratch, &counted_rows, 0);
            }
            counts->items[number].count += counted_rows.items[number] != row;
            counted_rows.items[number] = row;
        }
        ok = db_check(store, error) && progress_advance(progress, "Counting", 0, 0, error);
    }
    arena_free(&scratch);
    return ok && db_check(store, error);
}

struct NoteSearch {
    const char *phrase, *person, *task;
};

NoteSearch *note_search_open(Arena *arena, const StringList *tokens, bool is_prefix,
                             const FilterScope *scope) {
    NoteSearch *search = ARENA_NEW(arena, NoteSearch, 1);
    search->phrase = arena_printf(arena, " %s%s", strings_join(arena, tokens, " "), is_prefix ? "" : " ");
    if (scope->shown_meta) {
        search->person = arena_string(arena, string_or(scope->person, ""));
        search->task = arena_string(arena, scope->task);
    }
    return search;
}

void note_search_mark(Store *store, const NoteSearch *search, const RowWindow *window, bool *marks) {
    /* clang-format off */
    static const char sql[] =
        "SELECT n.item FROM note n CROSS JOIN verdict v ON v.id = n.verdict"
        " WHERE n.item BETWEEN ?1 AND ?2 AND instr(tokens, ?3)"
        " AND (?4 IS NULL OR v.rater = ?4 AND v.task = ?5)"
        " AND iif(v.task = '" NO_TASK "'," TAG_IS_LIVE("v") "," HEAD("v") ")";
    /* clang-format on */
    window_mark_found(store, window,
                      db_query(store, sql,
                               VALUES(INT(window->first_row), INT(window_last_row(window)),
                                      TEXT(search->phrase), TEXT(search->person), TEXT(search->task))),
                      marks);
}
