/* Text from data inside an HTML page, where it never becomes markup. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/core/item.h"

typedef enum { HIGHLIGHT_OTHER, HIGHLIGHT_CONFLICT, HIGHLIGHT_EVIDENCE, HIGHLIGHT_KINDS } HighlightKind;

typedef struct {
    Range range;
    HighlightKind kind;
    size_t number; /* of the span that it is or backs; 0 for none */
} Highlight;
typedef LIST(Highlight) Highlights;

/* All that comes before the body: the styles, and a policy that forbids scripts and loading. */
void html_open_page(Buffer *page, const char *title);
/* The text alone, for an element or an attribute in double quotes. */
void html_add_escaped(Buffer *page, const char *text);
/* A phrase within a line, whose direction leaves its neighbours alone. `lang` may be NULL here and below. */
void html_add_phrase(Buffer *page, const char *text, const char *lang);
/* A paragraph. Highlights, which may be NULL and may overlap, grow to whole clusters. */
void html_add_text(Buffer *page, Arena *arena, const char *text, const char *lang,
                   const Highlights *highlights);
/* The same, with Markdown's emphasis, code and headings styled, and the thoughts before the answer folded. */
void html_add_answer(Buffer *page, Arena *arena, const char *text, const char *lang,
                     const Highlights *highlights);
/* The item's source, which must be there: a paragraph for each passage, under the number that citations give
 * it. */
void html_add_source(Buffer *page, Arena *arena, const Item *item, const Highlights *highlights);
