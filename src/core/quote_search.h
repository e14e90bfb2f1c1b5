/* Finds where a quote may stand in a text, from the strictest match to the loosest. */
#pragma once

#include "assay/text/segment.h"

/* A text without case, spaces, quotation marks and asterisks. */
typedef struct {
    uint32_t code;
    Range range; /* of its cluster in the text */
} FoldedLetter;
typedef LIST(FoldedLetter) FoldedLetters;

typedef struct {
    const char *text;
    FoldedLetters letters;
    SegmentList words;
} Haystack;

typedef enum { MATCH_EXACT, MATCH_LOOSE, MATCH_NEAR, MATCH_NONE } QuoteMatch;

Haystack haystack_of(Arena *arena, const char *text, const char *lang);
/* Sets the places, in order and none overlapping, of the best kind of match. Whole words beat parts of words.
 */
QuoteMatch haystack_find(Arena *arena, const Haystack *haystack, const char *quote, RangeList *places);
/* Whether it has the phrase as whole words, up to case, spaces and quotation marks. */
bool haystack_has(Arena *arena, const Haystack *haystack, const char *phrase);
