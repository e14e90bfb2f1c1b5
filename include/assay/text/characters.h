/* What Unicode says about one code point. */
#pragma once

#include "assay/base/memory.h"

enum { CHARACTER_EXPANSION_LIMIT = 18 };

/* The general category, as a static string such as "Lu"; "Cn" if it is not assigned. */
const char *character_category(uint32_t code_point);
/* The major version of Unicode that brought it; 0 if it is not assigned. */
int character_age(uint32_t code_point);
bool character_is_space(uint32_t code_point);
/* As \w in a regular expression: alphabetic, a mark, a decimal digit, a connector or a joiner. */
bool character_is_word(uint32_t code_point);
uint8_t character_combining_class(uint32_t code_point);

/* These write at least one code point, and return how many. Neither looks at a language or at neighbours. */
size_t character_lower(uint32_t code_point, uint32_t result[CHARACTER_EXPANSION_LIMIT]);
size_t character_decompose(uint32_t code_point, bool is_compatible,
                           uint32_t result[CHARACTER_EXPANSION_LIMIT]);
/* What NFC makes of the two, or 0 if they stay apart. */
uint32_t character_compose(uint32_t first, uint32_t second);

/* The text with a capital after each space and at its start, and no white space at its ends. */
const char *characters_capitalise(Arena *arena, const char *text);
enum { INITIAL_LOWER = 1, INITIAL_UPPER = 2 };
/* Those of the two cases that the text has in the same places. */
int characters_initials(const char *text);
