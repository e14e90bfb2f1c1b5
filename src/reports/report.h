/* What a report is, and what the engine does for it.
 *
 * A report turns each item into tallies: statistics that can be added up, each for one subject (a rater, as
 * a rule). It also reduces sums of them to figures. Rows, groups, intervals, differences, notes and the
 * items behind a row are the engine's work. */
#pragma once

#include "assay/reports/outcome.h"
#include "assay/reports/reports.h"
#include "assay/stats/bootstrap.h"
#include "assay/store/former.h"

#define REPORT_ALL "all"
enum { REPORT_ALL_ITEMS = -1 /* in place of a group's number */ };

typedef struct Report Report;

/* One run of a report. */
typedef struct {
    const Report *report;
    const ReportRequest *request;
    Store *store;
    const IntList *rows; /* the selected items */
    RaterList known;     /* an entry for each rater and task in the study */
    Arena *arena;        /* lasts for the run */
    Arena *scratch;      /* lasts for the item */
    const char *task, *ref;
    bool has_other_type;    /* the task is of the report's other_type */
    StringList raters;      /* whose verdicts on the task are to be read */
    StringList earlier;     /* the raters, the reference too, whose answers are an earlier round's */
    RaterList guests;       /* the raters whose verdicts on another task are read in its place */
    FormerNames redone;     /* whose answers give way to those under a corrected name */
    StringList judged;      /* the subjects asked for, where the task judges verdicts; none means all */
    bool with_words;        /* as the report says, unless `begin` changes it */
    void *state;            /* the report's own, from `begin` */
    OutcomeReader outcomes; /* where the report reads_outcomes. The engine gives its notes */
    struct Ledger *ledger;
} ReportRun;

typedef struct {
    int64_t row;
    Item item;            /* empty unless the report reads texts */
    VerdictList verdicts; /* everyone's current ones on the task; never none, unless TASKS_ALL */
    IntList groups;       /* its report_groups_of */
    bool is_unselected;   /* only a survey sees such items */
} ReportItem;

typedef struct {
    const char *subject;
    size_t facet;     /* an index into the report's facets, or 0 */
    const char *part; /* tells the units of one item apart, so that a difference can pair them; or NULL */
    size_t units;     /* how many units its statistics add up; 0 stands for 1 */
    const char *of;   /* the rater whose verdict the subject verified, which makes rows apart; or NULL */
} Tally;

typedef struct {
    Column column;
    bool has_interval;
    const char *undefined; /* completes "KEY is undefined ...", if it can be so with n above 0; "" if the
                              report says why */
} Figure;

typedef enum { READS_NO_TEXT, READS_BRIEF_ITEM, READS_WHOLE_ITEM } Reads;

typedef enum {
    TASKS_OF_TYPE, /* one task of the type in `info` */
    TASKS_SHARED,  /* one task of any type that several raters have answered; the report gets the plans */
    TASKS_ALL      /* all at once unless one is named, with their plans, and the items without verdicts too */
} TaskScope;

struct Report {
    ReportInfo info;
    const char *caption;
    /* The first note: what it measures and what it assumes. Every report on the task type `probe` has one.
     * Its task is its own name, and the engine counts or leaves out the items that are marked invalid. */
    const char *premise;
    /* The figures that screens and pages draw as bars, the headline first, ended by a row without a key.
     * Every probe's report has them; NULL otherwise. */
    const Scale *scales;
    Scale headline;   /* in their place, for a page; its key may be NULL */
    const char *unit; /* what n counts: "item", "word" */
    const OptionSpec *options;
    TaskScope scope;
    const char
        *other_type; /* of a task that it takes when that is named, or none has its own type; or NULL */
    const char *needs_task; /* a second task, without whose verdicts screens do not offer it; or NULL */
    Reads reads;
    bool omits_empty_rows; /* but for those of the subject REPORT_ALL */
    bool with_words;
    bool needs_reference;
    /* It takes OUTCOME_OPTIONS, and raters of any task that has outcomes. If it also needs a reference, the
     * task is the reference's, and a person stands in where there is no gold. */
    bool reads_outcomes;
    bool tallies_parts;   /* its unit is smaller than an item, so `compare` calls report_tally itself */
    bool judges_verdicts; /* its subjects are the raters who were judged, and not those who judge */

    Column subject; /* the first column */
    Column facet;   /* the second, if each subject has several rows */
    const char *const *facets;
    size_t facet_count;
    const Figure *figures; /* after n */
    size_t figure_count;
    /* One of them, or NULL: a share whose estimate can pass 0 or 1, and which the engine keeps within them.
     */
    const Figure *overshooting;
    const Figure *unpaired; /* one of them, or NULL: it is in each rater's own scale, and has no difference */
    /* Where some tallies have an `of`: its column, and how many of the last figures are those rows' only
     * ones. Such rows need no reference. Without any, the column and those figures are left out. */
    Column of;
    size_t of_figure_count;
    size_t stat_count; /* the least; report_tally_terms may go beyond it */

    /* In place of all that follows, for a report that is made of others. The run has only its request, store,
     * rows, reference and arenas. */
    bool (*compose)(ReportRun *run, Arena *arena, Table *table, Error *error);
    /* May be NULL. Reads the options and sets the state. Where the columns depend on the study, it points
     * `run->report` at a copy that has them. */
    bool (*begin)(ReportRun *run, Error *error);
    /* May be NULL. Sees every judged item of the study before the first tally, for statistics that depend on
     * other items. */
    void (*survey)(ReportRun *run, const ReportItem *item);
    /* May be NULL. Reads what `compare` needs of each item besides. */
    bool (*prepare)(ReportRun *run, const ReportItem *item, Error *error);
    /* A report has one or both. `compare` is called for each rater who answered the whole item, if the
     * reference did too or is not needed (it may then be NULL). It fills in stat_count zeroed statistics and
     * returns NULL, or returns a reason for report_leave_out. `measure` makes its own tallies. */
    const char *(*compare)(ReportRun *run, const ReportItem *item, const Verdict *verdict,
                           const Verdict *reference, double *stats);
    bool (*measure)(ReportRun *run, const ReportItem *item, Error *error);
    /* May be NULL. After the last item, completes "RATER is left out: it ..." for a rater whose rows would
     * say nothing, and is NULL for the others. One who was asked for by name stays. */
    const char *(*unfit)(ReportRun *run, const char *rater);
    /* May be NULL. Adds notes after the last item. */
    void (*finish)(ReportRun *run);
    /* Sets every figure from the sums over n tallies, to NAN where undefined. n is above 0. `sums` reaches
     * the highest index that any tally of the run used. */
    void (*reduce)(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures);
    /* In place of tallies and `reduce`, for figures that are no sums over items: adds the columns and rows,
     * in the table's arena. The name, premise, scales and notes are still the engine's work. */
    bool (*tabulate)(ReportRun *run, Arena *arena, Table *table, Error *error);
    /* May be NULL. Adds to each finished row that is no difference, which then has its items. Statistic i of
     * a tally has the index i + 1. The arena is the table's. */
    void (*enrich)(ReportRun *run, Arena *arena, const ObservationList *tallies, const Table *table,
                   TableRow *row);
    /* May be NULL. Has the last word on the table, and may still add notes. */
    bool (*revise)(ReportRun *run, Arena *arena, Table *table, Error *error);
};

/* NULL with a usage error that suggests the nearest. */
const Report *report_find(const char *name, Error *error);

/* The task's plan, or NULL. */
const Plan *report_plan(const ReportRun *run, const char *task);
/* The study's rows that match, in order and in the run's arena. */
bool report_find_rows(const ReportRun *run, const Query *query, const char *ref, IntList *rows, Error *error);
/* Adds to `names`, those who answered the task, a rater who answered only an earlier round of it. */
void report_admit_earlier(ReportRun *run, const char *rater, StringList *names);
/* The task whose verdicts by that rater are read. */
const char *report_task_of(const ReportRun *run, const char *rater);
/* Everyone's current verdicts on the item and the task, and those of the raters so admitted. In the scratch.
 */
bool report_get_verdicts(const ReportRun *run, int64_t row, bool with_words, VerdictList *verdicts,
                         Error *error);
/* Takes the citation spans out of such verdicts. Those of a ReportItem have none. */
void report_drop_citations(const ReportRun *run, VerdictList *verdicts);
/* Notes which of the run's raters have left the plan, and fills in `redone` where raters are pooled. */
bool report_find_former(ReportRun *run, Error *error);
/* Notes which of the run's raters have asked to see the answers. */
bool report_note_unblinded(ReportRun *run, Error *error);
/* For `begin`: gives the subject its rows, after those of the subjects named before it. */
void report_name_subject(ReportRun *run, const char *name);
/* Counts one unit of the current item, with stat_count statistics. Strings and numbers are copied. */
void report_tally(ReportRun *run, Tally tally, const double *stats);
/* The same for statistics whose number depends on the data. */
void report_tally_terms(ReportRun *run, Tally tally, const SumTerm *terms, size_t term_count);
/* Counts towards the note "WHO: left out 3 NOUNs REASON". The noun and the reason are static strings. */
void report_leave_out(ReportRun *run, const char *who, const char *noun, const char *reason);
/* The sorted numbers of the groups of --by that the item is in; none without --by. In the scratch. */
IntList report_groups_of(const ReportRun *run, const Item *item);
/* For a unit that is made of several items, and so differs from group to group. The current item's further
 * tallies count only in that group of its, or only in the row of REPORT_ALL_ITEMS. */
void report_tally_only_in(ReportRun *run, int64_t group);
/* Of the current item. */
ClusterKeys report_cluster_keys(const ReportRun *run);
/* Sees to the notes on an interval that is missing, or rests on too few clusters. */
void report_note_interval(ReportRun *run, Estimate estimate);
/* Adds the sentence unless it is there. */
void report_note(ReportRun *run, const char *format, ...) PRINTF_LIKE(2, 3);

static inline double ratio_of(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

/* What every report on a probe takes. */
extern const OptionSpec report_probe_options[];
