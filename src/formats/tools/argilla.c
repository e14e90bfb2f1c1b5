/* Argilla's records: fields, with responses and suggestions by user (version 1) or by question (version 2).
 */
#include "annotated.h"
#include "assay/base/strings.h"

#include <string.h>

typedef struct {
    const char *rater, *question, *status;
    const cJSON *value;
    Origin origin;
} Response;
typedef LIST(Response) ResponseList;

/* The records lack the questions' types, so the whole file must tell them. */
typedef struct {
    StringList span_questions, rank_questions, ranked;
} Dataset;

/* A flattened record has its fields at the top, beside QUESTION.responses and QUESTION.suggestion. */
static bool is_flat_answer(const char *key) {
    return strstr(key, ".responses") || strstr(key, ".suggestion");
}

static bool is_flat(const cJSON *json) {
    JSON_EACH(member, cJSON_IsObject(json) && !json_get(json, "fields") ? json : NULL) {
        if (string_ends(member->string, ".responses.users") ||
            string_ends(member->string, ".suggestion.agent") || string_equal(member->string, "_server_id"))
            return true;
    }
    return false;
}

static FileRole detect(const Sample *sample) {
    const cJSON *json = sample->row;
    return is_flat(json) || (cJSON_IsObject(json_get(json, "fields")) &&
                             (json_get(json, "responses") || json_get(json, "suggestions")))
               ? FILE_ITEMS
               : FILE_UNCLAIMED;
}

static const cJSON *fields_of(Arena *arena, const cJSON *json) {
    if (!is_flat(json))
        return json_get(json, "fields");
    cJSON *fields = json_new_object(arena);
    JSON_EACH(member, json) {
        if (!is_flat_answer(member->string) && !string_equal(member->string, "status") &&
            !string_equal(member->string, "_server_id"))
            json_set_copy(fields, member->string, member);
    }
    return fields;
}

static const cJSON *flat_part(Arena *arena, const cJSON *json, const cJSON *answers, const char *part) {
    return json_get(json, arena_printf(arena, "%s.%s", answers->string, part));
}

static ResponseList list_flat_responses(Arena *arena, const cJSON *json) {
    ResponseList list = {0};
    JSON_EACH(member, json) {
        const char *dot = strrchr(member->string, '.'),
                   *question = dot ? arena_copy(arena, member->string, (size_t)(dot - member->string)) : NULL;
        if (string_equal(dot, ".suggestion") && !cJSON_IsNull(member))
            LIST_PUSH(arena, &list,
                      (Response){string_or(json_scalar(arena, flat_part(arena, json, member, "agent")),
                                           "suggestion"),
                                 question, NULL, member, ORIGIN_MACHINE});
        if (!string_equal(dot, ".responses"))
            continue;
        const cJSON *user = json_first(flat_part(arena, json, member, "users")),
                    *status = json_first(flat_part(arena, json, member, "status"));
        JSON_EACH(value, member) {
            LIST_PUSH(arena, &list,
                      (Response){json_scalar(arena, user), question, cJSON_GetStringValue(status),
                                 cJSON_IsNull(value) ? NULL : value, ORIGIN_IMPORTED});
            user = user ? user->next : NULL;
            status = status ? status->next : NULL;
        }
    }
    return list;
}

static ResponseList list_responses(Arena *arena, const cJSON *json) {
    if (is_flat(json))
        return list_flat_responses(arena, json);
    ResponseList list = {0};
    const cJSON *responses = json_get(json, "responses");
    const bool is_by_question = cJSON_IsObject(responses);
    JSON_EACH(outer, responses) {
        JSON_EACH(inner, is_by_question ? outer : json_get(outer, "values")) {
            const cJSON *user = is_by_question ? inner : outer;
            LIST_PUSH(arena, &list,
                      (Response){json_scalar(arena, json_get(user, "user_id")),
                                 (is_by_question ? outer : inner)->string, json_get_string(user, "status"),
                                 json_get(inner, "value"), ORIGIN_IMPORTED});
        }
        if (!is_by_question && !json_first(json_get(outer, "values")))
            LIST_PUSH(arena, &list,
                      (Response){.rater = json_scalar(arena, json_get(outer, "user_id")),
                                 .status = json_get_string(outer, "status")});
    }
    JSON_EACH(suggestion, json_get(json, "suggestions")) {
        LIST_PUSH(arena, &list,
                  (Response){string_or(json_get_string(suggestion, "agent"), "suggestion"),
                             string_or(json_get_string(suggestion, "question_name"), suggestion->string),
                             NULL, json_get(suggestion, "value"), ORIGIN_MACHINE});
    }
    return list;
}

static const char *ranked_name(Arena *arena, const cJSON *entry) {
    return string_or(json_scalar(arena, cJSON_IsObject(entry) ? json_get(entry, "value") : entry), "");
}

/* A plain list is a ranking only if it names fields; otherwise it is several labels. */
static bool is_ranking(Arena *arena, const cJSON *value, const cJSON *fields) {
    JSON_EACH(entry, value) {
        if (!json_get(entry, "value") && !json_get(fields, ranked_name(arena, entry)))
            return false;
    }
    return cJSON_IsArray(value) && cJSON_GetArraySize(value) > 1;
}

static bool survey_record(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)error;
    Dataset *dataset = state;
    const cJSON *fields = fields_of(arena, json);
    const ResponseList responses = list_responses(arena, json);
    for (size_t i = 0; i < responses.count; i++) {
        const Response *response = &responses.items[i];
        if (response->question && json_get(json_first(response->value), "start"))
            strings_add_unique(reading->arena, &dataset->span_questions, response->question);
        if (!response->question || !is_ranking(arena, response->value, fields))
            continue;
        strings_add_unique(reading->arena, &dataset->rank_questions, response->question);
        JSON_EACH(entry, response->value) {
            strings_add_unique(reading->arena, &dataset->ranked, ranked_name(arena, entry));
        }
    }
    return true;
}

static bool read_spans(const Reading *reading, Arena *arena, const Dataset *dataset, const Response *response,
                       ImportRow *row, Error *error) {
    SpanList spans = {0};
    JSON_EACH(entry, response->value) {
        Mark mark;
        Span span = {.label = annotated_label(json_scalar(arena, json_get(entry, "label")))};
        if (!mark_read(entry, "start", "end", COUNTING_CHARS, &mark, error) ||
            !mark_place(reading, arena, &mark, item_target(&row->item), &span.range, error))
            return false;
        LIST_PUSH(arena, &spans, span);
    }
    Verdict *verdict = row_add_spans(arena, row, response->rater, spans);
    if (dataset->span_questions.count > 1)
        verdict->task = response->question;
    return true;
}

static void read_ranking(Arena *arena, const StringList *names, const Response *response, ImportRow *row) {
    int32_t *places = ARENA_NEW(arena, int32_t, names->count + 1), position = 0;
    JSON_EACH(entry, response->value) {
        int32_t place = ++position;
        if (cJSON_IsObject(entry) && !json_integer(json_get(entry, "rank"), 1, INT32_MAX, &place))
            place = 0;
        for (size_t i = 0; i < names->count; i++)
            if (string_equal(names->items[i], ranked_name(arena, entry)))
                places[i] = place;
    }
    annotated_add_ranks(arena, row, response->rater, response->question, places);
}

static bool read_response(const Reading *reading, Arena *arena, const Dataset *dataset,
                          const Response *response, ImportRow *row, Error *error) {
    const size_t before = row->verdicts.count;
    const bool is_spans = strings_contain(&dataset->span_questions, response->question);
    if (!response->value || (response->status && !string_equal(response->status, "submitted")))
        reading_note(reading, "a response that is a draft, discarded or empty is left out");
    else if (is_spans && !row->item.output)
        reading_note(reading, "spans in a record that is ranked are left out");
    else if (is_spans && !read_spans(reading, arena, dataset, response, row, error))
        return false;
    else if (strings_contain(&dataset->rank_questions, response->question))
        read_ranking(arena, &dataset->ranked, response, row);
    else if (!is_spans && (cJSON_IsObject(response->value) || cJSON_IsObject(json_first(response->value))))
        return error_input(error, "the answer to \"%s\" is no label, rating, text, ranking or list of spans",
                           string_or(response->question, ""));
    else if (!is_spans)
        annotated_add_label(arena, row, response->rater, response->question, response->value);
    if (row->verdicts.count > before)
        row->verdicts.items[before].origin = response->origin;
    return true;
}

#define KEEP_STATUS "records.to_list(flatten=True), saved as JSON, keeps each response's status"

/* Version 2's to_json writes drafts and discarded responses just as it writes answers. A record is completed
 * once enough people have submitted, so a pending one may have no answer at all. */
static bool may_be_submitted(const Reading *reading, const cJSON *json, const ResponseList *responses,
                             const Response *response) {
    const char *status = json_get_string(json, "status");
    if (response->status || response->origin == ORIGIN_MACHINE)
        return true;
    if (string_equal(status, "pending")) {
        reading_note(
            reading,
            "a response to a pending record may be a draft or discarded, and is left out; " KEEP_STATUS);
        return false;
    }
    bool is_alone = string_equal(status, "completed");
    for (size_t i = 0; i < responses->count; i++)
        is_alone &= responses->items[i].origin == ORIGIN_MACHINE ||
                    string_equal(responses->items[i].rater, response->rater);
    if (!is_alone)
        reading_note(
            reading,
            "a response has no status, and is taken as submitted, though it may be a draft; " KEEP_STATUS);
    return true;
}

static bool read_record(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    const Dataset *dataset = state;
    const cJSON *given = fields_of(arena, json),
                *id = json_get(json, json_get(json, "external_id") ? "external_id" : "id");
    if (!cJSON_IsObject(given))
        return error_input(error, "the record has no \"fields\"");
    cJSON *fields = json_copy(arena, given);
    if (id && !json_get(fields, "id"))
        json_set_copy(fields, "id", id);
    CandidateList candidates = {0};
    for (size_t i = 0; i < dataset->ranked.count; i++) {
        const char *name = dataset->ranked.items[i];
        cJSON *meta = json_new_object(arena);
        json_set(meta, "field", cJSON_CreateString(name));
        LIST_PUSH(arena, &candidates, (Candidate){string_or(json_get_string(given, name), name), meta});
        cJSON_DeleteItemFromObjectCaseSensitive(fields, name);
    }
    ImportRow row = {0};
    if (!annotated_read_item(reading, arena, fields, NULL, candidates, &row.item, NULL, error))
        return false;
    row_keep_metadata(arena, json_get(json, "metadata"), "", &row.item);
    if (dataset->span_questions.count && cJSON_GetArraySize(given) - (json_get(given, "id") != NULL) > 1 &&
        !options_get(reading->map, "output", NULL))
        reading_note(reading, "Argilla does not say which field has the spans, so they are put in the "
                              "output; --map output=FIELD chooses");
    const ResponseList responses = list_responses(arena, json);
    for (size_t i = 0; i < responses.count; i++)
        if (may_be_submitted(reading, json, &responses, &responses.items[i]) &&
            !read_response(reading, arena, dataset, &responses.items[i], &row, error))
            return false;
    return reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    Dataset dataset = {0};
    Reading survey = reading_quiet(reading);
    if (!reading_each_json(&survey, reading->source, survey_record, &dataset, error))
        return false;
    LIST_SORT(&dataset.ranked, string_compare);
    return reading_each_json(reading, reading->source, read_record, &dataset, error);
}

const Format format_argilla = {
    .name = "argilla",
    .summary = "Argilla's records in JSON, with responses and suggestions",
    .takes_map = true,
    .detect = detect,
    .read = read_file,
};
