/* The native format: an item with its verdicts, or a record, on each line. It loses nothing. */
#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/core/verdict_json.h"
#include "assay/formats/format.h"
#include "own_rows.h"

static bool has_text(const cJSON *json) {
    static const char *const keys[] = {"output", "question", "text", "candidates"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_get(json, keys[i]))
            return true;
    return false;
}

/* A user's own rows may have a field called "record". Ours have a text only beside a name. */
static bool is_record(const cJSON *json) {
    return json_get(json, "record") &&
           (!has_text(json) || (json_get(json, "name") && !json_get(json, "output")));
}

static bool has_verdicts(const cJSON *json) {
    return json_get(json, "verdicts") || json_get(json, "history");
}

static FileRole detect(const Sample *sample) {
    const cJSON *json = sample->row;
    /* Reading broken JSON is the way to a message with its line. */
    if (sample->is_bad_json || is_record(json) || has_text(json) || json_get(json, "kind"))
        return FILE_ITEMS;
    return has_verdicts(json) ? FILE_VERDICTS : FILE_UNCLAIMED;
}

static bool read_verdicts(Arena *arena, const cJSON *json, const char *key, VerdictList *verdicts,
                          Error *error) {
    const cJSON *entries = json_get(json, key);
    if (entries && !cJSON_IsArray(entries))
        return error_input(error, "\"%s\" must be a list", key);
    JSON_EACH(entry, entries) {
        Verdict verdict;
        if (!verdict_read(arena, entry, &verdict, error))
            return error_prefix(error, "entry %zu of \"%s\"", verdicts->count + 1, key);
        LIST_PUSH(arena, verdicts, verdict);
    }
    return true;
}

/* Decides between a new item and verdicts for one that is there. */
static bool settle_kind(const Reading *reading, const cJSON *json, ImportRow *row, Error *error) {
    if (json_get(json, "kind"))
        return true;
    const bool joins = !has_text(json) && !json_get(json, "source") && has_verdicts(json);
    if (reading->kind && (!joins || string_equal(reading->kind, item_kind_name(ITEM_UNIT))))
        return item_kind_parse(reading->kind, &row->item.kind, error);
    if (joins) {
        row->kind = ROW_VERDICTS;
        return !string_empty(row->item.id) ||
               error_input(error, "verdicts need the item's texts beside them, or its \"id\"");
    }
    return row->item.kind != ITEM_UNIT ||
           error_input(error, "the row has no \"output\", \"question\" or \"text\" to judge");
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    /* The row that the file was told by may have lacked the context that this one has. */
    if (!reading->is_format_named && own_rows_claim(json))
        return own_rows_read(reading, arena, json, state, error);
    ImportRow row = {.kind = is_record(json) ? ROW_RECORD : ROW_ITEM};
    const bool ok = row.kind == ROW_RECORD
                        ? record_read(arena, json, &row.record, error)
                        : item_read(arena, json, &row.item, error) &&
                              settle_kind(reading, json, &row, error) &&
                              read_verdicts(arena, json, "verdicts", &row.verdicts, error) &&
                              read_verdicts(arena, json, "history", &row.history, error);
    return ok && reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    return reading_each_json(reading, reading->source, read_row, &(OwnRows){0}, error);
}

static void write_verdicts(Buffer *text, const char *key, const VerdictList *verdicts, bool current) {
    bool is_open = false;
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if ((verdict->standing == STANDING_CURRENT || verdict->standing == STANDING_CONFLICT) != current)
            continue;
        if (!is_open)
            json_write_key(text, key);
        buffer_add_byte(text, is_open ? ',' : '[');
        verdict_write(text, verdict);
        is_open = true;
    }
    if (is_open)
        buffer_add_byte(text, ']');
}

static void write_item(Buffer *text, const Item *item, const VerdictList *verdicts) {
    buffer_add_byte(text, '{');
    item_write_members(text, item);
    write_verdicts(text, "verdicts", verdicts, true);
    write_verdicts(text, "history", verdicts, false);
    buffer_add_string(text, "}\n");
}

static void write_record(Buffer *text, const Record *record) {
    record_write(text, record);
    buffer_add_byte(text, '\n');
}

const Format format_native = {
    .name = "native",
    .summary = "an item with its verdicts, or a record, on each line; loses nothing",
    .detect = detect,
    .read = read_file,
    .write_item = write_item,
    .write_record = write_record,
};
