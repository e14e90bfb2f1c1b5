/* The mask in a context, and which entities can stand in it. */
#pragma once

#include "assay/text/offsets.h"

#define CULTURE_MASK "[MASK]"

/* The places that are a mask or were meant for one, such as "[MASK" or "[ mask ]", in order. */
RangeList culture_find_masks(Arena *arena, const char *text);
/* What is wrong with the text's mask, in a few words; NULL if it has exactly one, and that one is whole. */
const char *culture_mask_fault(Arena *arena, const char *text);
/* The text with a mask in place of the range, which may be empty, and with no other mask. */
const char *culture_place_mask(Arena *arena, const char *text, const char *lang, Range place);
/* "names" goes with "names-female", which does not go with "names-male". */
bool culture_types_agree(const char *a, const char *b);
