/* What the splitter knows of a text's words: which are verbs and names, and what stands between them. */
#pragma once

#include "assay/text/segment.h"

typedef struct {
    Arena *arena;
    const char *text;
    SegmentList words;
    const char **forms; /* [word], folded */
    bool *is_quoted;    /* [word]: inside quotation marks or brackets, where nothing is cut */
} Wording;

/* Words from `first` up to, and without, `end`. */
typedef struct {
    size_t first, end;
} Run;

Wording wording_read(Arena *arena, const char *text, const char *lang);
/* Whether the word is in a list such as " and but ". */
bool wording_is(const Wording *wording, size_t word, const char *list);
bool wording_is_capital(const Wording *wording, size_t word);
bool wording_is_number(const Wording *wording, size_t word);
bool wording_is_adverb(const Wording *wording, size_t word);
/* A verb that can head a clause, as far as its spelling and the word before it tell. */
bool wording_is_verb(const Wording *wording, size_t word);
/* Whether one of the ASCII marks stands between the word and the one before. */
bool wording_follows(const Wording *wording, size_t word, const char *marks);
/* The text of a run that is not empty, with the signs, quotation marks and brackets that belong to it. */
const char *wording_text(const Wording *wording, Run run);
