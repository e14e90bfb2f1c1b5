/* What the reports on rankings share. Places are as verdict_places gives them. */
#pragma once

#include "reports/report.h"

/* The first two figures and statistics of each. */
enum { P_AT_1, TAU, AGREEMENT_COUNT };
#define AGREEMENT_FIGURES                                                                                    \
    [P_AT_1] = {{"p_at_1", "P@1", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NULL}, [TAU] = {              \
                                                                                          {"tau", "Tau",     \
                                                                                           NULL,             \
                                                                                           COLUMN_SHARE,     \
                                                                                           BOUND_NONE,       \
                                                                                           true},            \
                                                                                          true,              \
                                                                                          NULL}

#define WITHOUT_ORDER "without two candidates to put in order"

/* Gives each tie to the earlier candidate. */
void rank_break_ties(IntList *places);
/* Sets those two statistics, for places of two candidates or more. */
void rank_agree(const IntList *own, const IntList *wanted, double *stats);
/* A `reduce` that makes each figure the mean of the statistic with its number. */
void rank_reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures);
/* For the `rank` report's `begin`: turns the run to the outputs of each cluster, on a `claims` task. */
bool rank_begin_outputs(ReportRun *run, bool breaks_ties, Error *error);
