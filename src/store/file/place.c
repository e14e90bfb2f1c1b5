/* Notices that an open study was renamed, replaced, overwritten or deleted, and keeps what was saved. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/store/file/safety.h"
#include "store/db.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

bool place_is_at(int descriptor, const char *path) {
    struct stat held, named;
    return fstat(descriptor, &held) == 0 && lstat(path, &named) == 0 && held.st_dev == named.st_dev &&
           held.st_ino == named.st_ino;
}

static const char *name_descriptor(Arena *arena, int descriptor) {
    return arena_printf(arena, "/proc/self/fd/%d", descriptor);
}

const char *place_find(Arena *arena, int descriptor) {
    static const char ending[] = " (deleted)";
    char path[PATH_MAX] = "";
    if (readlink(name_descriptor(arena, descriptor), path, sizeof path - 1) <= 0)
        return NULL;
    if (string_ends(path, ending) && !place_is_at(descriptor, path))
        path[strlen(path) - strlen(ending)] = 0;
    return arena_string(arena, path);
}

/* NULL if it has no name. NFS and FUSE delete an open file by hiding it until it is closed. */
static const char *find_study(const Store *store, Arena *arena) {
    if (place_is_at(store->lock_descriptor, store->real_path))
        return store->real_path;
    const char *path = place_find(arena, store->lock_descriptor);
    const char *name = path ? path_name(arena, path) : "";
    return path && place_is_at(store->lock_descriptor, path) && !string_starts(name, ".nfs") &&
                   !string_starts(name, ".fuse_hidden")
               ? path
               : NULL;
}

static bool follow(Store *store, Arena *arena, const char *path, Error *error) {
    const bool is_unmoved = path == store->real_path;
    if (store->log_descriptor < 0)
        return is_unmoved ||
               error_set(error, "%s was renamed to %s; rename it back, or open it there", store->path, path);
    if (is_unmoved && place_is_at(store->log_descriptor, arena_printf(arena, "%s-wal", path)))
        return true;
    door_enter(store);
    const bool ok = log_follow(store, path, error);
    door_leave(store);
    if (ok && !file_is_same(store->path, store->real_path))
        store->path = store->real_path;
    return ok;
}

bool place_holds(Store *store, Error *error) {
    if (!store->real_path)
        return true;
    Arena arena = {0};
    const char *path = find_study(store, &arena);
    const bool ok = path ? follow(store, &arena, path, error)
                         : error_set(error, "%s was deleted or replaced", store->path);
    arena_free(&arena);
    return ok;
}

/* The copy is as private as the study. */
static bool copy_out(int descriptor, const char *path, Error *error) {
    enum { BYTES_AT_ONCE = 1 << 30 };
    struct stat status = {0};
    (void)fstat(descriptor, &status);
    const int copy =
        open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status.st_mode & 0666) | S_IRUSR | S_IWUSR);
    ssize_t sent = copy >= 0 ? 1 : -1;
    for (off_t offset = 0; sent > 0;)
        sent = sendfile(copy, descriptor, &offset, BYTES_AT_ONCE);
    const bool ok =
        (sent == 0 && fsync(copy) == 0) || error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (copy >= 0)
        close(copy);
    return ok;
}

/* The name follows from the study's state, so all who have it open make one copy between them. */
static bool copy_to(Store *store, Arena *arena, const char *folder, Error *error) {
    const Uid state = uid_add_integer(uid_add_integer(log_study_identity(store), place_modified_ns(store)),
                                      log_size(store));
    const char *path = arena_printf(arena, "%s/%s.rescued-%.6s.assay", folder,
                                    path_stem(arena, store->real_path), uid_text(state).text);
    bool ok = file_exists(path);
    const char *draft = ok ? NULL : store_name_draft(arena, path, "copy", error);
    if (draft) {
        const char *log = arena_printf(arena, "%s-wal", draft);
        ok = copy_out(store->lock_descriptor, draft, error) &&
             (!log_size(store) || copy_out(store->log_descriptor, log, error));
        if (ok)
            leave_one_file(draft);
        ok = ok && (!file_exists(log) || error_set(error, "cannot write %s; check the disk", path));
        unlink(log);
        unlink(arena_printf(arena, "%s-shm", draft));
        ok = store_end_draft(draft, path, "copy", ok, error);
    }
    if (ok)
        store->rescue_path = arena_string(&store->arena, path);
    return ok;
}

/* The open descriptors are all that is left of the study. Its folder may have gone with it. */
static bool rescue(Store *store, Arena *arena, Error *error) {
    if (store->rescue_path)
        return true;
    const char *spare = path_user_folder(arena, USER_DATA);
    const char *last_path = string_or(place_find(arena, store->lock_descriptor), store->real_path);
    (void)turn_take(store);
    const bool ok = copy_to(store, arena, path_folder(arena, last_path), error) ||
                    (spare && folder_create(spare, error) && copy_to(store, arena, spare, error));
    turn_end(store);
    return ok;
}

/* Keeps what was saved in a study that is not in its place, and adds to the error where it is. */
static void secure(Store *store, Error *error) {
    Arena arena = {0};
    const Error cause = *error;
    Error failure;
    const bool is_gone = !find_study(store, &arena);
    store->needs_rescue = log_size(store) || (is_gone && store->is_writer && !store->is_new);
    const bool is_safe = !store->needs_rescue || rescue(store, &arena, &failure);
    if (!is_safe)
        error_set(error, "%s, and no copy could be made: %s", cause.message, failure.message);
    else if (store->needs_rescue)
        error_set(error, "%s; all that was saved is in %s", cause.message, store->rescue_path);
    /* It would be played into the file that now has the name. */
    if (is_safe && is_gone)
        log_remove(store);
    arena_free(&arena);
}

bool place_check(Store *store, Error *error) {
    const bool ok = place_holds(store, error);
    if (ok)
        store->rescue_path = NULL;
    else
        secure(store, error);
    return ok;
}

int64_t place_modified_ns(const Store *store) {
    struct stat status = {0};
    (void)fstat(store->lock_descriptor, &status);
    return (int64_t)((uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec);
}

/* Rows of a batch may yet be swept away, and all others stay for ever. */
#define LAST_LASTING(table)                                                                                  \
    "SELECT id, uid FROM " table " WHERE id < coalesce((SELECT first_" table " FROM batch), 1 << 62)"        \
    " ORDER BY id DESC LIMIT 1"

static RowMark read_mark(Store *store, const char *sql) {
    sqlite3_stmt *row = db_query(store, sql, NO_VALUES);
    const RowMark mark =
        db_next(store, row) ? (RowMark){sqlite3_column_int64(row, 0), column_uid(row, 1)} : (RowMark){0};
    sqlite3_reset(row);
    return mark;
}

LastRows place_read_last_rows(Store *store) {
    return (LastRows){.item = read_mark(store, LAST_LASTING("item")),
                      .verdict = read_mark(store, LAST_LASTING("verdict"))};
}

static bool has_row(Store *store, const char *sql, RowMark mark) {
    return !mark.row || db_integer(store, sql, VALUES(INT(mark.row), UID(mark.uid)));
}

/* `cp` writes over a file in place, and SQLite would go on with the pages that it remembers. */
static bool check_contents(Store *store, Error *error) {
    const int64_t modified_ns = place_modified_ns(store);
    if (modified_ns == store->modified_ns || !store->is_writer)
        return true;
    sqlite3_db_release_memory(store->db);
    const bool is_same =
        has_row(store, "SELECT 1 FROM item WHERE id = ?1 AND uid = ?2", store->last_rows.item) &&
        has_row(store, "SELECT 1 FROM verdict WHERE id = ?1 AND uid = ?2", store->last_rows.verdict);
    if (!db_check(store, error))
        return false;
    if (is_same)
        store->modified_ns = modified_ns;
    return is_same ||
           error_set(error, "%s was overwritten by a file that lacks the latest work; open it again",
                     store->path);
}

bool store_check_place(Store *store, Error *error) {
    char events[4096];
    while (store->watch_descriptor >= 0 && read(store->watch_descriptor, events, sizeof events) > 0)
        continue;
    store->is_lost = !place_check(store, error) || !check_contents(store, error);
    return !store->is_lost;
}

bool store_is_lost(const Store *store) {
    return store->is_lost;
}

int store_watch(Store *store) {
    Arena arena = {0};
    if (store->watch_descriptor < 0)
        store->watch_descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    /* Losing a name is a change of attributes. */
    (void)inotify_add_watch(store->watch_descriptor, name_descriptor(&arena, store->lock_descriptor),
                            IN_MOVE_SELF | IN_ATTRIB | IN_CLOSE_WRITE);
    arena_free(&arena);
    return store->watch_descriptor;
}
