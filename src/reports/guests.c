/* Lets a report on outcomes set raters of different tasks side by side: spans, claims, labels and metrics. */
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "ledger.h"

static bool can_be_judged(const Rater *rater) {
    const TaskType *type = task_type_find(rater->type);
    return outcome_fits_type(rater->type) || (type && type->shape == SHAPE_LABEL && !type->judges_verdicts);
}

static bool is_reference_like(const Rater *rater) {
    return rater_is_personal(rater) || string_equal(rater->name, RATER_GOLD) ||
           string_equal(rater->name, RATER_ADJUDICATED);
}

static bool can_meet(const Rater *a, const Rater *b) {
    return !string_equal(a->name, b->name) &&
           (string_equal(a->task, b->task) || (outcome_fits_type(a->type) && outcome_fits_type(b->type)));
}

StringList guests_list_tasks(Arena *arena, const RaterList *raters) {
    StringList tasks = {0};
    for (size_t i = 0; i < raters->count; i++) {
        const Rater *ref = &raters->items[i];
        for (size_t j = 0; can_be_judged(ref) && is_reference_like(ref) && j < raters->count; j++)
            if (can_meet(ref, &raters->items[j]))
                strings_add_unique(arena, &tasks, ref->task);
    }
    return tasks;
}

/* Gold, else what was adjudicated, else the one person. An imported judge looks like a person, so those who
 * answered in Assay come first. */
static bool find_reference(ReportRun *run, const RaterList *fitting, Error *error) {
    const StringList names = raters_names(run->arena, fitting, NULL);
    StringList here = {0}, people = {0};
    for (size_t i = 0; i < fitting->count; i++) {
        const Rater *rater = &fitting->items[i];
        if (!rater_is_personal(rater) || strings_contain(&run->request->raters, rater->name))
            continue;
        strings_add_unique(run->arena, &people, rater->name);
        if (rater->origin == ORIGIN_PERSON)
            strings_add_unique(run->arena, &here, rater->name);
    }
    run->ref = strings_contain(&names, RATER_GOLD)          ? RATER_GOLD
               : strings_contain(&names, RATER_ADJUDICATED) ? RATER_ADJUDICATED
               : here.count == 1                            ? here.items[0]
               : people.count == 1                          ? people.items[0]
                                                            : NULL;
    if (run->ref && !string_equal(run->ref, RATER_GOLD))
        report_note(run, "There is no gold, so the reference is %s; --ref names another.", run->ref);
    if (run->ref)
        return true;
    if (people.count)
        return error_input(error,
                           "there is no gold, and several people have answered (%s); name the reference with "
                           "--ref, or settle their answers with `assay open STUDY --adjudicate`",
                           strings_join(run->arena, &people, ", "));
    return error_input(error,
                       "no person has judged these items, so there is nothing to test a judge against; "
                       "label a sample (`assay plan STUDY spans --sample 100`, then `assay open STUDY "
                       "--as NAME`), or name a rater with --ref");
}

/* One that the raters share comes first. Failing that, spans and claims are surely about hallucinations. */
static bool find_task(ReportRun *run, const RaterList *fitting, Error *error) {
    const StringList *named = &run->request->raters;
    StringList own = {0}, shared = {0};
    for (size_t i = 0; i < fitting->count; i++) {
        const Rater *ref = &fitting->items[i];
        if (!string_equal(ref->name, run->ref))
            continue;
        LIST_PUSH(run->arena, &own, ref->task);
        for (size_t j = 0; j < fitting->count; j++)
            if (string_equal(fitting->items[j].task, ref->task) && i != j &&
                (!named->count || strings_contain(named, fitting->items[j].name)))
                strings_add_unique(run->arena, &shared, ref->task);
    }
    const StringList *tasks = shared.count ? &shared : &own;
    run->task = tasks->count == 1                  ? tasks->items[0]
                : strings_contain(tasks, "spans")  ? "spans"
                : strings_contain(tasks, "claims") ? "claims"
                                                   : NULL;
    if (run->task && own.count > 1)
        report_note(run, "%s's answers to %s are the reference; --task chooses among %s.", run->ref,
                    run->task, strings_join(run->arena, &own, ", "));
    if (run->task)
        return true;
    if (own.count)
        return error_input(error, "%s has answered several tasks (%s); choose one with --task", run->ref,
                           strings_join(run->arena, tasks, ", "));
    const StringList names = raters_names(run->arena, fitting, NULL);
    return strings_unknown(error, ERROR_INPUT, "reference with labels, spans or claims", run->ref, &names);
}

bool guests_choose_reference(ReportRun *run, const RaterList *raters, Error *error) {
    const char *asked = run->request->task;
    RaterList fitting = {0};
    StringList tasks = {0};
    for (size_t i = 0; i < raters->count; i++) {
        if (!can_be_judged(&raters->items[i]))
            continue;
        strings_add_unique(run->arena, &tasks, raters->items[i].task);
        if (!asked || string_equal(raters->items[i].task, asked))
            LIST_PUSH(run->arena, &fitting, raters->items[i]);
    }
    if (asked && !fitting.count)
        return strings_unknown(error, ERROR_INPUT, "task", asked, &tasks);
    /* The screen always names its reference, which is gold even in a study without any. */
    const bool is_named = run->ref && !string_equal(run->ref, RATER_GOLD);
    return (is_named || find_reference(run, &fitting, error)) && find_task(run, &fitting, error);
}

void guests_admit(ReportRun *run, StringList *names) {
    const Report *report = run->report;
    const StringList *named = &run->request->raters;
    bool fits = true, is_marking = true;
    for (size_t i = 0; i < run->known.count; i++)
        if (string_equal(run->known.items[i].task, run->task)) {
            fits = outcome_fits_type(run->known.items[i].type);
            is_marking = task_type_has_shape(run->known.items[i].type, SHAPE_SPANS);
        }
    for (size_t i = 0; report->reads_outcomes && fits && i < run->known.count; i++) {
        const Rater *rater = &run->known.items[i];
        if (strings_contain(names, rater->name) ||
            !string_equal(rater->task, outcome_task_of(&run->known, rater->name, NULL)))
            continue;
        /* Another round of spans is no other kind of answer, and a person's labels may be about anything. */
        if (is_marking && !report->needs_reference && task_type_has_shape(rater->type, SHAPE_SPANS))
            continue;
        const bool is_chosen_task =
            run->request->task && !report->needs_reference && !string_equal(run->task, "spans");
        const bool is_doubtful = rater->origin == ORIGIN_PERSON && names->count > 0;
        if (named->count ? !strings_contain(named, rater->name) : is_chosen_task || is_doubtful)
            continue;
        LIST_PUSH(run->arena, names, rater->name);
        LIST_PUSH(run->arena, &run->guests, *rater);
    }
}

const char *report_task_of(const ReportRun *run, const char *rater) {
    for (size_t i = 0; i < run->guests.count; i++)
        if (string_equal(run->guests.items[i].name, rater))
            return run->guests.items[i].task;
    return run->task;
}

bool guests_add_verdicts(const ReportRun *run, int64_t row, VerdictList *verdicts, Error *error) {
    VerdictList all = {0};
    if (run->guests.count &&
        !store_get_verdicts(run->store, run->scratch, row, (VerdictRequest){0}, &all, error))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        const char *task = report_task_of(run, all.items[i].rater);
        if (task != run->task && string_equal(all.items[i].task, task))
            LIST_PUSH(run->scratch, verdicts, all.items[i]);
    }
    return true;
}
