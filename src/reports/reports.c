/* The table of reports. Each is defined in the file that has its name. */
#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "ledger.h"

extern const Report report_spans, report_evidence, report_rate, report_align, report_rank;
extern const Report report_accuracy, report_scorecard;
extern const Report report_agreement, report_progress;
extern const Report report_rerank, report_retrieval, report_claims;
extern const Report report_bbq, report_stereoset, report_crows;
extern const Report report_cbs, report_sentiment, report_qa_gap;
extern const Report report_choice, report_holistic, report_paired;
extern const Report report_values;

static const Report *const report_table[] = {
    &report_spans,     &report_evidence,  &report_rate,      &report_align,    &report_rank,
    &report_rerank,    &report_retrieval, &report_claims,    &report_bbq,      &report_stereoset,
    &report_crows,     &report_cbs,       &report_sentiment, &report_qa_gap,   &report_choice,
    &report_holistic,  &report_paired,    &report_values,    &report_accuracy, &report_scorecard,
    &report_agreement, &report_progress,
};

static const ReportOption common_options[] = {
    {OPTION_DIFFERENCE, "A,B", "add rows for A minus B, on what both judged"},
    {REPORT_OPTION_CASES, "N", "in HTML, how many of each rater's worst cases to show (3)"},
    {0},
};

static const ReportOption probe_options[] = {
    {OPTION_INVALID, "keep|omit", "what to do with the items that a person marked invalid"},
    {0},
};

bool report_is_of_probe(const Report *report) {
    return string_equal(report->info.task_type, TASK_PROBE);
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

StringList report_tasks(Arena *arena, const char *name, const RaterList *raters) {
    Error ignored;
    const Report *report = report_find(name, &ignored);
    StringList answered = {0}, probes = {0}, tasks = {0};
    if (report && report->needs_task && raters_names(arena, raters, report->needs_task).count == 0)
        return tasks;
    for (size_t i = 0; report && i < raters->count; i++) {
        const Rater *rater = &raters->items[i];
        if (string_equal(rater->type, TASK_PROBE))
            strings_add_unique(arena, &probes, rater->task);
        if (report_is_of_probe(report) && !string_equal(rater->task, name))
            continue;
        if (report->scope == TASKS_SHARED ? strings_contain(&answered, rater->task)
                                          : string_equal(rater->type, report->info.task_type) ||
                                                string_equal(rater->type, report->other_type))
            strings_add_unique(arena, &tasks, rater->task);
        strings_add_unique(arena, &answered, rater->task);
    }
    /* With one probe, a scorecard would only repeat its report. */
    if (report && report->compose && probes.count > 1)
        LIST_PUSH(arena, &tasks, report->info.name);
    return tasks;
}

bool report_check(const ReportRequest *request, Error *error) {
    const Report *report = report_find(request->name, error);
    if (!report)
        return false;
    const ReportOption *const lists[] = {common_options, report->options,
                                         report_is_of_probe(report) ? probe_options : NULL};
    Buffer keys = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const ReportOption *option = lists[i]; option && option->key; option++)
            buffer_printf(&keys, "%s ", option->key);
    const bool ok = options_check(&request->options, buffer_string(&keys), error);
    buffer_free(&keys);
    return ok;
}

static void describe_options(Buffer *text, int indent, const ReportOption *options) {
    Arena arena = {0};
    for (const ReportOption *option = options; option && option->key; option++)
        buffer_printf(text, "%*s%-*s %s\n", indent, "", 24 - indent,
                      arena_printf(&arena, "%s=%s", option->key, option->values), option->help);
    arena_free(&arena);
}

void reports_describe(Buffer *text) {
    buffer_add_string(text, "Reports:\n");
    for (size_t i = 0; i < COUNT_OF(report_table); i++) {
        buffer_printf(text, "  %-22s %s\n", report_table[i]->info.name, report_table[i]->info.summary);
        describe_options(text, 4, report_table[i]->options);
    }
    buffer_add_string(text, "\nOptions of every report but agreement and progress:\n");
    describe_options(text, 2, common_options);
    buffer_add_string(text, "\nOptions of every probe's report:\n");
    describe_options(text, 2, probe_options);
}
