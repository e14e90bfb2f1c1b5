/* Puts what a user's columns hold into the shapes of a native item. */
#include "columns.h"

#include "assay/base/strings.h"
#include "assay/core/item_json.h"
#include "assay/formats/io/outline.h"
#include "formats/io/literal.h"

#include <string.h>

/* "[1]" and "[citation needed]" are only text. */
const cJSON *columns_unpack(const Sheet *sheet, Arena *arena, const cJSON *value, ColumnField field) {
    const cJSON *list = cJSON_IsString(value) && (sheet || field == FIELD_SPANS)
                            ? literal_parse(arena, value->valuestring)
                            : NULL;
    return cJSON_IsArray(list) && (!cJSON_IsNumber(json_first(list)) || field == FIELD_SPANS) ? list : value;
}

/* What data frames print for a gap. "None" may be a question's right answer. */
static bool is_gap(const char *text, ColumnField field) {
    return strlen(text) <= strlen("<NA>") &&
           column_word_is(text,
                          field == FIELD_SOURCE ? " nan NaN <NA> NA N/A None null NULL " : " nan NaN <NA> ");
}

static const char *const passage_keys[] = {"text",        "page_content", "content", "contents",
                                           "passage",     "snippet",      "body",    "document.content",
                                           "pageContent", "passage_text"};

/* HotpotQA has each passage as a list of sentences. */
static cJSON *join_sentences(const cJSON *sentences) {
    Buffer text = {0};
    JSON_EACH(sentence, sentences) {
        const char *words = string_or(cJSON_GetStringValue(sentence), "");
        buffer_printf(&text, "%s%s", text.size && *words != ' ' ? " " : "", words);
    }
    cJSON *joined = cJSON_CreateString(buffer_string(&text));
    buffer_free(&text);
    return joined;
}

/* Hugging Face's datasets turns a list of records into a record of lists. NULL for any other value. */
static const cJSON *transpose_passages(Arena *arena, const cJSON *record) {
    const cJSON *texts = NULL, *sentences = json_get(record, "sentences");
    for (size_t i = 0; !texts && i < COUNT_OF(passage_keys); i++)
        texts = json_get(record, passage_keys[i]);
    texts = texts ? texts : sentences;
    const int count = cJSON_GetArraySize(texts);
    JSON_EACH(column, record) {
        if (!texts || !cJSON_IsArray(column) || cJSON_GetArraySize(column) != count)
            return NULL;
    }
    if (!texts || (count && !cJSON_IsString(texts == sentences ? json_first(texts->child) : texts->child)))
        return NULL;
    cJSON *passages = json_new_array(arena);
    for (int i = 0; i < count; i++)
        json_append_object(passages);
    JSON_EACH(column, record) {
        cJSON *passage = passages->child;
        for (const cJSON *cell = column->child; cell; cell = cell->next, passage = passage->next)
            cJSON_AddItemToObject(passage, column == texts ? "text" : column->string,
                                  column == texts && texts == sentences ? join_sentences(cell)
                                                                        : cJSON_Duplicate(cell, true));
    }
    return passages;
}

bool columns_unpack_lists(const Sheet *sheet, Arena *arena, Columns *columns, Error *error) {
    static const ColumnField fields[] = {FIELD_SOURCE, FIELD_REFERENCES, FIELD_CANDIDATES};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const ColumnField field = fields[i];
        const char *text = cJSON_GetStringValue(columns->value[field]), *path = columns->path[field];
        /* In JSON the native format's own keys are exact. */
        if (!text || (!sheet && string_equal(path, field_name(field))))
            continue;
        const cJSON *value = literal_parse(arena, text), *first = json_first(value);
        const bool is_passages =
            cJSON_IsArray(value) && (!cJSON_IsObject(first) || json_get(first, "page_content"));
        if (sheet && is_gap(text, field)) {
            columns->value[field] = NULL;
        } else if ((is_passages && !cJSON_IsNumber(first)) ||
                   (field == FIELD_SOURCE && transpose_passages(arena, value))) {
            columns->value[field] = value;
        } else if (json_get(value, "page_content")) {
            cJSON *list = json_new_array(arena);
            cJSON_AddItemToArray(list, cJSON_Duplicate(value, true));
            columns->value[field] = list;
        } else if (!value && !columns->is_mapped[field] && literal_resembles_list(text)) {
            return error_input(error,
                               "\"%s\" looks like a list, but is cut short, past a limit or neither JSON nor "
                               "Python (--map %s=%s takes it as text)",
                               path, field_name(field), path);
        }
    }
    return true;
}

/* The entry's other keys, such as its rank or address, go to `more`. */
static cJSON *as_passage(Arena *arena, const cJSON *entry, cJSON *more) {
    const char *text = json_scalar(arena, entry);
    for (size_t i = 0; !text && i < COUNT_OF(passage_keys); i++)
        text = json_get_string(entry, passage_keys[i]);
    cJSON *passage = cJSON_CreateObject();
    json_set(passage, "text", cJSON_CreateString(text ? text : outline_text(arena, entry)));
    const char *title =
        string_or(json_get_string(entry, "title"), json_get_string(json_get(entry, "metadata"), "title"));
    if (text && title)
        json_set(passage, "title", cJSON_CreateString(title));
    JSON_EACH(member, text && cJSON_IsObject(entry) ? entry : NULL) {
        if (!cJSON_IsString(member) || (member->valuestring != text && member->valuestring != title))
            json_set_copy(more, member->string, member);
    }
    return passage;
}

static void set_source(Arena *arena, const cJSON *value, const char *column, cJSON *json, cJSON *rest) {
    const cJSON *transposed = transpose_passages(arena, value);
    value = transposed ? transposed : value;
    if (!cJSON_IsArray(value)) {
        const char *text = json_first(value) ? outline_text(arena, value) : json_scalar(arena, value);
        json_set(json, "source", cJSON_CreateString(string_or(text, "")));
        return;
    }
    /* Vector stores answer with a list for each query. */
    if (cJSON_GetArraySize(value) == 1 && cJSON_IsArray(value->child) &&
        !cJSON_IsArray(cJSON_GetArrayItem(value->child, 1)))
        value = value->child;
    cJSON *passages = cJSON_AddArrayToObject(json, "source"), *details = json_new_array(arena);
    bool has_details = false;
    JSON_EACH(entry, value) {
        if (cJSON_IsNull(entry))
            continue;
        cJSON *more = json_append_object(details);
        cJSON_AddItemToArray(passages, as_passage(arena, entry, more));
        has_details |= json_first(more) != NULL;
    }
    /* [] is a retrieval that found nothing, and [nan] a gap that was put in a list. */
    if (json_first(value) && !json_first(passages))
        cJSON_DeleteItemFromObjectCaseSensitive(json, "source");
    if (has_details)
        json_set_copy(rest, column, details);
}

static bool set_field(const Sheet *sheet, Arena *arena, const Columns *columns, ColumnField field,
                      cJSON *json, Error *error) {
    const bool is_list = field == FIELD_SOURCE || field == FIELD_REFERENCES || field == FIELD_CANDIDATES;
    const cJSON *value =
        is_list ? columns_unpack(sheet, arena, columns->value[field], field) : columns->value[field];
    if (!value || field == FIELD_SPANS ||
        (field != FIELD_OUTPUT && field != FIELD_SOURCE && string_equal(cJSON_GetStringValue(value), "")))
        return true;
    if (field == FIELD_SOURCE) {
        set_source(arena, value, columns->path[field], json, columns->rest);
        return true;
    }
    if (is_list) {
        json_set_copy(json, field_name(field), value);
        return true;
    }
    const char *text =
        json_scalar(arena, cJSON_IsArray(value) && cJSON_GetArraySize(value) == 1 ? value->child : value);
    if (!text)
        return error_input(error, "\"%s\" must be one text to be the %s (--map %s=PATH reaches inside it)",
                           columns->path[field], field_name(field), field_name(field));
    const bool is_name = field == FIELD_ID || field == FIELD_SET || field == FIELD_LANG;
    json_set(json, field_name(field), cJSON_CreateString(is_name && sheet ? sheet_id(arena, text) : text));
    return true;
}

/* A cell is a number only if nothing is lost by that: 007, 1.10 and a twenty-digit code stay text. A data
 * frame writes 1 as 1.0. */
static cJSON *as_metadata(Arena *arena, const Sheet *sheet, const cJSON *value) {
    double number = 0;
    if (!sheet || !cJSON_IsString(value) || !sheet_number(sheet, value->valuestring, &number))
        return cJSON_Duplicate(value, true);
    char *spelt = arena_string(arena, string_trim(arena, value->valuestring)), *comma = strchr(spelt, ',');
    if (comma)
        *comma = '.';
    cJSON *exact = cJSON_CreateNumber(number);
    const bool has_exponent = strcasestr(spelt, "e-") || strcasestr(spelt, "e+");
    if (has_exponent || string_equal(json_scalar(arena, exact), spelt) ||
        string_equal(arena_printf(arena, "%s.0", json_scalar(arena, exact)), spelt))
        return exact;
    cJSON_Delete(exact);
    return cJSON_CreateString(sheet->separator == ';' ? spelt : value->valuestring);
}

static void set_metadata(const Sheet *sheet, Arena *arena, const cJSON *rest, cJSON *json) {
    const cJSON *own = json_get(rest, "meta");
    cJSON *meta = cJSON_IsObject(own) ? cJSON_Duplicate(own, true) : cJSON_CreateObject();
    json_set(json, "meta", meta);
    JSON_EACH(member, rest) {
        const bool is_taken = (member == own && cJSON_IsObject(own)) ||
                              (string_equal(member->string, "verdicts") && cJSON_IsArray(member));
        if (is_taken || (sheet && cJSON_IsNull(member)))
            continue;
        /* A table's names all differ, and may be too many to search for each. */
        if (sheet && !cJSON_IsObject(own))
            cJSON_AddItemToObject(meta, member->string, as_metadata(arena, sheet, member));
        else
            json_set(meta,
                     json_get(meta, member->string) ? arena_printf(arena, "row.%s", member->string)
                                                    : member->string,
                     as_metadata(arena, sheet, member));
    }
}

bool columns_read_item(const Sheet *sheet, Arena *arena, const Columns *columns, Item *item, Error *error) {
    cJSON *json = json_new_object(arena);
    for (int field = 0; field < FIELD_COUNT; field++)
        if (!set_field(sheet, arena, columns, (ColumnField)field, json, error))
            return false;
    /* Only the annotation tools' readers map the spans of a row that has all the keys of our export. */
    const bool is_exported = !sheet && columns->is_mapped[FIELD_SPANS] && columns->path[FIELD_SET] &&
                             columns->path[FIELD_QUESTION] &&
                             string_equal(columns->path[FIELD_SOURCE], "source");
    if (is_exported && string_equal(cJSON_GetStringValue(columns->value[FIELD_SOURCE]), "") &&
        !json_get(columns->rest, KEY_SOURCE_IS_EMPTY))
        cJSON_DeleteItemFromObjectCaseSensitive(json, "source");
    cJSON_DeleteItemFromObjectCaseSensitive(columns->rest, KEY_SOURCE_IS_EMPTY);
    set_metadata(sheet, arena, columns->rest, json);
    return item_read(arena, json, item, error);
}
