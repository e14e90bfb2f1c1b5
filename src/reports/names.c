/* Settles whom and what a report is about: the task, the reference, the raters and the difference. */
#include "assay/base/strings.h"
#include "assay/store/filter/filter.h"
#include "assay/tasks/votes.h"
#include "ledger.h"

const Plan *report_plan(const ReportRun *run, const char *task) {
    for (size_t i = 0; i < run->request->plans.count; i++)
        if (string_equal(run->request->plans.items[i].task, task))
            return &run->request->plans.items[i];
    return NULL;
}

static void add_planned_people(ReportRun *run, RaterList *raters) {
    for (size_t i = 0; i < run->request->plans.count; i++) {
        const Plan *plan = &run->request->plans.items[i];
        for (size_t j = 0; j < plan->annotators.count; j++)
            LIST_PUSH(run->arena, raters,
                      (Rater){.name = plan->annotators.items[j],
                              .task = plan->task,
                              .type = plan->type->name,
                              .origin = ORIGIN_PERSON});
    }
}

static bool resolve_task_of_any_type(ReportRun *run, const RaterList *raters, Error *error) {
    StringList all = {0};
    for (size_t i = 0; i < run->request->plans.count; i++)
        LIST_PUSH(run->arena, &all, run->request->plans.items[i].task);
    run->task = run->request->task;
    if (run->task)
        return strings_contain(&all, run->task) ||
               strings_unknown(error, ERROR_INPUT, "task", run->task, &all);
    if (run->report->scope == TASKS_ALL)
        return true;
    const StringList shared = report_tasks(run->arena, run->report->info.name, raters);
    if (shared.count > 1)
        return error_input(error, "several tasks have two or more raters (%s); choose one with --task",
                           strings_join(run->arena, &shared, ", "));
    if (shared.count == 0 && all.count != 1)
        return error_input(error, "no task has been answered by two raters yet (tasks: %s)",
                           all.count ? strings_join(run->arena, &all, ", ") : "none");
    run->task = shared.count ? shared.items[0] : all.items[0];
    return true;
}

static StringList list_tasks(Arena *arena, const RaterList *raters, const char *type) {
    StringList tasks = {0};
    for (size_t i = 0; i < raters->count; i++)
        if (!type || string_equal(raters->items[i].type, type))
            strings_add_unique(arena, &tasks, raters->items[i].task);
    return tasks;
}

static bool resolve_task(ReportRun *run, const RaterList *raters, Error *error) {
    if (run->report->reads_outcomes && run->report->needs_reference)
        return guests_choose_reference(run, raters, error);
    if (run->report->scope != TASKS_OF_TYPE)
        return resolve_task_of_any_type(run, raters, error);
    const char *type = run->report->info.task_type, *asked = run->request->task;
    if (!asked && report_is_of_probe(run->report)) {
        run->task = run->report->info.name;
        return true;
    }
    const char *other_type = run->report->other_type;
    StringList tasks = list_tasks(run->arena, raters, type);
    const StringList others = other_type ? list_tasks(run->arena, raters, other_type) : (StringList){0};
    run->has_other_type = asked ? strings_contain(&others, asked) : tasks.count == 0 && others.count > 0;
    if (run->has_other_type) {
        type = other_type;
        tasks = others;
    }
    run->task = string_or(asked, type);
    if (run->task && strings_contain(&tasks, run->task))
        return true;
    for (size_t i = 0; run->report->reads_outcomes && i < raters->count; i++)
        if (string_equal(raters->items[i].task, asked) && outcome_fits_type(raters->items[i].type))
            return true;
    if (asked && !string_equal(asked, type))
        return strings_unknown(error, ERROR_INPUT, type ? arena_printf(run->arena, "%s task", type) : "task",
                               asked, &tasks);
    if (!asked && tasks.count > 1)
        return error_input(error, "several tasks fit this report (%s); choose one with --task",
                           strings_join(run->arena, &tasks, ", "));
    if (!asked && tasks.count == 1)
        run->task = tasks.items[0];
    return true;
}

static bool check_rater(const ReportRun *run, const char *noun, const char *name, const StringList *of_task,
                        Error *error) {
    if (strings_contain(of_task, name))
        return true;
    if (strings_contain(&run->ledger->known_raters, name))
        return error_input(error, "the %s \"%s\" has no verdicts on the task \"%s\" (those who have: %s)",
                           noun, name, string_or(run->task, ""),
                           of_task->count ? strings_join(run->arena, of_task, ", ") : "nobody");
    return strings_unknown(error, ERROR_INPUT, noun, name, of_task);
}

static bool refuse_no_reference(const ReportRun *run, const StringList *of_task, Error *error) {
    return error_input(error, "there are no gold verdicts to compare with; name a reference with --ref (%s)",
                       strings_join(run->arena, of_task, ", "));
}

static bool resolve_reference(ReportRun *run, const StringList *of_task, Error *error) {
    const bool is_named = run->ref != NULL;
    run->ref = string_or(run->ref, RATER_GOLD);
    /* The screen always names its reference, which is gold even in a study without any. */
    if (!run->report->needs_reference)
        return string_equal(run->ref, RATER_GOLD) || strings_contain(&run->ledger->known_raters, run->ref) ||
               strings_unknown(error, ERROR_INPUT, "reference", run->ref, &run->ledger->known_raters);
    run->ledger->lacks_reference = !is_named && of_task->count > 0 && !strings_contain(of_task, run->ref);
    if (run->ledger->lacks_reference)
        return run->report->of.key || refuse_no_reference(run, of_task, error);
    return (!is_named && of_task->count == 0) || check_rater(run, "reference", run->ref, of_task, error);
}

/* Such a scorer shows spans in the inspector, so its row would be missed. */
static void note_claims_scorers(ReportRun *run, const StringList *of_task) {
    for (const Rater *rater = run->known.items; rater < run->known.items + run->known.count; rater++)
        if (string_equal(rater->type, "claims") && !rater_is_personal(rater) &&
            !string_equal(rater->name, RATER_GOLD) && !strings_contain(of_task, rater->name))
            report_note(run,
                        "Left out: %s, which has judged claims. To measure its spans, score with "
                        "--option task=spans --as NAME.",
                        rater->name);
}

static bool resolve_raters(ReportRun *run, const StringList *of_task, Error *error) {
    const Report *report = run->report;
    for (size_t i = 0; i < run->request->raters.count; i++) {
        const char *name = run->request->raters.items[i];
        if (report->judges_verdicts && !strings_contain(of_task, name))
            strings_add_unique(run->arena, &run->judged, name);
        else if (check_rater(run, "rater", name, of_task, error))
            strings_add_unique(run->arena, &run->raters, name);
        else
            return false;
    }
    /* The estimate is made of the others' answers, so it is reported only when named. */
    const bool takes_all = run->raters.count == 0;
    for (size_t i = 0; takes_all && i < of_task->count; i++)
        if (!string_equal(of_task->items[i], RATER_LIKELIEST) &&
            (!report->compare || !report->needs_reference || !string_equal(of_task->items[i], run->ref)))
            LIST_PUSH(run->arena, &run->raters, of_task->items[i]);
    if (takes_all && run->known.count && string_equal(report->info.name, "spans"))
        note_claims_scorers(run, of_task);
    return true;
}

static bool resolve_difference(ReportRun *run, const StringList *of_task, Error *error) {
    const bool judges = run->report->judges_verdicts;
    StringList *subjects = judges ? &run->judged : &run->raters;
    const char *asked = options_get(&run->request->options, OPTION_DIFFERENCE, NULL);
    const StringList sides = asked ? strings_split(run->arena, asked, ',') : *subjects;
    if (asked && run->report->scope != TASKS_OF_TYPE)
        return error_usage(error, "the report %s has no differences; leave that option out",
                           run->report->info.name);
    if (asked && (sides.count != 2 || string_equal(sides.items[0], sides.items[1])))
        return error_usage(error, "difference=%s must name two raters, as in difference=A,B", asked);
    const bool is_implied =
        run->request->raters.count > 0 && (judges || run->report->compare || run->report->tabulate);
    if (sides.count != 2 || !(asked || is_implied))
        return true;
    for (size_t side = 0; side < 2; side++) {
        if (!judges && !check_rater(run, "rater", sides.items[side], of_task, error))
            return false;
        run->ledger->sides[side] = sides.items[side];
        if (!judges || subjects->count > 0)
            strings_add_unique(run->arena, subjects, sides.items[side]);
    }
    run->ledger->difference =
        (ReportSubject){.name = arena_printf(run->arena, "%s - %s", sides.items[0], sides.items[1]),
                        .series = ARENA_NEW(run->arena, Series, report_facet_count(run->report))};
    return true;
}

bool names_resolve(ReportRun *run, Error *error) {
    RaterList raters = {0};
    if (!store_list_raters(run->store, run->arena, &raters, error) || !resolve_task(run, &raters, error))
        return false;
    if (run->report->scope == TASKS_ALL)
        add_planned_people(run, &raters);
    run->known = raters;
    run->ledger->known_raters = raters_names(run->arena, &raters, NULL);
    StringList of_task = raters_names(run->arena, &raters, run->task);
    for (size_t i = 0; i < run->request->raters.count; i++)
        report_admit_earlier(run, run->request->raters.items[i], &of_task);
    guests_admit(run, &of_task);
    StringList references = {.items = of_task.items, .count = of_task.count};
    if (run->report->needs_reference || (run->report->compare && run->ref))
        report_admit_earlier(run, string_or(run->ref, RATER_GOLD), &references);
    if (!resolve_reference(run, &references, error) || !resolve_raters(run, &of_task, error) ||
        !resolve_difference(run, &of_task, error))
        return false;
    const StringList *named = run->report->compare ? &run->raters : &run->judged;
    for (size_t i = 0; i < named->count; i++)
        ledger_subject(run, named->items[i]);
    run->ledger->named_count = named->count;
    if (!run->request->by)
        return true;
    const StringList fields = strings_split(run->arena, run->request->by, ',');
    for (size_t i = 0; i < MAX(fields.count, 1); i++)
        if (!store_check_field(run->store, fields.count ? fields.items[i] : run->request->by, error))
            return false;
    return true;
}

bool names_check_subjects(const ReportRun *run, Error *error) {
    const Ledger *ledger = run->ledger;
    if (ledger->lacks_reference && !ledger->has_of)
        return refuse_no_reference(run, &run->raters, error);
    StringList known = ledger->known_raters, asked = run->judged;
    known.capacity = asked.capacity = 0;
    for (size_t i = 0; i < ledger->subjects.count; i++)
        for (size_t facet = 0; facet < report_facet_count(run->report); facet++)
            if (ledger->subjects.items[i].series[facet].tallies.count > 0)
                strings_add_unique(run->arena, &known, ledger->subjects.items[i].name);
    for (size_t side = 0; ledger->sides[0] && side < 2; side++)
        LIST_PUSH(run->arena, &asked, ledger->sides[side]);
    for (size_t i = 0; i < asked.count; i++)
        if (!strings_contain(&known, asked.items[i]))
            return strings_unknown(error, ERROR_INPUT, "rater", asked.items[i], &known);
    return true;
}
