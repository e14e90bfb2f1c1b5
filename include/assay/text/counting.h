/* The ways in which other programs count their offsets. */
#pragma once

#include "assay/text/offsets.h"

/* Bits that say how a count differs from ours. */
typedef enum {
    COUNTING_CHARS = 0,
    COUNTING_UTF16 = 1,       /* a character above U+FFFF counts as two */
    COUNTING_CRLF_AS_ONE = 2, /* a line break counts as one */
    COUNTING_BOM = 4,         /* a byte order mark, which the text no longer has, counts as one */
    COUNTING_END = 8
} Counting;

/* The range in code points. False if an end lies outside the text or inside a character. */
bool text_range_of_count(const char *text, Counting counting, int32_t start, int32_t end, Range *range);
int32_t text_utf16_of_char(const char *text, int32_t offset_char);
