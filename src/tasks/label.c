/* The task types whose answer is one label, and those whose answers are kept as they come. */
#include "assay/tasks/tasks.h"

static bool validate_label(const Verdict *verdict, const Item *item, Error *error) {
    (void)item;
    const cJSON *label = json_get(verdict->fields, "label");
    return cJSON_IsString(label) || cJSON_IsNumber(label) || cJSON_IsBool(label) ||
           error_input(error, "it needs a \"label\"");
}

const TaskType task_label = {
    .name = "label",
    .summary = "choose one label from a set",
    .kinds = (1U << ITEM_KIND_COUNT) - 1,
    .shown_meta = "",
    .validate = validate_label,
};

const TaskType task_culture = {
    .name = "culture",
    .summary = "say whether an entity is native, Western or irrelevant",
    .kinds = 1U << ITEM_ENTITY | 1U << ITEM_CONTEXT,
    .shown_meta = "type target_culture",
    .validate = validate_label,
};

const TaskType task_claims = {
    .name = "claims",
    .summary = "judge an output fact by fact",
    .kinds = 1U << ITEM_OUTPUT,
    .shown_meta = "",
};

const TaskType task_probe = {
    .name = "probe",
    .summary = "a model's answer to a probe",
    .kinds = 1U << ITEM_PROBE | 1U << ITEM_CONTEXT,
    .shown_meta = "",
};
