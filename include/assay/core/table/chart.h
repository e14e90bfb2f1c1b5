/* A table as bars: for each group a bar for each model, along the axis of each figure that has a scale. */
#pragma once

#include "assay/core/table/table.h"

typedef struct {
    size_t column, scale;     /* in the table */
    double least, fair, most; /* finite, and as close around the bars and intervals as round numbers allow */
    bool has_fair; /* else `fair` is only where the bars start, and an item's own figure is its gap */
} ChartAxis;

typedef struct {
    size_t row;            /* in the table */
    const char *subject;   /* the model */
    const char *group;     /* with the facet, if there is one: "food · English" */
    const char *name;      /* the subject, as strings_shorten gives it */
    size_t subject_number; /* from 0, in the table's order */
    bool opens_group;
    const ChartAxis *own_axis; /* where its row has a scale of its own; else NULL */
} ChartBar;

typedef struct {
    LIST(ChartBar) bars; /* group by group; differences have none */
    LIST(ChartAxis) axes;
    size_t subject_count;
} Chart;

/* Each is NAN where it is undefined. */
typedef struct {
    double value, low, high;
} ChartMark;

/* Borrows from the table, whose first column is the subject. Without scales there is no axis. */
Chart chart_of_table(Arena *arena, const Table *table);
/* The bar's own axis, or else the chart's with that number. */
const ChartAxis *chart_axis(const Chart *chart, const ChartBar *bar, size_t number);
ChartMark chart_mark(const Table *table, const ChartBar *bar, const ChartAxis *axis);
/* Where a value lies on the axis, from 0 to 1. */
double chart_place(const ChartAxis *axis, double value);

typedef struct {
    int64_t row;   /* in the study */
    double figure; /* the bar's, for this item alone */
    double excess; /* how far that is from fair, on the side where the bar ends; below 0 on the other */
    double lead;   /* for the caller to set: how decided the model was, from 0 */
} ChartItem;
typedef LIST(ChartItem) ChartItems;

/* The items that have a figure of their own on that axis, sorted. The table must have been made with its
 * items. */
ChartItems chart_items(Arena *arena, const Table *table, const ChartBar *bar, const ChartAxis *axis);
/* The worst first: by excess, and among equals by how decidedly the model leant to the bar's side. */
void chart_sort_items(ChartItems *items);
