/* Brings what a layout's paths found into the shapes of a user's own row. */
#include "layout_row.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/formats/io/outline.h"
#include "formats/generic/path.h"
#include "formats/io/literal.h"

#include <string.h>

static void resolve(cJSON *value, const cJSON *attachments) {
    static const char scheme[] = "attachment://";
    for (cJSON *child = value->child; child; child = child->next) {
        const char *text = cJSON_IsString(child) && string_starts(child->valuestring, scheme)
                               ? json_get_string(attachments, child->valuestring + strlen(scheme))
                               : NULL;
        if (text)
            cJSON_SetValuestring(child, text);
        resolve(child, attachments);
    }
}

static const cJSON *add_likeliest(const ResultLayout *layout, Arena *arena, const cJSON *row) {
    const PathPlaces numbers = path_find(arena, row, NULL, layout->likelihoods).places;
    const PathPlaces choices = path_find(arena, row, NULL, numbers.count > 1 ? layout->choices : NULL).places;
    const char *best = NULL;
    double highest = -INFINITY, number = 0;
    for (size_t i = 0; i < numbers.count && choices.count == numbers.count; i++) {
        if (string_to_number(string_or(json_scalar(arena, numbers.items[i].value), ""), &number) &&
            number > highest) {
            highest = number;
            best = cJSON_GetStringValue(choices.items[i].value);
        }
    }
    if (!best)
        return row;
    cJSON *copy = json_copy(arena, row);
    json_set_string(copy, KEY_LIKELIEST, string_trim(arena, best));
    int64_t right = 0;
    if (string_to_integer(string_or(path_text(arena, row, layout->right_choice), ""), &right) && right >= 0 &&
        (size_t)right < choices.count && cJSON_IsString(choices.items[right].value))
        json_set_string(copy, layout->right_choice,
                        string_trim(arena, choices.items[right].value->valuestring));
    return copy;
}

const cJSON *layout_nest_row(const ResultLayout *layout, Arena *arena, const cJSON *row) {
    if (!layout->nested || !cJSON_IsObject(row))
        return row;
    cJSON *copy = json_new_object(arena);
    JSON_EACH(member, row) {
        const char *dot = strchr(member->string, '.'),
                   *name = dot ? arena_copy(arena, member->string, (size_t)(dot - member->string)) : "";
        if (!column_word_is(name, layout->nested) || cJSON_GetObjectItemCaseSensitive(row, name)) {
            cJSON_AddItemToObject(copy, member->string, cJSON_Duplicate(member, true));
            continue;
        }
        cJSON *record = cJSON_GetObjectItemCaseSensitive(copy, name);
        json_set_copy(record ? record : cJSON_AddObjectToObject(copy, name), dot + 1, member);
    }
    return copy;
}

const cJSON *layout_prepare_row(const ResultLayout *layout, Arena *arena, const cJSON *row) {
    row = layout_nest_row(layout, arena, row);
    const cJSON *attachments = path_value(arena, row, layout->attachments);
    if (!attachments)
        return add_likeliest(layout, arena, row);
    /* A log's events are most of it, and would grow by every attachment. */
    cJSON *copy = json_new_object(arena);
    JSON_EACH(member, row) {
        if (member != attachments && !string_starts(member->string, "events"))
            cJSON_AddItemToObject(copy, member->string, cJSON_Duplicate(member, true));
    }
    resolve(copy, attachments);
    return copy;
}

static void add_passages(Arena *arena, const cJSON *value, bool opens_texts, Map *seen, cJSON *passages) {
    const cJSON *opened =
        opens_texts && value && cJSON_IsString(value) ? literal_parse(arena, value->valuestring) : NULL;
    value = opened && !cJSON_IsNumber(json_first(opened)) ? opened : value;
    const cJSON *inner = cJSON_IsObject(value) ? path_value(arena, value, "@source|results|document") : NULL;
    if (cJSON_IsArray(value)) {
        JSON_EACH(entry, value) {
            add_passages(arena, entry, opens_texts && !opened, seen, passages);
        }
    } else if (json_first(inner)) {
        add_passages(arena, inner, false, seen, passages);
    } else if (!cJSON_IsNull(value) && (*map_put_string(arena, seen, json_text(arena, value)))++ == 0) {
        cJSON_AddItemToArray(passages, cJSON_Duplicate(value, true));
    }
}

const cJSON *layout_flatten_passages(Arena *arena, const cJSON *source, bool opens_texts) {
    if (!cJSON_IsArray(source) || !path_is_filled(source))
        return source;
    cJSON *passages = json_new_array(arena);
    add_passages(arena, source, opens_texts, &(Map){0}, passages);
    return passages;
}

static void drop(Arena *arena, cJSON *rest, cJSON *member) {
    if (member)
        cJSON_AddItemToArray(json_new_array(arena), cJSON_DetachItemViaPointer(rest, member));
}

/* Langfuse's tables write a text as JSON does, in quotes. */
static const cJSON *unquote(Arena *arena, const cJSON *value) {
    const char *text = string_or(cJSON_GetStringValue(value), "");
    const cJSON *inner = *text == '"' ? json_parse(arena, text, strlen(text), NULL, &(Error){0}) : NULL;
    return inner ? inner : value;
}

/* The variables that no field took, as text; or else the prompt. */
static void ask_with_inputs(const ResultLayout *layout, Arena *arena, Columns *columns) {
    const cJSON *inputs = path_value(arena, columns->rest, layout->inputs);
    const cJSON *question = inputs ? cJSON_GetArraySize(inputs) == 1 ? inputs->child : inputs
                            : columns->value[FIELD_SOURCE] ? NULL
                                                           : columns->value[FIELD_PROMPT];
    columns->value[FIELD_QUESTION] = json_copy(arena, question);
    columns->path[FIELD_QUESTION] = question ? layout->inputs : NULL;
}

void layout_tidy_columns(const ResultLayout *layout, Arena *arena, Columns *columns) {
    cJSON *rest = columns->rest;
    if (layout->inputs && !columns->value[FIELD_QUESTION])
        ask_with_inputs(layout, arena, columns);
    const StringList dropped = strings_split(arena, string_or(layout->dropped, ""), ' '),
                     lifted = strings_split(arena, string_or(layout->lifted, ""), ' ');
    for (size_t i = 0; i < dropped.count; i++)
        drop(arena, rest, path_member(arena, rest, dropped.items[i]));
    if (layout->join)
        drop(arena, rest, cJSON_GetObjectItemCaseSensitive(rest, KEY_JOINED));
    for (size_t i = 0; i < lifted.count; i++) {
        cJSON *member = path_member(arena, rest, lifted.items[i]);
        const cJSON *record = cJSON_IsString(member) ? literal_parse(arena, member->valuestring) : member;
        if (!cJSON_IsObject(record))
            continue;
        drop(arena, rest, member);
        JSON_EACH(each, record) {
            const bool is_taken = cJSON_GetObjectItemCaseSensitive(rest, each->string) ||
                                  string_equal(each->string, "verdicts");
            json_set_copy(
                rest, is_taken ? arena_printf(arena, "%s.%s", lifted.items[i], each->string) : each->string,
                each);
        }
    }
    for (cJSON *member = rest->child, *next = NULL; columns->is_complete && member; member = next) {
        next = member->next;
        if (!path_is_filled(member))
            drop(arena, rest, member);
    }
    /* What the passages have besides their texts is kept under this name. */
    if (columns->is_complete && columns->path[FIELD_SOURCE])
        columns->path[FIELD_SOURCE] = "passages";
    if (!layout->has_encoded_cells)
        return;
    columns->value[FIELD_QUESTION] = unquote(arena, columns->value[FIELD_QUESTION]);
    columns->value[FIELD_OUTPUT] = unquote(arena, columns->value[FIELD_OUTPUT]);
    const cJSON *source = columns->value[FIELD_SOURCE];
    if (cJSON_IsArray(source)) {
        /* A step that passes the answer on is no evidence for it. */
        cJSON *others = json_new_array(arena);
        JSON_EACH(entry, source) {
            if (!cJSON_Compare(unquote(arena, entry), columns->value[FIELD_OUTPUT], true))
                cJSON_AddItemToArray(others, cJSON_Duplicate(unquote(arena, entry), true));
        }
        source = json_first(others) || !json_first(source) ? others : NULL;
    }
    columns->value[FIELD_SOURCE] = layout_flatten_passages(arena, source, true);
}

void layout_settle_texts(const ResultLayout *layout, Arena *arena, Columns *columns) {
    const cJSON *question = columns->value[FIELD_QUESTION], *output = columns->value[FIELD_OUTPUT],
                *references = columns->value[FIELD_REFERENCES];
    if (layout->takes_usual_names)
        return;
    const cJSON *opened = layout->has_encoded_cells && question && cJSON_IsString(question)
                              ? literal_parse(arena, question->valuestring)
                              : NULL;
    question = cJSON_IsObject(opened) ? opened : question;
    while (question && question->child && !question->child->next)
        question = question->child;
    columns->value[FIELD_QUESTION] = !path_is_filled(question) ? NULL
                                     : json_first(question)
                                         ? path_text_value(arena, outline_text(arena, question))
                                         : question;
    if (cJSON_IsObject(output) || cJSON_IsArray(output))
        columns->value[FIELD_OUTPUT] = path_text_value(arena, json_text(arena, output));
    if (cJSON_IsObject(references) || json_first(json_first(references)))
        columns->value[FIELD_REFERENCES] = path_text_value(arena, json_text(arena, references));
}

const char *layout_explain_absence(const Reading *reading, Arena *arena, const cJSON *json,
                                   const ResultLayout *layout, const Columns *columns, const char *why) {
    if (!layout || options_get(reading->map, "output", NULL))
        return why;
    const cJSON *output = why ? NULL : columns->value[FIELD_OUTPUT];
    if (path_value(arena, json, layout->likelihoods) && !json_get(json, KEY_LIKELIEST))
        return "the model gave one text's log-likelihood and wrote no answer";
    if (json_get(json, KEY_LIKELIEST) && layout->likelihoods)
        reading_note(reading,
                     "the model gave log-likelihoods, so its likeliest choice is taken as the output");
    if (path_value(arena, json, layout->further_outputs))
        reading_note(reading, "the model gave several answers and the first is taken; --map output=PATH "
                              "takes another, such as a path that ends in choices[1].message.content");
    if (!path_is_filled(output) && path_value(arena, json, layout->error))
        return "the call to the model failed";
    if (output && !path_is_filled(output) && !layout->takes_usual_names && !columns->value[FIELD_QUESTION] &&
        !columns->value[FIELD_SOURCE] && !columns->value[FIELD_PROMPT])
        return "the output is empty and its input is missing";
    return why || output || layout->takes_usual_names ? why : "the output is missing";
}
