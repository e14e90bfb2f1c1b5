/* Reads inputs, a field's values and a rater's answers for a run of rows at a time. */
#include "assay/store/filter/scans.h"

#include "assay/base/strings.h"
#include "assay/core/verdict_json.h"
#include "assay/store/tags.h"
#include "store/amend/amending.h"
#include "terms.h"

#include <string.h>

enum { ROWS_AT_A_TIME = 4096, MOST_BLANK_SPANS = 64 };

/* A few milliseconds' worth of the rows. */
typedef struct {
    const IntList *rows;
    size_t first, end; /* places */
    RowWindow window;
} RowRun;

static bool next_run(RowRun *run) {
    const IntList *rows = run->rows;
    run->first = run->end;
    if (run->first == rows->count)
        return false;
    const int64_t first_row = rows->items[run->first];
    while (run->end < rows->count && rows->items[run->end] - first_row < ROWS_AT_A_TIME)
        run->end++;
    run->window = (RowWindow){first_row, (size_t)(rows->items[run->end - 1] - first_row) + 1};
    return true;
}

/* Moves *place on to a row of the run's window; false if that row is not one of the run's. */
static bool seek_row(const RowRun *run, int64_t row, size_t *place) {
    while (*place + 1 < run->end && run->rows->items[*place] < row)
        ++*place;
    return run->rows->items[*place] == row;
}

static bool end_run(Store *store, const RowRun *run, const Progress *progress, const char *what,
                    Error *error) {
    return db_check(store, error) &&
           progress_advance(progress, what, (int64_t)run->end, (int64_t)run->rows->count, error);
}

/* --- Inputs --- */

bool store_scan_inputs(Store *store, const IntList *rows, const Progress *progress, InputKeys *inputs,
                       Error *error) {
    for (RowRun run = {.rows = rows}; next_run(&run);) {
        sqlite3_stmt *found = db_query(
            store, "SELECT id, source_key, question_key FROM item WHERE id BETWEEN ?1 AND ?2 AND kind = ?3",
            VALUES(INT(run.window.first_row), INT(window_last_row(&run.window)), INT(ITEM_OUTPUT)));
        for (size_t place = run.first; db_next(store, found);)
            if (seek_row(&run, sqlite3_column_int64(found, 0), &place))
                inputs[place] = (InputKeys){
                    {(uint64_t)sqlite3_column_int64(found, 1), (uint64_t)sqlite3_column_int64(found, 2)},
                    .is_output = true};
        if (!end_run(store, &run, progress, "Reading inputs", error))
            return false;
    }
    return true;
}

/* --- A field --- */

typedef struct {
    Store *store;
    Arena *arena;
    const char *field;
    IntList facets;
    Map value_of_facet, value_numbers;
    FieldScan *scan;
} FieldReader;

static size_t number_value(FieldReader *reader, const char *value) {
    const char *key = field_value_key(reader->arena, reader->field, value);
    const size_t number = map_number(reader->arena, &reader->value_numbers, key, strlen(key));
    if (number == reader->scan->values.count)
        LIST_PUSH(reader->arena, &reader->scan->values, arena_string(reader->arena, value));
    return number;
}

static void list_facets(FieldReader *reader) {
    sqlite3_stmt *found =
        db_query(reader->store, "SELECT id, value FROM facet WHERE field = ?1 AND value != '' AND" VISIBLE("facet") "ORDER BY id", VALUES(TEXT(reader->field)));
    while (db_next(reader->store, found)) {
        const int64_t facet = sqlite3_column_int64(found, 0);
        const size_t value = number_value(reader, string_or((const char *)sqlite3_column_text(found, 1), ""));
        LIST_PUSH(reader->arena, &reader->facets, facet);
        *map_put(reader->arena, &reader->value_of_facet, &facet, sizeof facet) = (int64_t)value;
    }
}

/* [window->size]: the field's facets in each item's first membership. */
static IntList *read_first_facets(const FieldReader *reader, Arena *arena, const RowWindow *window) {
    IntList *facets = ARENA_NEW(arena, IntList, window->size);
    for (size_t i = 0; i < reader->facets.count; i++) {
        int64_t *facet = &reader->facets.items[i];
        sqlite3_stmt *found =
            db_query(reader->store, "SELECT item FROM item_facet WHERE facet = ?1 AND item BETWEEN ?2 AND ?3",
                     VALUES(INT(*facet), INT(window->first_row), INT(window_last_row(window))));
        while (db_next(reader->store, found)) {
            const uint64_t index = (uint64_t)(sqlite3_column_int64(found, 0) - window->first_row);
            if (index < window->size && facets[index].count == 0)
                facets[index] = (IntList){.items = facet, .count = 1};
            else if (index < window->size)
                LIST_PUSH(arena, &facets[index], *facet);
        }
    }
    return facets;
}

static void add_facets(FieldReader *reader, size_t place, const IntList *facets) {
    FieldScan *scan = reader->scan;
    const size_t before = scan->entries.count;
    for (size_t i = 0; i < facets->count; i++) {
        const int64_t *value = map_find(&reader->value_of_facet, &facets->items[i], sizeof(int64_t));
        if (value)
            LIST_PUSH(reader->arena, &scan->entries, (FieldEntry){place, (size_t)*value});
    }
    scan->has_lists |= scan->entries.count > before + 1;
}

/* A membership's own facets are those of its set and metadata, unless only the set's name was kept. */
static void add_membership(FieldReader *reader, size_t place, const MembershipEntry *membership,
                           const IntList *first_facets) {
    const bool is_set = string_equal(reader->field, "set");
    if (membership->facets.count && (is_set || string_starts(reader->field, "meta."))) {
        add_facets(reader, place, &membership->facets);
    } else if (is_set && membership->set) {
        const size_t value = number_value(reader, membership->set);
        LIST_PUSH(reader->arena, &reader->scan->entries, (FieldEntry){place, value});
    } else {
        add_facets(reader, place, first_facets);
    }
}

static void read_field(FieldReader *reader, Arena *scratch, const Filter *filter, const RowRun *run) {
    const IntList *facets = read_first_facets(reader, scratch, &run->window);
    const MembershipEntries shared = filter_list_memberships(reader->store, filter, scratch, &run->window);
    for (size_t place = run->first, next = 0; place < run->end; place++) {
        const int64_t row = run->rows->items[place];
        const IntList *first_facets = &facets[row - run->window.first_row];
        while (next < shared.count && shared.items[next].row < row)
            next++;
        if (next == shared.count || shared.items[next].row != row)
            add_facets(reader, place, first_facets);
        for (; next < shared.count && shared.items[next].row == row; next++)
            add_membership(reader, place, &shared.items[next], first_facets);
    }
}

static bool scan_tags(FieldReader *reader, const IntList *rows, const Progress *progress, Error *error) {
    Store *store = reader->store;
    Arena scratch = {0};
    Renames renames;
    StringList names = {0};
    bool ok = store_get_renames(store, reader->arena, RENAME_TAG, &renames, error) &&
              store_list_tags(store, reader->arena, &names, error);
    for (size_t i = 0; i < names.count; i++)
        number_value(reader, names.items[i]);
    for (size_t place = 0; ok && place < rows->count; place++, arena_clear(&scratch)) {
        ok = store_get_tag_names(store, &scratch, &renames, rows->items[place], &names, error) &&
             progress_advance(progress, "Reading fields", (int64_t)place, (int64_t)rows->count, error);
        for (size_t i = 0; i < names.count; i++)
            LIST_PUSH(reader->arena, &reader->scan->entries,
                      (FieldEntry){place, number_value(reader, names.items[i])});
        reader->scan->has_lists |= names.count > 1;
    }
    arena_free(&scratch);
    return ok;
}

bool store_scan_field(Store *store, Arena *arena, const char *field, const Filter *filter,
                      const IntList *rows, const Progress *progress, FieldScan *scan, Error *error) {
    *scan = (FieldScan){0};
    if (!store_check_field(store, field, error))
        return false;
    backlog_write(store);
    FieldReader reader = {.store = store, .arena = arena, .field = facet_field(arena, field), .scan = scan};
    if (store_field_is_tags(store, field))
        return scan_tags(&reader, rows, progress, error);
    list_facets(&reader);
    Arena scratch = {0};
    bool ok = db_check(store, error);
    for (RowRun run = {.rows = rows}; ok && next_run(&run); arena_clear(&scratch)) {
        read_field(&reader, &scratch, filter, &run);
        ok = end_run(store, &run, progress, "Reading fields", error);
    }
    arena_free(&scratch);
    return ok;
}

/* --- Answers --- */

enum { ANSWER_ITEM, ANSWER_STATUS, ANSWER_SPAN_COUNT, ANSWER_SCORE, ANSWER_BODY, ANSWER_GIST };

/* HEAD, with what is the same for all rows looked up once. */
/* clang-format off */
static const char heads_in_window[] =
    "SELECT item, status, span_count, score," PRESENT_BODY("v") ","
    " iif(?5 AND span_count IS NULL, json_extract(body, '$.higher_is', '$.threshold') || coalesce(value, ''), NULL)"
    " FROM verdict v INDEXED BY verdict_by_rater"
    " WHERE rater = ?1 AND item BETWEEN ?3 AND ?4 AND task = ?2 AND of_uid = x'' AND part IS NULL"
    " AND repeat = 0 AND status != 2 AND" VISIBLE("v")
    "AND (run = " LATEST_RUN("?1") " OR run != x'' AND run = " LATEST_RUN("?1 || '#' || ?2") ")"
    " AND (NOT EXISTS (SELECT 1 FROM replacement WHERE item BETWEEN ?3 AND ?4) OR NOT " REPLACED("v") ")"
    " ORDER BY item";
/* clang-format on */

/* Parsing every body would take most of the time, and the columns say all about most answers. */
typedef struct {
    Store *store;
    Arena *arena;
    const AnswerScan *scan;
    Span *blanks;
    Map model_numbers; /* by ANSWER_GIST */
    LIST(const Verdict *) models;
} AnswerReader;

static const Verdict *parse_answer(const AnswerReader *reader, sqlite3_stmt *row) {
    Verdict *verdict = ARENA_NEW(reader->arena, Verdict, 1);
    const cJSON *body = column_object(reader->store, reader->arena, row, ANSWER_BODY);
    if (verdict_read(reader->arena, body, verdict, &(Error){0}))
        return verdict;
    db_damaged(reader->store, "a verdict cannot be read");
    return NULL;
}

/* The first answer with the same gist. */
static const Verdict *find_model(AnswerReader *reader, sqlite3_stmt *row, const char *gist) {
    const size_t number = map_number(reader->arena, &reader->model_numbers, gist, strlen(gist));
    if (number == reader->models.count)
        LIST_PUSH(reader->arena, &reader->models, parse_answer(reader, row));
    return reader->models.items[number];
}

static bool has_plain_spans(sqlite3_stmt *row) {
    const char *body = string_or((const char *)sqlite3_column_text(row, ANSWER_BODY), "");
    return sqlite3_column_type(row, ANSWER_SPAN_COUNT) != SQLITE_NULL &&
           (uint64_t)sqlite3_column_int64(row, ANSWER_SPAN_COUNT) <= MOST_BLANK_SPANS &&
           !strstr(body, "\"" LABEL_CITATION "\"") && !strstr(body, "\"unplaced\"") &&
           !strstr(body, "\"higher_is\"");
}

static const Verdict *read_answer(AnswerReader *reader, sqlite3_stmt *row) {
    const AnswerScan *scan = reader->scan;
    const char *gist = (const char *)sqlite3_column_text(row, ANSWER_GIST);
    if (sqlite3_column_int(row, ANSWER_STATUS) != STATUS_ANSWERED)
        return NULL;
    if (!gist && !(scan->detail == DETAIL_SPAN_COUNT && has_plain_spans(row)))
        return parse_answer(reader, row);
    const Verdict counted = {
        .task = scan->task,
        .rater = scan->rater,
        .has_spans = true,
        .spans = {reader->blanks, .count = (size_t)sqlite3_column_int64(row, ANSWER_SPAN_COUNT)}};
    const Verdict *model = gist ? find_model(reader, row, gist) : &counted;
    if (!model)
        return NULL;
    Verdict *verdict = arena_copy(reader->arena, model, sizeof *model);
    const bool has_score = sqlite3_column_type(row, ANSWER_SCORE) != SQLITE_NULL;
    verdict->score = score_of(has_score ? sqlite3_column_double(row, ANSWER_SCORE) : NAN);
    return verdict;
}

static bool read_answers(Store *store, Arena *arena, const AnswerScan *scan, const RowRun *run,
                         Error *error) {
    AnswerReader reader = {store, arena, scan, .blanks = ARENA_NEW(arena, Span, MOST_BLANK_SPANS)};
    const Verdict **answers = ARENA_NEW(arena, const Verdict *, run->end - run->first);
    size_t *head_counts = ARENA_NEW(arena, size_t, run->end - run->first);
    sqlite3_stmt *found =
        db_query(store, heads_in_window,
                 VALUES(TEXT(scan->rater), TEXT(scan->task), INT(run->window.first_row),
                        INT(window_last_row(&run->window)), INT(scan->detail == DETAIL_VALUE)));
    for (size_t place = run->first; db_next(store, found);)
        if (seek_row(run, sqlite3_column_int64(found, ANSWER_ITEM), &place) &&
            head_counts[place - run->first]++ == 0)
            answers[place - run->first] = read_answer(&reader, found);
    for (size_t i = 0; i < run->end - run->first; i++) {
        /* Several heads are duplicates or a conflict, which only loading them can tell. */
        if (head_counts[i] > 1) {
            VerdictList all;
            if (!store_get_verdicts(store, arena, run->rows->items[run->first + i],
                                    (VerdictRequest){.task = scan->task, .rater = scan->rater}, &all, error))
                return false;
            answers[i] = verdicts_find(&all, scan->task, scan->rater);
        }
        if (answers[i])
            scan->take(scan->context, run->first + i, answers[i]);
    }
    return true;
}

bool store_scan_answers(Store *store, const IntList *rows, const AnswerScan *scan, const Progress *progress,
                        Error *error) {
    Arena scratch = {0};
    bool ok = true;
    for (RowRun run = {.rows = rows}; ok && next_run(&run); arena_clear(&scratch))
        ok = read_answers(store, &scratch, scan, &run, error) &&
             end_run(store, &run, progress, "Reading verdicts", error);
    arena_free(&scratch);
    return ok;
}
