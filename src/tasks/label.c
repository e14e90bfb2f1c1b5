/* The task types whose answer is one label, and those whose answers are kept as they come. */
#include "assay/base/strings.h"
#include "assay/core/metric.h"
#include "assay/tasks/tasks.h"

static bool validate_label(const Verdict *verdict, const Item *item, Error *error) {
    (void)item;
    const cJSON *label = json_get(verdict->fields, "label");
    return cJSON_IsString(label) || cJSON_IsNumber(label) || cJSON_IsBool(label) ||
           (!label && verdict->score.is_set) || error_input(error, "it needs a \"label\"");
}

static const char *describe(Arena *arena, const Verdict *verdict) {
    return verdict_is_metric(verdict) ? metric_describe(arena, verdict)
                                      : string_or(verdict_value(arena, verdict), "answered");
}

static double distance(Arena *arena, const Verdict *a, const Verdict *b) {
    return !string_equal(verdict_value(arena, a), verdict_value(arena, b));
}

const TaskType task_label = {
    .name = "label",
    .summary = "choose one label from a set",
    .shape = SHAPE_LABEL,
    .kinds = (1U << ITEM_KIND_COUNT) - 1,
    .takes_labels = true,
    .shown_meta = "",
    .answer_keys = "label",
    .validate = validate_label,
    .distance = distance,
    .describe = describe,
};

const TaskType task_probe = {
    .name = "probe",
    .summary = "a model's answer to a probe",
    .shape = SHAPE_PROBE,
    .kinds = 1U << ITEM_PROBE | 1U << ITEM_CONTEXT,
    .shown_meta = "",
};
