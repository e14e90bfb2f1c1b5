/* The steps of assertions_read. */
#pragma once

#include "assay/scorers/assertions.h"
#include "assay/scorers/lexical/lexicon.h"
#include "assay/text/segment.h"

/* A line or a cell without markup and markers. */
typedef struct {
    const char *text;
    const int32_t *origins_char; /* [character]: its offset in the output, or -1 */
    SegmentList words;
    const char **forms; /* [word], folded */
    uint32_t *classes;  /* [word]: bit (1 << WordClass) */
    bool *is_stop;      /* [word] */
    bool is_english;
} PlainLine;

/* Words from `first` up to, and without, `end`. */
typedef struct {
    size_t first, end;
    const char *opening; /* stands for the subject that it shares with the clause before; or "" */
    bool is_reply;
} PlainClause;
typedef LIST(PlainClause) PlainClauses;

static inline bool line_word_is(const PlainLine *line, size_t word, WordClass class) {
    return line->classes[word] >> class & 1;
}

/* clauses.c */
/* Whether one of the ASCII marks stands between the word, which is not the first, and the one before. */
bool line_word_follows(const PlainLine *line, size_t word, const char *marks);
/* The clauses of a sentence that claim something, without the words that only lead in. */
PlainClauses clauses_claimed(Arena *arena, const PlainLine *line, PlainClause sentence, bool is_cited);

/* asides.c */
bool line_has_digits(const PlainLine *line, size_t first, size_t end);
/* Where the words end that speak only of the input or of the answer, if they start at `first`. */
size_t asides_pass_framing(const PlainLine *line, size_t first, size_t end);
/* Whether the words claim nothing. Advice that `is_cited` claims to come from the source. */
bool asides_cover(const PlainLine *line, size_t first, size_t end, bool is_cited);
