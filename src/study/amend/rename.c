/* Renames a rater, a set or a label, or merges it into another. */
#include "amend_parts.h"

#include "assay/base/strings.h"
#include "assay/store/plans.h"
#include "assay/store/sets.h"
#include "assay/study/plan/plan.h"

#include <string.h>

static bool add_set(AmendWork *work, Error *error) {
    const AmendRequest *request = work->request;
    int64_t size = 0;
    if (!amend_check_set(work, request->set, error) ||
        !store_count_set(work->store, request->to, &size, error))
        return false;
    work->summary->merges = size > 0;
    work->clash_remedy = size ? "keep the sets apart, or remove one of the two with --where" : NULL;
    return amend_add_rename(work, RENAME_SET, request->set, request->to, error);
}

static bool add_rater(AmendWork *work, Error *error) {
    const AmendRequest *request = work->request;
    StringList names;
    RaterList raters;
    if (!amend_check_rater(work, request->rater, error) || !amend_list_raters(work, &names, error) ||
        !store_list_raters(work->store, work->arena, &raters, error))
        return false;
    if (string_equal(request->to, RATER_ADJUDICATED))
        return error_set(error,
                         "\"%s\" is kept for what `assay open --adjudicate` settles; choose another name",
                         request->to);
    work->summary->merges = strings_contain(&names, request->to);
    for (size_t i = 0; work->summary->merges && i < raters.count; i++) {
        const Rater *rater = &raters.items[i];
        if (uid_is_set(rater->run) &&
            (string_equal(rater->name, request->rater) || string_equal(rater->name, request->to)))
            return error_set(
                error,
                "\"%s\" is a scorer, and only its latest run counts, so it cannot be merged with "
                "another rater; choose a free name, or first remove \"%s\"",
                rater->name, request->to);
    }
    return amend_add_rename(work, RENAME_RATER, request->rater, request->to, error);
}

/* --- Labels --- */

static bool list_tasks(const AmendWork *work, StringList *tasks, Error *error) {
    RaterList raters;
    if (!store_list_raters(work->store, work->arena, &raters, error) ||
        !store_list_planned_tasks(work->store, work->arena, tasks, error))
        return false;
    for (size_t i = 0; i < raters.count; i++)
        strings_add_unique(work->arena, tasks, raters.items[i].task);
    const char *task = work->request->task;
    if (task && !strings_contain(tasks, task))
        return strings_unknown(error, ERROR_FAILURE, "task", task, tasks);
    if (task) {
        tasks->items[0] = task;
        tasks->count = 1;
    }
    return true;
}

/* Other types' labels, such as those of `culture`, mean something to their screens and reports. */
static bool refuse_fixed(const Plan *plan, Error *error) {
    return error_set(error,
                     "%s is a task of the type %s, whose answers are fixed; only the labels of `label` and "
                     "`spans` tasks can be renamed",
                     plan->task, plan->type->name);
}

/* `fixed` gets the task's plan if the label is one that cannot be renamed there. */
static bool list_labels(const AmendWork *work, const char *task, StringList *labels, Plan *fixed,
                        Error *error) {
    Plan plan;
    if (!plan_load(work->store, work->arena, task, PLAN_SETTINGS, &plan, error))
        return error->kind == ERROR_USAGE;
    StringList found = plan.labels;
    if (!store_list_task_labels(work->store, work->arena, task, &found, error))
        return false;
    if (plan.type->takes_labels || plan.type->shape == SHAPE_SPANS)
        *labels = found;
    else if (work->request->task || strings_contain(&found, work->request->label))
        *fixed = plan;
    return true;
}

static bool add_label(AmendWork *work, Error *error) {
    const AmendRequest *request = work->request;
    StringList tasks = {0}, known = {0}, users = {0};
    Plan fixed = {0};
    if (!list_tasks(work, &tasks, error))
        return false;
    for (size_t i = 0; i < tasks.count; i++) {
        StringList labels = {0};
        if (!list_labels(work, tasks.items[i], &labels, &fixed, error))
            return false;
        for (size_t j = 0; j < labels.count; j++)
            strings_add_unique(work->arena, &known, labels.items[j]);
        if (!strings_contain(&labels, request->label))
            continue;
        work->summary->merges |= strings_contain(&labels, request->to);
        LIST_PUSH(work->arena, &users, tasks.items[i]);
    }
    for (size_t i = 0; i < users.count; i++)
        if (!amend_add_rename(work, amendments_label_subject(work->arena, users.items[i]), request->label,
                              request->to, error))
            return false;
    if (!users.count && fixed.type)
        return refuse_fixed(&fixed, error);
    return users.count || strings_unknown(error, ERROR_FAILURE, "label", request->label, &known);
}

bool amend_rename(Store *store, Arena *arena, const AmendRequest *request, const Progress *progress,
                  AmendSummary *summary, Error *error) {
    const char *from = string_or(request->set, string_or(request->rater, request->label)), *to = request->to;
    if (!*to || !string_equal(to, string_trim(arena, to)) || strpbrk(to, "\n\r\t"))
        return error_usage(error,
                           "the new name must be one line, and cannot be empty or have spaces at its ends");
    if (!request->set && strchr(to, ','))
        return error_usage(error, "the new name cannot have a comma, which separates names in a plan");
    if (string_equal(from, to))
        return error_set(error, "it is called \"%s\" already", to);
    return amend_run(&(AmendWork){store, arena, request, .summary = summary},
                     request->set     ? add_set
                     : request->rater ? add_rater
                                      : add_label,
                     progress, error);
}
