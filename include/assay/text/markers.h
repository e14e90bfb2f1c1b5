/* Citation markers in an output, and the numbers that a source gives its own passages. */
#pragma once

#include "assay/text/offsets.h"

/* Such as "[1, 3]", "[^2]", "[doc1]" or "(passage 2)". "[1][2]" is two. */
typedef struct {
    Range range;            /* in the output */
    LIST(int32_t) passages; /* as written, so the first is 1; none if it names a file or a page */
} CitationMarker;
typedef LIST(CitationMarker) CitationMarkers;

/* In order, and not overlapping. Trained scorers read by it, so a change needs new weights. */
CitationMarkers markers_find(Arena *arena, const char *output);
/* Likewise those that are part of a sentence, as in "passages 1 and 3 say". */
CitationMarkers markers_find_in_prose(Arena *arena, const char *output);
/* The number that a text starts with as its label, as in "[2] …", "Passage 2: …" or "doc2"; else -1. */
int32_t markers_read_label(const char *text);
