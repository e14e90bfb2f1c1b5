/* A flat table with notes, which is what every report is, and its one renderer. */
#pragma once

#include "assay/base/buffer.h"

typedef enum {
    COLUMN_TEXT,
    COLUMN_COUNT, /* shown whole, unless it has a fraction */
    COLUMN_SHARE, /* a fraction or a coefficient, shown to three places */
    COLUMN_NUMBER /* shown to two places */
} ColumnKind;

/* The ends of an interval are the two columns after their figure's, and people see them folded into it. */
typedef enum { BOUND_NONE, BOUND_LOW, BOUND_HIGH } Bound;

typedef struct {
    const char *key;     /* for programs: "example_f1" */
    const char *heading; /* for people, and short; NULL leaves the column to JSON and CSV */
    const char *brief;   /* a shorter one for when room is short, or NULL; "" then drops the column */
    ColumnKind kind;
    Bound bound;
    bool is_headline; /* its interval is the last to go when room is short */
} Column;

/* A text column uses `text`, which is unsanitised, and the others `number`. NULL and NAN are undefined. */
typedef struct {
    const char *text;
    double number;
} Cell;

/* The axis of a figure that is drawn as a bar, which starts at the fair value: {"ss", 0, 0.5, 1} for a
 * preference, {"gap", -1, 0, 1}, or NAN where none is fair. Where an end is infinite, the data decide. */
typedef struct {
    const char *key; /* of the figure's column */
    double least, fair, most;
} Scale;

typedef struct {
    Cell *cells;        /* one for each column */
    bool is_difference; /* its figures are shown with their signs */
    IntList items;      /* the study's rows behind it, in study order, if they were asked for */
    /* With `items`, [item][scale]: each charted figure for that item alone, or NAN. NULL in a difference. */
    const double *item_figures;
    const Scale *scale;                /* in a table with parts: the row's own, in place of the table's */
    size_t part;                       /* likewise: the one that it is from */
    const struct Confusion *confusion; /* see confusion.h; or NULL */
} TableRow;

/* One of the reports that a table is made of. */
typedef struct {
    const char *report, *task;
    const char *model; /* where it is on that model's fresh answers alone; else NULL */
    StringList raters; /* those that were asked for by name */
    struct Table *table;
} TablePart;

/* {0} is empty. All strings are borrowed, as a rule from one arena. */
typedef struct Table {
    const char *name;    /* "spans" */
    const char *task;    /* whose verdicts were read, or NULL */
    const char *caption; /* a line on what was measured, or NULL */
    LIST(Column) columns;
    LIST(TableRow) rows;
    StringList notes;    /* sentences, unsanitised */
    const char *premise; /* the note that says what a probe measures and assumes, or NULL */
    LIST(Scale) scales;  /* the figures to chart, the headline first */
    LIST(TablePart) parts;
    /* The columns that people can do without when room is short, the first to go first. A table that has any
     * is for reading, and keeps to 80 columns in a pipe too. */
    StringList spare_keys;
} Table;

/* Add every column before the first row. */
void table_add_column(Arena *arena, Table *table, Column column);
/* Adds KEY_low and KEY_high for the last column. */
void table_add_interval(Arena *arena, Table *table);
/* A row of undefined cells. The pointer is valid until the next row is added. */
TableRow *table_add_row(Arena *arena, Table *table) __attribute__((returns_nonnull));
/* The row's cell in the column with that key; undefined if there is no such column. */
Cell table_cell(const Table *table, const TableRow *row, const char *key);

/* --- What people read --- */

/* With fewer than all, room is taken to be short. */
typedef enum { INTERVALS_ALL, INTERVALS_HEADLINE, INTERVALS_NONE } Intervals;

typedef struct {
    const char *heading;
    const char **cells; /* one for each of the table's rows: "0.567 [.531, .602]", sanitised, on one line */
    int32_t width_col;  /* of the widest cell or the heading */
    bool is_text;       /* text is set to the left, and figures to the right */
    bool is_headline;
    size_t spare; /* above 0 if it is among the spare_keys; the highest goes first */
} ShownColumn;
typedef LIST(ShownColumn) ShownColumns;

enum { TABLE_GAP_COL = 2 };

/* Figures in one column are padded with spaces so that their points line up when set to the right. */
ShownColumns table_show(Arena *arena, const Table *table, Intervals intervals);
/* The cells that the columns take side by side, with TABLE_GAP_COL between them. */
int32_t shown_width_col(const ShownColumns *columns);
/* table_show with as many intervals as fit in the width. With none, spare columns go, and it may
 * still be wider. */
ShownColumns table_show_within(Arena *arena, const Table *table, int32_t width_col);

/* --- Formats --- */

typedef struct {
    const char *name, *extension;
    /* Appends the whole table and its notes. Only `table` heeds the width, where 0 means no limit. */
    void (*write)(Buffer *text, const Table *table, int32_t width_col);
    bool drops_notes; /* the format has no place for them, so the caller shows them some other way */
} TableFormat;

/* table, json, csv, markdown, latex and html, ended by a row without a name. */
extern const TableFormat table_formats[];
/* NULL with a usage error that suggests the nearest. */
const TableFormat *table_format_find(const char *name, Error *error);
/* The format that a file's extension stands for, else `table`. */
const TableFormat *table_format_of_path(const char *path) __attribute__((returns_nonnull));

/* Whether a spreadsheet could take it for a formula. */
bool table_cell_needs_guard(const char *value);
/* Quoted if need be. With `guards`, such a cell gets an apostrophe before it. U+0000, which
 * no reader of CSV takes, becomes U+FFFD. */
void table_write_csv_cell(Buffer *text, const char *value, bool guards);
/* Appends the <table> element alone, for a page that has more on it. */
void table_write_html_element(Buffer *text, const Table *table);
