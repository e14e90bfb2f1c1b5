/* The text of a Markdown document without its markup, and where each piece of it stands. */
#pragma once

#include "assay/base/memory.h"

/* An empty one stands for a space. */
typedef struct {
    size_t start_byte, end_byte;
} MarkdownRun;

typedef enum {
    MARKDOWN_PROSE,
    MARKDOWN_HEADING, /* also a line that is all bold */
    MARKDOWN_ITEM,
    MARKDOWN_HEADER_CELL,
    MARKDOWN_CELL
} MarkdownKind;

/* A line of text, or a cell of a table. Only a cell may have no runs. */
typedef struct {
    MarkdownKind kind;
    size_t depth;  /* how many lists hold it */
    size_t column; /* of a cell, from 0 */
    LIST(MarkdownRun) runs;
} MarkdownLine;
typedef LIST(MarkdownLine) MarkdownLines;

/* Appends the lines of that stretch of the text, in order. Blocks of code give none. */
void markdown_read(Arena *arena, const char *text, MarkdownRun stretch, MarkdownLines *lines);
/* Just the cells of the text's tables. Quick where there is none. */
MarkdownLines markdown_cells(Arena *arena, const char *text);
const char *markdown_text(Arena *arena, const char *text, const MarkdownLine *line);
