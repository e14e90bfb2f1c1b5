/* A user's own questions, contexts and answers, as JSON or as a table. Each row is put in the native shape.
 */
#include "own_rows.h"

#include "assay/base/strings.h"
#include "assay/core/quotes.h"
#include "assay/core/verdict_json.h"
#include "assay/formats/format.h"
#include "formats/results/conversation.h"
#include "formats/results/layout_row.h"
#include "formats/results/wide.h"
#include "path.h"

#include <string.h>

/* --- Telling such a file --- */

/* A bit for each field that the row has a column for; with `foreign`, under another name than its own. */
static unsigned fields_in(const cJSON *json, bool foreign) {
    Arena arena = {0};
    unsigned found = 0;
    JSON_EACH(member, json) {
        const ColumnField field = field_of_column(&arena, member->string);
        if (field != FIELD_COUNT && !(foreign && string_equal(member->string, field_name(field))))
            found |= 1U << field;
    }
    arena_free(&arena);
    return found;
}

static bool hints_at_output(const cJSON *json) {
    Arena arena = {0};
    bool found = false;
    JSON_EACH(member, json) {
        found |= column_hint(&arena, member->string) == FIELD_OUTPUT;
    }
    arena_free(&arena);
    return found;
}

static bool is_wide(const cJSON *json) {
    Arena arena = {0};
    const bool found = wide_split(&arena, json, &(Options){0}).count > 0;
    arena_free(&arena);
    return found;
}

bool own_rows_have_source(const cJSON *json) {
    return fields_in(json, true) & 1U << FIELD_SOURCE;
}

bool own_rows_claim(const cJSON *json) {
    ItemKind kind;
    Error ignored;
    const char *kind_name = json_get_string(json, "kind");
    if ((kind_name && item_kind_parse(kind_name, &kind, &ignored)) ||
        (json_get(json, "record") && json_get(json, "name")) ||
        json_get(json_first(json_get(json, "history")), "rater"))
        return false;
    const unsigned judged = 1U << FIELD_OUTPUT | 1U << FIELD_QUESTION;
    const unsigned foreign = fields_in(json, true);
    /* Beside "output", an "answer" is as a rule the right one, and no reason to leave the native format. */
    const unsigned telling = json_get(json, "output") ? foreign & ~(1U << FIELD_OUTPUT) : foreign;
    const bool may_hide_output = !json_get(json, "output") && !json_get(json, "candidates") &&
                                 !json_get(json, "verdicts") && hints_at_output(json);
    const unsigned fields = fields_in(json, false);
    if (!(fields & 1U << FIELD_OUTPUT) && fields & (judged | 1U << FIELD_SOURCE | 1U << FIELD_PROMPT) &&
        !json_get(json, "verdicts") && is_wide(json))
        return true;
    return (telling || may_hide_output || cJSON_IsArray(json_get(json, "spans"))) && (fields & judged);
}

static int score_header(const StringList *cells, bool is_first, const void *context) {
    const Options *map = context;
    Arena arena = {0};
    int known = 0;
    bool has_judged = false;
    for (size_t i = 0; i < cells->count; i++) {
        const ColumnField field = field_of_column(&arena, cells->items[i]);
        bool is_mapped = false;
        for (size_t j = 0; j < map->count; j++)
            is_mapped |= path_starts_at(&arena, map->items[j].value, cells->items[i]);
        known += is_mapped || field != FIELD_COUNT;
        has_judged |= is_mapped || field == FIELD_OUTPUT || field == FIELD_QUESTION;
    }
    cJSON *names = json_new_object(&arena);
    for (size_t i = 0; known && !has_judged && i < cells->count; i++)
        cJSON_AddNullToObject(names, cells->items[i]);
    has_judged |= is_wide(names);
    arena_free(&arena);
    /* With --map the file is known to be a table, and the widest first row leads to a message about its
     * columns. */
    if (!has_judged)
        return map->count && is_first ? (int)MIN(cells->count, (size_t)9) : 0;
    /* One familiar word further down may be prose. A title has fewer cells than the header under it. */
    return is_first || known > 1 || map->count ? 10 * known + (cells->count > 1) : 0;
}

static FileRole detect(const Sample *sample) {
    if (sample->is_json)
        return sample->row && (sample->map->count || own_rows_claim(sample->row)) ? FILE_ITEMS
                                                                                  : FILE_UNCLAIMED;
    Arena arena = {0};
    Sheet sheet;
    const bool is_table =
        sheet_find(&arena, sample->source, sample->options, score_header, sample->map, &sheet);
    arena_free(&arena);
    return is_table ? FILE_ITEMS : FILE_UNCLAIMED;
}

/* --- JSON and tables alike --- */

typedef struct {
    JsonRowReader *read_row;
    void *state;
} Relay;

static bool relay_cells(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                        void *state, Error *error) {
    const Relay *relay = state;
    cJSON *json = json_new_object(arena);
    for (size_t i = 0; i < cells->count; i++) {
        const char *cell = cells->items[i];
        cJSON_AddItemToObject(json, sheet->names.items[i],
                              cell[strspn(cell, " \t")] ? cJSON_CreateString(cell) : cJSON_CreateNull());
    }
    return relay->read_row(reading, arena, json, relay->state, error);
}

bool own_rows_each(Reading *reading, const Sheet *sheet, JsonRowReader *read_row, void *state, Error *error) {
    return sheet ? sheet_each_row(reading, sheet, relay_cells, &(Relay){read_row, state}, error)
                 : reading_each_json(reading, reading->source, read_row, state, error);
}

/* --- Spans --- */

static bool survey_labels(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    OwnRows *rows = state;
    Columns columns;
    if (!columns_assign(reading, arena, json, &columns, error))
        return false;
    const cJSON *labels = columns_unpack(rows->sheet, arena, columns.value[FIELD_SPANS], FIELD_SPANS),
                *first = json_first(labels);
    const bool has_ranges =
        json_get(first, "start") || (cJSON_IsArray(first) && cJSON_IsNumber(json_first(first)));
    rows->labels_have_ranges |= has_ranges;
    rows->labels_have_others |= labels && !has_ranges && (first || !cJSON_IsArray(labels));
    return true;
}

/* Gives the column back to the metadata if it is one of tags. */
static bool settle_labels(const Reading *reading, Arena *arena, OwnRows *rows, Columns *columns,
                          Error *error) {
    const char *path = columns->path[FIELD_SPANS];
    if (!path || columns->is_mapped[FIELD_SPANS] || !string_equal(sheet_name_key(arena, path), "labels"))
        return true;
    Reading survey = reading_quiet(reading);
    if (!rows->is_surveyed && !own_rows_each(&survey, rows->sheet, survey_labels, rows, error))
        return false;
    rows->is_surveyed = true;
    if (rows->labels_have_ranges || !rows->labels_have_others)
        return true;
    if (columns->value[FIELD_SPANS])
        json_set_copy(columns->rest, path, columns->value[FIELD_SPANS]);
    columns->path[FIELD_SPANS] = NULL;
    columns->value[FIELD_SPANS] = NULL;
    return true;
}

static bool add_verdict(Arena *arena, const cJSON *json, ImportRow *row, Error *error) {
    Verdict verdict;
    if (!verdict_read(arena, json, &verdict, error))
        return false;
    LIST_PUSH(arena, &row->verdicts, verdict);
    return true;
}

static bool read_verdicts(const Reading *reading, Arena *arena, const OwnRows *rows, const Columns *columns,
                          ImportRow *row, Error *error) {
    const cJSON *verdicts = json_get(columns->rest, "verdicts");
    JSON_EACH(entry, cJSON_IsArray(verdicts) ? verdicts : NULL) {
        if (!add_verdict(arena, entry, row, error))
            return error_prefix(error, "entry %zu of \"verdicts\"", row->verdicts.count + 1);
    }
    const cJSON *spans = columns_unpack(rows->sheet, arena, columns->value[FIELD_SPANS], FIELD_SPANS);
    if (!spans) {
        if (columns->path[FIELD_SPANS] || columns->is_mapped[FIELD_SPANS] || rows->was_found[FIELD_SPANS])
            reading_note(reading, "a row with nothing for its spans is taken as not judged; [] means clean");
        return true;
    }
    if (!cJSON_IsArray(spans))
        return error_input(error, "\"%s\" must be a list of spans, and [] for an output that has none",
                           columns->path[FIELD_SPANS]);
    cJSON *verdict = json_new_object(arena);
    json_set_copy(verdict, "spans", spans);
    if (quotes_present(spans))
        reading_note_all(reading, quotes_place(arena, &row->item, verdict));
    return add_verdict(arena, verdict, row, error);
}

/* --- Rows --- */

const char *own_rows_list_columns(Arena *arena, const cJSON *json) {
    StringList names = {0};
    JSON_EACH(member, json) {
        LIST_PUSH(arena, &names, member->string);
    }
    return names.count ? strings_join(arena, &names, ", ") : "none";
}

static void describe(Reading *reading, const Columns *columns, const VerdictList *verdicts) {
    Arena *arena = reading->arena;
    for (int field = 0; field < FIELD_COUNT; field++)
        if (columns->path[field])
            LIST_PUSH(arena, &reading->columns,
                      arena_printf(arena, "%s -> %s", columns->path[field], field_name((ColumnField)field)));
    StringList others = {0}, metrics = {0};
    for (size_t i = 0; i < verdicts->count; i++)
        if (verdict_is_metric(&verdicts->items[i]))
            LIST_PUSH(arena, &metrics, verdicts->items[i].rater);
    if (metrics.count)
        LIST_PUSH(arena, &reading->columns,
                  arena_printf(arena, "%s -> raters", strings_join(arena, &metrics, ", ")));
    JSON_EACH(member, columns->rest) {
        if (!string_equal(member->string, columns->path[FIELD_SOURCE]) &&
            !strings_contain(&metrics, member->string))
            LIST_PUSH(arena, &others, member->string);
    }
    if (others.count)
        LIST_PUSH(arena, &reading->columns,
                  arena_printf(arena, "%s -> metadata", strings_join(arena, &others, ", ")));
}

static bool settle_texts(const Reading *reading, Arena *arena, const cJSON *json, const OwnRows *rows,
                         const Columns *columns, Item *item, Error *error) {
    const bool wants_output =
        !string_empty(options_get(reading->map, "output", NULL)) || rows->was_found[FIELD_OUTPUT];
    if (!columns->path[FIELD_OUTPUT] && (wants_output || !item->question))
        return error_input(error, "the row has no %s (it has: %s), and --map output=COLUMN names the output",
                           columns->is_mapped[FIELD_OUTPUT]
                               ? arena_printf(arena, "\"%s\"", options_get(reading->map, "output", ""))
                               : "output",
                           own_rows_list_columns(arena, json));
    if (!columns->path[FIELD_OUTPUT] && !columns->is_mapped[FIELD_OUTPUT] && !item->candidates.count &&
        !reading->kind)
        reading_note(
            reading,
            "no column is taken as the output, so the row is a question; --map output=COLUMN names one");
    if (columns->path[FIELD_OUTPUT] && string_empty(item->output)) {
        if (!item->question && !item->source && !item->prompt)
            return error_input(error, "the row has no output, question or source");
        reading_note(reading, "an output is empty");
        item->output = "";
        item->kind = ITEM_OUTPUT;
    }
    /* With no column for it, the prompt is all that the model was asked. */
    if (!columns->path[FIELD_QUESTION] && !columns->is_mapped[FIELD_QUESTION] &&
        !columns->is_mapped[FIELD_PROMPT] && !string_equal(columns->path[FIELD_OUTPUT], "output"))
        item->question = item->prompt;
    return !reading->kind || item_kind_parse(reading->kind, &item->kind, error);
}

static bool read_metrics(const Reading *reading, Arena *arena, const cJSON *json, const OwnRows *rows,
                         const Columns *columns, const SystemRow *system, ImportRow *row, Error *error) {
    RowMetrics metrics = {reading, arena, rows->sheet, .meta = columns->is_complete ? row->item.meta : NULL};
    JSON_EACH(member, columns->extra) {
        if (string_starts(member->string, "score.") &&
            !metrics_add_column(&metrics, member->string + strlen("score."), member, error))
            return false;
    }
    cJSON *own = system ? json_new_object(arena) : NULL;
    for (size_t i = 0; system && i < system->own.count; i++) {
        const cJSON *value = cJSON_GetObjectItemCaseSensitive(columns->rest, system->own.items[i]);
        if (value)
            json_set_copy(own, value->string, value);
    }
    metrics_find(&metrics, own, NULL,
                 &(MetricSource){"[]", .is_by_name = true, .is_fallback = true, .may_be_any = true});
    for (size_t i = 0; rows->layout && i < LAYOUT_METRICS; i++)
        metrics_find(&metrics, json, rows->document, &rows->layout->metrics[i]);
    if (row->item.output)
        metrics_add_verdicts(&metrics, row);
    return true;
}

static bool assign(const Reading *reading, Arena *arena, const cJSON *json, OwnRows *rows, Columns *columns,
                   Error *error) {
    const ResultLayout *layout = rows->layout;
    ColumnDefaults defaults = {.is_complete = layout && !layout->takes_usual_names,
                               .document = rows->document};
    for (size_t i = 0; layout && i < LAYOUT_FIELDS && layout->fields[i].key; i++)
        LIST_PUSH(arena, &defaults.map, layout->fields[i]);
    if (!columns_assign_with(reading, arena, json, &defaults, columns, error))
        return false;
    JSON_EACH(member, columns->extra) {
        map_put_string(reading->arena, &rows->found_keys, member->string);
    }
    if (strchr(options_get(reading->map, "source", ""), '='))
        columns->value[FIELD_SOURCE] = layout_flatten_passages(arena, columns->value[FIELD_SOURCE], false);
    if (layout)
        layout_tidy_columns(layout, arena, columns);
    return true;
}

/* `system` is NULL unless the row is one system's part of a wide one. */
static bool read_item(Reading *reading, Arena *arena, const cJSON *json, OwnRows *rows,
                      const SystemRow *system, Error *error) {
    const ResultLayout *layout = rows->layout;
    Columns columns;
    Conversation conversation;
    if (!assign(reading, arena, json, rows, &columns, error))
        return false;
    for (int field = 0; field < FIELD_COUNT; field++)
        rows->was_found[field] |= field != FIELD_SPANS && columns.path[field];
    if (!conversation_unfold(reading, arena, &columns, !columns.is_complete || layout->has_encoded_cells,
                             &conversation, error))
        return false;
    const char *absence =
        system && !columns.value[FIELD_OUTPUT]
            ? arena_printf(arena, "the output of %s is missing", system->system)
            : layout_explain_absence(reading, arena, json, layout, &columns, conversation.why_no_output);
    if (absence) {
        reading_leave_out(reading, absence);
        return true;
    }
    if (layout)
        layout_settle_texts(layout, arena, &columns);
    if (!columns_unpack_lists(rows->sheet, arena, &columns, error) ||
        !columns_check_doubts(reading, arena, &columns, error) ||
        !settle_labels(reading, arena, rows, &columns, error))
        return false;
    rows->was_found[FIELD_SPANS] |= columns.path[FIELD_SPANS] != NULL;
    ImportRow row = {.kind = ROW_ITEM};
    if (!columns_read_item(rows->sheet, arena, &columns, &row.item, error))
        return false;
    row.item.earlier_turns = conversation.turns;
    if (system && !string_empty(row.item.id))
        row.item.id = arena_printf(arena, "%s-%s", row.item.id, system->system);
    if (!settle_texts(reading, arena, json, rows, &columns, &row.item, error) ||
        !read_verdicts(reading, arena, rows, &columns, &row, error) ||
        !read_metrics(reading, arena, json, rows, &columns, system, &row, error) ||
        !reading->take(reading, arena, &row, error))
        return false;
    /* A wide row's own columns were renamed, and `-> systems` stands for them. */
    columns.path[FIELD_OUTPUT] = system ? NULL : columns.path[FIELD_OUTPUT];
    if (system)
        cJSON_DeleteItemFromObjectCaseSensitive(columns.rest, "model");
    if (!rows->is_described && !columns.is_complete && !conversation.is_found)
        describe(reading, &columns, &row.verdicts);
    rows->is_described = true;
    return true;
}

bool own_rows_read(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    OwnRows *rows = state;
    const ResultLayout *layout = rows->layout;
    json = layout ? layout_prepare_row(layout, arena, json) : json;
    const SystemRows systems =
        !layout || layout->takes_usual_names ? wide_split(arena, json, reading->map) : (SystemRows){0};
    if (systems.count && !rows->is_described && !reading->columns.count) {
        StringList names = {0};
        for (size_t i = 0; i < systems.count; i++)
            LIST_PUSH(arena, &names, systems.items[i].system);
        LIST_PUSH(reading->arena, &reading->columns,
                  arena_printf(reading->arena, "%s -> systems", strings_join(arena, &names, ", ")));
    }
    for (size_t i = 0; i < systems.count; i++)
        if (!read_item(reading, arena, systems.items[i].row, rows, &systems.items[i], error))
            return false;
    return systems.count || read_item(reading, arena, json, rows, NULL, error);
}

/* --- Files --- */

bool own_rows_check_map(const Options *map, Error *error) {
    return columns_check_map(map, "messages history system score.NAME output.SYSTEM rows join", error);
}

bool own_rows_check_found(const Reading *reading, const OwnRows *rows, Error *error) {
    for (size_t i = 0; rows->is_described && i < reading->map->count; i++) {
        const Option pair = reading->map->items[i];
        bool is_found =
            !(string_starts(pair.key, "score.") || column_word_is(pair.key, " messages history system ")) ||
            map_find_string(&rows->found_keys, pair.key);
        for (int field = 0; field < FIELD_COUNT; field++)
            is_found &= rows->was_found[field] || !string_equal(pair.key, field_name((ColumnField)field));
        if (!is_found && *options_get(reading->map, pair.key, ""))
            return error_set(error,
                             "%s: no row has anything at --map %s=%s; --dry-run without it shows the columns",
                             reading->source->name, pair.key, pair.value);
    }
    return true;
}

static bool read_file(Reading *reading, Error *error) {
    Sheet sheet;
    OwnRows rows = {0};
    bool is_json = false;
    if (!own_rows_check_map(reading->map, error) ||
        !format_is_json(reading->source, reading->options, &is_json, error))
        return false;
    if (!is_json &&
        !sheet_find(reading->arena, reading->source, reading->options, score_header, reading->map, &sheet))
        return sheet_check(reading->source, reading->options, error) &&
               error_set(error,
                         "%s has no header with a column for the output; name one with --map output=COLUMN",
                         reading->source->name);
    rows.sheet = is_json ? NULL : &sheet;
    return own_rows_each(reading, rows.sheet, own_rows_read, &rows, error) &&
           own_rows_check_found(reading, &rows, error);
}

const Format format_rows = {
    .name = "rows",
    .summary = "your own questions, contexts and answers, as JSON, CSV or TSV; see --map",
    .detect = detect,
    .read = read_file,
};
