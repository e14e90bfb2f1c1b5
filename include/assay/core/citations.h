/* The places in an item's source that its output cites. */
#pragma once

#include "assay/core/item.h"

enum { CITED_BY_NAME = -1 };

typedef struct {
    int32_t number;    /* as the output has it, or CITED_BY_NAME */
    const char *title; /* that it is cited by, or NULL */
    Range place;       /* in the source; empty if there is no such passage */
} CitedPassage;

typedef struct {
    Range marker;                /* in the output */
    LIST(CitedPassage) passages; /* at least one */
} OutputCitation;
typedef LIST(OutputCitation) OutputCitations;

/* In order, and not overlapping; none without a source. A number is that of the source's own labels, where
 * it has them, and else a passage's place: from 1, or from 0 if the output cites a passage 0. */
OutputCitations item_citations(Arena *arena, const Item *item);
