/* Keeps the indexes of an item's verdicts in step with their present forms, and takes removed ones out. */
#include "amending.h"

#include "assay/base/strings.h"
#include "assay/core/verdict_json.h"
#include "store/tag_index.h"

#include <string.h>

typedef struct {
    int64_t id, batch;
    Verdict present;
    const char *renamed,
        *was_renamed; /* its present JSON where that differs: as it should be, and as it is */
    bool is_removed, was_removed;
} AmendedVerdict;
typedef LIST(AmendedVerdict) AmendedVerdicts;

static Uid item_uid(Store *store, int64_t row) {
    Uid uid = {0};
    sqlite3_stmt *found = db_query(store, "SELECT uid FROM item WHERE id = ?1", VALUES(INT(row)));
    while (db_next(store, found))
        uid = column_uid(found, 0);
    return uid;
}

static const char *text_of(Arena *arena, Verdict verdict) {
    Buffer text = {0};
    verdict.words = (WordList){0};
    verdict_write(&text, &verdict);
    return buffer_finish(&text, arena);
}

/* --- What is present --- */

static AmendedVerdicts load(Store *store, Arena *arena, int64_t row) {
    static const char sql[] =
        "SELECT id, batch, item < 0, (SELECT body FROM renamed_verdict WHERE verdict = id),"
        " body, NULL FROM verdict v WHERE item IN (?1, -?1) AND" VISIBLE("v");
    const Amending *amending = store->amending;
    const bool is_item_removed = store_item_is_removed(store, row);
    const Uid item = amending->has_keys ? item_uid(store, row) : (Uid){0};
    AmendedVerdicts verdicts = {0};
    sqlite3_stmt *found = db_query(store, sql, VALUES(INT(row)));
    while (db_next(store, found)) {
        AmendedVerdict entry = {.id = sqlite3_column_int64(found, 0),
                                .batch = sqlite3_column_int64(found, 1),
                                .was_removed = sqlite3_column_int(found, 2),
                                .was_renamed = column_text(arena, found, 3),
                                .is_removed = true};
        if (!is_item_removed && verdicts_read(store, arena, found, 4, 5, &entry.present)) {
            const AmendOutcome outcome = amend_verdict(&amending->all, arena, &entry.present);
            entry.renamed = outcome == AMEND_CHANGED ? text_of(arena, entry.present) : NULL;
            entry.is_removed = outcome == AMEND_REMOVED ||
                               amending_has_key(store, removal_key_of_verdict(item, entry.present.uid));
        }
        LIST_PUSH(arena, &verdicts, entry);
    }
    return verdicts;
}

static const AmendedVerdict *find(const AmendedVerdicts *verdicts, Uid uid) {
    for (size_t i = 0; uid_is_set(uid) && i < verdicts->count; i++)
        if (uid_equal(verdicts->items[i].present.uid, uid))
            return &verdicts->items[i];
    return NULL;
}

/* An answer that adjudication took over as it stood is no more than those that it was taken from. */
static bool has_lost_its_sources(const AmendedVerdicts *verdicts, const Verdict *agreed) {
    bool has_lost_any = false;
    for (size_t i = 0; i < verdicts->count; i++) {
        Verdict source = verdicts->items[i].present;
        if (!verdict_is_personal(&source) || source.status != STATUS_ANSWERED)
            continue;
        source.rater = agreed->rater;
        if (verdict_same_slot(&source, agreed) && !verdicts->items[i].is_removed)
            return false;
        has_lost_any |= verdict_same_slot(&source, agreed);
    }
    return has_lost_any;
}

static void remove_dependants(const AmendedVerdicts *verdicts) {
    for (bool has_removed = true; has_removed;) {
        has_removed = false;
        for (size_t i = 0; i < verdicts->count; i++) {
            AmendedVerdict *entry = &verdicts->items[i];
            if (entry->is_removed)
                continue;
            const AmendedVerdict *judged = find(verdicts, entry->present.of);
            entry->is_removed =
                (judged && judged->is_removed) || (string_equal(entry->present.rater, RATER_ADJUDICATED) &&
                                                   json_get(entry->present.fields, "agreed") &&
                                                   has_lost_its_sources(verdicts, &entry->present));
            has_removed |= entry->is_removed;
        }
    }
}

/* --- Writing it --- */

static void unindex(Store *store, int64_t row, int64_t id) {
    static const char *const steps[] = {
        "DELETE FROM span WHERE verdict = ?2",
        "DELETE FROM note WHERE item = ?1 AND verdict = ?2",
        "DELETE FROM tag WHERE item = ?1 AND uid = (SELECT uid FROM verdict WHERE id = ?2)",
        "DELETE FROM renamed_verdict WHERE verdict = ?2",
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        db_run(store, steps[i], VALUES(INT(row), INT(id)));
}

static void update(Store *store, Arena *arena, int64_t row, const AmendedVerdict *entry) {
    const Verdict *present = &entry->present;
    if (entry->is_removed == entry->was_removed &&
        (entry->is_removed || string_equal(entry->renamed, entry->was_renamed)))
        return;
    AmendCounts *counts = &store->amending->effect.verdicts;
    *(entry->is_removed    ? &counts->removed
      : entry->was_removed ? &counts->restored
                           : &counts->changed) += amending_touch(store, entry->batch);
    if (!entry->was_removed)
        unindex(store, row, entry->id);
    if (entry->is_removed) {
        db_run(store,
               "UPDATE verdict SET item = -item, rater = '', origin = -1, value = NULL, step = NULL WHERE id "
               "= ?1",
               VALUES(INT(entry->id)));
        return;
    }
    db_run(store,
           "UPDATE verdict SET item = ?2, rater = ?3, origin = ?4, value = ?5, step = ?6 WHERE id = ?1",
           VALUES(INT(entry->id), INT(row), TEXT(present->rater), INT(present->origin),
                  TEXT(verdict_is_tags(present) ? NULL : verdict_value(arena, present)),
                  TEXT(verdict_tag_step(present))));
    if (entry->renamed)
        db_run(store, "INSERT INTO renamed_verdict VALUES (?1, ?2)",
               VALUES(INT(entry->id), TEXT(entry->renamed)));
    verdicts_index(store, row, entry->id, present);
}

/* Two raters who were merged and are apart again do not replace each other's answers. */
static void update_replacements(Store *store, Arena *arena, int64_t row, const AmendedVerdicts *verdicts) {
    Map wanted = {0};
    for (size_t i = 0; i < verdicts->count; i++) {
        const AmendedVerdict *entry = &verdicts->items[i];
        for (size_t j = 0; !entry->is_removed && j < entry->present.replaces.count; j++) {
            const Uid uid = entry->present.replaces.items[j];
            const AmendedVerdict *replaced = find(verdicts, uid);
            if (replaced && !string_equal(replaced->present.rater, entry->present.rater))
                continue;
            map_put(arena, &wanted, &uid, sizeof uid);
            if (db_run(
                    store,
                    "INSERT INTO replacement SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM replacement r"
                    " WHERE item = ?1 AND replaced = ?2 AND" VISIBLE("r") ")", VALUES(INT(row), UID(uid),
                                                                                      INT(store->batch))))
                amending_touch(store, entry->batch);
        }
    }
    UidList unwanted = {0};
    sqlite3_stmt *found = db_query(
        store, "SELECT replaced FROM replacement r WHERE item = ?1 AND" VISIBLE("r"), VALUES(INT(row)));
    while (db_next(store, found)) {
        const Uid uid = column_uid(found, 0);
        if (!map_find(&wanted, &uid, sizeof uid))
            LIST_PUSH(arena, &unwanted, uid);
    }
    for (size_t i = 0; i < unwanted.count; i++) {
        amending_touch(store, 0);
        db_run(store, "DELETE FROM replacement WHERE item = ?1 AND replaced = ?2",
               VALUES(INT(row), UID(unwanted.items[i])));
    }
}

void amend_verdict_rows(Store *store, int64_t row) {
    Arena arena = {0};
    const AmendedVerdicts verdicts = load(store, &arena, row);
    remove_dependants(&verdicts);
    AmendEffect *effect = &store->amending->effect;
    const AmendCounts before = effect->verdicts;
    for (size_t i = 0; i < verdicts.count; i++)
        update(store, &arena, row, &verdicts.items[i]);
    effect->judged_items += memcmp(&before, &effect->verdicts, sizeof before) != 0;
    update_replacements(store, &arena, row, &verdicts);
    arena_free(&arena);
}

void amend_raters(Store *store) {
    /* clang-format off */
    static const char examples[] =
        "SELECT" PRESENT_BODY("v") ", (SELECT packed FROM verdict_words WHERE verdict = v.id) FROM verdict v"
        " WHERE id IN (SELECT min(id) FROM verdict NOT INDEXED WHERE item > 0 GROUP BY rater, task, run, origin,"
        " id IN (SELECT verdict FROM verdict_words), iif(origin = 0 AND instr(body, '\"scores\"'),"
        " json_extract(body, '$.scores') IS NOT NULL AND json_extract(body, '$.ranks') IS NULL, 0)) ORDER BY id";
    /* clang-format on */
    Arena arena = {0};
    db_run(store, "DELETE FROM rater", NO_VALUES);
    batch_forget(store);
    sqlite3_stmt *found = db_query(store, examples, NO_VALUES);
    for (Verdict verdict; db_next(store, found) && verdicts_read(store, &arena, found, 0, 1, &verdict);
         arena_clear(&arena))
        verdicts_index_rater(store, &verdict);
    arena_free(&arena);
}

/* --- Adding and reading --- */

/* Makes a hashed id depend on the generations of its names, and steps past those that were removed. */
static Uid distinguish(Store *store, Arena *arena, Uid item, const Verdict *written) {
    const cJSON *stamp = json_get(written->fields, AMEND_STAMP);
    Uid uid = stamp ? uid_add_string(written->uid, json_text(arena, stamp)) : written->uid;
    while (amending_has_key(store, removal_key_of_verdict(item, uid)))
        uid = uid_add_string(uid, "again");
    return uid;
}

void store_identify_verdict(Store *store, Verdict *verdict, Uid item) {
    verdict_identify(verdict, item);
    const Amending *amending = amending_get(store);
    if (!amending)
        return;
    Arena arena = {0};
    Verdict written = *verdict;
    stamp_verdict(&amending->known, &arena, &written);
    verdict->uid = distinguish(store, &arena, item, &written);
    arena_free(&arena);
}

static bool has_plain_hash(const Verdict *verdict, Uid item) {
    Verdict twin = *verdict;
    verdict_identify(&twin, item);
    return uid_equal(twin.uid, verdict->uid);
}

static bool add_verdict(Store *store, Arena *arena, int64_t row, const Verdict *given, bool is_written) {
    static const char is_known[] =
        "SELECT 1 FROM verdict v WHERE item IN (?1, -?1) AND uid = ?2 AND" VISIBLE("v");
    Amending *amending = store->amending;
    const Uid item = item_uid(store, row);
    Verdict written = *given;
    if (!is_written) {
        stamp_verdict(&amending->known, arena, &written);
        const Uid distinct = distinguish(store, arena, item, &written);
        if (!uid_equal(distinct, written.uid) && (uid_is_set(given->run) || has_plain_hash(given, item)))
            written.uid = distinct;
    }
    if (db_integer(store, is_known, VALUES(INT(row), UID(written.uid))))
        return false;
    Verdict present = written;
    const AmendOutcome outcome = amend_verdict(&amending->all, arena, &present);
    const int64_t id = verdicts_insert(store, row, &written, &present);
    if (outcome != AMEND_SAME)
        db_run(store, "INSERT INTO renamed_verdict VALUES (?1, ?2)",
               VALUES(INT(id), TEXT(text_of(arena, present))));
    const bool is_plain = !is_written && outcome != AMEND_REMOVED && !uid_is_set(written.of) &&
                          written.replaces.count == 0 && !store_item_is_removed(store, row) &&
                          !db_integer(store, "SELECT 1 FROM verdict WHERE item = -?1", VALUES(INT(row)));
    if (!is_plain && !amending->verdicts_are_stale)
        amend_verdict_rows(store, row);
    if (is_plain || !store_verdict_is_removed(store, row, written.uid))
        verdicts_index_rater(store, &present);
    return true;
}

/* A screen that was open all along could not read such an answer back, and would ask for it again and again.
 */
static bool check_answer(Store *store, int64_t row, const char *person, Error *error) {
    const Amending *amending = store->amending;
    const WrittenName written = {person,
                                 renames_generation(amendments_of(&amending->known, RENAME_RATER), person)};
    const char *present = renames_resolve(amendments_of(&amending->all, RENAME_RATER), written);
    if (!present)
        return error_set(error, "%s has just been removed from the study; ask its lead", person);
    if (!string_equal(present, person))
        return error_set(error, "%s has just been renamed; open the study again with --as %s", person,
                         present);
    return !store_item_is_removed(store, row) ||
           error_set(error, "this item has just been removed; open the study again");
}

bool amended_add_verdict(Store *store, int64_t row, const Verdict *verdict, bool is_written, bool *added,
                         Error *error) {
    if (!is_written && !store->batch && verdict->origin == ORIGIN_PERSON &&
        !check_answer(store, row, verdict->rater, error))
        return false;
    Arena arena = {0};
    const bool is_new = add_verdict(store, &arena, row, verdict, is_written);
    arena_free(&arena);
    if (added)
        *added = is_new;
    return db_check(store, error);
}

bool store_add_written_verdict(Store *store, int64_t row, const Verdict *verdict, bool *added, Error *error) {
    if (!amending_get(store))
        return store_add_verdict(store, row, verdict, added, error);
    return store_begin(store, error) &&
           store_end(store, amended_add_verdict(store, row, verdict, true, added, error), error);
}

bool store_verdict_is_removed(Store *store, int64_t row, Uid uid) {
    return db_integer(store, "SELECT 1 FROM verdict WHERE item = -?1 AND uid = ?2",
                      VALUES(INT(row), UID(uid)));
}

bool store_get_written_verdicts(Store *store, Arena *arena, int64_t row, VerdictList *verdicts,
                                Error *error) {
    /* clang-format off */
    static const char sql[] =
        "SELECT body, (SELECT packed FROM verdict_words WHERE verdict = v.id) FROM verdict v WHERE item IN (?1, -?1)"
        " AND (item < 0 OR id IN (SELECT verdict FROM renamed_verdict)) AND" VISIBLE("v") "ORDER BY id";
    /* clang-format on */
    if (!store_get_verdicts_and_tags(
            store, arena, row, (VerdictRequest){.with_words = true, .with_history = true}, verdicts, error))
        return false;
    sqlite3_stmt *found = db_query(store, sql, VALUES(INT(row)));
    for (Verdict written; db_next(store, found) && verdicts_read(store, arena, found, 0, 1, &written);) {
        const Verdict *present = verdicts_find_uid(verdicts, written.uid);
        written.standing = present ? present->standing : STANDING_REPLACED;
        if (present)
            verdicts->items[present - verdicts->items] = written;
        else
            LIST_PUSH(arena, verdicts, written);
    }
    return db_check(store, error);
}
