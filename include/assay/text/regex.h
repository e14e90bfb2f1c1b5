/* ICU's regular expressions, with limits on time and stack so that no text can hang or crash a search. */
#pragma once

#include "assay/base/memory.h"

typedef struct Regex Regex;

/* Lasts as long as the arena. NULL with ERROR_INPUT, which gives the place, if the expression is wrong. */
Regex *regex_open(Arena *arena, const char *expression, bool ignores_case, Error *error);
int32_t regex_group_count(const Regex *regex);
/* An expression that matches just this text. */
const char *regex_quote(Arena *arena, const char *text);

/* Starts a search of the text, which is borrowed until the next start. */
void regex_start(Regex *regex, const char *text, size_t size);
/* Moves to the next match, if there is one. ERROR_INPUT if the text takes more than 8 MiB of stack, or more
 * than a second of the processor and another for each megabyte. */
bool regex_next(Regex *regex, bool *is_found, Error *error);

typedef struct {
    size_t start_byte, end_byte;
} RegexGroup;
/* Group 0 is the whole match. One that took no part in it is empty. */
RegexGroup regex_group(const Regex *regex, int32_t number);
