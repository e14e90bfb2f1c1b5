/* A person's spans, as JSON or as a table of `id` and `spans`, for items that are in the study already. */
#include "assay/base/strings.h"
#include "assay/core/quotes.h"
#include "assay/core/verdict_json.h"
#include "assay/formats/format.h"
#include "own_rows.h"

/* Any further column may be a text to judge, under a name that only --map can explain. */
static int score_header(const StringList *names, bool is_first, const void *context) {
    (void)context;
    return is_first && strings_contain(names, "id") && strings_contain(names, "spans") &&
           names->count == (strings_contain(names, "set") ? 3U : 2U);
}

static FileRole detect(const Sample *sample) {
    Arena arena = {0};
    StringList keys = {0};
    JSON_EACH(member, sample->row) {
        LIST_PUSH(&arena, &keys, string_or(member->string, ""));
    }
    Sheet sheet;
    const bool is_labels =
        sample->is_json ? score_header(&keys, true, NULL) > 0
                        : sheet_find(&arena, sample->source, sample->options, score_header, NULL, &sheet);
    arena_free(&arena);
    return is_labels ? FILE_VERDICTS : FILE_UNCLAIMED;
}

static bool take(Reading *reading, Arena *arena, const char *id, const char *set, const cJSON *spans,
                 Error *error) {
    if (string_empty(id))
        return error_input(error, "a label needs the \"id\" of its item");
    if (!spans || cJSON_IsNull(spans)) {
        reading_note(reading, "a row with nothing for its spans is taken as not judged; [] means clean");
        return true;
    }
    if (!cJSON_IsArray(spans))
        return error_input(error, "\"spans\" must be a list, and [] for an output that has none");
    ImportRow row = {.kind = ROW_VERDICTS, .item = {.id = id, .set = string_empty(set) ? NULL : set}};
    cJSON *answer = json_new_object(arena);
    json_set_copy(answer, "spans", spans);
    if (quotes_present(spans)) {
        Item item = row.item;
        if (!reading->find(reading, arena, &item, error))
            return false;
        reading_note_all(reading, quotes_place(arena, &item, answer));
    }
    Verdict verdict;
    if (!verdict_read(arena, answer, &verdict, error))
        return false;
    LIST_PUSH(arena, &row.verdicts, verdict);
    return reading->take(reading, arena, &row, error);
}

static bool read_json(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)state;
    return take(reading, arena, json_scalar(arena, json_get(json, "id")),
                json_scalar(arena, json_get(json, "set")), json_get(json, "spans"), error);
}

static const char *cell_under(Arena *arena, const Sheet *sheet, const StringList *cells, const char *name) {
    for (size_t i = 0; i < cells->count; i++)
        if (string_equal(sheet->names.items[i], name))
            return string_trim(arena, cells->items[i]);
    return "";
}

static bool read_cells(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                       void *state, Error *error) {
    (void)state;
    const char *spans = cell_under(arena, sheet, cells, "spans");
    cJSON *json = json_new_object(arena);
    json_set_string(json, "spans", *spans ? spans : NULL);
    return take(reading, arena, cell_under(arena, sheet, cells, "id"), cell_under(arena, sheet, cells, "set"),
                columns_unpack(sheet, arena, json_get(json, "spans"), FIELD_SPANS), error);
}

static bool read_file(Reading *reading, Error *error) {
    bool is_json = false;
    if (!format_is_json(reading->source, reading->options, &is_json, error))
        return false;
    if (is_json)
        return reading_each_json(reading, reading->source, read_json, NULL, error);
    Sheet sheet;
    if (!sheet_find(reading->arena, reading->source, reading->options, score_header, NULL, &sheet))
        return error_set(error, "%s needs the columns id and spans, and no other but set",
                         reading->source->name);
    return sheet_each_row(reading, &sheet, read_cells, NULL, error);
}

const Format format_labels = {
    .name = "labels",
    .summary = "a person's id and spans, as offsets or quotes, joined to items that are there",
    .detect = detect,
    .read = read_file,
};
