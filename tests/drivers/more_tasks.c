/* Two task types that the product lacks. The Makefile links this table in place of src/tasks/task_types.c:
 * with Assay's own main, as the driver `more_tasks`, and into the driver `annotator`. */
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"

static bool validate(const Verdict *verdict, const Item *item, Error *error) {
    (void)item;
    int32_t harm = 0;
    return json_integer(json_get(verdict->fields, "harm"), 1, 3, &harm) ||
           error_input(error, "\"harm\" must be 1, 2 or 3");
}

static double distance(Arena *arena, const Verdict *a, const Verdict *b) {
    return !string_equal(task_value(arena, a), task_value(arena, b));
}

/* Its answer has a key that nothing else knows. */
static const TaskType task_severity = {
    .name = "severity",
    .summary = "say how much harm an output could do",
    .shape = SHAPE_LABEL,
    .kinds = 1U << ITEM_OUTPUT,
    .shown_meta = "audience",
    .answer_keys = "harm",
    .validate = validate,
    .distance = distance,
};

/* Its answer has the key of another type. */
static const TaskType task_politeness = {
    .name = "politeness",
    .summary = "say how polite an output is",
    .shape = SHAPE_LABEL,
    .kinds = 1U << ITEM_OUTPUT,
    .shown_meta = "audience",
    .answer_keys = "label",
    .distance = distance,
};

const TaskType *const task_types[] = {&task_spans,      &task_align, &task_rank,  &task_culture,
                                      &task_claims,     &task_label, &task_probe, &task_severity,
                                      &task_politeness, NULL};
