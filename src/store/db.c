/* Cached statements, bound values, and SQLite's failures put in a user's words. */
#include "db.h"

#include "assay/base/utf8.h"

#include <string.h>

static const char *remedy_for(int code) {
    static const struct {
        int code;
        const char *remedy;
    } remedies[] = {
        {SQLITE_FULL, "the disk is full; free some space and try again"},
        {SQLITE_IOERR,
         "the study could not be read or written; check the disk, your quota and any limit on file size"},
        {SQLITE_BUSY,
         "another process has kept the study to itself for too long; resume or end it, and try again"},
        {SQLITE_CORRUPT, "the study is damaged; restore it from a backup"},
        {SQLITE_NOMEM, "out of memory; all that was saved is safe. Allow more (see ulimit -v)"},
        {SQLITE_NOTADB, "this is not a study"},
        {SQLITE_READONLY, "the study cannot be written; check the permissions of the file and its directory"},
        {SQLITE_CANTOPEN,
         "the study or its journal cannot be opened; check the permissions of the file and its directory"},
    };
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (remedies[i].code == code)
            return remedies[i].remedy;
    return NULL;
}

void db_fail_with(Store *store, int code) {
    if (store->has_failed)
        return;
    store->has_failed = true;
    /* Deleting the journal is the commit, and syncing the folder comes after it. */
    const char *remedy = sqlite3_extended_errcode(store->db) == SQLITE_IOERR_DIR_FSYNC
                             ? "the directory could not be synced, so the last change may stand or be lost; "
                               "check the disk, and try again"
                             : remedy_for(code & 0xFF);
    const int system_code = (code & 0xFF) == SQLITE_IOERR ? sqlite3_system_errno(store->db) : 0;
    error_set(&store->failure, "%s: %s%s%s", store->path, remedy ? remedy : sqlite3_errmsg(store->db),
              system_code ? ": " : "", system_code ? strerror(system_code) : "");
}

void db_damaged(Store *store, const char *what) {
    if (!store->has_failed)
        error_set(&store->failure, "%s: the study is damaged (%s); restore it from a backup", store->path,
                  what);
    store->has_failed = true;
}

void db_fail(Store *store, const Error *error) {
    if (!store->has_failed)
        store->failure = *error;
    store->has_failed = true;
}

void db_fail_busy(Store *store) {
    db_fail_with(store, SQLITE_BUSY);
}

bool db_check(Store *store, Error *error) {
    /* What was read may mix pages from before and after the change. */
    if (store->is_immutable && place_modified_ns(store) != store->modified_ns) {
        error_set(&store->failure, "%s was changed while you read it without write access; open it again",
                  store->path);
        store->has_failed = true;
    }
    if (!store->has_failed)
        return true;
    /* A statement that was left halfway would keep its read lock. */
    for (size_t i = 0; i < store->statements.count; i++)
        sqlite3_reset(store->statements.items[i]);
    *error = store->failure;
    store->has_failed = false;
    return false;
}

static int bind(sqlite3_stmt *statement, int place, const Value *value) {
    switch (value->type) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, place, value->integer);
    case VALUE_REAL:
        return sqlite3_bind_double(statement, place, value->real);
    case VALUE_TEXT:
        return sqlite3_bind_text(statement, place, value->text, -1, SQLITE_STATIC);
    case VALUE_BLOB:
        return sqlite3_bind_blob64(statement, place, buffer_string(value->blob), value->blob->size,
                                   SQLITE_STATIC);
    case VALUE_UID:
        return sqlite3_bind_blob(statement, place, value->uid.bytes,
                                 uid_is_set(value->uid) ? (int)sizeof(Uid) : 0, SQLITE_TRANSIENT);
    default:
        return sqlite3_bind_null(statement, place);
    }
}

sqlite3_stmt *db_query(Store *store, const char *sql, const Value *values, size_t count) {
    if (store->has_failed)
        return NULL;
    const size_t number = map_number(&store->arena, &store->statement_numbers, &sql, sizeof sql);
    if (number == store->statements.count)
        LIST_PUSH(&store->arena, &store->statements, NULL);
    sqlite3_stmt **statement = &store->statements.items[number];
    int code = *statement
                   ? SQLITE_OK
                   : sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT, statement, NULL);
    sqlite3_reset(*statement);
    count = MIN(count, (size_t)sqlite3_bind_parameter_count(*statement));
    for (size_t i = 0; code == SQLITE_OK && i < count; i++)
        code = bind(*statement, (int)i + 1, &values[i]);
    if (code != SQLITE_OK)
        db_fail_with(store, code);
    return *statement;
}

bool db_next(Store *store, sqlite3_stmt *statement) {
    const int code = store->has_failed ? SQLITE_DONE : sqlite3_step(statement);
    locks_stop_waiting(store);
    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        db_fail_with(store, code);
    sqlite3_reset(statement);
    return false;
}

int64_t db_integer(Store *store, const char *sql, const Value *values, size_t count) {
    sqlite3_stmt *statement = db_query(store, sql, values, count);
    const int64_t integer = db_next(store, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return integer;
}

int64_t db_run(Store *store, const char *sql, const Value *values, size_t count) {
    db_integer(store, sql, values, count);
    return store->has_failed ? 0 : sqlite3_changes64(store->db);
}

int64_t db_insert(Store *store, const char *sql, const Value *values, size_t count) {
    return db_run(store, sql, values, count) ? sqlite3_last_insert_rowid(store->db) : 0;
}

void db_gather(Store *store, Arena *arena, sqlite3_stmt *found, IntList *list) {
    while (db_next(store, found))
        LIST_PUSH(arena, list, sqlite3_column_int64(found, 0));
}

void db_script(Store *store, const char *sql) {
    const int code = store->has_failed ? SQLITE_OK : sqlite3_exec(store->db, sql, NULL, NULL, NULL);
    locks_stop_waiting(store);
    if (code != SQLITE_OK)
        db_fail_with(store, code);
}

const char *column_text(Arena *arena, sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    const size_t size = text ? strlen(text) : 0;
    if (!text || utf8_valid_size(text, size) == size)
        return arena_string(arena, text);
    /* SQLite takes any bytes as text from whoever edits the file, and every layer above counts on UTF-8. */
    Buffer valid = {0};
    while (*text)
        utf8_add(&valid, utf8_next(&text));
    return buffer_finish(&valid, arena);
}

Uid column_uid(sqlite3_stmt *statement, int column) {
    Uid uid = {0};
    const void *bytes = sqlite3_column_blob(statement, column);
    if (bytes && sqlite3_column_bytes(statement, column) == sizeof uid)
        memcpy(&uid, bytes, sizeof uid);
    return uid;
}

cJSON *column_object(Store *store, Arena *arena, sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    Error ignored;
    cJSON *object =
        text ? json_parse_within(arena, text, strlen(text), JSON_STORED_LIMITS, NULL, &ignored) : NULL;
    if (cJSON_IsObject(object))
        return object;
    if (text)
        db_damaged(store, "a row's JSON cannot be read");
    return NULL;
}
