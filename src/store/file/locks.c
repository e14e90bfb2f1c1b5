/* Transactions, and fair turns at SQLite's one write lock.
 *
 * SQLite has no queue: a writer that commits and begins again at once would starve all others. So a
 * process that finds the study busy holds LOCK_WAITING, and a batch that sees this gives way. The locks
 * belong to a descriptor, and so end with the process however it dies.
 *
 * SQLite before 3.51.3 can lose a commit that resets the log while another connection starts a checkpoint
 * (sqlite.org/wal.html, "The WAL-Reset Bug"). Its own write lock does not prevent that, since a checkpoint
 * that cannot get it goes on without. So every write and every checkpoint holds LOCK_TURN. */
#include "assay/store/file/safety.h"
#include "store/db.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>

static const double PATIENCE_SECONDS = 30, DOOR_PATIENCE_SECONDS = 5, RETRY_SECONDS = 0.0005;
/* A batch writes many pages again and again, and gains by copying them out of the log less often. But a save
 * must wait for the copy. */
enum { SHARED_CHECKPOINT_PAGES = 1000, LONE_CHECKPOINT_PAGES = 10000 };

static struct flock lock_of(LockByte byte, short type) {
    const off_t first_byte = (off_t)1 << 60;
    return (struct flock){
        .l_type = type, .l_whence = SEEK_SET, .l_start = first_byte + 2 * (off_t)byte, .l_len = 1};
}

bool lock_set(Store *store, LockByte byte, short type) {
    struct flock lock = lock_of(byte, type);
    return fcntl(store->lock_descriptor, F_OFD_SETLK, &lock) == 0;
}

bool lock_is_held_elsewhere(Store *store, LockByte byte) {
    struct flock lock = lock_of(byte, F_WRLCK);
    return fcntl(store->lock_descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static int wait_for_turn(void *context, int attempts) {
    Store *store = context;
    if (attempts == 0)
        store->waiting_since_seconds = clock_seconds();
    if (!store->is_waiting)
        store->is_waiting = lock_set(store, LOCK_WAITING, F_RDLCK);
    clock_sleep(RETRY_SECONDS * (1 + MIN(attempts / 20, 8)));
    return clock_seconds() - store->waiting_since_seconds < PATIENCE_SECONDS;
}

void locks_stop_waiting(Store *store) {
    if (store->is_waiting)
        lock_set(store, LOCK_WAITING, F_UNLCK);
    store->is_waiting = false;
}

/* This takes the place of SQLite's own hook, which would run checkpoints. */
static int note_commit(void *context, sqlite3 *db, const char *name, int pages) {
    (void)db, (void)name;
    Store *store = context;
    store->log_pages = pages;
    log_attach(store);
    return SQLITE_OK;
}

void locks_install(Store *store) {
    sqlite3_busy_handler(store->db, wait_for_turn, store);
    sqlite3_wal_hook(store->db, note_commit, store);
}

/* Ctrl-Z waits for the commit, since a process suspended with the write lock would stop everyone. */
static void hold_suspension(int how) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTSTP);
    sigprocmask(how, &signals, NULL);
}

/* A lock also fails for someone who may only read, and where there are none; waiting would not help. */
static bool is_kept_out(Store *store, LockByte byte) {
    return !lock_set(store, byte, F_WRLCK) && (errno == EAGAIN || errno == EACCES);
}

bool turn_take(Store *store) {
    bool ok = true;
    hold_suspension(SIG_BLOCK);
    for (int attempts = 0; ok && is_kept_out(store, LOCK_TURN); attempts++)
        ok = wait_for_turn(store, attempts);
    locks_stop_waiting(store);
    return ok;
}

void turn_end(Store *store) {
    lock_set(store, LOCK_TURN, F_UNLCK);
    hold_suspension(SIG_UNBLOCK);
}

/* A process that was stopped in the doorway only delays the others. */
void door_enter(Store *store) {
    if (store->door_depth++ > 0 || !is_kept_out(store, LOCK_DOOR))
        return;
    const double until_seconds = clock_seconds() + DOOR_PATIENCE_SECONDS;
    while (is_kept_out(store, LOCK_DOOR) && clock_seconds() < until_seconds)
        clock_sleep(2 * RETRY_SECONDS);
}

void door_leave(Store *store) {
    if (--store->door_depth == 0)
        lock_set(store, LOCK_DOOR, F_UNLCK);
}

/* Needs the turn. If it fails, or a reader still needs the pages, they stay in the log for the next one. */
static void checkpoint(Store *store, int mode) {
    sqlite3_busy_handler(store->db, NULL, NULL);
    sqlite3_wal_checkpoint_v2(store->db, "main", mode, NULL, NULL);
    sqlite3_busy_handler(store->db, wait_for_turn, store);
    store->log_pages = 0;
}

/* A save must not be the one to copy a batch's pages out of the log; the batch does that itself. */
void checkpoint_if_free(Store *store) {
    if (!log_size(store) || lock_is_held_elsewhere(store, LOCK_BATCH))
        return;
    hold_suspension(SIG_BLOCK);
    if (lock_set(store, LOCK_TURN, F_WRLCK))
        checkpoint(store, SQLITE_CHECKPOINT_TRUNCATE);
    turn_end(store);
}

bool checkpoint_if_due(Store *store) {
    if (store->log_pages <
        (lock_is_held_elsewhere(store, LOCK_OPEN) ? SHARED_CHECKPOINT_PAGES : LONE_CHECKPOINT_PAGES))
        return false;
    if (turn_take(store) && place_holds(store, &(Error){0}))
        checkpoint(store, SQLITE_CHECKPOINT_PASSIVE);
    turn_end(store);
    return true;
}

void transaction_begin(Store *store) {
    assert(!store->in_snapshot);
    Error error;
    if (!store->has_failed && !store_check_place(store, &error))
        db_fail(store, &error);
    if (!store->has_failed && !turn_take(store))
        db_fail_busy(store);
    db_run(store, "BEGIN IMMEDIATE", NO_VALUES);
}

/* False if the study has lost its place, which the error then explains. */
static bool commit_in_place(Store *store, Error *error) {
    backlog_write(store);
    const LastRows last_rows = place_read_last_rows(store);
    if (!store->has_failed && !place_holds(store, error))
        return false;
    db_run(store, "COMMIT", NO_VALUES);
    if (!store->has_failed)
        store->last_rows = last_rows;
    return true;
}

void transaction_end(Store *store, bool commit) {
    Error error;
    const bool is_in_place = !commit || commit_in_place(store, &error);
    backlog_drop(store);
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    turn_end(store);
    if (!is_in_place) {
        store_check_place(store, &error);
        db_fail(store, &error);
    }
    /* What is called saved should be in the file that people copy and move. Whoever waits will see to that.
     */
    if (commit && !store->has_failed && !store->has_more_slices &&
        !lock_is_held_elsewhere(store, LOCK_WAITING))
        checkpoint_if_free(store);
}

bool store_begin(Store *store, Error *error) {
    if (store->depth == 0 && !store->batch)
        transaction_begin(store);
    /* After some failures SQLite rolls back by itself, and what followed would be written piecemeal. */
    else if (sqlite3_get_autocommit(store->db))
        return error_set(error, "%s: an earlier write failed, so this one was not made", store->path);
    store->depth++;
    return db_check(store, error) || store_end(store, false, error);
}

bool store_end(Store *store, bool ok, Error *error) {
    assert(store->depth > 0);
    if (--store->depth == 0 && !store->batch) {
        transaction_end(store, ok);
        store->is_new = store->is_new && !ok;
    }
    return db_check(store, error) && ok;
}

void store_begin_snapshot(Store *store) {
    /* Under a rollback journal a long read would keep every writer out. */
    store->in_snapshot = store->is_wal && sqlite3_get_autocommit(store->db);
    if (store->in_snapshot)
        db_script(store, "BEGIN; SELECT count(*) FROM batch");
}

void store_end_snapshot(Store *store) {
    if (store->in_snapshot)
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    store->in_snapshot = false;
}

int64_t store_generation(Store *store) {
    return db_integer(store, "PRAGMA data_version", NO_VALUES);
}
