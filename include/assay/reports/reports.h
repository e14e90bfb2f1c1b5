/* The reports on offer, and the engine that runs any of them over a study's items. */
#pragma once

#include "assay/base/options.h"
#include "assay/core/plan.h"
#include "assay/core/table/table.h"
#include "assay/store/filter/filter.h"

#define REPORT_SCORECARD "scorecard"
/* An option that every report takes, and only its page reads. */
#define REPORT_OPTION_CASES "cases"

typedef struct {
    const char *name, *summary;
    const char *task_type; /* of the verdicts that it reads; a study without any has nothing to report. NULL
                              for any */
} ReportInfo;
typedef LIST(ReportInfo) ReportInfos;

/* In the help's order. */
ReportInfos reports_list(Arena *arena);
/* Each report's options, and then the shared ones. */
OptionGroups reports_options(Arena *arena);
/* What every report takes. */
extern const OptionSpec report_common_options[];

/* The tasks, among those that these raters have answered, for which the report can be run one at a time. */
StringList report_tasks(Arena *arena, const char *name, const RaterList *raters);
/* Whether the request must carry `plans`. */
bool report_needs_plans(const char *name);
/* And whether they must have their entries. */
bool report_needs_entries(const char *name);

/* Only the name is required. */
typedef struct {
    const char *name;
    StringList raters;    /* none means all but the reference; exactly two adds their difference */
    const char *task;     /* NULL means the task of the report's type */
    const char *by;       /* a field to group by, or NULL */
    const Filter *filter; /* that found the rows, and says which of their memberships count; NULL for all */
    Options options;
    PlanList plans;     /* one for each task, drawn or not, where report_needs_plans */
    uint64_t seed;      /* commands default to 1 */
    bool is_for_people; /* leave out rows where nothing counts, and notes on figures that have no heading */
    bool with_items;    /* fill in TableRow.items */
    bool with_headline; /* a report without scales gets one for its main figure, if it has such a figure */
    const Progress *progress; /* or NULL */
} ReportRequest;

/* Checks the report's name and options, which needs no study. Fails with ERROR_USAGE. */
bool report_check(const ReportRequest *request, Error *error);
/* Reports on the rows against the reference (NULL means gold). The table lives in the arena. Unknown names
 * are errors that suggest the nearest, and Ctrl-C is ERROR_INTERRUPTED. */
bool report_run(Store *store, Arena *arena, const ReportRequest *request, const char *ref,
                const IntList *rows, Table *table, Error *error);
