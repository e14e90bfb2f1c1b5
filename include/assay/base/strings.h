/* Small helpers for names, numbers and lists of strings. They know bytes; `text` knows Unicode. */
#pragma once

#include "assay/base/memory.h"

/* NULL equals only NULL. */
bool string_equal(const char *a, const char *b);
/* True for NULL and for "". */
bool string_empty(const char *string);
const char *string_or(const char *string, const char *fallback);
bool string_starts(const char *string, const char *prefix);
bool string_ends(const char *string, const char *suffix);
/* A copy without the ASCII spaces and line breaks at its ends. */
const char *string_trim(Arena *arena, const char *string);
/* A copy with each `part`, which must not be empty, replaced. */
const char *string_replace(Arena *arena, const char *string, const char *part, const char *replacement);
/* The whole string must be a finite decimal number. */
bool string_to_number(const char *string, double *number);
bool string_to_integer(const char *string, int64_t *integer);
/* 1234567 gives "1,234,567". */
const char *string_count(Arena *arena, int64_t count);
/* "1 item", "2,103 items". The noun must take a plain s. */
const char *string_counted(Arena *arena, int64_t count, const char *noun);
/* For LIST_SORT on a StringList: byte order. */
int string_compare(const void *a, const void *b);

/* Parts are trimmed of spaces, and empty ones are dropped. */
StringList strings_split(Arena *arena, const char *string, char separator);
const char *strings_join(Arena *arena, const StringList *list, const char *separator);
/* Names with a long start in common, as "…small" and "…large"; others as they are. */
StringList strings_shorten(Arena *arena, const StringList *names);
bool strings_contain(const StringList *list, const char *string);
/* Appends a copy unless the list has the string. */
void strings_add_unique(Arena *arena, StringList *list, const char *string);
/* The choice that is fewest edits away, or NULL if none is near. */
const char *strings_nearest(const StringList *choices, const char *string);
/* Sets `unknown NOUN "NAME"; did you mean "X"? (known: ...)` with that kind, guessing if it can; is false. */
bool strings_unknown(Error *error, ErrorKind kind, const char *noun, const char *name,
                     const StringList *known);
