/* Turns OTLP's spans, whose attributes are lists of keys and typed values, into rows. */
#include "otlp.h"

#include "assay/base/strings.h"
#include "formats/generic/path.h"

const cJSON *otlp_rows(Arena *arena, const cJSON *record) {
    const PathPlaces spans = path_find(arena, record, NULL, "resourceSpans[].scopeSpans[].spans[]").places;
    cJSON *rows = spans.count ? json_new_array(arena) : NULL;
    for (size_t i = 0; i < spans.count; i++) {
        const cJSON *span = spans.items[i].value;
        cJSON *row = json_append_object(rows), *attributes = cJSON_AddObjectToObject(row, "attributes");
        JSON_EACH(pair, json_get(span, "attributes")) {
            const char *key = json_get_string(pair, "key");
            const cJSON *value = json_first(json_get(pair, "value"));
            if (key && value)
                json_set_copy(attributes, key, value);
        }
        json_set_string(row, "context.trace_id", string_or(path_text(arena, span, "traceId"), ""));
        json_set_string(row, "parent_id", string_or(path_text(arena, span, "parentSpanId"), ""));
        json_set_string(row, "name", path_text(arena, span, "name"));
        json_set_string(row, "start_time", path_text(arena, span, "startTimeUnixNano"));
        json_set_string(row, "span_kind",
                        string_or(json_get_string(attributes, "openinference.span.kind"), "UNKNOWN"));
    }
    return rows;
}
