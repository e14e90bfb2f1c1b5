/* Prodigy's db-out: a row for each time that someone answered, with spans, relations or choices. */
#include "annotated.h"
#include "assay/base/strings.h"

#include <string.h>

static bool is_answer(const cJSON *json, const char *answer) {
    return string_equal(json_get_string(json, "answer"), answer);
}

static bool is_answered(const cJSON *json) {
    return is_answer(json, "accept") || is_answer(json, "reject") || is_answer(json, "ignore");
}

static bool is_view(const cJSON *json, const char *view) {
    return string_equal(json_get_string(json, "_view_id"), view);
}

static bool has_text_box(const cJSON *json) {
    return is_view(json, "text_input") || is_view(json, "blocks");
}

/* In these views nobody can mark, and spans only show what a pattern matched. */
static const cJSON *spans_of(const cJSON *json) {
    return is_view(json, "classification") || is_view(json, "choice") ? NULL : json_get(json, "spans");
}

static FileRole detect(const Sample *sample) {
    const cJSON *json = sample->row;
    const bool has_answer =
        is_answered(json) && json_get(json, "text") && (json_get(json, "spans") || json_get(json, "accept"));
    return has_answer || json_get(json, "_input_hash") ? FILE_ITEMS : FILE_UNCLAIMED;
}

/* A span without offsets has its first and its last token. */
static bool read_range(const Reading *reading, Arena *arena, const cJSON *json, const cJSON *span,
                       const Item *item, Range *range, Error *error) {
    Mark mark = {0};
    int32_t first = 0, last = 0;
    const cJSON *tokens = json_get(json, "tokens");
    const bool has_tokens =
        !json_get(span, "start") && json_integer(json_get(span, "token_start"), 0, INT32_MAX, &first) &&
        json_integer(json_get(span, "token_end"), 0, INT32_MAX, &last) &&
        json_integer(json_get(cJSON_GetArrayItem(tokens, first), "start"), 0, INT32_MAX, &mark.start) &&
        json_integer(json_get(cJSON_GetArrayItem(tokens, last), "end"), 0, INT32_MAX, &mark.end);
    return (has_tokens || mark_read(span, "start", "end", COUNTING_CHARS, &mark, error)) &&
           mark_place(reading, arena, &mark, item_target(item), range, error);
}

/* A relation may join tokens that are no span. */
static bool read_relation(const Reading *reading, Arena *arena, const cJSON *json, const cJSON *relation,
                          const Item *item, SpanList *spans, Error *error) {
    Range head, child;
    if (!read_range(reading, arena, json, json_get(relation, "head_span"), item, &head, error) ||
        !read_range(reading, arena, json, json_get(relation, "child_span"), item, &child, error))
        return error_prefix(error, "a relation's \"head_span\" or \"child_span\"");
    for (size_t i = 0; i < spans->count; i++) {
        if (range_equal(spans->items[i].range, head)) {
            annotated_relate(arena, &spans->items[i], child, json_get_string(relation, "label"));
            return true;
        }
    }
    reading_note(reading, "a relation starts at a word that is no span, and is left out");
    return true;
}

static bool read_spans(const Reading *reading, Arena *arena, const cJSON *json, const char *rater,
                       ImportRow *row, Error *error) {
    const cJSON *entries = spans_of(json);
    SpanList spans = {0};
    bool has_lost = false;
    if ((!entries && !is_view(json, "ner_manual") && !is_view(json, "spans_manual")) ||
        !annotated_is_target(reading, &row->item, json_get_string(json, "text")))
        return true;
    if (!entries)
        reading_note(reading, "a text that was accepted with nothing marked is taken as clean");
    else if (!cJSON_IsArray(entries))
        return error_input(error, "\"spans\" must be a list");
    JSON_EACH(entry, entries) {
        if (is_answer(entry, "reject") || is_answer(entry, "ignore")) {
            reading_note(reading, "a span that was rejected or ignored is left out");
            has_lost = true;
            continue;
        }
        Span span = {.label = annotated_label(json_scalar(arena, json_get(entry, "label"))),
                     .score = score_of(json_get_number(entry, "score", NAN))};
        if (!read_range(reading, arena, json, entry, &row->item, &span.range, error))
            return false;
        LIST_PUSH(arena, &spans, span);
    }
    JSON_EACH(relation, json_get(json, "relations")) {
        if (!read_relation(reading, arena, json, relation, &row->item, &spans, error))
            return false;
    }
    /* To reject a suggestion says nothing of the rest of the text. */
    row_add_kept_spans(reading, arena, row, rater, spans, has_lost);
    return true;
}

static bool read_answer(const Reading *reading, Arena *arena, const cJSON *json, ImportRow *row,
                        Error *error) {
    const char *rater =
                   string_or(json_get_string(json, "_annotator_id"), json_get_string(json, "_session_id")),
               *label = json_get_string(json, "label");
    const cJSON *choices = json_get(json, "accept");
    if (!json_get(json, "answer")) {
        reading_note(reading, "a row without an \"answer\" is taken as not judged");
    } else if (!is_answered(json)) {
        return error_input(error, "\"answer\" must be accept, reject or ignore");
    } else if (label && !choices && !spans_of(json) && !is_answer(json, "ignore")) {
        annotated_add_label(arena, row, rater, label, json_get(json, "answer"));
    } else if (is_answer(json, "accept")) {
        if (choices)
            annotated_add_label(arena, row, rater, NULL, choices);
        if (!read_spans(reading, arena, json, rater, row, error))
            return false;
        if (!row->verdicts.count && !spans_of(json))
            annotated_add_label(arena, row, rater, NULL, json_get(json, "answer"));
    } else if (is_answer(json, "reject") && !choices && !json_get(json, "spans") &&
               !json_get(json, "tokens")) {
        annotated_add_label(arena, row, rater, NULL, json_get(json, "answer"));
    } else {
        reading_note(reading, "a rejected or ignored row is taken as skipped, without its spans or choices");
        Verdict *skip = annotated_add_skip(arena, row, rater);
        skip->task = skip->type = choices || label ? "label" : "spans";
    }
    for (size_t i = 0; i < row->verdicts.count; i++)
        row->verdicts.items[i].flagged = cJSON_IsTrue(json_get(json, "flagged"));
    const char *typed = has_text_box(json) ? json_get_string(json, "user_input") : NULL;
    if (!string_empty(typed) && row->verdicts.count)
        row->verdicts.items[0].note = typed;
    if (json_first(json_get(json, "versions")))
        reading_note(reading,
                     "the answers that a review was based on are left out; import their own data sets");
    return true;
}

static bool read_row(Reading *reading, Arena *arena, const cJSON *json, void *state, Error *error) {
    enum { ID_DIGITS = 12 };
    (void)state;
    const char *text_key = "text";
    cJSON *fields = annotated_without(
        arena, json,
        " spans tokens relations accept answer label options flagged config _input_hash _task_hash _view_id "
        "_session_id _annotator_id _timestamp _is_binary versions sessions ");
    /* That is where a text box puts what the annotator typed. */
    if (has_text_box(json))
        cJSON_DeleteItemFromObjectCaseSensitive(fields, "user_input");
    ImportRow row = {0};
    if (!annotated_read_item(reading, arena, fields, &(StringList){.items = &text_key, .count = 1},
                             (CandidateList){0}, &row.item, NULL, error))
        return false;
    /* Rows with one text are several answers to one item. Prodigy's own hash is too short to be its id. */
    if (!row.item.id)
        row.item.id = arena_copy(arena, uid_text(item_content_hash(&row.item)).text, ID_DIGITS);
    return read_answer(reading, arena, json, &row, error) && reading->take(reading, arena, &row, error);
}

static bool read_file(Reading *reading, Error *error) {
    return reading_each_json(reading, reading->source, read_row, NULL, error);
}

const Format format_prodigy = {
    .name = "prodigy",
    .summary = "what Prodigy's db-out writes",
    .takes_map = true,
    .detect = detect,
    .read = read_file,
};
