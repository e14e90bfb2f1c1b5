/* Sheets to be written, and what an import keeps so that a user's own sheet can be put together again. */
#pragma once

#include "assay/base/json.h"

/* A record for each imported table. Its body has "file", "columns", "header" (the header's row), "given"
 * (the facts from the path and the flags) and "loose" (by row, the cells of the rows that gave no item). */
#define RECORD_SHEET "sheet"
/* An export's last column. Each cell is a JSON object with what its row needs to come back as it was: the
 * record's "table", "file" and "given", its "row", and under "items" each text column's "id", "set" and
 * further "meta". In a plain table it has "item", a native line with `true` for each text that is in a
 * column.
 */
#define COLUMN_ORIGIN "assay_origin"

typedef struct {
    const char *text; /* NULL for an empty cell */
    bool is_number;
} PageCell;
typedef struct {
    int64_t line;    /* from 1, and rising */
    PageCell *cells; /* [the page's width] */
} PageRow;

/* Its last column is COLUMN_ORIGIN. */
typedef struct {
    const char *file; /* a relative path without an extension; it may come from anyone's data */
    size_t width;
    int64_t header_line;
    LIST(PageRow) rows; /* the header among them */
} Page;
typedef LIST(Page) PageList;

/* The most UTF-16 units that Excel takes in a cell. */
enum { PAGE_CELL_UNITS = 32767 };

/* Whether a column of this name holds one language's texts. */
bool pages_is_language(Arena *arena, const char *column);
/* The column from which an import would read a field, as --map names it; or NULL. */
const char *pages_find_column(Arena *arena, const StringList *columns, const char *field);
/* Whether the import has its own use for this key of the metadata, so that such a column is under "cells". */
bool pages_is_reserved(const char *column);
