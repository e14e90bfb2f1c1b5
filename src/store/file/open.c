/* Opens and closes a study: access, the file's header, the connection's settings and its journal. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/store/file/safety.h"
#include "assay/store/file/scratch_study.h"
#include "scratch.h"
#include "store/amend/amending.h"
#include "store/tag_index.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    bool is_empty, is_study, is_wal;
    int64_t version;
} Header;

static uint32_t big_endian(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* Read by hand, because SQLite may write to a file just by opening it. */
static Header read_header(int descriptor) {
    enum { HEADER_SIZE = 100, JOURNAL_BYTE = 18, VERSION_BYTE = 60, APPLICATION_BYTE = 68 };
    static const char magic[] = "SQLite format 3";
    uint8_t bytes[HEADER_SIZE] = {0};
    const ssize_t size = pread(descriptor, bytes, sizeof bytes, 0);
    return (Header){.is_empty = size == 0,
                    .is_wal = bytes[JOURNAL_BYTE] == 2,
                    .is_study = memcmp(bytes, magic, sizeof magic) == 0 &&
                                big_endian(bytes + APPLICATION_BYTE) == APPLICATION_ID,
                    .version = big_endian(bytes + VERSION_BYTE)};
}

bool store_is_study(const char *path) {
    struct stat status;
    const int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    const bool is_study = read_header(descriptor).is_study;
    close(descriptor);
    return is_study;
}

static bool open_descriptor(Store *store, StoreMode mode, Error *error) {
    const char *path = store->path;
    const int flags = O_CLOEXEC | O_NONBLOCK;
    int descriptor = mode == STORE_CREATE ? open(path, flags | O_RDWR | O_CREAT | O_EXCL, 0666) : -1;
    store->is_new = descriptor >= 0;
    if (store->is_new)
        access_share(&store->arena, descriptor, path);
    if (descriptor < 0 && mode == STORE_CREATE && errno != EEXIST)
        return error_set(error, "cannot create %s: %s", path, strerror(errno));
    if (descriptor < 0)
        descriptor = open(path, flags | O_RDWR);
    if (descriptor < 0)
        descriptor = open(path, flags | O_RDONLY);
    store->lock_descriptor = descriptor;
    if (descriptor < 0 && errno == ENOENT)
        return error_set(error, "there is no study at %s; `assay import %s FILE...` makes one", path, path);
    return descriptor >= 0 || error_set(error, "cannot open %s: %s", path, strerror(errno));
}

/* The log is shared through memory, which processes on different hosts do not have in common. */
static bool refuse_remote_log(const Store *store, Error *error) {
    return error_set(error,
                     "%s is on a network file system, and is open elsewhere with a log that is unsafe there; "
                     "close it everywhere and try again",
                     store->path);
}

static bool open_file(Store *store, StoreMode mode, Error *error) {
    struct stat status;
    /* Whoever made the file may be removing it again after a failed import: see is_unused. */
    for (int attempts = 0;; attempts++) {
        if (!open_descriptor(store, mode, error))
            return false;
        door_enter(store);
        const bool is_locked = lock_set(store, LOCK_OPEN, F_RDLCK);
        if (fstat(store->lock_descriptor, &status) != 0 || !S_ISREG(status.st_mode))
            return error_set(error, "%s is not a study: it is not a file", store->path);
        if ((is_locked && status.st_nlink > 0) || attempts == 20)
            break;
        door_leave(store);
        close(store->lock_descriptor);
        clock_sleep(0.01);
    }
    const Header header = read_header(store->lock_descriptor);
    if (!header.is_study && !header.is_empty)
        return error_set(error, "%s is not a study; to bring data in, run `assay import NAME.assay %s`",
                         store->path, store->path);
    if (header.is_wal && access_is_on_network(store->lock_descriptor) &&
        lock_is_held_elsewhere(store, LOCK_OPEN))
        return refuse_remote_log(store, error);
    return header.version <= schema_version() || schema_refuse_version(store->path, header.version, error);
}

static void give_own_batch(sqlite3_context *context, int count, sqlite3_value **values) {
    (void)count, (void)values;
    sqlite3_result_int64(context, ((const Store *)sqlite3_user_data(context))->batch);
}

static const char *uri_of(Arena *arena, const char *path, bool is_immutable) {
    Buffer uri = {0};
    buffer_add_string(&uri, path[0] == '/' ? "file://" : "file:./");
    for (; *path; path++)
        buffer_printf(&uri, strchr("%?#", *path) ? "%%%02X" : "%c", *path);
    buffer_add_string(&uri, is_immutable ? "?immutable=1" : "");
    return buffer_finish(&uri, arena);
}

/* Keeping statistics takes a lock at each allocation. They can be switched off only before SQLite's first
 * use. */
__attribute__((constructor)) static void keep_no_statistics(void) {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static void configure(Store *store) {
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_create_function(store->db, "same_answer", 2, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL,
                            verdicts_compare_answers, NULL, NULL);
    sqlite3_create_function(store->db, "note_tokens", 1, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL,
                            notes_tokenize, NULL, NULL);
    sqlite3_create_function(store->db, "own_batch", 0, SQLITE_UTF8 | SQLITE_DIRECTONLY, store, give_own_batch,
                            NULL, NULL);
}

static bool connect_to(Store *store, StoreMode mode, Error *error) {
    char *real_path = realpath(store->path, NULL);
    store->real_path = arena_string(&store->arena, string_or(real_path, store->path));
    free(real_path);
    const Header header = read_header(store->lock_descriptor);
    if (!log_prepare(store, header.is_empty, error))
        return false;
    const char *path = store->real_path;
    store->modified_ns = place_modified_ns(store);
    const bool is_writable = access_check_writing(&store->arena, path, error);
    if (mode != STORE_READ && !is_writable)
        return false;
    /* A mere reader must not create the log, which would be its own and could lock the study's owner out. */
    store->is_immutable = !is_writable && !file_exists(arena_printf(&store->arena, "%s-wal", path)) &&
                          !file_exists(arena_printf(&store->arena, "%s-journal", path));
    const int flags =
        (is_writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY) | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(uri_of(&store->arena, path, store->is_immutable), &store->db, flags, NULL) !=
        SQLITE_OK)
        return error_set(error, "cannot open %s: %s", store->path, sqlite3_errmsg(store->db));
    if (!place_is_at(store->lock_descriptor, path))
        return error_set(error, "%s was moved while it was being opened; try again", store->path);
    configure(store);
    locks_install(store);
    if (is_writable)
        leave_register(store);
    db_script(store, "PRAGMA synchronous = EXTRA; PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY;"
                     "PRAGMA journal_size_limit = 67108864");
    if (header.is_wal)
        log_attach(store);
    return db_check(store, error);
}

static bool is_in_wal_mode(Store *store) {
    return db_integer(store, "SELECT journal_mode = 'wal' FROM pragma_journal_mode", NO_VALUES);
}

static void note_journal(Store *store) {
    store->is_wal = is_in_wal_mode(store);
    if (store->is_wal) {
        log_attach(store);
        return;
    }
    log_detach(store);
    if (store->is_writer)
        log_note_path(store);
}

/* A study gets a write-ahead log only when it is made on a local disk, and gives it up for good on a network:
 * a file server that sees a local disk must not switch it back under its clients. */
static bool choose_journal(Store *store, StoreMode mode, Error *error) {
    const bool is_remote = access_is_on_network(store->lock_descriptor);
    if (is_remote ? is_in_wal_mode(store) : store->is_new)
        sqlite3_exec(store->db, is_remote ? "PRAGMA journal_mode = DELETE" : "PRAGMA journal_mode = WAL",
                     NULL, NULL, NULL);
    note_journal(store);
    return db_check(store, error) &&
           (mode == STORE_READ || !store->is_wal || !is_remote || refuse_remote_log(store, error));
}

bool store_drop_log(Store *store, Error *error) {
    sqlite3_exec(store->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    note_journal(store);
    return db_check(store, error) &&
           (!store->is_wal || error_set(error, "%s is open elsewhere; close it and try again", store->path));
}

static Store *new_store(const char *path) {
    Store *store = memory_new(1, sizeof *store);
    store->path = arena_string(&store->arena, path);
    store->lock_descriptor = store->log_descriptor = store->watch_descriptor = -1;
    return store;
}

static bool prepare(Store *store, StoreMode mode, Error *error) {
    if (!schema_prepare(store, mode, error))
        return false;
    store->is_writer = mode != STORE_READ;
    amending_reset(store);
    if (store->is_writer)
        store->last_rows = place_read_last_rows(store);
    return choose_journal(store, mode, error);
}

Store *store_open(const char *path, StoreMode mode, Error *error) {
    Store *store = new_store(path);
    const bool ok =
        open_file(store, mode, error) && connect_to(store, mode, error) && prepare(store, mode, error);
    if (store->door_depth)
        door_leave(store);
    if (ok)
        return store;
    store_close(store);
    return NULL;
}

/* `study` is NULL for an empty one. */
static Store *open_scratch(const char *name, Store *study, const Progress *progress, Error *error) {
    Store *store = new_store(name);
    /* A batch needs something to lock. */
    store->lock_descriptor = memfd_create("scratch", MFD_CLOEXEC);
    bool ok = (store->lock_descriptor >= 0 && sqlite3_open("", &store->db) == SQLITE_OK) ||
              error_set(error, "cannot make %s: %s", name, strerror(errno));
    ok = ok &&
         (!study || backup_pages(study, store->db, "the directory for temporary files", progress, error));
    if (ok) {
        configure(store);
        ok = schema_prepare(store, STORE_CREATE, error);
        amending_reset(store);
    }
    if (ok)
        return store;
    store_close(store);
    return NULL;
}

Store *store_open_scratch(const char *name, Error *error) {
    return open_scratch(name, NULL, NULL, error);
}

Store *store_copy_to_scratch(Store *study, const Progress *progress, Error *error) {
    return open_scratch(study->path, study, progress, error);
}

/* Only when no other process has it open, and none has published anything in it meanwhile. */
static bool is_unused(Store *store) {
    if (!store->is_new || !lock_set(store, LOCK_OPEN, F_WRLCK))
        return false;
    return read_header(store->lock_descriptor).is_empty ||
           (store->db &&
            db_integer(store,
                       "SELECT NOT EXISTS (SELECT 1 FROM item WHERE" VISIBLE(
                           "item") ")"
                                   " AND NOT EXISTS (SELECT 1 FROM segment WHERE" VISIBLE("segment") ")"
                                                  " AND NOT EXISTS (SELECT 1 FROM record WHERE" VISIBLE("record") ")", NO_VALUES));
}

/* A study that is refused on opening has made no files beside it, and those that are there are another's. */
static void remove_study(Store *store, bool was_connected) {
    static const char *const suffixes[] = {"-wal", "-shm", "-journal"};
    const char *path = string_or(store->real_path, store->path);
    if (!place_is_at(store->lock_descriptor, path))
        return;
    for (size_t i = 0; was_connected && i < COUNT_OF(suffixes); i++)
        unlink(arena_printf(&store->arena, "%s%s", path, suffixes[i]));
    unlink(path);
}

static bool disconnect(Store *store, Error *error) {
    const bool may_write = store->real_path && sqlite3_db_readonly(store->db, "main") == 0;
    for (size_t i = 0; i < store->statements.count; i++)
        sqlite3_finalize(store->statements.items[i]);
    /* This connection knows which of the log's commits failed; the next one might recover them. */
    if (may_write && !store->is_lost && place_holds(store, error))
        checkpoint_if_free(store);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, store->log_descriptor >= 0, NULL);
    sqlite3_close(store->db);
    return !may_write || leave_study(store, error);
}

bool store_finish(Store *store, Error *error) {
    if (!store)
        return true;
    store->depth = 0;
    if (store->batch)
        store_end_batch(store, false, &(Error){0});
    const bool was_connected = store->db != NULL;
    if (was_connected)
        transaction_end(store, false);
    const bool should_remove = is_unused(store);
    const bool ok = !was_connected || disconnect(store, error);
    leave_unregister(store);
    if (should_remove)
        remove_study(store, was_connected);
    log_detach(store);
    if (store->watch_descriptor >= 0)
        close(store->watch_descriptor);
    /* Last, because closing any descriptor of a file drops the process's POSIX locks on it. */
    if (store->lock_descriptor >= 0)
        close(store->lock_descriptor);
    amending_free(store);
    free(store->row_sources);
    buffer_free(&store->scratch);
    arena_free(&store->arena);
    free(store);
    return ok;
}

void store_close(Store *store) {
    (void)store_finish(store, &(Error){0});
}

const char *store_path(const Store *store) {
    return store->path;
}
