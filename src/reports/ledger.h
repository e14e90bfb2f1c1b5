/* What the engine keeps while the items stream past, and the steps of a run that share it. */
#pragma once

#include "assay/base/map.h"
#include "report.h"

#define GROUP_ALL "all"
#define GROUP_NONE "(none)"
#define OPTION_DIFFERENCE "difference"
#define OPTION_INVALID "invalid"

/* The tallies of one subject and facet. Sum 0 counts them, and statistic i is sum i + 1. In a difference,
 * sum k of the minuend is 2k and of the subtrahend 2k + 1. */
typedef struct {
    ObservationList tallies; /* until the rows are made, `cluster` holds the number of its TallyScope */
} Series;

typedef struct {
    const char *name;
    Series *series;            /* one for each facet */
    const char *verifier, *of; /* both NULL, unless its tallies have an `of` */
} ReportSubject;

typedef struct {
    const char *who, *noun, *reason;
    int64_t count;
} Omission;

/* A tally of the current item that waits for its like from the other side of the difference. */
typedef struct {
    Tally tally;
    Observation observation;
} PendingTally;
typedef LIST(PendingTally) PendingTallies;

/* The items with one value of --by. */
typedef struct {
    const char *value;      /* NULL for those without one */
    bool has_row;           /* one of them has a verdict */
    LIST(ClusterKeys) keys; /* of each, judged or not */
    size_t *clusters;       /* likewise, once they are assigned */
} ReportGroup;

typedef struct {
    size_t group, member; /* the item's place among the group's keys */
} GroupLink;

/* The rows that an item's tallies count in. */
typedef struct {
    size_t place;                  /* the item's, in the selection */
    size_t first_link, link_count; /* its groups */
    bool counts_in_all;
} TallyScope;

typedef struct Ledger {
    const IntList *rows;
    size_t place;      /* of the current item among the rows */
    ClusterKeys *keys; /* for each place */
    Map other_kinds;   /* the rows of the items that the task cannot be asked of */
    LIST(ReportGroup) groups;
    Map group_numbers;
    LIST(GroupLink) links;
    LIST(TallyScope) scopes; /* the last is in force */
    size_t item_scope;       /* the current item's first */
    int64_t shared_count;    /* of the judged items that are in several groups */

    StringList known_raters; /* everyone in the study */
    LIST(ReportSubject) subjects;
    size_t named_count; /* the first subjects were settled beforehand, and keep their order */
    Map subject_numbers;
    size_t stat_count;

    const char *sides[2]; /* the minuend and the subtrahend, or NULL */
    PendingTallies halves[2];
    ReportSubject difference;

    LIST(Omission) omissions;
    Map omission_numbers;
    StringList notes;
    Map noted;

    size_t fewest_units; /* behind any interval so far; 0 without one */

    bool omits_invalid;
    int64_t invalid_count; /* of a probe's answered items */

    int64_t single_count; /* of the items whose adjudicated reference rests on one answer */

    bool has_of;          /* some subject has one */
    bool lacks_reference; /* nobody was named, and there is no gold */
} Ledger;

/* Settles the task, the reference, the raters and the difference from the request. */
bool names_resolve(ReportRun *run, Error *error);
/* Checks the names that only the verdicts themselves could show to exist. */
bool names_check_subjects(const ReportRun *run, Error *error);

/* For a report that reads_outcomes. Settles the reference and its task, if it needs one. */
bool guests_choose_reference(ReportRun *run, const RaterList *raters, Error *error);
/* Adds to `names`, those who answered the task, the raters of other tasks who can be read in its place. */
void guests_admit(ReportRun *run, StringList *names);
/* Appends their current verdicts on the item, in the scratch. */
bool guests_add_verdicts(const ReportRun *run, int64_t row, VerdictList *verdicts, Error *error);
/* The tasks on which gold or a person has answered, and there is someone to set against them. */
StringList guests_list_tasks(Arena *arena, const RaterList *raters);

bool report_is_of_probe(const Report *report);
size_t report_facet_count(const Report *report);
/* Adds the subject if it is new. The pointer is valid until the next call. */
ReportSubject *ledger_subject(ReportRun *run, const char *name);
/* Removes a named subject and what was left out for it. Only after the last tally. */
void ledger_drop_subject(ReportRun *run, const char *name);
/* Pairs the item's tallies for the difference. */
void ledger_end_item(ReportRun *run);
/* Turns the counts of what was left out into notes. */
void ledger_note_omissions(ReportRun *run);

/* Counts the current item among its groups, and has the tallies that follow count in them. */
void groups_enter_item(ReportRun *run, const IntList *groups, bool is_judged);
void groups_assign_clusters(ReportRun *run);
/* What its rows have under `group`. */
const char *groups_name(const ReportRun *run, Arena *arena, size_t number);

/* Makes the table in the arena. */
bool rows_build(ReportRun *run, Arena *arena, Table *table, Error *error);
