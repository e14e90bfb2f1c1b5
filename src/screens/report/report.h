/* The report screen's state, and the parts that its files share. */
#pragma once

#include "assay/core/table/chart.h"
#include "assay/reports/reports.h"
#include "screens/browse/browse.h"

typedef struct {
    Arena arena, table_arena;
    Browse *browse;
    ReportRequest request;
    bool is_of_probe;
    bool chooses_group; /* a probe's report starts out grouped by what its items have */
    bool is_ready;
    int64_t mark_count; /* the workbench's, when the table was made */
    Stepper *stepper;
    const char *failure; /* in place of the table, or NULL */
    Table table;

    Listing listing;     /* of the table's rows, or of the chart's bars */
    size_t first_figure; /* how many columns of figures are scrolled out to the left */
    bool has_more;       /* to the right */
    bool wants_intervals;
    ShownColumns visible; /* during a frame */

    Chart chart;
    size_t axis, first_axis; /* the one in hand, and the first in view */
    Rect axes;               /* where they were last drawn */
    int axis_col;            /* the width of each */
    int subject_col;         /* the width of the models' names */
    bool wants_table;

    Options settings;  /* the user's, as for --option */
    bool wants_matrix; /* the keys go to the selected row's confusion matrix */
    size_t place;      /* the one in hand among its cells and then its bins */
    Rect *places;      /* where each was last drawn */
    size_t place_count;
} ReportScreen;

/* report_chart.c */
bool report_shows_chart(const void *state);
/* Call it when the table is ready. */
void report_make_chart(ReportScreen *screen);
void report_draw_chart(ReportScreen *screen, Canvas *canvas, Rect area);
/* Takes in hand the axis that is drawn at that column of the screen. */
void report_point_at_axis(ReportScreen *screen, int col);
/* Goes down to the items behind the bar in hand. */
void report_open_bar(App *app, const ReportScreen *screen);

/* report_matrix.c */
/* The selected row's, or NULL. */
const struct Confusion *report_confusion(const ReportScreen *screen);
bool report_has_matrix(const void *state);
bool report_is_in_matrix(const void *state);
/* The rows that the panel wants, with its frame; 0 if no row of the table has a matrix. */
int report_matrix_rows(const ReportScreen *screen);
void report_draw_matrix(ReportScreen *screen, Canvas *canvas, Rect place);
/* These two need report_has_matrix. The items live as long as the table. */
void report_move_in_matrix(ReportScreen *screen, int rows, int cols);
const IntList *report_matrix_items(const ReportScreen *screen, Arena *arena, const char **name);
/* Takes in hand the cell or bin that was clicked, if one was. */
bool report_point_at_matrix(ReportScreen *screen, const Event *event);

extern const ViewType report_view;
