/* Tells languages apart by their scripts. */
#pragma once

#include <stdbool.h>

/* Whether the text has no letter of the script that `lang` is usually written in, and some of `other`'s.
 * Latin letters tell nothing, since every language borrows names in them. Either tag may be NULL. */
bool text_is_in_script_of(const char *text, const char *other, const char *lang);
