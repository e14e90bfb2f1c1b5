/* What a rater would flag at another threshold, and its precision and recall at each. At step S the words
 * whose support is below S / CURVE_STEPS are flagged, and so is a space or a comma between two of them. */
#pragma once

#include "assay/base/map.h"
#include "assay/study/runs/live_scorers.h"

enum { CURVE_STEPS = 100, CURVE_OWN = CURVE_STEPS + 1 /* in place of a step: the rater's own spans */ };

bool curve_has_supports(const Verdict *verdict);
/* The verdict with the spans of that step, each labelled as the rater's own span there, if there is one. */
Verdict curve_apply(Arena *arena, const Verdict *verdict, int step);
/* The step that comes nearest to the rater's own spans; of equals, the one nearest the middle. */
int curve_own_step(const Verdict *verdict);

/* Characters, summed over items. {0} is empty. */
typedef struct {
    int64_t items, reference_char;
    int64_t flagged_char[CURVE_OWN + 1], right_char[CURVE_OWN + 1]; /* by step */
} Curve;

void curve_add(Curve *curve, const Verdict *verdict, const Verdict *reference);

typedef struct {
    Score precision, recall, f1; /* each absent where it would divide by 0 */
} CurvePoint;
CurvePoint curve_point(const Curve *curve, int step);
/* The lowest step with the best F1. */
int curve_best_step(const Curve *curve);

/* One rater's curve over a list of items, gathered a little at a time. Set the names, which are borrowed, and
 * free it by its arena. */
typedef struct {
    const char *rater, *ref;
    LiveScorers *live_scorers; /* whose cache stands in for verdicts that are not stored; may be NULL */
    Curve curve;
    size_t read; /* how many of the rows */
    Arena arena;
    Map counted;
} CurveProgress;

/* Counts the row, unless it has been counted or the verdict has no supports. Either verdict may be NULL. */
void survey_add(CurveProgress *survey, int64_t row, const Verdict *verdict, const Verdict *reference);
/* Reads on in the rows' stored verdicts for about a millisecond. The list may have grown since. */
bool survey_step(CurveProgress *survey, Store *store, const IntList *rows, Error *error);
