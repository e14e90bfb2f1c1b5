/* Help for a reader who does not know a language: its name, and its words in Latin letters. */
#pragma once

#include "assay/base/memory.h"

/* "Urdu" for "ur". A tag that ICU does not know comes back as it is, and NULL as NULL. */
const char *text_language_name(Arena *arena, const char *lang);
/* The full names as they stand in a date; none for a language that ICU does not know. */
StringList text_months(Arena *arena, const char *lang);
StringList text_weekdays(Arena *arena, const char *lang);

/* ICU's rules are slow to load, so this keeps those that were used. `(Romanizer){0}` is ready. */
typedef struct {
    void *rules[3];
} Romanizer;

/* The text letter by letter in Latin script. Kanji stay as they are: their reading is not in their shape. */
const char *text_romanize(Romanizer *romanizer, Arena *arena, const char *text, const char *lang);
void romanizer_free(Romanizer *romanizer);
