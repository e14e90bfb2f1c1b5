/* Keeps a study and its write-ahead log together.
 *
 * SQLite pairs them by name alone: it plays a log into whichever file has that name, deletes one that it
 * finds beside a new file, and starts a second one for a file that was renamed. So while there is a log, an
 * extended attribute on it says which file it is for, and one on the study says where the log is.
 * Without extended attributes, a stray log is noticed only beside a new study. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "store/db.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char PAIR_ATTRIBUTE[] = "user.assay.pair", PATH_ATTRIBUTE[] = "user.assay.path";

typedef enum { LOG_ABSENT, LOG_OWN, LOG_FOREIGN, LOG_UNMARKED } LogOwner;

/* A deleted file's inode number is soon given out again, so the time of birth counts too. */
static Uid identify(int descriptor, const char *path) {
    struct statx status = {0};
    (void)statx(descriptor, path, AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status);
    const Uid number = uid_add_integer((Uid){0}, (int64_t)status.stx_ino);
    return uid_add_integer(uid_add_integer(number, status.stx_btime.tv_sec), status.stx_btime.tv_nsec);
}

Uid log_study_identity(const Store *store) {
    return identify(store->lock_descriptor, "");
}

static const char *name_log(Arena *arena, const char *path) {
    return arena_printf(arena, "%s-wal", path);
}

static const char *name_index(Arena *arena, const char *path) {
    return arena_printf(arena, "%s-shm", path);
}

/* The mark names the log too, so that it says nothing about a copy of both files. */
static LogOwner find_owner(const Store *store, Arena *arena, const char *path) {
    const char *log = name_log(arena, path);
    char mark[2 * sizeof(UidText)] = "";
    if (!file_exists(log))
        return LOG_ABSENT;
    (void)getxattr(log, PAIR_ATTRIBUTE, mark, sizeof mark - 1);
    if (!string_starts(mark, uid_text(identify(AT_FDCWD, log)).text))
        return LOG_UNMARKED;
    return string_ends(mark, uid_text(log_study_identity(store)).text) ? LOG_OWN : LOG_FOREIGN;
}

static bool is_in_use(Arena *arena, const char *path) {
    const int descriptor = open(name_index(arena, path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    const bool is_locked = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(descriptor);
    return is_locked;
}

static bool has_content(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

static void remove_log(Arena *arena, const char *path) {
    unlink(name_index(arena, path));
    unlink(name_log(arena, path));
}

/* Frees the name of another file's log, if that loses nothing. */
static bool clear_way(Arena *arena, const char *path, Error *error) {
    enum { MOST_LOOKS = 100 };
    const char *log = name_log(arena, path);
    /* A screen takes its log away as soon as it hears of the move. */
    for (int looks = 0; file_exists(log) && is_in_use(arena, path); looks++) {
        if (looks == MOST_LOOKS)
            return error_set(error,
                             "the study that was called %s is still open, though it was renamed, replaced or "
                             "deleted; close it there and try again",
                             path);
        clock_sleep(0.01);
    }
    if (has_content(log))
        return error_set(
            error,
            "%s may hold verdicts of a study that was renamed, replaced or deleted. Move it "
            "beside that study as NAME.assay-wal, or delete it if that study is no longer wanted",
            log);
    remove_log(arena, path);
    return true;
}

/* Whoever has the two files open goes on using them under their new names. */
static bool move_log(Arena *arena, const char *from, const char *to, Error *error) {
    const char *log = name_log(arena, to);
    if (file_exists(log) && !clear_way(arena, to, error))
        return false;
    if ((rename(name_index(arena, from), name_index(arena, to)) != 0 && errno != ENOENT) ||
        rename(name_log(arena, from), log) != 0)
        return error_set(error, "%s was renamed to %s, and its log cannot follow (%s); rename it back", from,
                         to, strerror(errno));
    folder_sync(path_folder(arena, to));
    return true;
}

/* The name that the study had when it was last open, if that differs. A copy of the study has none. */
static const char *find_former_path(const Store *store, Arena *arena) {
    char note[sizeof(UidText) + PATH_MAX] = "";
    const UidText identity = uid_text(log_study_identity(store));
    (void)fgetxattr(store->lock_descriptor, PATH_ATTRIBUTE, note, sizeof note - 1);
    const char *path = note + strlen(identity.text);
    return string_starts(note, identity.text) && !string_equal(path, store->real_path)
               ? arena_string(arena, path)
               : NULL;
}

void log_note_path(const Store *store) {
    Arena arena = {0};
    const char *note =
        arena_printf(&arena, "%s%s", uid_text(log_study_identity(store)).text, store->real_path);
    (void)fsetxattr(store->lock_descriptor, PATH_ATTRIBUTE, note, strlen(note), 0);
    arena_free(&arena);
}

/* A study that was killed in a commit is half written without its journal. A live writer needs it in place.
 */
bool log_fetch_journal(Store *store, Error *error) {
    Arena *arena = &store->arena;
    const char *former = find_former_path(store, arena);
    if (!former || file_exists(former) || lock_is_held_elsewhere(store, LOCK_TURN))
        return true;
    const char *journal = arena_printf(arena, "%s-journal", former);
    return !file_exists(journal) ||
           rename(journal, arena_printf(arena, "%s-journal", store->real_path)) == 0 ||
           error_set(error, "%s was renamed to %s, and its journal cannot follow (%s); rename it back",
                     former, store->real_path, strerror(errno));
}

static bool fetch_log(Store *store, Arena *arena, Error *error) {
    const char *former = find_former_path(store, arena);
    if (!former || find_owner(store, arena, former) != LOG_OWN)
        return true;
    if (place_is_at(store->lock_descriptor, former)) {
        /* Hard links to one file must share one log. */
        store->real_path = arena_string(&store->arena, former);
        return true;
    }
    if (has_content(name_log(arena, former)) || is_in_use(arena, former))
        return move_log(arena, former, store->real_path, error);
    remove_log(arena, former);
    return true;
}

/* SQLite leaves the start of a journal zero until the study depends on it. */
static bool check_no_journal(Arena *arena, const char *path, Error *error) {
    const char *journal = arena_printf(arena, "%s-journal", path);
    const int descriptor = open(journal, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char first = 0;
    if (descriptor < 0)
        return true;
    const bool is_needed = read(descriptor, &first, 1) == 1 && first != 0;
    close(descriptor);
    return !is_needed || error_set(error,
                                   "%s is needed by a study that was renamed or deleted. Move it beside that "
                                   "study as NAME.assay-journal, or delete it if that study is gone",
                                   journal);
}

bool log_prepare(Store *store, bool is_empty, Error *error) {
    Arena arena = {0};
    const LogOwner owner = find_owner(store, &arena, store->real_path);
    const bool is_foreign = owner == LOG_FOREIGN || (owner == LOG_UNMARKED && is_empty);
    const bool ok = (!is_foreign || clear_way(&arena, store->real_path, error)) &&
                    (!store->is_new || !is_empty || check_no_journal(&arena, store->real_path, error)) &&
                    (owner == LOG_OWN || fetch_log(store, &arena, error)) && log_fetch_journal(store, error);
    arena_free(&arena);
    return ok;
}

void log_attach(Store *store) {
    if (store->log_descriptor >= 0)
        return;
    store->log_descriptor = open(name_log(&store->arena, store->real_path), O_RDONLY | O_CLOEXEC);
    if (store->log_descriptor < 0)
        return;
    const char *mark =
        arena_printf(&store->arena, "%s %s", uid_text(identify(store->log_descriptor, "")).text,
                     uid_text(log_study_identity(store)).text);
    (void)fsetxattr(store->log_descriptor, PAIR_ATTRIBUTE, mark, strlen(mark), 0);
    log_note_path(store);
}

static bool is_removed(const Store *store) {
    struct stat status;
    return fstat(store->log_descriptor, &status) == 0 && status.st_nlink == 0;
}

void log_detach(Store *store) {
    const int descriptor = store->log_descriptor;
    if (descriptor >= 0 ? is_removed(store) : store->is_writer && !lock_is_held_elsewhere(store, LOCK_OPEN))
        (void)fremovexattr(store->lock_descriptor, PATH_ATTRIBUTE);
    store->log_descriptor = -1;
    if (descriptor >= 0)
        close(descriptor);
}

void log_detach_if_removed(Store *store) {
    if (is_removed(store))
        log_detach(store);
}

int64_t log_size(const Store *store) {
    struct stat status;
    return fstat(store->log_descriptor, &status) == 0 ? status.st_size : 0;
}

/* The name of the study that the log lies beside, or NULL if the log was deleted. */
static const char *find_log(const Store *store, Arena *arena) {
    const char *log = place_find(arena, store->log_descriptor);
    return log && place_is_at(store->log_descriptor, log) && string_ends(log, "-wal")
               ? arena_copy(arena, log, strlen(log) - strlen("-wal"))
               : NULL;
}

bool log_follow(Store *store, const char *path, Error *error) {
    Arena arena = {0};
    const char *former = find_log(store, &arena);
    bool ok = former || error_set(error, "%s-wal, the study's log, was deleted; open the study again", path);
    if (ok && place_is_at(store->lock_descriptor, former))
        path = former;
    else if (ok)
        ok = move_log(&arena, former, path, error);
    if (ok) {
        store->real_path = arena_string(&store->arena, path);
        log_note_path(store);
    }
    arena_free(&arena);
    return ok;
}

void log_remove(const Store *store) {
    Arena arena = {0};
    const char *path = find_log(store, &arena);
    if (path)
        remove_log(&arena, path);
    arena_free(&arena);
}
