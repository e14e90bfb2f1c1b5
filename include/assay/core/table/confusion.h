/* What stands behind a row of the report `judge`: its confusion matrix, reliability table and ROC curve. */
#pragma once

#include "assay/core/table/table.h"

typedef struct {
    const char *name;    /* as --option cell= takes it: "fp", "TRUE:CALLED", "0.9-1.0" */
    const char *meaning; /* "false alarms"; NULL in a matrix of the users' own labels */
    IntList items;       /* the study's rows, in order */
    LIST(double) scores; /* of each, in the rater's own scale, or NAN */
    double predicted,
        observed; /* in a bin: the mean probability of a hallucination, and the share with one */
} ConfusionCell;
typedef LIST(ConfusionCell) ConfusionCells;

typedef struct {
    double false_alarms, recall;
} RocPoint;

typedef struct Confusion {
    const char *rater, *ref;
    const char *summary;  /* a sentence on how far the rater can be trusted */
    StringList classes;   /* none if it made no call */
    ConfusionCells cells; /* [the reference's class][the rater's] */
    ConfusionCells bins;  /* by rising probability; none unless the scores can be probabilities */
    LIST(RocPoint) curve; /* from (0, 0) to (1, 1); none without scores or with one class */
    bool is_of_all;       /* and not of one group */
} Confusion;

typedef LIST(Table) Tables;

/* Of the rows that are of all items. */
size_t confusion_count(const Table *table);
/* What is printed under the table: each rater's matrix if they are few, and the bins too if there is one. */
Tables confusion_tables(Arena *arena, const Table *table);
