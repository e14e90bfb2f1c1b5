/* Forms of a text for matching, searching and sorting. The stored text never changes. */
#pragma once

#include "assay/base/buffer.h"

/* The form in which two spellings of a word are equal: NFKC, folded case, ASCII digits, plain
 * apostrophes, one spelling of each Malayalam chillu and Urdu letter, no joiners or Arabic vowel marks. */
const char *text_fold(Arena *arena, const char *text, size_t size);
/* The same without the accents of Latin, Greek and Cyrillic letters, which people leave off names. */
const char *text_fold_accents(Arena *arena, const char *text, size_t size);

/* Appends the text's search tokens, each followed by a space. A token is a folded run of letters, marks
 * and digits, so its ASCII bytes are all alphanumeric. Where a script has no spaces between words (and in
 * Korean), each letter gives one token: itself with the next letter, or alone at the end of the run. */
void text_index_tokens(Buffer *tokens, const char *text);

/* The tokens that must follow each other in the index for a text to contain the phrase. */
typedef struct {
    StringList tokens;
    bool last_is_prefix; /* the last token need only start an indexed one */
} SearchPhrase;
SearchPhrase text_search_phrase(Arena *arena, const char *phrase);

/* A string whose byte order is the language's order, with runs of digits compared as numbers. */
const char *text_sort_key(Arena *arena, const char *text, const char *lang);
