/* Finds people's names and e-mail addresses inside texts, however they are cased, accented or joined. */
#pragma once

#include "assay/base/map.h"

/* {0} knows nobody. */
typedef struct {
    Map forms; /* from a name's folded words, run together, to its place in `entries` */
    LIST(struct Mention) entries;
    size_t most_words;
} Mentions;

/* The Nth of the people is replaced by pN. */
Mentions mentions_index(Arena *arena, const StringList *people);
/* In a set's or a file's name (`is_title`) even a name as short as "a1" is taken for the person's. An address
 * that is nobody's name becomes "[email]". Gives the text itself if nothing changes, and takes NULL. */
const char *mentions_replace(const Mentions *mentions, Arena *arena, const char *text, bool is_title);
/* Whether a key such as "annotator_id" or "E-mail" says who someone is. */
bool mentions_key_identifies(Arena *arena, const char *key);
