/* Offsets in a text, and the only conversions between their units. A `_char` counts code points. */
#pragma once

#include "assay/base/memory.h"

/* From start_char up to, and without, end_char. */
typedef struct {
    int32_t start_char, end_char;
} Range;
typedef LIST(Range) RangeList;

static inline bool range_overlaps(Range a, Range b) {
    return a.start_char < b.end_char && b.start_char < a.end_char;
}

static inline bool range_holds(Range range, int32_t offset_char) {
    return range.start_char <= offset_char && offset_char < range.end_char;
}

static inline bool range_equal(Range a, Range b) {
    return a.start_char == b.start_char && a.end_char == b.end_char;
}

/* Sorts the ranges, drops the empty ones and joins those that overlap or touch. */
void ranges_merge(RangeList *ranges);
/* How much two merged lists have in common. */
int32_t ranges_shared_char(const RangeList *a, const RangeList *b);

/* NULL counts as empty, and an offset past the end as the end. Each call walks the text once. */
int32_t text_length_char(const char *text);
size_t text_byte_of_char(const char *text, int32_t offset_char);
int32_t text_char_of_byte(const char *text, size_t offset_byte);
const char *text_slice(Arena *arena, const char *text, Range range);
