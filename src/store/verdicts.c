/* Appends verdicts with their index entries, and loads them with their standing. */
#include "assay/base/strings.h"
#include "assay/core/verdict_json.h"
#include "store/amend/amending.h"
#include "tag_index.h"

#include <assert.h>

static const char *indexed_task(const Verdict *verdict) {
    return verdict_is_tags(verdict) ? NO_TASK : verdict->task;
}

static int64_t insert_row(Store *store, int64_t row, const Verdict *written, const Verdict *verdict) {
    Arena arena = {0};
    Verdict wordless = *written;
    wordless.words = (WordList){0};
    buffer_set_size(&store->scratch, 0);
    verdict_write(&store->scratch, &wordless);
    const bool is_tags = verdict_is_tags(verdict);
    const char *value = is_tags ? NULL : verdict_value(&arena, verdict);
    const int64_t id = db_insert(
        store,
        "INSERT INTO verdict (batch, item, uid, task, rater, of_uid, part, repeat, origin, run, undoes, "
        "status, flagged,"
        " span_count, value, score, body, step) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, "
        "?13, "
        "?14, ?15, ?16, ?17, ?18)",
        VALUES(INT(store->batch), INT(row), UID(verdict->uid), TEXT(indexed_task(verdict)),
               TEXT(verdict->rater), UID(verdict->of), TEXT(verdict->part), INT(verdict->repeat),
               INT(verdict->origin), UID(verdict->run), UID(verdict->undoes),
               INT(is_tags ? STATUS_UNJUDGED : verdict->status), INT(verdict->flagged),
               verdict->has_spans ? INT(verdict->spans.count) : NONE, TEXT(value),
               verdict->score.is_set ? REAL(verdict->score.value) : NONE, TEXT(store->scratch.data),
               TEXT(verdict_tag_step(verdict))));
    arena_free(&arena);
    return id;
}

void verdicts_index_rater(Store *store, const Verdict *verdict) {
    const int64_t origin = verdict_likely_origin(verdict), has_words = verdict->words.count > 0;
    const Uid named = uid_add_string(uid_add_string(verdict->run, verdict->rater), indexed_task(verdict));
    if (store->batch && (*batch_recall(store, uid_add_integer(named, 2 * origin + has_words)))++)
        return;
    db_run(store, "INSERT OR IGNORE INTO rater VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
           VALUES(TEXT(verdict->rater), TEXT(indexed_task(verdict)), UID(verdict->run), INT(origin),
                  INT(has_words), INT(store->batch), TEXT(verdict->type)));
}

void verdicts_index(Store *store, int64_t row, int64_t id, const Verdict *verdict) {
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        db_run(store, "INSERT INTO span VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
               VALUES(INT(id), INT(i), INT(span->range.start_char), INT(span->range.end_char),
                      TEXT(span->label), TEXT(span->fine_label), TEXT(verdict->rater), INT(row)));
    }
    notes_index(store, row, id, verdict);
    if (verdict_is_tags(verdict))
        tags_index(store, row, verdict);
}

int64_t verdicts_insert(Store *store, int64_t row, const Verdict *written, const Verdict *verdict) {
    const int64_t id = insert_row(store, row, written, verdict);
    if (verdict->words.count) {
        buffer_set_size(&store->scratch, 0);
        words_pack(&store->scratch, &verdict->words);
        db_run(store, "INSERT INTO verdict_words VALUES (?1, ?2)", VALUES(INT(id), BLOB(&store->scratch)));
    }
    for (size_t i = 0; i < verdict->replaces.count; i++)
        db_run(store, "INSERT OR IGNORE INTO replacement VALUES (?1, ?2, ?3)",
               VALUES(INT(row), UID(verdict->replaces.items[i]), INT(store->batch)));
    verdicts_index(store, row, id, verdict);
    return id;
}

bool store_add_verdict(Store *store, int64_t row, const Verdict *verdict, bool *added, Error *error) {
    assert(uid_is_set(verdict->uid));
    if (!store_begin(store, error))
        return false;
    if (amending_get(store))
        return store_end(store, amended_add_verdict(store, row, verdict, false, added, error), error);
    const bool is_new = !db_integer(store, "SELECT 1 FROM verdict v WHERE item = ?1 AND uid = ?2 AND" VISIBLE("v"), VALUES(INT(row), UID(verdict->uid)));
    if (is_new) {
        verdicts_insert(store, row, verdict, verdict);
        verdicts_index_rater(store, verdict);
    }
    if (added)
        *added = is_new;
    return store_end(store, true, error);
}

static bool is_live(const Verdict *verdict) {
    return verdict->standing == STANDING_CURRENT || verdict->standing == STANDING_CONFLICT;
}

/* Of two verdicts with one answer, the one that says more stands; then the id decides, and never the order in
 * which they came. */
static bool outranks(const Verdict *a, const Verdict *b) {
    const int first = 2 * a->flagged + (a->note != NULL), second = 2 * b->flagged + (b->note != NULL);
    return first != second ? first > second : uid_compare(&a->uid, &b->uid) < 0;
}

/* A flag or a note that waits for an answer is no rival to one. */
static bool may_have_rivals(const Verdict *verdict) {
    return is_live(verdict) && verdict->status != STATUS_UNJUDGED;
}

static void meet_rivals(Verdict *first, Verdict *newcomer) {
    for (Verdict *other = first; other < newcomer && is_live(newcomer); other++) {
        if (!may_have_rivals(other) || !verdict_same_slot(other, newcomer))
            continue;
        if (verdict_same_answer(other, newcomer))
            (outranks(other, newcomer) ? newcomer : other)->standing = STANDING_DUPLICATE;
        else
            other->standing = newcomer->standing = STANDING_CONFLICT;
    }
}

static void mark_conflicts(VerdictList *verdicts) {
    Arena arena = {0};
    Map firsts = {0};
    for (size_t i = 0; verdicts->count > 1 && i < verdicts->count; i++) {
        Verdict *verdict = &verdicts->items[i];
        if (!may_have_rivals(verdict))
            continue;
        Uid slot = uid_add_integer(verdict->of, verdict->repeat);
        slot = uid_add_string(uid_add_string(uid_add_string(slot, verdict->task), verdict->rater),
                              verdict->part);
        int64_t *first = map_put(&arena, &firsts, &slot, sizeof slot);
        if (*first)
            meet_rivals(&verdicts->items[*first - 1], verdict);
        else
            *first = (int64_t)i + 1;
    }
    arena_free(&arena);
}

static void drop_duplicates(VerdictList *verdicts) {
    size_t kept = 0;
    for (size_t i = 0; i < verdicts->count; i++)
        if (verdicts->items[i].standing != STANDING_DUPLICATE)
            verdicts->items[kept++] = verdicts->items[i];
    verdicts->count = kept;
}

static bool read_body(Arena *arena, sqlite3_value *body, Verdict *verdict) {
    Error ignored;
    const char *text = string_or((const char *)sqlite3_value_text(body), "");
    const cJSON *json =
        json_parse_within(arena, text, (size_t)sqlite3_value_bytes(body), JSON_STORED_LIMITS, NULL, &ignored);
    return json && verdict_read(arena, json, verdict, &ignored);
}

void verdicts_compare_answers(sqlite3_context *context, int count, sqlite3_value **bodies) {
    (void)count;
    Arena arena = {0};
    Verdict first, second;
    sqlite3_result_int(context, read_body(&arena, bodies[0], &first) &&
                                    read_body(&arena, bodies[1], &second) &&
                                    verdict_same_answer(&first, &second));
    arena_free(&arena);
}

enum { COLUMN_BODY, COLUMN_IS_REPLACED, COLUMN_IS_LATEST_RUN, COLUMN_WORDS };

bool verdicts_read(Store *store, Arena *arena, sqlite3_stmt *row, int body, int words, Verdict *verdict) {
    Error ignored;
    const void *packed = sqlite3_column_blob(row, words);
    if (!verdict_read(arena, column_object(store, arena, row, body), verdict, &ignored) || !verdict->rater ||
        !verdict->task || !uid_is_set(verdict->uid) ||
        (packed && !words_unpack(arena, packed, (size_t)sqlite3_column_bytes(row, words), &verdict->words))) {
        db_damaged(store, "a verdict cannot be read");
        return false;
    }
    return true;
}

static bool read_verdict(Store *store, Arena *arena, sqlite3_stmt *row, Verdict *verdict) {
    if (!verdicts_read(store, arena, row, COLUMN_BODY, COLUMN_WORDS, verdict))
        return false;
    if (!sqlite3_column_int(row, COLUMN_IS_LATEST_RUN))
        verdict->standing = STANDING_OLD_RUN;
    else if (sqlite3_column_int(row, COLUMN_IS_REPLACED))
        verdict->standing = STANDING_REPLACED;
    else if (verdict->status == STATUS_UNJUDGED && !verdict->has_spans && !verdict->flagged &&
             !verdict->note && !verdict_has_corrections(verdict))
        verdict->standing = STANDING_CLEARED;
    return true;
}

/* A batch and a scorer that run at once may each write the same verdict; the earlier row stands for both. */
#define SELECT_VERDICTS(condition)                                                                           \
    "SELECT" PRESENT_BODY("v") ", " REPLACED("v") "," OF_LATEST_RUN(                                         \
        "v", "rater") ","                                                                                    \
                      " (SELECT packed FROM verdict_words WHERE ?4 AND verdict = v.id) FROM verdict v"       \
                      " WHERE item = ?1 AND (?2 IS NULL AND task != '' OR task = ?2) AND " condition         \
                      " AND" VISIBLE("v") "AND (?5 OR" HEAD(                                                    \
                       "v") ")"                                                                           \
                               " AND NOT EXISTS (SELECT 1 FROM verdict w WHERE w.item = v.item AND w.uid = " \
                               "v.uid AND w.id < v.id AND" VISIBLE("w") ") ORDER BY id"

bool store_get_verdicts(Store *store, Arena *arena, int64_t row, VerdictRequest request,
                        VerdictList *verdicts, Error *error) {
    *verdicts = (VerdictList){0};
    sqlite3_stmt *found =
        db_query(store, request.rater ? SELECT_VERDICTS("rater = ?3") : SELECT_VERDICTS("?3 IS NULL"),
                 VALUES(INT(row), TEXT(request.task), TEXT(request.rater), INT(request.with_words),
                        INT(request.with_history)));
    while (db_next(store, found)) {
        Verdict verdict;
        if (read_verdict(store, arena, found, &verdict) && (request.with_history || is_live(&verdict)))
            LIST_PUSH(arena, verdicts, verdict);
    }
    mark_conflicts(verdicts);
    if (!request.with_history)
        drop_duplicates(verdicts);
    return db_check(store, error);
}

bool store_get_tag_verdicts(Store *store, Arena *arena, int64_t row, const char *person,
                            VerdictList *verdicts, Error *error) {
    /* clang-format off */
    static const char sql[] =
        "SELECT" PRESENT_BODY("v") ", " REPLACED("v") ", 1, NULL FROM verdict v INDEXED BY verdict_by_item"
        " WHERE item = ?1 AND task = '" NO_TASK "' AND (?2 IS NULL OR rater = ?2) AND" VISIBLE("v") "ORDER BY uid";
    /* clang-format on */
    sqlite3_stmt *found = db_query(store, sql, VALUES(INT(row), TEXT(person)));
    Uid last = {0};
    for (Verdict verdict; db_next(store, found) && read_verdict(store, arena, found, &verdict);
         last = verdict.uid)
        if (!uid_equal(verdict.uid, last))
            LIST_PUSH(arena, verdicts, verdict);
    return db_check(store, error);
}

bool store_get_verdicts_and_tags(Store *store, Arena *arena, int64_t row, VerdictRequest request,
                                 VerdictList *verdicts, Error *error) {
    assert(request.with_history && !request.task);
    return store_get_verdicts(store, arena, row, request, verdicts, error) &&
           store_get_tag_verdicts(store, arena, row, request.rater, verdicts, error);
}

bool store_has_run_verdict(Store *store, int64_t row, const char *rater, Uid run, bool *has, Error *error) {
    *has =
        db_integer(store, "SELECT 1 FROM verdict v WHERE rater = ?1 AND item = ?2 AND run = ?3 AND" VISIBLE("v"), VALUES(TEXT(rater), INT(row), UID(run)));
    return db_check(store, error);
}

bool store_last_action(Store *store, const char *task, const char *person, int64_t *row, Uid *uid,
                       Error *error) {
    *row = 0;
    sqlite3_stmt *found = db_query(
        store, "SELECT item, uid FROM verdict v INDEXED BY verdict_by_person"
               " WHERE rater = ?1 AND task = ?2 AND origin = 1 AND undoes = x'' AND" VISIBLE(
                     "v") "AND NOT EXISTS (SELECT 1 FROM verdict u WHERE u.rater = ?1 AND u.item = v.item "
                        "AND u.undoes = v.uid AND" VISIBLE("u") ")"
                                                                " ORDER BY id DESC LIMIT 1",
                                                           VALUES(TEXT(person), TEXT(task)));
    while (db_next(store, found)) {
        *row = sqlite3_column_int64(found, 0);
        *uid = column_uid(found, 1);
    }
    return db_check(store, error);
}

bool store_list_steps(Store *store, Arena *arena, StoredSteps *steps, Error *error) {
    sqlite3_stmt *found =
        db_query(store, "SELECT item, uid FROM verdict v WHERE origin = 1 AND task != '' AND" VISIBLE("v") "ORDER BY id", NO_VALUES);
    while (db_next(store, found))
        LIST_PUSH(arena, steps, (StoredStep){sqlite3_column_int64(found, 0), column_uid(found, 1)});
    return db_check(store, error);
}

bool store_find_step(Store *store, int64_t row, Uid uid, int64_t *place, Error *error) {
    *place = db_integer(
        store, "SELECT max(id) FROM verdict v WHERE item = ?1 AND uid = ?2 AND origin = 1 AND" VISIBLE("v"), VALUES(INT(row), UID(uid)));
    return db_check(store, error);
}

bool store_list_raters(Store *store, Arena *arena, RaterList *raters, Error *error) {
    *raters = (RaterList){0};
    sqlite3_stmt *found =
        db_query(store, "SELECT name, task, min(type), max(origin), run, max(has_words) FROM rater WHERE "
                        "task != '' AND" VISIBLE(
            "rater") "AND" OF_LATEST_RUN(
                            "rater", "name") "GROUP BY name, task ORDER BY name, task",
                                                  NO_VALUES);
    while (db_next(store, found)) {
        const Rater rater = {.name = string_or(column_text(arena, found, 0), ""),
                             .task = string_or(column_text(arena, found, 1), ""),
                             .type = string_or(column_text(arena, found, 2), ""),
                             .origin =
                                 (Origin)CLAMP(sqlite3_column_int(found, 3), ORIGIN_IMPORTED, ORIGIN_MACHINE),
                             .run = column_uid(found, 4),
                             .has_words = sqlite3_column_int(found, 5)};
        LIST_PUSH(arena, raters, rater);
    }
    return db_check(store, error);
}

bool rater_is_annotator(const Rater *rater, const StringList *planned) {
    const bool is_doubtful = rater->origin == ORIGIN_IMPORTED && string_equal(rater->type, "spans");
    return rater_is_personal(rater) &&
           (!is_doubtful || planned->count < 2 || strings_contain(planned, rater->name));
}

StringList raters_names(Arena *arena, const RaterList *raters, const char *task) {
    StringList names = {0};
    for (size_t i = 0; i < raters->count; i++)
        if (!task || string_equal(raters->items[i].task, task))
            strings_add_unique(arena, &names, raters->items[i].name);
    return names;
}

bool store_check_rater(Store *store, const char *name, Error *error) {
    Arena arena = {0};
    RaterList raters;
    bool ok = store_list_raters(store, &arena, &raters, error);
    const StringList names = raters_names(&arena, &raters, NULL);
    ok =
        ok && (strings_contain(&names, name) || strings_unknown(error, ERROR_FAILURE, "rater", name, &names));
    arena_free(&arena);
    return ok;
}

/* A tool's metrics are no choices that anyone was given. */
bool store_list_answers(Store *store, Arena *arena, const char *task, StringList *values, Error *error) {
    sqlite3_stmt *found = db_query(
        store, "SELECT DISTINCT value FROM verdict v WHERE rater IN (SELECT name FROM rater WHERE task = ?1)"
               " AND task = ?1 AND value IS NOT NULL AND NOT (origin = 2 AND task = 'label'"
               " AND value IN ('pass', 'fail')) AND" HEAD("v") "LIMIT 100", VALUES(TEXT(task)));
    while (db_next(store, found))
        LIST_PUSH(arena, values, column_text(arena, found, 0));
    return db_check(store, error);
}
