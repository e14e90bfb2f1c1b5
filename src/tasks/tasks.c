/* The table of task types, and the steps that all of them share. */
#include "assay/tasks/tasks.h"

#include "assay/base/strings.h"
#include "assay/core/verdict_json.h"

const TaskType *const task_types[] = {&task_spans,  &task_align, &task_rank,  &task_culture,
                                      &task_claims, &task_label, &task_probe, NULL};

const TaskType *task_type_find(const char *name) {
    const TaskType *const *type = task_types;
    while (*type && !string_equal((*type)->name, name))
        type++;
    return *type;
}

const TaskType *task_type_require(const char *name, ErrorKind kind, Error *error) {
    const TaskType *type = task_type_find(name);
    const char *names[COUNT_OF(task_types)];
    StringList known = {.items = names};
    for (; !type && task_types[known.count]; known.count++)
        names[known.count] = task_types[known.count]->name;
    if (!type)
        strings_unknown(error, kind, "task", name, &known);
    return type;
}

bool task_validate(const Verdict *verdict, const Item *item, Error *error) {
    if (!verdict_validate(verdict, item, error))
        return false;
    const TaskType *type = task_type_require(verdict->type, ERROR_INPUT, error);
    return type &&
           (verdict->status != STATUS_ANSWERED || !type->validate || type->validate(verdict, item, error) ||
            error_prefix(error, "%s's %s verdict", verdict->rater, verdict->task));
}

const char *task_describe(Arena *arena, const Verdict *verdict) {
    if (verdict->status != STATUS_ANSWERED)
        return verdict->status == STATUS_SKIPPED ? "skipped" : "not judged";
    const TaskType *type = task_type_find(verdict->type);
    if (type && type->describe)
        return type->describe(arena, verdict);
    const char *value = verdict_value(arena, verdict);
    return value                   ? value
           : verdict->score.is_set ? arena_printf(arena, "%.3g", verdict->score.value)
                                   : "answered";
}

void task_blind(Arena *arena, const TaskType *type, Item *item) {
    const StringList keys = strings_split(arena, type->shown_meta, ' ');
    cJSON *shown = NULL;
    JSON_EACH(member, item->meta) {
        if (!strings_contain(&keys, member->string))
            continue;
        shown = shown ? shown : json_new_object(arena);
        json_set_copy(shown, member->string, member);
    }
    item->meta = shown;
    item->prompt = NULL; /* a chat template names its model */
    CandidateList candidates = {0};
    for (size_t i = 0; i < item->candidates.count; i++)
        LIST_PUSH(arena, &candidates, (Candidate){.text = item->candidates.items[i].text});
    item->candidates = candidates;
}
