/* An output as the statements that the `nli` scorer judges one by one. */
#pragma once

#include "assay/scorers/lexical/lexicon.h"
#include "assay/text/segment.h"

typedef struct {
    size_t first_word, end_word; /* of the output's words, without those that only lead in */
    const char *text;            /* worded so as to stand alone */
} Statement;
typedef LIST(Statement) StatementList;

/* In order, and not overlapping. Words that claim nothing, such as a heading's, are in none. Without a
 * lexicon a sentence is cut at semicolons only, and with `by_clause` false not at all. */
StatementList statements_read(Arena *arena, const Lexicon *lexicon, const char *output, const char *lang,
                              const SegmentList *words, bool by_clause);
