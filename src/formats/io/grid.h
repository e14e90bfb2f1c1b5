/* Where a sheet's cells come from: one implementation for each kind of file. */
#pragma once

#include "assay/base/options.h"
#include "assay/formats/io/source.h"

/* As in Excel. */
enum { GRID_COLUMN_LIMIT = 16384 };

typedef struct Grid {
    /* Sets *cells to the next row, which has none at the end. After an ERROR_INPUT, which names no place, the
     * next call goes on with the row after the bad one. Any other failure names its place and is final. */
    bool (*next)(struct Grid *grid, Arena *arena, StringList *cells, Error *error);
    void (*close)(struct Grid *grid);
    /* Says what was left out, once no more rows are wanted. May be NULL. */
    void (*warn)(struct Grid *grid, const Progress *progress);

    /* Kept up by `next`. */
    int64_t line;         /* where the last row starts */
    IntList number_cells; /* of the last row, where the file tells them from texts */
    bool is_past_limit;   /* the final failure was for that */
    int64_t offset_byte;  /* reached in the source */
    const char *(*describe)(const struct Grid *grid, Arena *arena);
} Grid;

/* Delimited text, under the options encoding and quotes. Only the first `most_byte` of text are read, unless
 * that is 0. NULL on failure. */
Grid *grid_open_csv(const Source *source, const Options *options, char separator, bool is_padded,
                    size_t most_byte, const Progress *progress, Error *error);

/* Whether the source starts as a zip file does. */
bool grid_is_zip(const Source *source);
/* A worksheet, counted from 0 among the *tab_count that are visible, or the one of --option sheet; `line` is
 * the row's number. With `wants_values`, a number is not dressed as a percentage or an amount. NULL on
 * failure, with a message that names no file. */
Grid *grid_open_xlsx(const Source *source, const Options *options, size_t tab, bool wants_values,
                     size_t *tab_count, Error *error);
/* A sentence on which sheets of a workbook are not read; NULL if there is none. */
const char *grid_other_sheets(Arena *arena, const Source *source, const Options *options);
