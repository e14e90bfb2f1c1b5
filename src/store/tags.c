/* The index of tags: filling it, and listing its names and a person's steps. */
#include "assay/base/strings.h"
#include "tag_index.h"

#include <string.h>

/* Counting goes no further, so that the list of names is quick however many items are tagged. */
enum { COMMON_USES = 200 };

void tags_index(Store *store, int64_t row, const Verdict *verdict) {
    Arena arena = {0};
    const WrittenNames tags = verdict_tags(&arena, verdict);
    for (size_t i = 0; i < tags.count; i++)
        db_run(store, "INSERT OR IGNORE INTO tag VALUES (?1, ?2, ?3, ?4, ?5)",
               VALUES(INT(row), UID(verdict->uid), TEXT(tags.items[i].text), INT(tags.items[i].generation),
                      INT(store->batch)));
    arena_free(&arena);
}

bool store_get_renames(Store *store, Arena *arena, const char *subject, Renames *renames, Error *error) {
    RecordList records;
    if (!store_list_records(store, arena, RECORD_RENAME, &records, error))
        return false;
    *renames = renames_read(arena, &records, subject);
    return true;
}

Renames tags_renames(Store *store, Arena *arena) {
    Renames renames = {0};
    Error error;
    if (!store_get_renames(store, arena, RENAME_TAG, &renames, &error))
        db_fail(store, &error);
    return renames;
}

/* Jumps from name to name, without reading the items between. */
WrittenNames tags_written(Store *store, Arena *arena) {
    static const char next_name[] = "SELECT name, generation FROM tag WHERE name > ?1 ORDER BY 1, 2 LIMIT 1";
    static const char next_generation[] =
        "SELECT name, generation FROM tag WHERE name = ?1 AND generation > ?2 ORDER BY 2 LIMIT 1";
    WrittenNames names = {0};
    WrittenName last = {"", 0};
    for (const char *sql = next_name; sql;) {
        sqlite3_stmt *found = db_query(store, sql, VALUES(TEXT(last.text), INT(last.generation)));
        if (!db_next(store, found)) {
            sql = sql == next_name ? NULL : next_name;
            continue;
        }
        const WrittenName name = {string_or(column_text(arena, found, 0), ""), sqlite3_column_int(found, 1)};
        sqlite3_reset(found);
        if (sql == next_name ? strcmp(name.text, last.text) <= 0 : name.generation <= last.generation)
            db_damaged(store, "a tag cannot be read");
        last = name;
        LIST_PUSH(arena, &names, name);
        sql = next_generation;
    }
    return names;
}

bool store_get_tag_names(Store *store, Arena *arena, const Renames *renames, int64_t row, StringList *names,
                         Error *error) {
    *names = (StringList){0};
    sqlite3_stmt *found = db_query(
        store, "SELECT name, generation FROM tag t WHERE item = ?1 AND" TAG_IS_LIVE("t"), VALUES(INT(row)));
    while (db_next(store, found)) {
        const WrittenName name = {string_or(column_text(arena, found, 0), ""), sqlite3_column_int(found, 1)};
        strings_add_unique(arena, names, renames_resolve(renames, name));
    }
    LIST_SORT(names, string_compare);
    return db_check(store, error);
}

typedef struct {
    const char *name;
    int64_t uses;
} TagUse;

static int compare_uses(const void *a, const void *b) {
    const TagUse *first = a, *second = b;
    return first->uses != second->uses ? integer_compare(&second->uses, &first->uses)
                                       : strcmp(first->name, second->name);
}

bool store_list_tags(Store *store, Arena *arena, StringList *names, Error *error) {
    static const char count_uses[] =
        "SELECT count(*) FROM (SELECT 1 FROM tag t WHERE name = ?1 AND generation = ?2 AND" TAG_IS_LIVE(
            "t") "LIMIT ?3)";
    const Renames renames = tags_renames(store, arena);
    const WrittenNames written = tags_written(store, arena);
    LIST(TagUse) used = {0};
    Map numbers = {0};
    for (size_t i = 0; i < written.count; i++) {
        const WrittenName tag = written.items[i];
        const int64_t uses =
            db_integer(store, count_uses, VALUES(TEXT(tag.text), INT(tag.generation), INT(COMMON_USES)));
        if (uses == 0)
            continue;
        const char *name = renames_resolve(&renames, tag);
        const size_t number = map_number(arena, &numbers, name, strlen(name));
        if (number >= used.count)
            LIST_PUSH(arena, &used, (TagUse){name, 0});
        used.items[number].uses += uses;
    }
    LIST_SORT(&used, compare_uses);
    *names = (StringList){0};
    for (size_t i = 0; i < used.count; i++)
        LIST_PUSH(arena, names, used.items[i].name);
    return db_check(store, error);
}

bool store_tag_generation(Store *store, const char *name, int32_t *generation, Error *error) {
    *generation =
        (int32_t)db_integer(store, "SELECT max(generation) FROM tag WHERE name = ?1", VALUES(TEXT(name)));
    return db_check(store, error);
}

#define TAGGERS "SELECT DISTINCT name FROM rater WHERE task = '" NO_TASK "' AND" VISIBLE("rater")

bool store_list_taggers(Store *store, Arena *arena, StringList *people, Error *error) {
    sqlite3_stmt *found = db_query(store, TAGGERS "ORDER BY name", NO_VALUES);
    while (db_next(store, found))
        strings_add_unique(arena, people, string_or(column_text(arena, found, 0), ""));
    return db_check(store, error);
}

bool store_has_tags(Store *store) {
    return db_integer(store, "SELECT EXISTS (" TAGGERS ")", NO_VALUES);
}

bool store_field_is_tags(Store *store, const char *field) {
    return (string_equal(field, "tag") || string_equal(field, "tagged")) &&
           !db_integer(store, "SELECT 1 FROM facet WHERE field = 'meta.' || ?1 AND" VISIBLE("facet"), VALUES(TEXT(field)));
}

StringList store_field_values(Store *store, Arena *arena, const Item *item, const char *field) {
    if (!store_field_is_tags(store, field))
        return item_field_values(arena, item, field);
    const Renames renames = tags_renames(store, arena);
    StringList names;
    Error error;
    if (!store_get_tag_names(store, arena, &renames, item->row, &names, &error))
        db_fail(store, &error);
    return names;
}

const char *store_field_text(Store *store, Arena *arena, const Item *item, const char *field) {
    const StringList values = store_field_values(store, arena, item, field);
    return values.count ? strings_join(arena, &values, ", ") : NULL;
}

/* A step is undone whole, so one of its verdicts tells. */
bool store_last_tag_step(Store *store, Arena *arena, const char *person, bool undoable, const char **step,
                         Error *error) {
    /* clang-format off */
    static const char before[] =
        "SELECT step, EXISTS (SELECT 1 FROM verdict u WHERE u.item = v.item AND u.undoes = v.uid AND" VISIBLE("u") ")"
        " FROM verdict v INDEXED BY verdict_by_step WHERE rater = ?1 AND step < ?2 AND" VISIBLE("v")
        "ORDER BY step DESC LIMIT 1";
    /* clang-format on */
    *step = "~";
    for (bool goes_on = true; goes_on;) {
        const char *later = *step;
        sqlite3_stmt *found = db_query(store, before, VALUES(TEXT(person), TEXT(later)));
        *step = db_next(store, found) ? column_text(arena, found, 0) : NULL;
        goes_on = *step && undoable && sqlite3_column_int(found, 1) && strcmp(*step, later) < 0;
        sqlite3_reset(found);
    }
    return db_check(store, error);
}

bool store_list_tag_step(Store *store, Arena *arena, const char *person, const char *step, IntList *rows,
                         Error *error) {
    static const char sql[] = "SELECT DISTINCT item FROM verdict v INDEXED BY verdict_by_step WHERE rater = "
                              "?1 AND step = ?2 AND" VISIBLE("v") "ORDER BY item";
    db_gather(store, arena, db_query(store, sql, VALUES(TEXT(person), TEXT(step))), rows);
    return db_check(store, error);
}
