/* What the search index and finding in one text must agree on. */
#pragma once

#include <stdbool.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>

#define MARK_MASK (U_GC_MN_MASK | U_GC_MC_MASK)
#define TOKEN_MASK (U_GC_L_MASK | U_GC_N_MASK | MARK_MASK)

const UNormalizer2 *folding_form(void);
/* Whether its script may have a word's end between any two letters. */
bool folding_is_unspaced(UChar32 code_point);
