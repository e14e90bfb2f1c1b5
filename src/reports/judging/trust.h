/* The part of `progress` that says whom to trust: competence, and the signs of careless work. */
#pragma once

#include "assay/tasks/votes.h"
#include "conduct.h"
#include "reports/report.h"

/* The answers on all items, or on one group's. */
typedef struct {
    Conduct conduct;
    Votes votes;
} TrustSample;

/* Of one task's whole team, whoever is reported. */
typedef struct {
    const Plan *plan;
    Map people;
    Map entries; /* from an item's row to the index of its own entry, plus one */
    FormerNames former;
    bool has_checks;
    LIST(TrustSample) samples; /* of all items, and then by group number */
} Trust;

bool trust_open(ReportRun *run, const Plan *plan, Trust *trust, Error *error);
/* Whether anyone in the team has answered the item. */
bool trust_wants(const Trust *trust, const ReportItem *item);
/* `verdicts` are those on the task, with the key's and the reference's. */
void trust_add(const ReportRun *run, Trust *trust, const ReportItem *item, const VerdictList *verdicts);
/* After the last item: runs the tests, and gives a note to each careless person who is reported. */
void trust_finish(ReportRun *run, Trust *trust, const Map *reported);
/* For a row's group, by its name. Sets the competence, and is NULL for someone without answers. */
const Annotator *trust_find(const ReportRun *run, const Trust *trust, const char *group, const char *person,
                            double *competence);
