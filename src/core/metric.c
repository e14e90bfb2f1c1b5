/* Makes a metric's verdict, and puts it into words. */
#include "assay/core/metric.h"

#include "assay/base/strings.h"

static const char *const direction_names[] = {[HIGHER_IS_BETTER] = "better", [HIGHER_IS_WORSE] = "worse"};

Verdict metric_verdict(Arena *arena, const MetricResult *result) {
    cJSON *fields = json_new_object(arena);
    json_set_string(fields, "label", result->label);
    json_set_string(fields, "higher_is", result->score.is_set ? direction_names[result->direction] : NULL);
    if (result->threshold.is_set)
        json_set(fields, "threshold", cJSON_CreateNumber(result->threshold.value));
    json_set_string(fields, "reason", string_empty(result->reason) ? NULL : result->reason);
    return (Verdict){.task = "label",
                     .type = "label",
                     .rater = result->name,
                     .origin = ORIGIN_MACHINE,
                     .score = result->score,
                     .fields = fields};
}

bool metric_has_failed(const Verdict *verdict) {
    return string_equal(json_get_string(verdict->fields, "label"), LABEL_FAIL);
}

static bool has_outcome(const Verdict *verdict) {
    return metric_has_failed(verdict) || string_equal(json_get_string(verdict->fields, "label"), LABEL_PASS);
}

bool verdict_is_metric(const Verdict *verdict) {
    if (!string_equal(verdict->type, "label") || !string_equal(verdict->task, "label"))
        return false;
    return has_outcome(verdict) ? verdict->score.is_set || verdict->origin == ORIGIN_MACHINE
                                : verdict->score.is_set && !json_get(verdict->fields, "label");
}

const char *metric_brief(Arena *arena, const Verdict *verdict) {
    if (!verdict->score.is_set)
        return json_get_string(verdict->fields, "label");
    const double score = verdict->score.value;
    return arena_printf(arena, fabs(score) < 10 ? "%.2f%s" : "%.4g%s", score,
                        metric_has_failed(verdict) ? " ✗" : "");
}

const char *metric_describe(Arena *arena, const Verdict *verdict) {
    const char *label = json_get_string(verdict->fields, "label"),
               *direction = json_get_string(verdict->fields, "higher_is");
    const double threshold = json_get_number(verdict->fields, "threshold", NAN);
    if (!verdict->score.is_set)
        return label;
    StringList remarks = {0};
    if (direction)
        LIST_PUSH(arena, &remarks, arena_printf(arena, "higher is %s", direction));
    if (!isnan(threshold))
        LIST_PUSH(arena, &remarks, arena_printf(arena, "threshold %g", threshold));
    return arena_printf(arena, "%s%s%.4g%s", string_or(label, ""), label ? ", " : "", verdict->score.value,
                        remarks.count ? arena_printf(arena, " (%s)", strings_join(arena, &remarks, "; "))
                                      : "");
}
