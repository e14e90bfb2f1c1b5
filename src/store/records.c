/* Appends and loads records. */
#include "assay/base/strings.h"
#include "store/amend/amending.h"

bool store_add_record(Store *store, const Record *record, bool *added, Error *error) {
    if (!store_begin(store, error))
        return false;
    const Uid uid = record_uid(record);
    const bool is_new = !db_integer(
        store, "SELECT 1 FROM record WHERE kind = ?1 AND name = ?2 AND version = ?3 AND uid = ?4 AND" VISIBLE(
            "record"),
                   VALUES(TEXT(record->kind), TEXT(record->name), INT(record->version), UID(uid))) &&
        !db_integer(store, "SELECT 1 FROM written_record WHERE uid = ?1", VALUES(UID(uid)));
    Uid run = {0};
    (void)uid_parse(json_get_string(record->body, "run"), &run);
    buffer_set_size(&store->scratch, 0);
    json_write(&store->scratch, record->body);
    /* What it may replace is the same record, hidden in someone else's batch. */
    if (is_new)
        db_run(store,
               "INSERT OR REPLACE INTO record (batch, kind, name, version, uid, run, body) VALUES (?1, ?2, "
               "?3, ?4, ?5, ?6, ?7)",
               VALUES(INT(store->batch), TEXT(record->kind), TEXT(record->name), INT(record->version),
                      UID(uid), UID(run), TEXT(store->scratch.data)));
    if (is_new && record_is_amendment(record))
        amending_note_record(store, record);
    else if (is_new && amending_get(store) && !store->amending->totals_are_stale)
        amend_records(store, record);
    if (added)
        *added = is_new;
    return store_end(store, true, error);
}

/* Its version is also above those that went with a removed rater of that name, which may come back. */
static bool add_version(Store *store, Arena *arena, Record record, Error *error) {
    const Amending *amending = amending_get(store);
    if (!amending)
        return store_add_record(store, &record, NULL, error);
    const int64_t hidden =
        db_integer(store, "SELECT max(version) FROM written_record WHERE kind = ?1 AND name = ?2",
                   VALUES(TEXT(record.kind), TEXT(record.name)));
    record.version = (int32_t)CLAMP(hidden + 1, record.version, INT32_MAX);
    stamp_record(&amending->known, arena, &record);
    return store_add_record(store, &record, NULL, error);
}

bool store_revise_record(Store *store, const char *kind, const char *name, const cJSON *body, Error *error) {
    if (!store_begin(store, error))
        return false;
    Arena arena = {0};
    Record latest;
    bool ok = store_get_record(store, &arena, kind, name, &latest, error);
    if (ok && !string_equal(json_text(&arena, latest.body), json_text(&arena, body)))
        ok = add_version(store, &arena, (Record){kind, name, latest.version + 1, body}, error);
    arena_free(&arena);
    return store_end(store, ok, error);
}

#define SELECT_RECORDS "SELECT kind, name, version, body FROM record WHERE" VISIBLE("record")

static Record read_record(Store *store, Arena *arena, sqlite3_stmt *row) {
    return (Record){.kind = string_or(column_text(arena, row, 0), ""),
                    .name = string_or(column_text(arena, row, 1), ""),
                    .version = MIN(sqlite3_column_int(row, 2), INT32_MAX - 1),
                    .body = column_object(store, arena, row, 3)};
}

bool store_get_record(Store *store, Arena *arena, const char *kind, const char *name, Record *record,
                      Error *error) {
    *record = (Record){.kind = kind, .name = name};
    sqlite3_stmt *found =
        db_query(store, SELECT_RECORDS "AND kind = ?1 AND name = ?2 ORDER BY version DESC, uid DESC LIMIT 1",
                 VALUES(TEXT(kind), TEXT(name)));
    while (db_next(store, found))
        *record = read_record(store, arena, found);
    return db_check(store, error);
}

bool store_list_records(Store *store, Arena *arena, const char *kind, RecordList *records, Error *error) {
    *records = (RecordList){0};
    sqlite3_stmt *found =
        db_query(store, SELECT_RECORDS "AND (?1 IS NULL OR kind = ?1) ORDER BY kind, name, version, uid",
                 VALUES(TEXT(kind)));
    while (db_next(store, found))
        LIST_PUSH(arena, records, read_record(store, arena, found));
    return db_check(store, error);
}
