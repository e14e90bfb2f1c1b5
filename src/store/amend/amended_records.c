/* Keeps the present forms of records in step with the written ones. */
#include "amending.h"

#include "assay/base/strings.h"

/* clang-format off */
#define WRITTEN_RECORDS(condition) \
    "SELECT kind, name, version, body, uid FROM record WHERE" VISIBLE("record") "AND " condition \
    " AND uid NOT IN (SELECT uid FROM written_record)" \
    " UNION ALL SELECT kind, name, version, body, uid FROM written_record WHERE " condition " ORDER BY 1, 2, 3, 5"
/* clang-format on */

static RecordList list(Store *store, Arena *arena, const char *sql, Uid uid) {
    RecordList records = {0};
    sqlite3_stmt *found = db_query(store, sql, VALUES(UID(uid)));
    while (db_next(store, found))
        LIST_PUSH(arena, &records,
                  (Record){.kind = string_or(column_text(arena, found, 0), ""),
                           .name = string_or(column_text(arena, found, 1), ""),
                           .version = MIN(sqlite3_column_int(found, 2), INT32_MAX - 1),
                           .body = column_object(store, arena, found, 3)});
    return records;
}

bool store_list_written_records(Store *store, Arena *arena, RecordList *records, Error *error) {
    *records = list(store, arena, WRITTEN_RECORDS("1"), (Uid){0});
    return db_check(store, error);
}

/* Drops the units that judge a removed verdict, and tells whether the entry has anything left to ask. */
static bool prune_entry(Store *store, cJSON *entry, bool *has_changed) {
    Uid uid = {0};
    int64_t row = 0;
    Error error;
    (void)uid_parse(json_get_string(entry, "uid"), &uid);
    if (!store_find_written_item(store, json_get_string(entry, "id"), uid, &row, &error))
        db_fail(store, &error);
    if (store_item_is_removed(store, row))
        return false;
    cJSON *earlier = cJSON_GetObjectItemCaseSensitive(entry, "earlier");
    for (cJSON *id = earlier ? earlier->child : NULL, *next; id; id = next) {
        next = id->next;
        if (uid_parse(cJSON_GetStringValue(id), &uid) && store_verdict_is_removed(store, row, uid)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(earlier, id));
            *has_changed = true;
        }
    }
    cJSON *units = cJSON_GetObjectItemCaseSensitive(entry, "units");
    if (!json_first(units))
        return true;
    for (cJSON *unit = units->child, *next; unit; unit = next) {
        next = unit->next;
        if (uid_parse(json_get_string(unit, "of"), &uid) && store_verdict_is_removed(store, row, uid)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(units, unit));
            *has_changed = true;
        }
    }
    return json_first(units) != NULL;
}

static bool prune_plan(Store *store, Arena *arena, Record *plan) {
    cJSON *body = json_copy(arena, plan->body), *entries = cJSON_GetObjectItemCaseSensitive(body, "entries");
    bool has_changed = false;
    for (cJSON *entry = entries ? entries->child : NULL, *next; entry; entry = next) {
        next = entry->next;
        if (!prune_entry(store, entry, &has_changed)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(entries, entry));
            has_changed = true;
        }
    }
    plan->body = body;
    return has_changed;
}

static void update(Store *store, Arena *arena, const RecordList *runs, const Record *written) {
    Record present = *written;
    const Uid uid = record_uid(written);
    const bool is_plan = string_equal(written->kind, RECORD_PLAN);
    AmendOutcome outcome = amend_record(&store->amending->all, arena, runs, &present);
    if (is_plan && prune_plan(store, arena, &present))
        outcome = AMEND_CHANGED;
    if (outcome == AMEND_SAME &&
        !db_integer(store, "SELECT 1 FROM written_record WHERE uid = ?1", VALUES(UID(uid))))
        return;
    store->holds_slice |= store->batch != 0;
    const char *body = json_text(arena, present.body);
    if (outcome == AMEND_SAME)
        db_run(store, "DELETE FROM written_record WHERE uid = ?1", VALUES(UID(uid)));
    else
        db_run(store, "INSERT OR IGNORE INTO written_record VALUES (?1, ?2, ?3, ?4, ?5)",
               VALUES(UID(uid), TEXT(written->kind), TEXT(written->name), INT(written->version),
                      TEXT(json_text(arena, written->body))));
    store->amending->effect.plans +=
        is_plan && !db_integer(store, "SELECT 1 FROM record WHERE kind = ?1 AND uid = ?2 AND body = ?3",
                               VALUES(TEXT(written->kind), UID(uid), TEXT(body)));
    db_run(store, "DELETE FROM record WHERE kind = ?1 AND uid = ?2", VALUES(TEXT(written->kind), UID(uid)));
    Uid run = {0};
    (void)uid_parse(json_get_string(present.body, "run"), &run);
    if (outcome != AMEND_REMOVED)
        db_run(store,
               "INSERT INTO record (batch, kind, name, version, uid, run, body) VALUES (?1, ?2, ?3, ?4, ?5, "
               "?6, ?7)",
               VALUES(INT(store->batch), TEXT(present.kind), TEXT(present.name), INT(present.version),
                      UID(uid), UID(run), TEXT(body)));
}

void amend_records(Store *store, const Record *written) {
    /* clang-format off */
    static const char others[] =
        "SELECT uid FROM record WHERE kind NOT IN ('" RECORD_RENAME "', '" RECORD_REMOVAL "')"
        " UNION SELECT uid FROM written_record";
    /* clang-format on */
    Arena arena = {0}, scratch = {0};
    const RecordList runs = list(store, &arena, WRITTEN_RECORDS("kind = '" RECORD_RUN "'"), (Uid){0});
    UidList uids = {0};
    if (written)
        update(store, &scratch, &runs, written);
    for (sqlite3_stmt *found = written ? NULL : db_query(store, others, NO_VALUES);
         found && db_next(store, found);)
        LIST_PUSH(&arena, &uids, column_uid(found, 0));
    /* One at a time, since each version of a plan may name every item. */
    for (size_t i = 0; i < uids.count; i++, arena_clear(&scratch)) {
        const RecordList one = list(store, &scratch, WRITTEN_RECORDS("uid = ?1"), uids.items[i]);
        if (one.count && one.items[0].body)
            update(store, &scratch, &runs, &one.items[0]);
    }
    arena_free(&scratch);
    arena_free(&arena);
}
