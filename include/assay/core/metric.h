/* A metric's verdict on a whole output, as evaluation tools give it: a number, pass or fail, or both.
 *
 * It answers the task `label`, and so is never taken for "no spans". Its `score` is the tool's own number.
 * Its fields are "label" ("pass" or "fail"), "higher_is" ("better" or "worse"), "threshold" and "reason",
 * each only where it is known. */
#pragma once

#include "assay/core/verdict.h"

#define LABEL_PASS "pass"
#define LABEL_FAIL "fail"

typedef enum { HIGHER_IS_UNKNOWN, HIGHER_IS_BETTER, HIGHER_IS_WORSE } MetricDirection;

/* NULL and {0} are absent. */
typedef struct {
    const char *name, *label, *reason;
    Score score, threshold;
    MetricDirection direction;
} MetricResult;

/* It needs a score or a label. Borrows the name. */
Verdict metric_verdict(Arena *arena, const MetricResult *result);
/* A label verdict with a score, or a machine's pass or fail. */
bool verdict_is_metric(const Verdict *verdict);
bool metric_has_failed(const Verdict *verdict);
/* For a column: "0.25", "0.25 ✗" or "pass". */
const char *metric_brief(Arena *arena, const Verdict *verdict);
/* "fail, 0.25 (higher is better; threshold 0.5)" */
const char *metric_describe(Arena *arena, const Verdict *verdict);
