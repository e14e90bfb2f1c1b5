/* The table of reports. Each is defined in the file that has its name. */
#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "assay/tasks/tasks.h"
#include "ledger.h"

extern const Report report_spans, report_evidence, report_rate, report_align, report_rank;
extern const Report report_accuracy, report_scorecard;
extern const Report report_agreement, report_progress, report_judge;
extern const Report report_rerank, report_retrieval, report_claims;
extern const Report report_bbq, report_stereoset, report_crows;
extern const Report report_cbs, report_sentiment, report_qa_gap;
extern const Report report_choice, report_holistic, report_paired;
extern const Report report_tags;
extern const Report report_values, report_compare;

static const Report *const report_table[] = {
    &report_spans,     &report_evidence,  &report_rate,      &report_judge,     &report_align,
    &report_rank,      &report_rerank,    &report_retrieval, &report_claims,    &report_bbq,
    &report_stereoset, &report_crows,     &report_cbs,       &report_sentiment, &report_qa_gap,
    &report_choice,    &report_holistic,  &report_paired,    &report_values,    &report_accuracy,
    &report_scorecard, &report_agreement, &report_progress,  &report_compare,   &report_tags,
};

const OptionSpec report_common_options[] = {
    {OPTION_DIFFERENCE, TAKES_TEXT("A,B"), NULL,
     "add rows for A minus B, on what both judged; not in agreement or progress"},
    {REPORT_OPTION_CASES, TAKES_COUNT(0, 1000), "3", "worst cases per rater in HTML"},
    {0},
};

const OptionSpec report_probe_options[] = {
    {OPTION_INVALID, TAKES_CHOICE("keep|omit"), "keep", "items that a person marked invalid"},
    {0},
};

bool report_is_of_probe(const Report *report) {
    return task_type_has_shape(report->info.task_type, SHAPE_PROBE);
}

ReportInfos reports_list(Arena *arena) {
    ReportInfos infos = {0};
    for (size_t i = 0; i < COUNT_OF(report_table); i++)
        LIST_PUSH(arena, &infos, report_table[i]->info);
    return infos;
}

const Report *report_find(const char *name, Error *error) {
    const char *names[COUNT_OF(report_table)];
    for (size_t i = 0; i < COUNT_OF(report_table); i++) {
        names[i] = report_table[i]->info.name;
        if (string_equal(names[i], name))
            return report_table[i];
    }
    strings_unknown(error, ERROR_USAGE, "report", name,
                    &(StringList){.items = names, .count = COUNT_OF(names)});
    return NULL;
}

bool report_needs_plans(const char *name) {
    Error ignored;
    const Report *report = report_find(name, &ignored);
    return report && report->scope != TASKS_OF_TYPE;
}

bool report_needs_entries(const char *name) {
    const Report *report = report_find(name, &(Error){0});
    return report && report->scope == TASKS_ALL;
}

StringList report_tasks(Arena *arena, const char *name, const RaterList *raters) {
    Error ignored;
    const Report *report = report_find(name, &ignored);
    StringList answered = {0}, probes = {0}, tasks = {0};
    if (report && report->needs_task && raters_names(arena, raters, report->needs_task).count == 0)
        return tasks;
    if (report && report->reads_outcomes && report->needs_reference)
        return guests_list_tasks(arena, raters);
    for (size_t i = 0; report && i < raters->count; i++) {
        const Rater *rater = &raters->items[i];
        if (task_type_has_shape(rater->type, SHAPE_PROBE))
            strings_add_unique(arena, &probes, rater->task);
        if (report_is_of_probe(report) && !string_equal(rater->task, name))
            continue;
        if (report->scope == TASKS_SHARED ? strings_contain(&answered, rater->task)
                                          : string_equal(rater->type, report->info.task_type) ||
                                                string_equal(rater->type, report->other_type))
            strings_add_unique(arena, &tasks, rater->task);
        strings_add_unique(arena, &answered, rater->task);
    }
    for (size_t i = 0; report && report->reads_outcomes && !tasks.count && i < raters->count; i++)
        if (outcome_fits_type(raters->items[i].type) && !rater_is_personal(&raters->items[i]))
            LIST_PUSH(arena, &tasks, raters->items[i].task);
    /* With one probe, a scorecard would only repeat its report. */
    if (string_equal(name, REPORT_SCORECARD) && probes.count > 1)
        LIST_PUSH(arena, &tasks, report->info.name);
    return tasks;
}

bool report_check(const ReportRequest *request, Error *error) {
    const Report *report = report_find(request->name, error);
    if (!report)
        return false;
    Arena arena = {0};
    const OptionSpec *table = options_join(&arena, report_common_options, report->options);
    if (report_is_of_probe(report))
        table = options_join(&arena, table, report_probe_options);
    const bool ok = options_check(table, &request->options, error);
    arena_free(&arena);
    return ok;
}

OptionGroups reports_options(Arena *arena) {
    OptionGroups groups = {0};
    StringList of_probes = {0};
    for (size_t i = 0; i < COUNT_OF(report_table); i++) {
        const Report *report = report_table[i];
        LIST_PUSH(arena, &groups,
                  (OptionGroup){
                      .name = report->info.name, .summary = report->info.summary, .table = report->options});
        if (report_is_of_probe(report))
            LIST_PUSH(arena, &of_probes, report->info.name);
    }
    LIST_PUSH(arena, &groups, (OptionGroup){.summary = "every report", .table = report_common_options});
    LIST_PUSH(arena, &groups,
              (OptionGroup){
                  .summary = "every probe's report", .table = report_probe_options, .sharers = of_probes});
    return groups;
}
