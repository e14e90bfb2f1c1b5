/* A detector's spans, as offsets or as quotes, for items that are in the study already. */
#include "assay/base/strings.h"
#include "assay/core/quotes.h"
#include "assay/core/verdict_json.h"
#include "assay/formats/format.h"

static const cJSON *spans_of(const cJSON *json) {
    static const char *const keys[] = {"pred_spans", "hallucination_list", "hallucination list"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_get(json, keys[i]))
            return json_get(json, keys[i]);
    /* Beside their text, these are Mu-SHROOM's own labels; alone, they are an entry to its task. */
    return json_get(json, "model_output_text") || json_get(json, "model_input")
               ? NULL
               : json_get(json, "hard_labels");
}

static FileRole detect(const Sample *sample) {
    return spans_of(sample->row) ? FILE_VERDICTS : FILE_UNCLAIMED;
}

/* The row in a verdict's shape. Its other keys go under "meta", where none can pass for part of the answer.
 */
static cJSON *as_verdict(Arena *arena, const cJSON *json) {
    cJSON *verdict = json_new_object(arena), *meta = NULL;
    const cJSON *spans = spans_of(json);
    JSON_EACH(member, json) {
        const char *key = member->string;
        double score = 0;
        if (member == spans) {
            json_set_copy(verdict, "spans", member);
        } else if (string_equal(key, "score") && cJSON_IsNumber(member)) {
            json_set_copy(verdict, key, member);
        } else if (string_equal(key, "score") && cJSON_IsString(member) &&
                   string_to_number(member->valuestring, &score)) {
            json_set(verdict, key, cJSON_CreateNumber(score));
        } else if (!string_equal(key, "id") && !string_equal(key, "set")) {
            meta = meta ? meta : cJSON_AddObjectToObject(verdict, "meta");
            json_set_copy(meta, key, member);
        }
    }
    return verdict;
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)state;
    ImportRow row = {.kind = ROW_VERDICTS,
                     .item = {.id = json_scalar(arena, json_get(json, "id")),
                              .set = json_scalar(arena, json_get(json, "set"))}};
    const cJSON *spans = spans_of(json);
    if (string_empty(row.item.id))
        return error_input(error, "a prediction needs the \"id\" of its item");
    if (!cJSON_IsArray(spans))
        return error_input(error, "\"%s\" must be a list, and [] for an output without spans",
                           spans ? spans->string : "pred_spans");
    cJSON *answer = as_verdict(arena, json);
    if (quotes_present(spans)) {
        Item item = row.item;
        if (!reading->find(reading, arena, &item, error))
            return false;
        reading_note_all(reading, quotes_place(arena, &item, answer));
    }
    /* The same predictions with their keys in another order are the same verdict. */
    json_sort_keys(answer);
    Verdict verdict;
    if (!verdict_read(arena, answer, &verdict, error))
        return false;
    verdict.origin = ORIGIN_MACHINE;
    LIST_PUSH(arena, &row.verdicts, verdict);
    return reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    return reading_each_json(reading, reading->source, read_row, NULL, error);
}

const Format format_predictions = {
    .name = "predictions",
    .summary = "a detector's id and pred_spans, as offsets or quotes, joined to items that are there",
    .holds_predictions = true,
    .detect = detect,
    .read = read_file,
};
