/* A table with a header, read as rows of cells. Readers of tables call this, whatever file the cells are in.
 */
#pragma once

#include "assay/formats/io/reading.h"

typedef struct {
    int64_t line;
    StringList cells;
} SheetRow;
typedef LIST(SheetRow) SheetRows;

typedef struct {
    StringList names;    /* of the columns: trimmed, none empty and no two alike */
    char separator;      /* between cells; 0 in a workbook */
    bool is_padded;      /* the header has a space after each separator, so spaces around cells are no text */
    bool is_fenced;      /* it was copied from Markdown, between lines of ``` */
    bool wants_values;   /* set by a reader of numbers: 25% in a workbook is then 0.25 */
    int64_t header_line; /* what stands above it is a title */
    SheetRows title;     /* those rows, without the empty ones */
    size_t tab, tab_count; /* in a workbook: which worksheet this is, from 0, and how many there are */
} Sheet;

/* How well a row would do as the header, 0 for not at all. `is_first`: no row with text stands above it. */
typedef int HeaderScore(const StringList *cells, bool is_first, const void *context);
/* Finds the separator and the header among the first rows: the best score, and then the earliest. False if
 * nothing scores, or the file cannot be read as a table. */
bool sheet_find(Arena *arena, const Source *source, const Options *options, HeaderScore *score,
                const void *context, Sheet *sheet);
/* The same for any worksheet of a workbook, where sheet_find takes the first. */
bool sheet_find_in_tab(Arena *arena, const Source *source, const Options *options, size_t tab,
                       HeaderScore *score, const void *context, Sheet *sheet);
/* After a search that found nothing: fails if the cause is a damaged file or one past a limit. */
bool sheet_check(const Source *source, const Options *options, Error *error);
/* Whether this is the name that a column, counted from 0, gets for an empty header. */
bool sheet_is_unnamed(const char *name, size_t index);

/* `cells` has one text for each column, "" where it is empty. The arena is cleared after each row. */
typedef bool SheetRowReader(Reading *reading, Arena *arena, const Sheet *sheet, const StringList *cells,
                            void *state, Error *error);
/* The whole loop over the rows under the header of reading->source. Empty rows and repeats of the header are
 * passed over. */
bool sheet_each_row(Reading *reading, const Sheet *sheet, SheetRowReader *read_row, void *state,
                    Error *error);

/* Whether the cell, which names a row, says "Total", "Mean" or the like. */
bool sheet_is_total(Arena *arena, const char *cell);
/* A cell as an id, trimmed. A data frame writes 51 as 51.0 once its column has a gap. */
const char *sheet_id(Arena *arena, const char *cell);
/* A cell as a number, with a decimal point or comma, and digits of any width. "1,234" is one only among
 * semicolons, where it is 1.234.
 */
bool sheet_number(const Sheet *sheet, const char *cell, double *number);
/* A name in the form in which its spellings are equal: folded case, and letters and digits only. */
const char *sheet_name_key(Arena *arena, const char *name);
