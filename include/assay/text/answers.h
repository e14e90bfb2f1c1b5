/* Comparing short answers by their words. */
#pragma once

#include "assay/base/memory.h"

/* The best token F1 with any of the references, from 0 to 1; 0 without any. The tokens are those of
 * question-answering benchmarks: folded words, without ASCII punctuation (but for a decimal point) and
 * without "a", "an" and "the", unless there is nothing else. */
double answer_f1(Arena *arena, const char *text, const StringList *references);

/* Folded words and numbers, with all that bears on their meaning: a minus sign, the end of "C++", the letter
 * of "vitamin A". A number has one spelling, so "$1,200.00" is "1200". English articles are left out. */
StringList answer_terms(Arena *arena, const char *text);
/* The same with the articles, and parted at hyphens. */
StringList answer_words(Arena *arena, const char *text);
/* Equal for answers with the same terms; "" for one without any. */
const char *answer_key(Arena *arena, const char *text);
/* As answer_f1, over terms. */
double answer_terms_f1(Arena *arena, const char *text, const StringList *references);

typedef enum { ANSWER_DIFFERS, ANSWER_HOLDS, ANSWER_EQUALS } AnswerMatch;

/* Whether the reply has the reference's terms in a row. A "yes" or "no" must be the reply's first. */
AnswerMatch answer_match(Arena *arena, const char *reply, const char *reference);
