/* Two outputs for one input, as part of a page. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/core/verdict.h"

typedef struct {
    const char *name, *summary; /* of the system, and of what the rater found */
    Item item;
    const Verdict *verdict; /* or NULL */
    StringList remarks;     /* tags and notes */
    StringList reasons;     /* what other raters say */
} HtmlSide;

/* The question, the outputs side by side with their spans, and the source with the evidence. */
void html_add_pair(Buffer *page, Arena *arena, const HtmlSide sides[2]);
