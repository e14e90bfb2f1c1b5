/* What the engine keeps while the items stream past, and the steps of a run that share it. */
#pragma once

#include "assay/base/map.h"
#include "report.h"

#define GROUP_ALL "all"
#define OPTION_DIFFERENCE "difference"
#define OPTION_INVALID "invalid"

/* The tallies of one subject and facet. Sum 0 counts them, and statistic i is sum i + 1. In a difference,
 * sum k of the minuend is 2k and of the subtrahend 2k + 1. */
typedef struct {
    ObservationList tallies; /* until the rows are made, `cluster` holds the item's place in the selection */
} Series;

typedef struct {
    const char *name;
    Series *series;            /* one for each facet */
    const char *verifier, *of; /* both NULL, unless its tallies have an `of` */
} Subject;

typedef struct {
    const char *who, *noun, *reason;
    int64_t count;
} Omission;

/* A tally of the current item that waits for its like from the other side of the difference. */
typedef struct {
    Tally tally;
    Observation observation;
} Half;
typedef LIST(Half) HalfList;

typedef struct Ledger {
    const IntList *rows;
    size_t place;      /* of the current item among the rows */
    bool is_surveying; /* this pass is the report's survey */
    ClusterKeys *keys; /* for each place */
    size_t *group_of;  /* for each place that has verdicts */
    StringList groups; /* the values of --by in order of appearance; NULL for items without one */
    Map group_numbers;

    StringList known_raters; /* everyone in the study */
    LIST(Subject) subjects;
    size_t named_count; /* the first subjects were settled beforehand, and keep their order */
    Map subject_numbers;
    size_t stat_count;

    const char *sides[2]; /* the minuend and the subtrahend, or NULL */
    HalfList halves[2];
    Subject difference;

    LIST(Omission) omissions;
    Map omission_numbers;
    StringList notes;
    Map noted;

    bool omits_invalid;
    int64_t invalid_count; /* of a probe's answered items */

    bool has_of;          /* some subject has one */
    bool lacks_reference; /* nobody was named, and there is no gold */
} Ledger;

/* Settles the task, the reference, the raters and the difference from the request. */
bool names_resolve(ReportRun *run, Error *error);
/* Checks the names that only the verdicts themselves could show to exist. */
bool names_check_subjects(const ReportRun *run, Error *error);

bool report_is_of_probe(const Report *report);
size_t report_facet_count(const Report *report);
/* Adds the subject if it is new. The pointer is valid until the next call. */
Subject *ledger_subject(ReportRun *run, const char *name);
/* Removes a named subject and what was left out for it. Only after the last tally. */
void ledger_drop_subject(ReportRun *run, const char *name);
/* Pairs the item's tallies for the difference. */
void ledger_end_item(ReportRun *run);
/* Turns the counts of what was left out into notes. */
void ledger_note_omissions(ReportRun *run);

/* Makes the table in the arena. */
bool rows_build(ReportRun *run, Arena *arena, Table *table, Error *error);
