/* Results as other tools save them: finds a file's layout, and hands its rows to the reader of own rows. */
#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "formats/generic/own_rows.h"
#include "formats/generic/path.h"
#include "frames.h"
#include "join.h"
#include "layout_row.h"
#include "otlp.h"
#include "promptfoo_table.h"

#include <string.h>

/* For rows that only --rows, --join or their wrapping sets apart from a user's own. */
static const ResultLayout plain_layout = {
    .name = "rows", .fields = {{"meta.model", "model|$.model"}}, .takes_usual_names = true};

/* --- Telling the layout --- */

static bool shows_signs(Arena *arena, const ResultLayout *layout, const cJSON *record) {
    record = layout_nest_row(layout, arena, record);
    for (size_t i = 0; i < LAYOUT_SIGNS && layout->signs[i]; i++) {
        const bool wants_none = *layout->signs[i] == '!';
        const PathMatch match = path_find(arena, record, NULL, layout->signs[i] + wants_none);
        if ((match.places.count == 0) != wants_none)
            return false;
    }
    return true;
}

static const ResultLayout *layout_of(Arena *arena, const cJSON *record) {
    const bool is_native = json_get(record, "uid") || json_get(record, "verdicts") ||
                           json_get(record, "record") ||
                           (json_get_string(record, "output") && json_get_string(record, "question") &&
                            !json_get(record, "contexts"));
    for (const ResultLayout *layout = result_layouts; layout->name; layout++)
        if (!(is_native && layout->takes_usual_names) && shows_signs(arena, layout, record))
            return layout;
    return NULL;
}

static bool is_row(Arena *arena, const cJSON *value) {
    return cJSON_IsObject(value) &&
           (layout_of(arena, value) || own_rows_claim(value) || json_get_string(value, "output"));
}

/* The rows of a data frame, or of a record such as {"data": [...]} that is no row itself. NULL otherwise. */
static const cJSON *unwrap(Arena *arena, const cJSON *record) {
    const cJSON *rows = frame_rows(arena, record);
    rows = rows ? rows : promptfoo_table_rows(arena, record);
    rows = rows ? rows : otlp_rows(arena, record);
    if (rows || is_row(arena, record) || json_get(record, "question") || json_get(record, "kind"))
        return rows;
    JSON_EACH(member, record) {
        if (cJSON_IsArray(member) && is_row(arena, member->child) &&
            column_word_is(member->string,
                           " data results rows records samples examples items outputs traces "
                           "spans observations runs scores logs test_results testResults test_cases "))
            return member;
    }
    return NULL;
}

/* --- Records --- */

typedef struct {
    OwnRows rows;
    ResultLayout layout;
    bool has_layout, is_wrapped;
    Join join;
} Results;

static bool take_row(Reading *reading, Arena *arena, const cJSON *row, Results *results, Error *error) {
    if (!cJSON_IsObject(row))
        return error_input(error, "a row must be a JSON object");
    if (!results->layout.join)
        return own_rows_read(reading, arena, row, &results->rows, error);
    join_add(&results->join, reading, arena, row);
    return true;
}

static void adopt(Reading *reading, Results *results, const ResultLayout *layout) {
    const char *key = options_get(reading->map, "join", NULL);
    results->layout = layout && !(layout->yields_to_map && reading->map->count) ? *layout : plain_layout;
    results->layout.join = key ? *key ? key : NULL : results->layout.join;
    results->has_layout = true;
    reading->layout = results->layout.name;
}

/* One entry is a row, so that --skip-bad loses no more than that. A list may hold lists of rows. */
static bool take_rows(Reading *reading, const cJSON *rows, Results *results, Error *error) {
    Arena arena = {0};
    bool ok = true;
    size_t number = 0;
    for (const cJSON *row = cJSON_IsArray(rows) ? rows->child : rows; ok && row;
         row = row == rows ? NULL : row->next) {
        if (cJSON_IsArray(row)) {
            ok = take_rows(reading, row, results, error);
            continue;
        }
        if (!results->has_layout) {
            const ResultLayout *layout = layout_of(&arena, row);
            adopt(reading, results, layout && !layout->rows[0] ? layout : NULL);
        }
        number++;
        ok = take_row(reading, &arena, row, results, error);
        if (!ok && error->kind == ERROR_INPUT)
            error_format_prefix(error, "row %zu", number);
        ok = reading_settle(reading, reading->source, reading->line, ok, error) &&
             reading->pace(reading, 0, error);
        arena_clear(&arena);
    }
    arena_free(&arena);
    return ok;
}

static bool read_record(Reading *reading, Arena *arena, const cJSON *record, void *state, Error *error) {
    Results *results = state;
    const char *path = options_get(reading->map, "rows", NULL);
    const ResultLayout *layout = results->has_layout ? &results->layout : layout_of(arena, record);
    const bool has_rows = layout && layout->rows[0];
    const cJSON *rows = path ? path_find(arena, record, NULL, path).value
                        : !has_rows && (results->is_wrapped || !results->has_layout) ? unwrap(arena, record)
                                                                                     : NULL;
    if (path && !json_first(rows))
        return error_input(error, "there are no rows at --rows %s (the record has: %s)", path,
                           own_rows_list_columns(arena, record));
    if (!results->has_layout && (has_rows || (!rows && layout)))
        adopt(reading, results, layout);
    results->is_wrapped |= rows != NULL;
    results->rows.document = rows || has_rows ? record : NULL;
    bool ok = !rows || take_rows(reading, rows, results, error);
    for (size_t i = 0; ok && !rows && has_rows && i < COUNT_OF(layout->rows); i++)
        ok = take_rows(reading, path_value(arena, record, layout->rows[i]), results, error);
    results->rows.document = NULL;
    if (rows || has_rows)
        return ok;
    if (!results->has_layout)
        adopt(reading, results, NULL);
    return take_row(reading, arena, record, results, error);
}

static bool take_scores(Reading *reading, Arena *arena, const Results *results, JoinGroup *group,
                        Error *error) {
    const cJSON *json = join_row(&results->join, arena, group, error);
    if (!json)
        return false;
    ImportRow row = {.kind = ROW_VERDICTS, .item = {.id = group->key}};
    RowMetrics metrics = {reading, arena, .sheet = results->rows.sheet};
    metrics_find(&metrics, json, NULL, results->layout.metrics);
    metrics_add_verdicts(&metrics, &row);
    return !row.verdicts.count || reading->take(reading, arena, &row, error);
}

/* An export of scores may cover more traces than were exported, but not only others. */
static bool read_scores(Reading *reading, Results *results, Error *error) {
    Arena arena = {0};
    Error absence = {0};
    bool ok = true, has_found = false;
    for (size_t i = 0; ok && i < results->join.groups.count; i++) {
        JoinGroup *group = &results->join.groups.items[i];
        reading->line = group->line;
        if (group->key && reading->find(reading, &arena, &(Item){.id = group->key}, &absence)) {
            has_found = true;
            ok = take_scores(reading, &arena, results, group, error);
        } else if (group->key && absence.kind != ERROR_INPUT) {
            *error = absence;
            ok = false;
        } else {
            reading_note(reading, "a score is left out, since no single item has the id of its trace");
        }
        ok = reading_settle(reading, reading->source, group->line, ok, error) &&
             reading->pace(reading, 0, error);
        arena_clear(&arena);
    }
    arena_free(&arena);
    return ok &&
           (has_found ||
            error_set(error, "%s holds scores alone; import it with its traces, or after them (%s)",
                      reading->source->name, *absence.message ? absence.message : "none names a trace"));
}

static bool read_joined(Reading *reading, Results *results, Error *error) {
    if (results->layout.only_judges)
        return read_scores(reading, results, error);
    Arena arena = {0};
    bool ok = join_add_companions(&results->join, reading, error);
    for (size_t i = 0; ok && i < results->join.groups.count; i++) {
        JoinGroup *group = &results->join.groups.items[i];
        reading->line = group->line;
        const cJSON *row = join_row(&results->join, &arena, group, error);
        if (results->layout.companion && group->rows.count == 1 && row && row->child->next)
            reading_note(reading,
                         "a result has no request, and so no question; import the file of requests with it");
        ok = row && own_rows_read(reading, &arena, row, &results->rows, error);
        ok = reading_settle(reading, reading->source, group->line, ok, error) &&
             reading->pace(reading, 0, error);
        arena_clear(&arena);
    }
    arena_free(&arena);
    return ok;
}

/* --- Tables --- */

/* A tool writes its header first, and a title may have been put above one that has usual names. */
static int score_header(const StringList *cells, bool is_first, const void *context) {
    (void)context;
    Arena arena = {0};
    int known = 0;
    for (size_t i = 0; i < cells->count; i++)
        known += field_of_column(&arena, cells->items[i]) != FIELD_COUNT;
    arena_free(&arena);
    return known > 1 ? 10 * known : is_first ? (int)MIN(cells->count, (size_t)9) : 0;
}

static bool keep_first(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)arena;
    *(const cJSON **)state = json_copy(reading->arena, json);
    return error_set(error, "one row is enough");
}

/* NULL if the file is no table. */
static const cJSON *first_table_row(Arena *arena, const Sample *sample) {
    Sheet sheet;
    const cJSON *row = NULL;
    Reading reading =
        reading_quiet(&(Reading){.arena = arena, .source = sample->source, .options = sample->options});
    if (sheet_find(arena, sample->source, sample->options, score_header, NULL, &sheet))
        (void)own_rows_each(&reading, &sheet, keep_first, (void *)&row, &(Error){0});
    return row;
}

/* --- Files --- */

static FileRole detect(const Sample *sample) {
    Arena arena = {0};
    const cJSON *record = sample->is_json ? sample->row : first_table_row(&arena, sample);
    const ResultLayout *layout = record ? layout_of(&arena, record) : NULL;
    const bool is_asked = options_get(sample->map, "rows", NULL) || options_get(sample->map, "join", NULL);
    const cJSON *rows = record && !layout ? unwrap(&arena, record) : NULL;
    const ResultLayout *inner = json_first(rows) ? layout_of(&arena, json_first(rows)) : layout;
    FileRole role = inner && inner->only_judges              ? FILE_VERDICTS
                    : record && (layout || is_asked || rows) ? FILE_ITEMS
                                                             : FILE_UNCLAIMED;
    /* A pipe may bring the requests and then the results. */
    if (layout && sample->source->path && path_value(&arena, record, layout->companion) &&
        !path_value(&arena, record, "response"))
        role = FILE_COMPANION;
    arena_free(&arena);
    return role;
}

static bool read_file(Reading *reading, Error *error) {
    Sheet sheet;
    Results results = {0};
    bool is_json = false;
    if (!own_rows_check_map(reading->map, error) ||
        !format_is_json(reading->source, reading->options, &is_json, error))
        return false;
    if (!is_json &&
        !sheet_find(reading->arena, reading->source, reading->options, score_header, NULL, &sheet))
        return sheet_check(reading->source, reading->options, error) &&
               error_set(error, "%s is neither JSON nor a table", reading->source->name);
    results.rows = (OwnRows){.sheet = is_json ? NULL : &sheet, .layout = &results.layout};
    results.join = (Join){.arena = reading->arena, .layout = &results.layout};
    return own_rows_each(reading, results.rows.sheet, read_record, &results, error) &&
           read_joined(reading, &results, error) && own_rows_check_found(reading, &results.rows, error);
}

const Format format_results = {
    .name = "results",
    .summary = "chat logs, batches, DeepEval, promptfoo, Inspect, RAGAS, lm-eval, Langfuse, Phoenix",
    .main_file = "batch's output file",
    .has_set_per_file = true,
    .takes_map = true,
    .detect = detect,
    .read = read_file,
};
