/* Mu-SHROOM: answers without a source, in many languages, with each annotator's spans and their votes. */
#include "formats/generic/row_parts.h"

#include "assay/base/strings.h"
#include "assay/formats/format.h"

#include <ctype.h>

static FileRole detect(const Sample *sample) {
    return json_get(sample->row, "model_output_text") ||
                   (json_get(sample->row, "model_input") && json_get(sample->row, "hard_labels"))
               ? FILE_ITEMS
               : FILE_UNCLAIMED;
}

/* The published files have ranges that are empty or end past the text. False if nothing is left of this one.
 */
static bool fit_range(const Reading *reading, const Item *item, Range *range) {
    const int32_t length_char = text_length_char(item->output);
    if (range->start_char == range->end_char || range->start_char == length_char) {
        reading_note(reading, "an empty span is dropped");
        return false;
    }
    if (range->start_char < length_char && range->end_char > length_char) {
        reading_note(reading, "a span that ends past the output is clamped to its end");
        range->end_char = length_char;
    }
    return true;
}

static bool read_pairs(const Reading *reading, Arena *arena, const cJSON *pairs, const char *rater,
                       ImportRow *row, Error *error) {
    SpanList spans = {0};
    bool ok = cJSON_IsArray(pairs);
    JSON_EACH(pair, pairs) {
        Span span = {0};
        ok = ok && cJSON_GetArraySize(pair) == 2 &&
             json_integer(json_first(pair), 0, INT32_MAX, &span.range.start_char) &&
             json_integer(json_first(pair)->next, 0, INT32_MAX, &span.range.end_char);
        if (ok && fit_range(reading, &row->item, &span.range))
            LIST_PUSH(arena, &spans, span);
    }
    /* Gold also carries the votes, and is what the published scores are against. */
    row_add_kept_spans(reading, arena, row, rater, spans,
                       json_first(pairs) && !string_equal(rater, RATER_GOLD));
    return ok || error_input(error, "\"%s\" must be a list of [start, end] pairs", pairs->string);
}

/* The votes are what the hard labels were cut from. As a rater of their own they would pass for a detector
 * with perfect recall, so they are gold's detail: a stretch's support is the share who left it unmarked. */
static bool read_votes(const Reading *reading, Arena *arena, const cJSON *votes, const Item *item,
                       Verdict *gold, Error *error) {
    JSON_EACH(vote, votes) {
        const double share = json_get_number(vote, "prob", -1);
        Word word = {.support = score_of(round((1 - share) * 1e9) / 1e9)};
        if (!row_read_range(vote, "start", "end", &word.range, error))
            return error_prefix(error, "\"soft_labels\"");
        if (share < 0 || share > 1)
            return error_input(error, "each of \"soft_labels\" needs a \"prob\" from 0 to 1");
        if (fit_range(reading, item, &word.range))
            LIST_PUSH(arena, &gold->words, word);
    }
    return true;
}

static const char *language_of(Arena *arena, const cJSON *json) {
    const char *given = json_get_string(json, "lang");
    char *lang = given ? arena_string(arena, string_trim(arena, given)) : NULL;
    for (char *letter = lang; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lang;
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    (void)state;
    ImportRow row = {.item = {.id = json_scalar(arena, json_get(json, "id")),
                              .lang = language_of(arena, json),
                              .question = json_scalar(arena, json_get(json, "model_input")),
                              .output = json_scalar(arena, json_get(json, "model_output_text"))}};
    if (!row.item.output)
        return error_input(error, "\"model_output_text\" must be a text");
    const cJSON *hard = json_get(json, "hard_labels"), *annotations = json_get(json, "annotations");
    if (annotations && !cJSON_IsObject(annotations))
        return error_input(error, "\"annotations\" must be an object with each annotator's spans");
    row_keep_metadata(arena, json, " id lang model_input model_output_text model_id hard_labels annotations ",
                      &row.item);
    if (json_get(json, "model_id"))
        json_set_copy(row.item.meta, "model", json_get(json, "model_id"));
    if (!hard) {
        reading_note(reading, "a row without \"hard_labels\" is taken as not judged, and not as clean");
    } else {
        cJSON_DeleteItemFromObjectCaseSensitive(row.item.meta, "soft_labels");
        if (!read_pairs(reading, arena, hard, RATER_GOLD, &row, error) ||
            !read_votes(reading, arena, json_get(json, "soft_labels"), &row.item, row.verdicts.items, error))
            return false;
    }
    JSON_EACH(pairs, annotations) {
        if (!cJSON_IsNull(pairs) && !read_pairs(reading, arena, pairs, pairs->string, &row, error))
            return false;
    }
    return reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    return reading_each_json(reading, reading->source, read_row, NULL, error);
}

const Format format_mushroom = {
    .name = "mushroom",
    .summary = "Mu-SHROOM's files, or their directory",
    .set = "mushroom",
    .detect = detect,
    .read = read_file,
};
