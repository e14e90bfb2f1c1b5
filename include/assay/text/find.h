/* Finding a phrase in one text, with the folding of the study's search and offsets in the text as stored. */
#pragma once

#include "assay/text/offsets.h"

/* A text made ready for many phrases. The arena owns it, and the text is not kept. NULL is empty. */
typedef struct FoldedText FoldedText;
const FoldedText *text_prepare_find(Arena *arena, const char *text);

typedef struct {
    Range range; /* whole letters, with their marks */
    Range words; /* the same, out to the ends of its words where the script has spaces */
} TextMatch;
typedef LIST(TextMatch) TextMatches;

/* In order, and without overlaps. Any spaces and punctuation between two words match any others, and
 * Markdown's emphasis is passed over. Signs at the phrase's ends, as in "$5" or "[1]", must be there, but
 * not a sentence's punctuation. Without `whole_words` a match may start or end inside a word. */
TextMatches text_find(Arena *arena, const FoldedText *text, const FoldedText *phrase, bool whole_words);
