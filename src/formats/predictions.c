/* A detector's spans, for items that are in the study already. */
#include "assay/base/strings.h"
#include "assay/core/verdict_json.h"
#include "assay/formats/format.h"

static FileRole detect(const Sample *sample) {
    return json_get(sample->row, "pred_spans") ? FILE_VERDICTS : FILE_UNCLAIMED;
}

/* The row in a verdict's shape. Its other keys go under "meta", where none can pass for part of the answer.
 */
static const cJSON *as_verdict(Arena *arena, const cJSON *json) {
    cJSON *verdict = json_new_object(arena), *meta = NULL;
    JSON_EACH(member, json) {
        const char *key = member->string;
        if (string_equal(key, "pred_spans")) {
            json_set_copy(verdict, "spans", member);
        } else if (string_equal(key, "score") && cJSON_IsNumber(member)) {
            json_set_copy(verdict, key, member);
        } else if (!string_equal(key, "id") && !string_equal(key, "set")) {
            meta = meta ? meta : cJSON_AddObjectToObject(verdict, "meta");
            json_set_copy(meta, key, member);
        }
    }
    /* The same predictions with their keys in another order are the same verdict. */
    json_sort_keys(verdict);
    return verdict;
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)state;
    Row row = {.kind = ROW_VERDICTS,
               .item = {.id = json_scalar(arena, json_get(json, "id")),
                        .set = json_scalar(arena, json_get(json, "set"))}};
    if (string_empty(row.item.id))
        return error_input(error, "a prediction needs the \"id\" of its item");
    if (!cJSON_IsArray(json_get(json, "pred_spans")))
        return error_input(error, "\"pred_spans\" must be a list, and [] for an output without spans");
    Verdict verdict;
    if (!verdict_read(arena, as_verdict(arena, json), &verdict, error))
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
    .summary = "a detector's id and pred_spans, joined to items that are there",
    .holds_predictions = true,
    .detect = detect,
    .read = read_file,
};
