/* doccano's JSON Lines: a text with its spans, relations or categories, by one annotator. */
#include "annotated.h"
#include "assay/base/strings.h"
#include "formats/generic/own_rows.h"
#include "tools_write.h"

#include <string.h>

/* doccano reads the rows into one table, and fails where a row lacks a key that another has. So an export
 * writes these as null where an item has none. */
static const char *const optional_keys[] = {"lang", "prompt", "english", "references", "meta", "label"};

/* The key depends on the version and the project, and an import's own may come back beside it, empty. */
static const cJSON *labels_of(const cJSON *json) {
    static const char *const keys[] = {"entities", "label", "labels"};
    const cJSON *labels = NULL;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const cJSON *each = json_get(json, keys[i]);
        if (!labels || (!json_first(labels) && json_first(each)))
            labels = each;
    }
    return labels;
}

/* Versions 1.3 to 1.5 call the text "data". */
static const char *text_key_of(const cJSON *json) {
    return !json_get(json, "text") && json_get_string(json, "data") ? "data" : "text";
}

/* Up to version 1.2, everyone's labels are in one list. */
static bool has_users(const cJSON *json) {
    const cJSON *first = json_first(json_get(json, "annotations"));
    return json_get(first, "label") && json_get(first, "user");
}

static bool is_triple(const cJSON *entry) {
    return cJSON_IsArray(entry) && cJSON_GetArraySize(entry) == 3 && cJSON_IsNumber(json_first(entry));
}

static FileRole detect(const Sample *sample) {
    const cJSON *json = sample->row, *labels = labels_of(json), *first = json_first(labels);
    if (!json_get_string(json, text_key_of(json)) || json_get(json, "output") || json_get(json, "kind") ||
        json_get(json, "verdicts"))
        return FILE_UNCLAIMED;
    const bool is_old =
        has_users(json) ||
        (cJSON_IsArray(json_get(json, "annotations")) && cJSON_HasObjectItem(json, "annotation_approver")) ||
        (!json_get(json, "text") && json_get(json, "id") && cJSON_IsString(first) && !own_rows_claim(json));
    return is_old || cJSON_IsArray(json_get(json, "Comments")) ||
                   (cJSON_IsArray(labels) &&
                    (first ? is_triple(first) || json_get(first, "start_offset") : !own_rows_claim(json)))
               ? FILE_ITEMS
               : FILE_UNCLAIMED;
}

static bool read_span(const Reading *reading, Arena *arena, const cJSON *entry, const char *text, Span *span,
                      Error *error) {
    Mark mark = {.usual = COUNTING_UTF16};
    const bool is_listed = is_triple(entry);
    *span = (Span){.label = annotated_label(json_scalar(arena, is_listed ? cJSON_GetArrayItem(entry, 2)
                                                                         : json_get(entry, "label")))};
    const bool ok =
        is_listed ? (json_integer(entry->child, 0, INT32_MAX, &mark.start) &&
                     json_integer(entry->child->next, 0, INT32_MAX, &mark.end)) ||
                        error_input(error, "a span must be [start, end, label], with whole numbers from 0")
                  : mark_read(entry, "start_offset", "end_offset", COUNTING_UTF16, &mark, error);
    return ok && mark_place(reading, arena, &mark, text, &span->range, error);
}

static Span *find_entity(Arena *arena, const cJSON *entities, const SpanList *spans, const cJSON *id) {
    const char *wanted = json_scalar(arena, id);
    size_t i = 0;
    JSON_EACH(entity, entities) {
        if (wanted && i < spans->count && string_equal(json_scalar(arena, json_get(entity, "id")), wanted))
            return &spans->items[i];
        i++;
    }
    return NULL;
}

static bool read_spans(const Reading *reading, Arena *arena, const cJSON *json, ImportRow *row,
                       Error *error) {
    const cJSON *entries = labels_of(json);
    SpanList spans = {0};
    if (!annotated_is_target(reading, &row->item, json_get_string(json, text_key_of(json))))
        return true;
    JSON_EACH(entry, entries) {
        Span span;
        if (!read_span(reading, arena, entry, item_target(&row->item), &span, error))
            return false;
        LIST_PUSH(arena, &spans, span);
    }
    JSON_EACH(relation, json_get(json, "relations")) {
        Span *from = find_entity(arena, entries, &spans, json_get(relation, "from_id"));
        const Span *to = find_entity(arena, entries, &spans, json_get(relation, "to_id"));
        if (!from || !to)
            return error_input(error,
                               "a relation's \"from_id\" and \"to_id\" must be ids of the row's entities");
        annotated_relate(arena, from, to->range, json_get_string(relation, "type"));
    }
    if (!spans.count)
        reading_note(
            reading,
            "a text without spans is taken as clean, though doccano writes an unread one the same way");
    row_add_spans(arena, row, NULL, spans);
    return true;
}

static bool read_user(const Reading *reading, Arena *arena, const cJSON *json, const char *user,
                      ImportRow *row, Error *error) {
    const char *rater = arena_printf(arena, "annotator-%s", user);
    SpanList spans = {0};
    cJSON *categories = json_new_array(arena);
    JSON_EACH(entry, json_get(json, "annotations")) {
        Span span;
        if (!string_equal(json_scalar(arena, json_get(entry, "user")), user))
            continue;
        if (!json_get(entry, "start_offset")) {
            cJSON_AddItemToArray(categories, cJSON_Duplicate(json_get(entry, "label"), true));
        } else if (annotated_is_target(reading, &row->item, json_get_string(json, "text"))) {
            if (!read_span(reading, arena, entry, item_target(&row->item), &span, error))
                return false;
            LIST_PUSH(arena, &spans, span);
        }
    }
    if (spans.count)
        row_add_spans(arena, row, rater, spans);
    if (json_first(categories))
        annotated_add_label(arena, row, rater, NULL, categories);
    return true;
}

static bool read_users(const Reading *reading, Arena *arena, const cJSON *json, ImportRow *row,
                       Error *error) {
    StringList users = {0};
    JSON_EACH(entry, json_get(json, "annotations")) {
        const char *user = json_scalar(arena, json_get(entry, "user"));
        if (!user)
            return error_input(error, "each of \"annotations\" needs a \"user\"");
        strings_add_unique(arena, &users, user);
    }
    reading_note(
        reading,
        "this export has the labels' numbers for their names, and no answer from whoever marked nothing");
    for (size_t i = 0; i < users.count; i++)
        if (!read_user(reading, arena, json, users.items[i], row, error))
            return false;
    return true;
}

static bool is_category(const cJSON *labels) {
    return cJSON_IsString(labels) || cJSON_IsString(json_first(labels));
}

static bool survey_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)reading, (void)arena, (void)error;
    *(bool *)state |= is_category(labels_of(json));
    return true;
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    const bool has_categories = *(const bool *)state;
    const cJSON *labels = labels_of(json);
    const char *text_key = text_key_of(json);
    ImportRow row = {0};
    cJSON *fields = annotated_without(arena, json, " label labels entities relations cats Comments ");
    if (has_users(json) || cJSON_HasObjectItem(json, "annotation_approver"))
        fields = annotated_without(arena, fields, " annotations annotation_approver ");
    for (size_t i = 0; i < COUNT_OF(optional_keys); i++)
        if (!json_get(fields, optional_keys[i]))
            cJSON_DeleteItemFromObjectCaseSensitive(fields, optional_keys[i]);
    if (!annotated_read_item(reading, arena, fields, &(StringList){.items = &text_key, .count = 1},
                             (CandidateList){0}, &row.item, NULL, error))
        return false;
    if (labels && !is_category(labels) && !cJSON_IsArray(labels))
        return error_input(error, "\"%s\" must be a list", labels->string);
    if (has_users(json) && !read_users(reading, arena, json, &row, error))
        return false;
    if (is_category(labels))
        annotated_add_label(arena, &row, NULL, NULL, labels);
    else if (labels && !has_users(json) && (json_first(labels) || !has_categories) &&
             !read_spans(reading, arena, json, &row, error))
        return false;
    if (!is_category(labels) && json_first(json_get(json, "cats")))
        annotated_add_label(arena, &row, NULL, NULL, json_get(json, "cats"));
    StringList comments = {0};
    JSON_EACH(comment, json_get(json, "Comments")) {
        LIST_PUSH(arena, &comments,
                  string_or(json_get_string(comment, "comment"), string_or(json_scalar(arena, comment), "")));
    }
    if (comments.count && row.verdicts.count)
        row.verdicts.items[0].note = strings_join(arena, &comments, "\n");
    else if (comments.count)
        reading_note(reading, "a comment on a text without labels is left out");
    return reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    bool has_categories = false;
    Reading survey = reading_quiet(reading);
    return reading_each_json(&survey, reading->source, survey_row, &has_categories, error) &&
           reading_each_json(reading, reading->source, read_row, &has_categories, error);
}

static bool write_view(Writing *writing, const Item *item, const VerdictList *verdicts, Error *error) {
    const Verdict *verdict = NULL;
    if (!item->output) {
        writing_note(writing, item, "an item without an output is left out");
        return true;
    }
    if (!tools_choose_spans(writing, item, verdicts, &verdict, error))
        return false;
    cJSON *json = tools_item_fields(writing->arena, item, "text"),
          *labels = verdict ? cJSON_AddArrayToObject(json, "label") : NULL;
    for (size_t i = 0; verdict && i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        const int ends[] = {text_utf16_of_char(item->output, span->range.start_char),
                            text_utf16_of_char(item->output, span->range.end_char)};
        cJSON *triple = cJSON_CreateIntArray(ends, 2);
        cJSON_AddItemToArray(triple, cJSON_CreateString(string_or(span->label, LABEL_NONE)));
        cJSON_AddItemToArray(labels, triple);
    }
    cJSON_AddArrayToObject(json, "Comments");
    for (size_t i = 0; i < COUNT_OF(optional_keys); i++)
        if (!json_get(json, optional_keys[i]))
            json_set(json, optional_keys[i], cJSON_CreateNull());
    tools_note_losses(writing, item, verdict, ~0U);
    json_write(writing->text, json);
    buffer_add_byte(writing->text, '\n');
    writing->written++;
    return true;
}

const Format format_doccano = {
    .name = "doccano",
    .summary = "doccano's JSON Lines, with one rater's spans",
    .takes_map = true,
    .detect = detect,
    .read = read_file,
    .write_view = write_view,
};
