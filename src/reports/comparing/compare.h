/* What the figures and the notes of the `compare` report share. */
#pragma once

#include "assay/reports/systems.h"
#include "reports/ledger.h"

enum { BASELINE_SHARE, OTHER_SHARE, DIFFERENCE, BASELINE_MEAN, OTHER_MEAN, SCORE_DIFFERENCE, FIGURE_COUNT };

typedef struct {
    SystemRater rater;
    size_t system;
    const char *slice;    /* the value of the second field; NULL for all inputs */
    PairedSystems paired; /* without its pairs */
    int64_t n;
    int64_t identical_count; /* of those, the pairs in which both systems gave one and the same item */
    Estimate estimates[FIGURE_COUNT];
    IntList items;
} ComparedRow;

typedef struct {
    Systems systems;
    size_t baseline, other;  /* the second is SIZE_MAX for all */
    const char *slice_field; /* or NULL */
    FieldScan slices;
    LIST(ComparedRow) rows;
    StringList idle; /* the raters who have no pair */
    bool has_scores, has_calls;
    bool needs_scores; /* some row has nothing else */
} Comparing;

void compare_add_notes(ReportRun *run);
