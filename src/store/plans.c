/* Reads a plan's record as text, and parses only the entries that are asked for. */
#include "assay/base/strings.h"
#include "plan_reader.h"

#include <stdlib.h>
#include <string.h>

#define PLANS " FROM record WHERE kind = '" RECORD_PLAN "' AND" VISIBLE("record")

/* SQL would hand over a copy, and double the memory. */
static const char *read_body(Store *store, Arena *arena, int64_t row) {
    sqlite3_blob *blob = NULL;
    int code = sqlite3_blob_open(store->db, "main", "record", "body", row, 0, &blob);
    const int size = sqlite3_blob_bytes(blob);
    char *text = memory_resize(NULL, (size_t)size + 1, 1);
    arena_defer(arena, free, text);
    if (code == SQLITE_OK)
        code = sqlite3_blob_read(blob, text, size, 0);
    text[code == SQLITE_OK ? size : 0] = 0;
    if (code != SQLITE_OK)
        db_fail_with(store, code);
    sqlite3_blob_close(blob);
    return text;
}

PlanReader plan_reader_open(Store *store, const char *task, PlanScope scope) {
    PlanReader reader = {.store = store, .task = task, .scope = scope};
    sqlite3_stmt *found = db_query(
        store,
        "SELECT uid, id" PLANS "AND name = ?1 AND ?2 IN (x'', uid) ORDER BY version DESC, uid DESC LIMIT 1",
        VALUES(TEXT(task), UID(scope.version)));
    while (db_next(store, found)) {
        reader.uid = column_uid(found, 0);
        reader.scan = plan_scan_begin(read_body(store, &reader.arena, sqlite3_column_int64(found, 1)));
    }
    if (scope.person) {
        Buffer quoted = {0};
        json_write_string(&quoted, scope.person);
        reader.quoted_person = buffer_finish(&quoted, &reader.arena);
    }
    return reader;
}

static const cJSON *parse(Store *store, Arena *arena, const char *text, size_t size) {
    const cJSON *object = json_parse_within(arena, text, size, JSON_STORED_LIMITS, NULL, &(Error){0});
    if (cJSON_IsObject(object))
        return object;
    db_damaged(store, "a row's JSON cannot be read");
    return NULL;
}

/* Looking the rows up costs about as much as parsing as many entries, so it waits until that many were. */
static bool may_be_on_rows(PlanReader *reader, const EntryText *entry) {
    const IntList *rows = reader->scope.rows;
    if (!rows || !entry->uid || reader->parsed_count < rows->count)
        return true;
    const bool is_listed = reader->uids.count > 0;
    for (size_t i = 0; !is_listed && i < rows->count; i++) {
        sqlite3_stmt *found =
            db_query(reader->store, "SELECT uid FROM item WHERE id = ?1", VALUES(INT(rows->items[i])));
        Uid uid = {0};
        while (db_next(reader->store, found))
            uid = column_uid(found, 0);
        map_put(&reader->arena, &reader->uids, uid_text(uid).text, 2 * sizeof uid);
    }
    return map_find(&reader->uids, entry->uid, 2 * sizeof(Uid)) != NULL;
}

static void keep(const PlanReader *reader, Arena *arena, PlanEntry entry, PlanEntries *entries) {
    Error error;
    if (reader->scope.omits_entries || (reader->scope.person && !entry_is_for(&entry, reader->scope.person)))
        return;
    if (store_find_item(reader->store, entry.id, entry.uid, &entry.row, &error))
        LIST_PUSH(arena, entries, entry);
    else
        db_fail(reader->store, &error);
}

bool plan_reader_next(PlanReader *reader, Arena *arena, PlanEntries *entries) {
    EntryText text;
    if (reader->store->has_failed || !plan_scan_next(&reader->scan, &text))
        return false;
    if (reader->scope.omits_entries ||
        (reader->quoted_person && !entry_text_may_be_for(&text, reader->quoted_person)) ||
        !may_be_on_rows(reader, &text))
        return true;
    reader->parsed_count++;
    PlanEntry entry;
    Error error;
    if (plan_read_entry(arena, parse(reader->store, arena, text.text, text.size), &entry, &error))
        keep(reader, arena, entry, entries);
    else
        db_fail(reader->store, &error);
    return true;
}

Plan plan_reader_finish(PlanReader *reader, Arena *arena) {
    const char *rest = plan_scan_rest(&reader->arena, &reader->scan);
    Plan plan;
    Error error;
    if (!plan_read(arena, rest ? parse(reader->store, arena, rest, strlen(rest)) : NULL, &plan, &error) &&
        !reader->scope.omits_entries)
        db_fail(reader->store, &error);
    const PlanEntries left = plan.entries;
    plan.entries = (PlanEntries){0};
    for (size_t i = 0; i < left.count; i++)
        keep(reader, arena, left.items[i], &plan.entries);
    plan.task = arena_string(arena, reader->task);
    plan.uid = reader->uid;
    return plan;
}

bool store_get_plan(Store *store, Arena *arena, const char *task, PlanScope scope, Plan *plan, Error *error) {
    PlanReader reader = plan_reader_open(store, task, scope);
    PlanEntries entries = {0};
    while (plan_reader_next(&reader, arena, &entries))
        continue;
    *plan = plan_reader_finish(&reader, arena);
    for (size_t i = 0; i < plan->entries.count; i++)
        LIST_PUSH(arena, &entries, plan->entries.items[i]);
    plan->entries = entries;
    arena_free(&reader.arena);
    return db_check(store, error);
}

bool store_list_planned_tasks(Store *store, Arena *arena, StringList *tasks, Error *error) {
    sqlite3_stmt *found = db_query(store, "SELECT name" PLANS "ORDER BY name", NO_VALUES);
    while (db_next(store, found))
        strings_add_unique(arena, tasks, string_or(column_text(arena, found, 0), ""));
    return db_check(store, error);
}

bool store_list_plan_settings(Store *store, Arena *arena, const char *task, PlanList *plans, Error *error) {
    UidList versions = {0};
    sqlite3_stmt *found =
        db_query(store, "SELECT uid" PLANS "AND name = ?1 ORDER BY version, uid", VALUES(TEXT(task)));
    while (db_next(store, found))
        LIST_PUSH(arena, &versions, column_uid(found, 0));
    bool ok = db_check(store, error);
    for (size_t i = 0; ok && i < versions.count; i++) {
        Plan plan;
        ok = store_get_plan(store, arena, task,
                            (PlanScope){.omits_entries = true, .version = versions.items[i]}, &plan, error);
        LIST_PUSH(arena, plans, plan);
    }
    return ok;
}

bool store_list_plans_since_queue(Store *store, Arena *arena, const char *task, UidList *versions,
                                  Error *error) {
    sqlite3_stmt *found =
        db_query(store, "SELECT uid, body" PLANS "AND name = ?1 ORDER BY version, uid", VALUES(TEXT(task)));
    while (db_next(store, found))
        if (versions->count ||
            strstr(string_or((const char *)sqlite3_column_text(found, 1), ""), "\"queued\""))
            LIST_PUSH(arena, versions, column_uid(found, 0));
    return db_check(store, error);
}
