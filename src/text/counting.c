/* Converts other programs' offsets to code points and back. */
#include "assay/text/counting.h"

#include "assay/base/utf8.h"

enum { LAST_SINGLE_UNIT = 0xFFFF };

static bool find_char(const char *text, Counting counting, int32_t wanted, int32_t *offset_char) {
    int64_t count = (counting & COUNTING_BOM) != 0;
    for (*offset_char = 0; *text && count < wanted; ++*offset_char) {
        const uint32_t code = utf8_next(&text);
        if (code != '\r' || *text != '\n' || !(counting & COUNTING_CRLF_AS_ONE))
            count += code > LAST_SINGLE_UNIT && (counting & COUNTING_UTF16) ? 2 : 1;
    }
    return count == wanted;
}

bool text_range_of_count(const char *text, Counting counting, int32_t start, int32_t end, Range *range) {
    return find_char(text, counting, start, &range->start_char) &&
           find_char(text, counting, end, &range->end_char);
}

int32_t text_utf16_of_char(const char *text, int32_t offset_char) {
    int32_t units = 0;
    for (; *text && offset_char > 0; offset_char--)
        units += utf8_next(&text) > LAST_SINGLE_UNIT ? 2 : 1;
    return units;
}
