/* GradedVeriBench: a question with its answers and their order, and perhaps a scorer's number on each. */
#include "gradedveribench.h"

#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "formats/generic/row_parts.h"

static FileRole detect(const Sample *sample) {
    const cJSON *first = json_first(json_get(sample->row, "answers"));
    if ((!json_get(sample->row, "question") && !json_get(sample->row, "verify_result")) ||
        !json_get(first, "answer"))
        return FILE_UNCLAIMED;
    if (json_get(first, "predicted_scoring"))
        return FILE_VERDICTS;
    return json_get(sample->row, "verify_result") || json_get(first, "verfy_result") ||
                   json_get(first, "model")
               ? FILE_ITEMS
               : FILE_UNCLAIMED;
}

static bool read_candidates(Arena *arena, const cJSON *answers, Item *item, Error *error) {
    JSON_EACH(answer, cJSON_IsArray(answers) ? answers : NULL) {
        const char *text = json_scalar(arena, json_get(answer, "answer"));
        if (!text)
            return error_input(error, "entry %zu of \"answers\" has no text under \"answer\"",
                               item->candidates.count + 1);
        Item rest = {0};
        row_keep_metadata(arena, answer, " answer predicted_scoring verdict_response ", &rest);
        LIST_PUSH(arena, &item->candidates, (Candidate){text, json_first(rest.meta) ? rest.meta : NULL});
    }
    return item->candidates.count >= 2 || error_input(error, "\"answers\" must list two answers or more");
}

static bool read_references(Arena *arena, const cJSON *reference, Item *item, Error *error) {
    item->references = json_strings(arena, reference);
    const bool is_list = cJSON_IsArray(reference);
    if (item->references.count != (is_list ? (size_t)cJSON_GetArraySize(reference) : reference != NULL))
        return error_input(error, "\"reference\" must be a text or a list of texts");
    if (is_list && item->references.count == 1)
        json_set(item->meta, META_REFERENCE_IS_LIST, cJSON_CreateTrue());
    return true;
}

/* Programs that copy a model's reply write its numbers in quotes. */
static bool read_number(Arena *arena, const cJSON *value, double *number) {
    const char *text = json_scalar(arena, value);
    return text && string_to_number(string_trim(arena, text), number);
}

/* The file lists the answers' numbers best first, and a verdict gives each answer's place. */
static bool read_order(Arena *arena, const cJSON *order, int count, int *places) {
    int place = 0;
    JSON_EACH(entry, cJSON_IsArray(order) ? order : NULL) {
        double number = 0;
        if (!read_number(arena, entry, &number) || number < 1 || number > count || number != floor(number) ||
            places[(int)number - 1])
            return false;
        places[(int)number - 1] = ++place;
    }
    return place == count;
}

static bool add_ranking(const Reading *reading, Arena *arena, const cJSON *json, const char *rater,
                        ImportRow *row, Error *error) {
    const cJSON *order = json_get(json, "verify_result"), *reason = json_get(json, "verification_reason");
    const int count = (int)row->item.candidates.count;
    int *places = ARENA_NEW(arena, int, (size_t)count);
    if (!order || (cJSON_IsArray(order) && !json_first(order))) {
        reading_note(reading, "a question has no \"verify_result\", and is taken as not ranked");
        if (reason)
            json_set_copy(row->item.meta, reason->string, reason);
        return true;
    }
    if (!read_order(arena, order, count, places))
        return error_input(error, "\"verify_result\" is %s; it must list each of 1 to %d once, best first",
                           json_text(arena, order), count);
    cJSON *fields = json_new_object(arena);
    json_set(fields, "ranks", cJSON_CreateIntArray(places, count));
    if (reason && !string_equal(json_scalar(arena, reason), ""))
        json_set_copy(fields, "reason", reason);
    LIST_PUSH(arena, &row->verdicts,
              (Verdict){.task = "rank", .type = "rank", .rater = rater, .fields = fields});
    return true;
}

static bool is_scored(const cJSON *answers) {
    JSON_EACH(answer, answers) {
        if (cJSON_HasObjectItem(answer, "predicted_scoring"))
            return true;
    }
    return false;
}

static void add_responses(Arena *arena, const cJSON *answers, cJSON *fields) {
    cJSON *responses = json_new_array(arena);
    StringList parts = {0};
    JSON_EACH(answer, answers) {
        const char *response = json_get_string(answer, "verdict_response");
        cJSON_AddItemToArray(responses, response ? cJSON_CreateString(response) : cJSON_CreateNull());
        if (response)
            LIST_PUSH(arena, &parts,
                      arena_printf(arena, "Answer %d: %s", cJSON_GetArraySize(responses), response));
    }
    if (parts.count == 0)
        return;
    json_set(fields, "reason", cJSON_CreateString(strings_join(arena, &parts, "\n\n")));
    json_set_copy(fields, FIELD_RESPONSES, responses);
}

static bool add_scores(const Reading *reading, Arena *arena, const cJSON *json, ImportRow *row,
                       Error *error) {
    const cJSON *answers = json_get(json, "answers");
    cJSON *fields = json_new_object(arena), *scores = cJSON_AddArrayToObject(fields, "scores");
    JSON_EACH(answer, answers) {
        const cJSON *given = json_get(answer, "predicted_scoring");
        double score = 0;
        if (!given) {
            reading_note(reading, "an answer has no \"predicted_scoring\", so its question has no scores");
            return true;
        }
        if (!read_number(arena, given, &score))
            return error_input(error, "\"predicted_scoring\" is %s; it must be a number",
                               json_text(arena, given));
        cJSON_AddItemToArray(scores, cJSON_CreateNumber(score));
    }
    add_responses(arena, answers, fields);
    if (json_get(json, "search_count"))
        json_set_copy(fields, "search_count", json_get(json, "search_count"));
    LIST_PUSH(arena, &row->verdicts,
              (Verdict){.task = "rank", .type = "rank", .origin = ORIGIN_MACHINE, .fields = fields});
    return true;
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)state;
    const cJSON *answers = json_get(json, "answers");
    const bool has_scores = is_scored(answers);
    /* Scores make no set of their own for questions that are there. */
    ImportRow row = {.joins_by_text = true,
                     .item = {.kind = ITEM_QUESTION,
                              .id = json_scalar(arena, json_get(json, "id")),
                              .set = has_scores || !reading->stem ? NULL : reading->set,
                              .lang = string_or(reading->lang, "en"),
                              .question = json_get_string(json, "question")}};
    if (string_empty(row.item.question))
        return error_input(error, "\"question\" must be a text");
    row_keep_metadata(arena, json,
                      arena_printf(arena,
                                   " id question reference answers verify_result verification_reason %s",
                                   has_scores ? "search_count " : ""),
                      &row.item);
    /* Beside scores, --as names their rater and not the ranking's. */
    return read_references(arena, json_get(json, "reference"), &row.item, error) &&
           read_candidates(arena, answers, &row.item, error) &&
           add_ranking(reading, arena, json, has_scores ? RATER_GOLD : NULL, &row, error) &&
           (!has_scores || add_scores(reading, arena, json, &row, error)) &&
           reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    return reading_each_json(reading, reading->source, read_row, NULL, error);
}

const Format format_gradedveribench = {
    .name = "gradedveribench",
    .summary = "questions with ranked answers, and a scorer's predicted_scoring",
    .has_set_per_file = true,
    .holds_scores = true,
    .detect = detect,
    .read = read_file,
    .write_view = gradedveribench_write,
};
