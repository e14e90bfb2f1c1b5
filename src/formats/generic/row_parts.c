/* Pieces that several readers build their rows from. */
#include "row_parts.h"

#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"

#include <string.h>

void row_keep_metadata(Arena *arena, const cJSON *json, const char *taken, Item *item) {
    item->meta = item->meta ? item->meta : json_new_object(arena);
    JSON_EACH(member, cJSON_IsObject(json) ? json : NULL) {
        if (strchr(member->string, ' ') || !strstr(taken, arena_printf(arena, " %s ", member->string)))
            json_set_copy(item->meta, member->string, member);
    }
}

Verdict *row_add_spans(Arena *arena, ImportRow *row, const char *rater, SpanList spans) {
    LIST_PUSH(arena, &row->verdicts,
              (Verdict){.task = "spans", .type = "spans", .rater = rater, .has_spans = true, .spans = spans});
    return &row->verdicts.items[row->verdicts.count - 1];
}

Verdict *row_add_kept_spans(const Reading *reading, Arena *arena, ImportRow *row, const char *rater,
                            SpanList spans, bool has_lost) {
    if (spans.count || !has_lost)
        return row_add_spans(arena, row, rater, spans);
    reading_note(reading, "an answer whose spans were all left out is taken as not judged, and not as clean");
    return NULL;
}

bool row_read_range(const cJSON *json, const char *start_key, const char *end_key, Range *range,
                    Error *error) {
    return (json_integer(json_get(json, start_key), 0, INT32_MAX, &range->start_char) &&
            json_integer(json_get(json, end_key), 0, INT32_MAX, &range->end_char)) ||
           error_input(error, "\"%s\" and \"%s\" must be whole numbers from 0", start_key, end_key);
}

void row_quote_span(Arena *arena, Span *span, const char *text) {
    if (!text)
        return;
    cJSON *extra = span->extra ? json_copy(arena, span->extra) : json_new_object(arena);
    json_set(extra, "text", cJSON_CreateString(text));
    span->extra = extra;
}

bool row_take_likelihoods(Reading *reading, Arena *arena, const Item *item, const double *likelihoods,
                          Error *error) {
    ImportRow row = {.kind = ROW_VERDICTS, .item = {.id = item->id, .set = item->set}};
    Verdict verdict = probe_verdict_new(arena, json_get_string(item->meta, PROBE_META_PROBE), NULL);
    verdict.origin = ORIGIN_MACHINE;
    probe_set_numbers(&verdict, PROBE_LIKELIHOODS, likelihoods, item->candidates.count);
    LIST_PUSH(arena, &row.verdicts, verdict);
    return reading->take(reading, arena, &row, error);
}
