/* Comparing short answers by their words, as question-answering benchmarks do. */
#pragma once

#include "assay/base/memory.h"

/* The folded words, without ASCII punctuation (but for a decimal point) and without "a", "an" and "the",
 * unless there is nothing else. */
StringList answer_tokens(Arena *arena, const char *text);
/* Equal for answers with the same tokens; "" for one without any. */
const char *answer_key(Arena *arena, const char *text);
/* The best token F1 with any of the references, from 0 to 1; 0 without any. */
double answer_f1(Arena *arena, const char *text, const StringList *references);
