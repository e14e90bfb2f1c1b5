/* The last process to leave a study puts everything in the one file, however it ends. */
#include "assay/base/files.h"
#include "assay/store/file/safety.h"
#include "store/db.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic(Store *) open_stores[MOST_OPEN_STORES];

void leave_register(Store *store) {
    for (size_t i = 0; i < MOST_OPEN_STORES; i++)
        if (atomic_compare_exchange_strong(&open_stores[i], &(Store *){NULL}, store))
            return;
}

void leave_unregister(Store *store) {
    for (size_t i = 0; i < MOST_OPEN_STORES; i++)
        atomic_compare_exchange_strong(&open_stores[i], &(Store *){store}, NULL);
}

void leave_one_file(const char *path) {
    sqlite3 *db = NULL;
    /* Reading rolls a journal back or recovers a log, and the only connection removes the log as it closes.
     */
    if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK &&
        sqlite3_exec(db, "PRAGMA user_version", NULL, NULL, NULL) == SQLITE_OK)
        sqlite3_wal_checkpoint_v2(db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    sqlite3_close(db);
}

/* Whoever has the turn is still in the study, and will do this later. */
static void take_in_side_files(Store *store) {
    if (!file_exists(arena_printf(&store->arena, "%s-wal", store->real_path)) &&
        !file_exists(arena_printf(&store->arena, "%s-journal", store->real_path)))
        return;
    if (lock_set(store, LOCK_TURN, F_WRLCK))
        leave_one_file(store->real_path);
    lock_set(store, LOCK_TURN, F_UNLCK);
}

/* SQLite would leave the log behind if two processes close at once, or if the study has moved, as it may even
 * now. */
bool leave_study(Store *store, Error *error) {
    bool is_in_place = true;
    door_enter(store);
    do {
        is_in_place = place_check(store, error);
        if (is_in_place) {
            take_in_side_files(store);
            log_detach_if_removed(store);
        }
    } while (is_in_place && store->log_descriptor >= 0 &&
             !place_is_at(store->lock_descriptor, store->real_path));
    door_leave(store);
    return is_in_place || !store->needs_rescue;
}

size_t store_hand_over(StoreHandle handles[MOST_OPEN_STORES]) {
    size_t count = 0;
    for (size_t i = 0; i < MOST_OPEN_STORES; i++) {
        const Store *store = open_stores[i];
        if (!store)
            continue;
        handles[count++] = (StoreHandle){.file = store->lock_descriptor,
                                         .log = store->log_descriptor,
                                         .is_writer = store->is_writer && !store->is_new};
        (void)fcntl(store->lock_descriptor, F_SETFD, 0);
        (void)fcntl(store->log_descriptor, F_SETFD, 0);
    }
    return count;
}

bool store_take_over(StoreHandle handle, Error *error) {
    Store store = {.lock_descriptor = handle.file,
                   .log_descriptor = handle.log,
                   .watch_descriptor = -1,
                   .is_writer = handle.is_writer};
    store.path = store.real_path = place_find(&store.arena, handle.file);
    const bool ok = !store.path || (log_fetch_journal(&store, error) && leave_study(&store, error));
    log_detach(&store);
    arena_free(&store.arena);
    return ok;
}
