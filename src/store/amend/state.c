/* Keeps a study's amendments at hand, and applies a batch's new ones to all that is stored. */
#include "amending.h"

#include "assay/base/strings.h"

#include <assert.h>
#include <stdlib.h>

#define RENAMES_OF_NO_TAG                                                                                    \
    " FROM record WHERE kind = '" RECORD_RENAME "' AND name < '" RENAME_TAG ":' AND" VISIBLE("record")
#define REMOVALS " FROM record WHERE kind = '" RECORD_REMOVAL "' AND" VISIBLE("record")

static int64_t find_last_record(Store *store) {
    if (store->version < MEMBERSHIP_VERSION)
        return 0;
    return db_integer(store,
                      "SELECT max(id) FROM (SELECT id" RENAMES_OF_NO_TAG "UNION ALL SELECT id" REMOVALS ")",
                      NO_VALUES);
}

/* With a `mark`, only those that it lists. */
static Amendments load(Store *store, Arena *arena, int64_t last_record, const StringList *mark) {
    RecordList records = {0};
    sqlite3_stmt *found = db_query(
        store, "SELECT name, version, body, uid" RENAMES_OF_NO_TAG "AND id <= ?1 ORDER BY name, version, uid",
        VALUES(INT(last_record)));
    while (db_next(store, found))
        if (!mark || strings_contain(mark, uid_text(column_uid(found, 3)).text))
            LIST_PUSH(arena, &records,
                      (Record){RECORD_RENAME, string_or(column_text(arena, found, 0), ""),
                               CLAMP(sqlite3_column_int(found, 1), 1, INT32_MAX - 2),
                               column_object(store, arena, found, 2)});
    return amendments_read(arena, &records);
}

void amending_free(Store *store) {
    if (store->amending)
        arena_free(&store->amending->arena);
    free(store->amending);
    store->amending = NULL;
}

void amending_reset(Store *store) {
    amending_free(store);
    store->amending = memory_new(1, sizeof(Amending));
    store->amending->last_known_record = find_last_record(store);
    store->holds_slice = false;
}

Amending *amending_get(Store *store) {
    Amending *amending = store->amending;
    /* Amendments come in batches, and those run one at a time. */
    const int64_t last = amending->is_loaded ? amending->last_record : find_last_record(store);
    amending->is_loaded = store->batch != 0;
    if (last != amending->last_record) {
        amending->last_record = last;
        amending->all = load(store, &amending->arena, last, NULL);
        amending->known = store->batch || amending->last_known_record == last
                              ? amending->all
                              : load(store, &amending->arena, amending->last_known_record, NULL);
        amending->has_keys = db_integer(store, "SELECT 1" REMOVALS, NO_VALUES);
    }
    return last ? amending : NULL;
}

const Amendments *store_amendments(Store *store) {
    const Amending *amending = amending_get(store);
    return amending ? &amending->all : NULL;
}

const cJSON *store_mark_amendments(Store *store, Arena *arena) {
    cJSON *mark = json_new_array(arena);
    sqlite3_stmt *found = db_query(store, "SELECT uid" RENAMES_OF_NO_TAG "ORDER BY uid", NO_VALUES);
    while (db_next(store, found))
        cJSON_AddItemToArray(mark, cJSON_CreateString(uid_text(column_uid(found, 0)).text));
    return json_first(mark) ? mark : NULL;
}

bool store_amendments_at(Store *store, Arena *arena, const cJSON *mark, Amendments *amendments,
                         Error *error) {
    const StringList known = json_strings(arena, mark);
    *amendments = load(store, arena, INT64_MAX, &known);
    return db_check(store, error);
}

static void index_keys(Store *store, const Record *record) {
    JSON_EACH(member, json_get(record->body, "keys")) {
        Uid key;
        if (uid_parse(cJSON_GetStringValue(member), &key))
            db_run(store, "INSERT OR IGNORE INTO removed_key VALUES (?1, ?2, ?3)",
                   VALUES(UID(key), TEXT(record->name), INT(store->batch)));
    }
}

/* The record that undoes a removal does not say of what, so the first version is asked. */
static bool removes_verdicts(Store *store, const char *name) {
    return db_integer(store,
                      "SELECT 1" REMOVALS "AND name = ?1 AND json_extract(body, '$.rater') IS NOT NULL",
                      VALUES(TEXT(name)));
}

void amending_note_record(Store *store, const Record *record) {
    assert(store->batch);
    Amending *amending = store->amending;
    const bool is_removal = string_equal(record->kind, RECORD_REMOVAL);
    const bool is_of_items =
        is_removal ? !removes_verdicts(store, record->name) : string_starts(record->name, RENAME_SET ":");
    if (is_removal)
        index_keys(store, record);
    amending->is_loaded = false;
    amending->items_are_stale |= is_of_items;
    amending->verdicts_are_stale |= !is_of_items;
    amending->totals_are_stale = true;
}

bool amending_touch(Store *store, int64_t batch) {
    const bool is_older = store->batch && batch != store->batch;
    /* A sweep could not take that back, so it must be committed with the batch's end or never. */
    store->holds_slice |= is_older;
    store->amending->totals_are_stale |= store->batch != 0;
    return is_older;
}

bool amending_has_key(Store *store, Uid key) {
    static const char sql[] =
        "SELECT 1 FROM removed_key k WHERE key = ?1 AND" VISIBLE("k") "AND NOT EXISTS (SELECT 1" REMOVALS
                                                                      "AND name = k.removal AND version > 1)";
    return store->amending->has_keys && db_integer(store, sql, VALUES(UID(key)));
}

bool store_list_written_rows(Store *store, Arena *arena, IntList *rows, Error *error) {
    static const char sql[] = "SELECT id FROM item WHERE" VISIBLE("item") "ORDER BY id";
    db_gather(store, arena, db_query(store, sql, NO_VALUES), rows);
    return db_check(store, error);
}

static bool amend_rows(Store *store, Amending *amending, const Progress *progress, Error *error) {
    const bool of_items = amending->items_are_stale, of_verdicts = amending->verdicts_are_stale;
    Arena arena = {0};
    IntList rows = {0};
    bool ok = !(of_items || of_verdicts) || store_list_written_rows(store, &arena, &rows, error);
    amending->items_are_stale = amending->verdicts_are_stale = false;
    for (size_t i = 0; ok && i < rows.count; i++) {
        if (of_items)
            amend_item_row(store, rows.items[i]);
        if (of_verdicts)
            amend_verdict_rows(store, rows.items[i]);
        ok = store_yield(store, error) &&
             progress_advance(progress, "Applying changes", (int64_t)i, (int64_t)rows.count, error);
    }
    arena_free(&arena);
    return ok;
}

bool store_apply_amendments(Store *store, const Progress *progress, AmendEffect *effect, Error *error) {
    Amending *amending = store->amending;
    if (amending->totals_are_stale && amending_get(store)) {
        if (!amend_rows(store, amending, progress, error))
            return false;
        store->holds_slice |= db_integer(store, "SELECT 1 FROM item WHERE batch != own_batch()", NO_VALUES);
        amend_facets(store);
        amend_raters(store);
        amend_records(store, NULL);
    }
    amending->totals_are_stale = false;
    if (effect)
        *effect = amending->effect;
    return db_check(store, error);
}

bool store_find_clash(Store *store, Arena *arena, const char **name, Error *error) {
    /* clang-format off */
    static const char sql[] =
        "WITH twin AS MATERIALIZED (SELECT id, name, set_name FROM item WHERE" IS_PRESENT("id") "AND name IN"
        " (SELECT name FROM item GROUP BY name HAVING count(*) > 1))"
        " SELECT set_name || '/' || name FROM (SELECT id, name, set_name FROM twin"
        " UNION SELECT id, name, m.set_name FROM twin JOIN membership m ON m.item = id)"
        " GROUP BY set_name, name HAVING count(*) > 1 LIMIT 1";
    /* clang-format on */
    *name = NULL;
    sqlite3_stmt *found = db_query(store, sql, NO_VALUES);
    while (db_next(store, found))
        *name = column_text(arena, found, 0);
    return db_check(store, error);
}
