/* The `culture` task's answers, and the mask in a context. */
#pragma once

#include "assay/core/verdict.h"

#define CULTURE_MASK "[MASK]"

/* The labels of an entity or a context, and the sentiments, in the order of their keys. Ended by NULL. */
const char *const *culture_labels(ItemKind kind);
extern const char *const culture_sentiments[];

/* The places that are a mask or were meant for one, such as "[MASK" or "[ mask ]", in order. */
RangeList culture_find_masks(Arena *arena, const char *text);
/* What is wrong with the text's mask, in a few words; NULL if it has exactly one, and that one is whole. */
const char *culture_mask_fault(Arena *arena, const char *text);
/* The text with a mask in place of the range, which may be empty, and with no other mask. */
const char *culture_place_mask(Arena *arena, const char *text, const char *lang, Range place);
