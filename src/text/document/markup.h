/* What each byte and each line of a Markdown text is. A byte shows as written unless it is known as markup.
 */
#pragma once

#include "assay/base/buffer.h"
#include "assay/text/document.h"

/* A byte's flags, above the ROLE_ bits. */
enum {
    BYTE_ROLES = 0xFF,
    BYTE_HIDDEN = 1 << 8,
    BYTE_SIGN = 1 << 9,      /* the asterisks and backticks around a span */
    BYTE_REPLACED = 1 << 10, /* see markup_replace */
    BYTE_TEXT = 1 << 11,     /* md4c gave it as text */
    BYTE_FENCED = 1 << 12,
    BYTE_LISTED = 1 << 13
};

typedef enum {
    LINE_TEXT,
    LINE_CODE,
    LINE_HEADING,
    LINE_FENCE,
    LINE_RULE,
    LINE_TABLE_HEADER, /* the next line is its LINE_TABLE_RULE */
    LINE_TABLE_RULE,
    LINE_TABLE_ROW
} MarkupLineKind;

typedef struct {
    MarkupLineKind kind;
    size_t start_byte, end_byte; /* without its line break */
    size_t next_byte;            /* after it */
    int32_t hang_col;            /* the width of its bullet, number or bars, with their indent */
} MarkupLine;

typedef struct {
    const char *text;
    size_t size;
    uint16_t *flags; /* [size + 1] */
    LIST(MarkupLine) lines;
} Markup;

/* markup_lines.c. Borrows the text. */
Markup markup_read(Arena *arena, const char *text);

/* markup_spans.c. Sets the flags of all that md4c finds within blocks. */
void markup_read_spans(Arena *arena, Markup *markup);
void markup_flag(Markup *markup, size_t start_byte, size_t end_byte, uint16_t flags);

/* markup_signs.c. A copy of the same size, in which md4c finds only what the writer meant as markup. */
char *markup_mask(Arena *arena, const char *text);
/* The character that is shown for the markup at *cursor, which is moved past it. 0 if there is none. */
uint32_t markup_replace(const char **cursor);
