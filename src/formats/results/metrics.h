/* Turns the metrics in a row into verdicts, each by a rater of the metric's name. */
#pragma once

#include "assay/core/metric.h"
#include "assay/formats/io/sheet.h"

/* Where a row has metrics. All are paths, and all but the first start at one metric. NULL is none. */
typedef struct {
    const char *each; /* the metrics; where one is no record, it is its own score */
    const char *name; /* without it, a metric's key is its name */
    const char *score, *passed, *reason, *threshold, *error;
    const char *fixed_name; /* no path: in place of `name` */
    const char *suffix;     /* from the row: what tells two readings of one metric apart */
    bool lists_columns;     /* `each` gives the names of the row's members that hold the scores */
    bool is_by_name;        /* only members that are named like metrics count */
    bool takes_lists;       /* and so do lists of numbers under any name, as their mean */
    bool is_fallback;       /* it gives way to an earlier metric of the same name */
    bool is_always_better;  /* whatever the metric is called, a higher score is better */
    bool may_be_any;        /* the tool has no convention that higher is better */
} MetricSource;

typedef struct {
    MetricResult result;
    int count; /* of the checks that share its name; the score is their mean, and one failure fails it */
} FoundMetric;

typedef struct {
    const Reading *reading;
    Arena *arena;
    const Sheet *sheet; /* NULL for JSON */
    cJSON *meta;        /* the row's metadata, if a column that is a metric should leave it; or NULL */
    LIST(FoundMetric) found;
} RowMetrics;

bool metric_is_named(Arena *arena, const char *name);
void metrics_find(RowMetrics *metrics, const cJSON *row, const cJSON *document, const MetricSource *source);
/* One of the user's own columns. ERROR_INPUT unless it is a number, a pass or a fail, or missing. */
bool metrics_add_column(RowMetrics *metrics, const char *name, const cJSON *value, Error *error);
void metrics_add_verdicts(const RowMetrics *metrics, ImportRow *row);
