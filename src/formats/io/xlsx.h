/* What the readers of an xlsx file's parts share. Messages from here name no file. */
#pragma once

#include "assay/base/map.h"
#include "workbook.h"

typedef struct {
    const char *id, *type, *part;
} XlsxLink;

typedef struct {
    const char *name, *part;
    bool is_hidden;
} XlsxTab;

typedef struct {
    Arena arena;
    Buffer zip, part, text, formula;
    Xml xml; /* in `part` */
    const char *part_name;

    LIST(XlsxLink) links;
    LIST(XlsxTab) tabs; /* the worksheets, in the workbook's order */
    StringList strings; /* the shared texts */
    IntList string_sizes;
    int64_t longest_byte; /* of the shared texts */
    StringList codes;     /* the workbook's own number formats */
    Map code_places;      /* a format's id to its place in `codes` */
    StringList styles;    /* each style's number format, or NULL for the general one */
    bool counts_from_1904;
    bool is_uncalculated; /* its writer left the formulas to the next spreadsheet that opens it */
    bool has_formula;     /* the last text came with one, which is in `formula` */
} XlsxBook;

/* Starts from {0}, and reads the list of worksheets. xlsx_close follows, also after a failure. */
bool xlsx_open(XlsxBook *book, const Source *source, Error *error);
void xlsx_close(XlsxBook *book);
/* Reads the shared texts and the styles, which cells refer to. */
bool xlsx_read_shared(XlsxBook *book, Error *error);
/* Puts `xml` at the start of that part. */
bool xlsx_open_part(XlsxBook *book, const char *name, Error *error);
/* Fails if `xml` has met damage. */
bool xlsx_check_part(const XlsxBook *book, Error *error);
/* The text from `xml` up to the element's end. */
const char *xlsx_read_text(XlsxBook *book, Arena *arena, const char *element);
/* True only if the worksheet is known to have no cell with anything in it. Uses `xml`. */
bool xlsx_is_empty(XlsxBook *book, size_t tab);

/* Columns and rows count from 1, and the ends are included. */
typedef struct {
    size_t left, right;
    int64_t top, bottom;
} XlsxArea;

/* What a worksheet says around its rows. */
typedef struct {
    size_t width;          /* that it declares */
    bool *hides_column;    /* by a column's number; NULL if none is hidden */
    LIST(XlsxArea) merged; /* from the top down */
} XlsxLayout;

/* Of the worksheet that is open, and in the book's arena. Leaves `xml` where it is. */
bool xlsx_read_layout(XlsxBook *book, XlsxLayout *layout, Error *error);
/* "C7" gives 3, and a reference without letters 0. */
size_t xlsx_column_number(const char *reference);
/* Whether an attribute, which may be NULL, says yes. */
bool xlsx_is_true(const char *attribute);

/* The code of a number format that workbooks name by its id alone; NULL for the general one. */
const char *xlsx_built_in_format(int64_t id);
/* The number as that format shows it, but a date as 2024-03-01. NULL where its plain digits say it best. */
const char *xlsx_show_number(Arena *arena, const char *code, double number, bool counts_from_1904);
