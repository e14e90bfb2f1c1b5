/* Transactions, and fair turns at SQLite's one write lock.
 *
 * SQLite has no queue: a writer that commits and begins again at once would starve all others. So a
 * process that finds the study busy holds LOCK_WAITING, and a batch that sees this gives way. The locks
 * belong to a descriptor, and so end with the process however it dies. */
#include "db.h"

#include <assert.h>
#include <fcntl.h>
#include <signal.h>

static const double PATIENCE_SECONDS = 30, RETRY_SECONDS = 0.0005;
/* A batch writes many pages again and again, and gains by copying them out of the log less often. */
enum { CHECKPOINT_PAGES = 1000, BATCH_CHECKPOINT_PAGES = 10000 };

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

/* A save must not be the one to copy a batch's pages out of the log; the batch does that itself. */
static int checkpoint_if_due(void *context, sqlite3 *db, const char *name, int pages) {
    Store *store = context;
    if (pages >= (store->has_more_slices ? BATCH_CHECKPOINT_PAGES : CHECKPOINT_PAGES) &&
        !lock_is_held_elsewhere(store, LOCK_BATCH))
        sqlite3_wal_checkpoint_v2(db, name, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    return SQLITE_OK;
}

void locks_install(Store *store) {
    sqlite3_busy_handler(store->db, wait_for_turn, store);
    sqlite3_wal_hook(store->db, checkpoint_if_due, store);
}

/* Ctrl-Z waits for the commit, since a process suspended with the write lock would stop everyone. */
static void hold_suspension(int how) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTSTP);
    sigprocmask(how, &signals, NULL);
}

void transaction_begin(Store *store) {
    assert(!store->in_snapshot);
    hold_suspension(SIG_BLOCK);
    db_run(store, "BEGIN IMMEDIATE", NO_VALUES);
}

void transaction_end(Store *store, bool commit) {
    if (commit) {
        backlog_write(store);
        db_run(store, "COMMIT", NO_VALUES);
    }
    backlog_drop(store);
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    hold_suspension(SIG_UNBLOCK);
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
