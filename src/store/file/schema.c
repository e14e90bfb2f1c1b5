/* The schema's versions: checking a study against its own, and migrating it to the latest. */
#include "assay/base/assets.h"
#include "store/tag_index.h"

#include <stdio.h>

/* The script that leads from the version before to this one; NULL past the latest. */
static const char *script_of(int64_t version) {
    char path[64];
    (void)snprintf(path, sizeof path, "assets/schema/%d.sql", (int)version);
    const Asset *script = asset_find(path);
    return script ? script->data : NULL;
}

int schema_version(void) {
    int version = 0;
    while (script_of(version + 1))
        version++;
    return version;
}

bool schema_refuse_version(const char *path, int64_t version, Error *error) {
    return error_set(
        error, "%s was saved by a newer Assay (format %lld; this one reads up to %d); upgrade to open it",
        path, (long long)version, schema_version());
}

/* FTS5 words the SQL of its own tables as it likes, so those are known by name and type. ANALYZE, which a
 * database browser may run, adds tables that are harmless. */
static int add_to_fingerprint(void *fingerprint, int count, char **columns, char **names) {
    (void)names;
    for (int i = 0; i < count; i++)
        *(Uid *)fingerprint = uid_add_string(*(Uid *)fingerprint, columns[i]);
    return 0;
}

static int take_fingerprint(sqlite3 *db, Uid *fingerprint) {
    return sqlite3_exec(
        db,
        "SELECT type, name, tbl_name, CASE WHEN name GLOB '*_search_*' THEN rootpage > 0 ELSE sql END"
        " FROM sqlite_schema WHERE NOT (type = 'table' AND name GLOB 'sqlite_stat[14]') ORDER BY name, type",
        add_to_fingerprint, fingerprint, NULL);
}

/* A trigger could swallow a save and a view could hang a read, so nothing but the expected schema will do. */
static bool check(Store *store, int64_t version, Error *error) {
    sqlite3 *model = NULL;
    Uid expected = {0}, found = {0};
    int code = sqlite3_open(":memory:", &model);
    for (int step = 1; code == SQLITE_OK && step <= version; step++)
        code = sqlite3_exec(model, script_of(step), NULL, NULL, NULL);
    if (code == SQLITE_OK)
        code = take_fingerprint(model, &expected);
    sqlite3_close(model);
    if (code != SQLITE_OK && code != SQLITE_NOMEM)
        return error_set(error, "this SQLite (%s) cannot hold a study: it must be 3.37 or later, with FTS5",
                         sqlite3_libversion());
    if (code == SQLITE_OK)
        code = take_fingerprint(store->db, &found);
    if (code == SQLITE_NOMEM)
        return error_set(error, "%s: out of memory; allow more (see ulimit -v)", store->path);
    if (code != SQLITE_OK)
        db_damaged(store, sqlite3_errmsg(store->db));
    return db_check(store, error) &&
           (uid_equal(found, expected) ||
            error_set(
                error,
                "%s has a schema that Assay did not write (a table, index, view or trigger differs), so it "
                "is not safe to open; undo that change, or ask for an export of it",
                store->path));
}

static bool read_version(Store *store, StoreMode mode, int64_t *version, Error *error) {
    const int64_t application = db_integer(store, "PRAGMA application_id", NO_VALUES);
    *version = db_integer(store, "PRAGMA user_version", NO_VALUES);
    if (!db_check(store, error))
        return false;
    if (application == 0 && *version == 0 && mode != STORE_CREATE)
        return error_set(error, "%s is empty; `assay import` makes a study", store->path);
    if (*version < 0 || application != (*version ? APPLICATION_ID : 0))
        return error_set(error, "%s is not a study", store->path);
    return *version <= schema_version() ? check(store, *version, error)
                                        : schema_refuse_version(store->path, *version, error);
}

static bool migrate(Store *store, StoreMode mode, Error *error) {
    int64_t version = 0;
    transaction_begin(store);
    /* Another process may have done it while this one waited. */
    bool ok = read_version(store, mode, &version, error);
    if (ok && version > 0 && version < schema_version() && lock_is_held_elsewhere(store, LOCK_OPEN))
        ok = error_set(error, "%s must be upgraded, but is open elsewhere; close it there and try again",
                       store->path);
    for (int64_t step = version + 1; ok && step <= schema_version(); step++) {
        db_script(store, script_of(step));
        if (step == MEMBERSHIP_VERSION)
            db_script(store, "INSERT INTO note " NOTES_OF_VERDICTS);
        db_script(store, arena_printf(&store->arena, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                                      APPLICATION_ID, (int)step));
    }
    if (ok && version == 0)
        search_tune(store);
    transaction_end(store, ok);
    return db_check(store, error) && ok;
}

void schema_adapt(Store *store) {
    if (store->version < MEMBERSHIP_VERSION)
        db_script(
            store,
            "CREATE TEMP VIEW membership AS SELECT item, (SELECT count(*) FROM other_set p WHERE "
            "p.item = o.item AND (p.batch, p.set_name) <= (o.batch, o.set_name)) AS number, batch, "
            "set_name, NULL AS prompt, NULL AS facets, NULL AS covers, NULL AS meta FROM other_set o;"
            "CREATE TEMP VIEW span AS SELECT s.*, rater, item FROM verdict CROSS JOIN main.span s ON "
            "s.verdict = id;"
            "CREATE TEMP VIEW tag (item, uid, name, generation, batch) AS SELECT 0, x'', '', 0, 0 WHERE 0;"
            "CREATE TEMP VIEW removed_item (item) AS SELECT 0 WHERE 0;"
            "CREATE TEMP VIEW renamed_verdict (verdict, body) AS SELECT 0, '' WHERE 0;"
            "CREATE TEMP VIEW written_membership (item, number, set_name, prompt, meta) AS SELECT 0, 0, '', "
            "0, '' WHERE 0;"
            "CREATE TEMP VIEW written_record (uid, kind, name, version, body) AS SELECT x'', '', '', 0, '' "
            "WHERE 0;"
            "CREATE TEMP VIEW note AS " NOTES_OF_VERDICTS);
}

bool schema_prepare(Store *store, StoreMode mode, Error *error) {
    int64_t version = 0;
    db_script(store, "BEGIN");
    const bool ok = read_version(store, mode, &version, error);
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    store->version = mode == STORE_READ ? version : schema_version();
    if (ok)
        schema_adapt(store);
    return ok && db_check(store, error) && (version == store->version || migrate(store, mode, error));
}
