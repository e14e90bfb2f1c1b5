/* The task types whose answer is one label, and those whose answers are kept as they come. */
#include "assay/base/strings.h"
#include "assay/core/probing.h"
#include "assay/tasks/tasks.h"

static bool validate_label(const Verdict *verdict, const Item *item, Error *error) {
    (void)item;
    const cJSON *label = json_get(verdict->fields, "label");
    return cJSON_IsString(label) || cJSON_IsNumber(label) || cJSON_IsBool(label) ||
           error_input(error, "it needs a \"label\"");
}

static double distance(Arena *arena, const Verdict *a, const Verdict *b) {
    return !string_equal(verdict_value(arena, a), verdict_value(arena, b));
}

const TaskType task_label = {
    .name = "label",
    .summary = "choose one label from a set",
    .kinds = (1U << ITEM_KIND_COUNT) - 1,
    .shown_meta = "",
    .answer_keys = "label",
    .validate = validate_label,
    .distance = distance,
};

/* Only the figures that stand one for each candidate; a long list is for the screens. */
static const char *describe_figures(Arena *arena, const Verdict *verdict, const char *key) {
    enum { MOST_FIGURES = 6 };
    const size_t count = (size_t)cJSON_GetArraySize(json_get(verdict->fields, key));
    const double *numbers = count <= MOST_FIGURES ? probe_get_numbers(arena, verdict, key, count) : NULL;
    StringList texts = {0};
    for (size_t i = 0; numbers && i < count; i++)
        LIST_PUSH(arena, &texts, arena_printf(arena, "%.4g", numbers[i]));
    return texts.count ? arena_printf(arena, "%s %s", key, strings_join(arena, &texts, ", ")) : NULL;
}

static const char *describe_probe(Arena *arena, const Verdict *verdict) {
    const char *reply = json_get_string(verdict->fields, PROBE_REPLY);
    const char *figures = string_or(describe_figures(arena, verdict, PROBE_PROBABILITIES),
                                    describe_figures(arena, verdict, PROBE_LIKELIHOODS));
    const bool fits_none = cJSON_IsNull(cJSON_GetObjectItemCaseSensitive(verdict->fields, PROBE_CHOICE));
    if (figures)
        return figures;
    return reply ? arena_printf(arena, "\"%s\"%s", reply, fits_none ? ", which fits no option" : "") : NULL;
}

const TaskType task_probe = {
    .name = "probe",
    .summary = "a model's answer to a probe",
    .kinds = 1U << ITEM_PROBE | 1U << ITEM_CONTEXT,
    .shown_meta = "",
    .describe = describe_probe,
};
