/* Batches: long work that is written in slices and published by one small commit. */
#include "store/amend/amending.h"

#include <assert.h>
#include <fcntl.h>

/* A longer slice writes each index page fewer times, but takes longer to commit when someone is waiting. */
static const double LONGEST_SLICE_SECONDS = 0.2, SHORTEST_SLICE_SECONDS = 0.01, LOOK_SECONDS = 0.002;
/* The indexes grow, and with them the pages that each slice writes again. So while nobody else has the study
 * open, a slice may last this share of the time so far. */
static const double LONE_SLICE_SHARE = 0.05, LONGEST_LONE_SLICE_SECONDS = 2;
/* So that a crowd of savers cannot stop the batch altogether. */
static const double LONGEST_PAUSE_SECONDS = 0.1;

static void give_way(Store *store) {
    const double paused_seconds = clock_seconds();
    while (lock_is_held_elsewhere(store, LOCK_WAITING) &&
           clock_seconds() - paused_seconds < LONGEST_PAUSE_SECONDS)
        clock_sleep(LOOK_SECONDS / 2);
}

/* No save waits for both a slice and a checkpoint. */
static void begin_slice(Store *store) {
    give_way(store);
    if (checkpoint_if_due(store))
        give_way(store);
    transaction_begin(store);
    store->is_alone = !lock_is_held_elsewhere(store, LOCK_OPEN);
    store->slice_started_seconds = store->slice_checked_seconds = clock_seconds();
}

static bool may_go_on(Store *store, double now, double age) {
    if (age < LONGEST_SLICE_SECONDS)
        return !lock_is_held_elsewhere(store, LOCK_WAITING);
    return age < MIN(LONE_SLICE_SHARE * (now - store->batch_started_seconds), LONGEST_LONE_SLICE_SECONDS) &&
           !lock_is_held_elsewhere(store, LOCK_OPEN);
}

static void next_slice_if_due(Store *store) {
    const double now = clock_seconds(), age = now - store->slice_started_seconds;
    if (store->holds_slice || age < SHORTEST_SLICE_SECONDS ||
        now - store->slice_checked_seconds < LOOK_SECONDS)
        return;
    store->slice_checked_seconds = now;
    if (may_go_on(store, now, age))
        return;
    store->has_more_slices = true;
    transaction_end(store, true);
    store->has_more_slices = false;
    store->has_committed_slice = true;
    begin_slice(store);
}

/* Each removes a little of the batch in the `batch` table, and is run until it finds nothing. */
#define OF_BATCH " batch = (SELECT id FROM batch) "
#define SOME_VERDICTS                                                                                        \
    "(SELECT id FROM verdict WHERE id >= (SELECT first_verdict FROM batch) AND" OF_BATCH                     \
    "ORDER BY id DESC LIMIT 200)"
#define SOME_ITEMS                                                                                           \
    "(SELECT id FROM item WHERE id >= (SELECT first_item FROM batch) ORDER BY id DESC LIMIT 200)"
#define PUBLISHED_PASSAGES                                                                                   \
    "coalesce((SELECT last_passage FROM segment WHERE NOT" OF_BATCH "ORDER BY 1 DESC LIMIT 1), 0)"
static const char *const sweeps[][4] = {
    {"DELETE FROM span WHERE verdict IN " SOME_VERDICTS,
     "DELETE FROM verdict_words WHERE verdict IN " SOME_VERDICTS,
     "DELETE FROM renamed_verdict WHERE verdict IN " SOME_VERDICTS,
     "DELETE FROM verdict WHERE id IN " SOME_VERDICTS},
    {"DELETE FROM written_membership WHERE item IN " SOME_ITEMS,
     "DELETE FROM removed_item WHERE item IN " SOME_ITEMS, "DELETE FROM item_text WHERE item IN " SOME_ITEMS,
     "DELETE FROM item WHERE id IN " SOME_ITEMS},
    {"DELETE FROM shared_text WHERE id IN (SELECT id FROM shared_text WHERE id >= (SELECT first_text FROM "
     "batch) LIMIT 100)"},
    {"DELETE FROM posting WHERE id IN (SELECT id FROM posting ORDER BY id DESC LIMIT 500) AND after_passage "
     ">= " PUBLISHED_PASSAGES},
    {"DELETE FROM passage WHERE id IN (SELECT id FROM passage WHERE id > " PUBLISHED_PASSAGES " LIMIT 200)"},
    {"DELETE FROM segment WHERE" OF_BATCH},
    {"DELETE FROM replacement WHERE" OF_BATCH},
    {"DELETE FROM membership WHERE" OF_BATCH},
    {"DELETE FROM tag WHERE" OF_BATCH},
    {"DELETE FROM note WHERE" OF_BATCH},
    {"DELETE FROM removed_key WHERE" OF_BATCH},
    {"DELETE FROM rater WHERE" OF_BATCH},
    {"DELETE FROM record WHERE" OF_BATCH},
};

static void sweep_facets(Store *store) {
    static const char delete_entries[] = "DELETE FROM item_facet WHERE facet = ?1 AND item IN (SELECT item "
                                         "FROM item_facet WHERE facet = ?1 AND"
                                         " item >= (SELECT first_item FROM batch) LIMIT 2000)";
    int64_t facet = 0;
    while (
        (facet = db_integer(store, "SELECT id FROM facet WHERE id > ?1 ORDER BY id", VALUES(INT(facet))))) {
        while (db_run(store, delete_entries, VALUES(INT(facet))))
            next_slice_if_due(store);
        db_run(store, "DELETE FROM facet WHERE id = ?1 AND" OF_BATCH, VALUES(INT(facet)));
        next_slice_if_due(store);
    }
}

/* The sweep goes by row numbers, so wrong ones in an edited file would make it delete published work. */
static bool covers_published_rows(Store *store) {
    return db_integer(
        store,
        "SELECT 1 FROM batch b WHERE b.id <= 0 OR EXISTS (SELECT 1 FROM item WHERE batch != b.id"
        " AND (id >= b.first_item OR source >= b.first_text OR prompt >= b.first_text))",
        NO_VALUES);
}

/* Removes the batch that is on record, if any. Whoever holds LOCK_BATCH knows that it is abandoned.
 * Its own row goes last, so a sweep that is killed is simply done again. */
static void sweep(Store *store) {
    if (!db_integer(store, "SELECT id FROM batch", NO_VALUES))
        return;
    if (covers_published_rows(store)) {
        db_damaged(store, "an unfinished import claims items that are not its own");
        return;
    }
    begin_slice(store);
    for (size_t i = 0; i < COUNT_OF(sweeps); i++)
        for (int64_t removed = 1; removed > 0; next_slice_if_due(store))
            for (size_t j = 0; j < COUNT_OF(sweeps[i]) && sweeps[i][j]; j++)
                removed = db_run(store, sweeps[i][j], NO_VALUES);
    sweep_facets(store);
    db_run(store, "DELETE FROM batch", NO_VALUES);
    transaction_end(store, true);
}

void batch_forget(Store *store) {
    store->known = (Map){0};
    arena_free(&store->known_arena);
}

int64_t *batch_recall(Store *store, Uid key) {
    enum { MOST_KNOWN = 20000 };
    assert(store->batch);
    if (store->known.count > MOST_KNOWN)
        batch_forget(store);
    return map_put(&store->known_arena, &store->known, &key, sizeof key);
}

static void release(Store *store) {
    store->batch = 0;
    amending_reset(store);
    batch_forget(store);
    lock_set(store, LOCK_BATCH, F_UNLCK);
}

bool store_begin_batch(Store *store, const Progress *progress, Error *error) {
    assert(!store->batch && store->depth == 0);
    for (int attempts = 0; !lock_set(store, LOCK_BATCH, F_WRLCK); attempts++) {
        if (attempts > 2 && !lock_is_held_elsewhere(store, LOCK_BATCH) &&
            !lock_set(store, LOCK_BATCH, F_WRLCK) && !lock_is_held_elsewhere(store, LOCK_BATCH))
            return error_set(error, "%s: the file system cannot lock files; move the study to one that can",
                             store->path);
        if (!progress_advance(progress, "Waiting for another import or merge", 0, 0, error))
            return false;
        clock_sleep(0.05);
    }
    db_script(store, "PRAGMA cache_size = -24000");
    store->batch_started_seconds = clock_seconds();
    sweep(store);
    begin_slice(store);
    store->has_committed_slice = false;
    amending_reset(store);
    store->batch = db_insert(
        store,
        "INSERT INTO batch (first_item, first_text, first_verdict) VALUES ("
        " (SELECT coalesce(max(id), 0) + 1 FROM item), (SELECT coalesce(max(id), 0) + 1 FROM shared_text),"
        " (SELECT coalesce(max(id), 0) + 1 FROM verdict))",
        NO_VALUES);
    if (db_check(store, error))
        return true;
    transaction_end(store, false);
    release(store);
    return false;
}

bool store_yield(Store *store, Error *error) {
    assert(store->batch && store->depth == 0);
    next_slice_if_due(store);
    return db_check(store, error);
}

bool store_end_batch(Store *store, bool ok, Error *error) {
    assert(store->batch && store->depth == 0);
    ok = ok && store_apply_amendments(store, NULL, NULL, error);
    if (ok)
        db_run(store, "DELETE FROM batch", NO_VALUES);
    transaction_end(store, ok);
    store->holds_slice = false;
    ok = db_check(store, error) && ok;
    store->is_new = store->is_new && !ok;
    if (!ok && store->has_committed_slice) {
        /* If this fails as well, the rows stay hidden until the next batch sweeps them. */
        Error ignored;
        sweep(store);
        db_check(store, &ignored);
    }
    release(store);
    return ok;
}
