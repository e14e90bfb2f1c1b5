/* What in an output is a claim at all. Citation markers, markup, code blocks, thinking, headings, questions,
 * pleasantries, generic advice, disclaimers and refusals are not, and no scorer should flag them. */
#pragma once

#include "assay/text/markers.h"

/* A text that stands alone, for a model to read: no markers or Markdown, a table's row spelt out with its
 * headers, a list's item after its lead-in, a bare "Yes." after the question. */
typedef struct {
    const char *text;
    int32_t length_char;
    const int32_t *origins_char; /* [length_char]: each character's offset in the output; -1 for context */
} CleanText;

typedef struct {
    Range range; /* in the output */
    CleanText clean;
    bool is_reply; /* a "Yes" or "No", which means nothing without the question */
} AssertionClause;

typedef enum {
    ASSERTION_SENTENCE,
    ASSERTION_ITEM, /* a sentence in a list */
    ASSERTION_ROW,  /* of a table; its clauses are its cells */
    ASSERTION_REPLY /* a bare "Yes." or "No." */
} AssertionKind;

typedef struct {
    AssertionKind kind;
    Range range; /* in the output, without the markers and markup at its ends */
    CleanText clean;
    LIST(AssertionClause) clauses; /* at least one, in order and not overlapping */
    CitationMarkers markers;       /* inside it or straight after it */
} Assertion;
typedef LIST(Assertion) AssertionList;

/* In order, and not overlapping. `question` may be NULL, and a NULL `lang` means English. */
AssertionList assertions_read(Arena *arena, const char *output, const char *question, const char *lang);

/* The least range of the output that holds a range of the clean text; empty if that is all context. */
Range clean_text_origin(const CleanText *clean, Range range);
