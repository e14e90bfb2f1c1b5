/* Copies a study that is in use, and gives a finished study file its name without replacing another. */
#include "assay/base/files.h"
#include "assay/store/file/safety.h"
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGES_AT_ONCE = 1024 };

static bool refuse_creation(const char *path, Error *error) {
    return error_set(error, "cannot create %s: %s", path, strerror(errno));
}

/* A journal that an earlier file of the name left behind would be played into the new one. */
static bool check_target(Arena *arena, const char *path, const char *noun, Error *error) {
    static const char *const endings[] = {"", "-wal", "-journal"};
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (lstat(arena_printf(arena, "%s%s", path, endings[i]), &status) == 0)
            return error_set(error, "%s%s exists and may hold work; give the %s another name", path,
                             endings[i], noun);
    return access(path_folder(arena, path), W_OK) == 0 || refuse_creation(path, error);
}

const char *store_name_draft(Arena *arena, const char *path, const char *noun, Error *error) {
    return check_target(arena, path, noun, error)
               ? arena_printf(arena, "%s.%.8s.part", path, uid_text(uid_random()).text)
               : NULL;
}

void folder_sync(const char *folder) {
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    (void)fsync(descriptor);
    close(descriptor);
}

bool store_end_draft(const char *draft, const char *path, const char *noun, bool ok, Error *error) {
    Arena arena = {0};
    /* link() never replaces a file; rename() is for file systems that have no links. */
    ok = ok && (link(draft, path) == 0 || (check_target(&arena, path, noun, error) &&
                                           (rename(draft, path) == 0 || refuse_creation(path, error))));
    unlink(draft);
    if (ok)
        folder_sync(path_folder(&arena, path));
    arena_free(&arena);
    return ok;
}

bool backup_pages(Store *store, sqlite3 *target, const char *name, const Progress *progress, Error *error) {
    /* Without a read of its own around it, the copy would start over whenever someone saves. */
    db_script(store, "BEGIN; SELECT count(*) FROM batch");
    bool ok = db_check(store, error);
    sqlite3_backup *backup = ok ? sqlite3_backup_init(target, "main", store->db, "main") : NULL;
    int code = backup ? SQLITE_OK : SQLITE_ERROR;
    while (ok && code == SQLITE_OK) {
        code = sqlite3_backup_step(backup, PAGES_AT_ONCE);
        const int total = sqlite3_backup_pagecount(backup);
        ok = progress_advance(progress, "Copying", total - sqlite3_backup_remaining(backup), total, error);
    }
    sqlite3_backup_finish(backup);
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return ok && (code == SQLITE_DONE ||
                  error_set(error, "cannot copy %s to %s: %s; check the space and your quota there",
                            store->path, name, sqlite3_errstr(code)));
}

/* The copy is as private as the study. */
static bool create_draft(const Store *store, const char *draft, const char *path, Error *error) {
    struct stat status = {0};
    (void)fstat(store->lock_descriptor, &status);
    const int descriptor =
        open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status.st_mode & 0666) | S_IRUSR | S_IWUSR);
    return (descriptor >= 0 && close(descriptor) == 0) || refuse_creation(path, error);
}

static bool fill_draft(Store *store, const char *draft, const char *path, const Progress *progress,
                       Error *error) {
    sqlite3 *copy = NULL;
    const bool is_open = sqlite3_open_v2(draft, &copy, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
                         sqlite3_exec(copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = FULL", NULL,
                                      NULL, NULL) == SQLITE_OK;
    const bool ok = is_open ? backup_pages(store, copy, path, progress, error)
                            : error_set(error, "cannot create %s: %s", path, sqlite3_errmsg(copy));
    sqlite3_close(copy);
    return ok;
}

bool store_backup(Store *store, const char *path, const Progress *progress, Error *error) {
    Arena arena = {0};
    const char *draft = store_name_draft(&arena, path, "backup", error);
    /* SQLite would take a name that starts with "file:" for an address. */
    if (draft && draft[0] != '/')
        draft = arena_printf(&arena, "./%s", draft);
    const bool ok =
        draft && create_draft(store, draft, path, error) &&
        store_end_draft(draft, path, "backup", fill_draft(store, draft, path, progress, error), error);
    arena_free(&arena);
    return ok;
}
