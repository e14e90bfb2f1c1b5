/* The words to which a grader of alignments gave another type than the reference does. */
#pragma once

#include "assay/base/map.h"
#include "reports/report.h"

typedef struct {
    int64_t row;
    Range word;
    const char *grader, *type, *reference_type, *note;
} TypeDispute;

/* {0} is empty. It lives in the run's arena. */
typedef struct {
    LIST(TypeDispute) list;
    Map words, numbers; /* the distinct words; and each dispute's place in the list */
} TypeDisputes;

/* A grader's grades of several scorers on one word are one dispute. */
void disputes_add(ReportRun *run, TypeDisputes *disputes, int64_t row, const Verdict *grade,
                  const char *reference_type);
/* A row for each, in reading order. */
bool disputes_tabulate(ReportRun *run, TypeDisputes *disputes, Arena *arena, Table *table, Error *error);
