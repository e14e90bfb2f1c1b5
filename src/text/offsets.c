/* Converts between bytes and code points, and joins ranges. */
#include "assay/text/offsets.h"

#include <string.h>

static bool starts_char(char byte) {
    return ((uint8_t)byte & 0xC0) != 0x80;
}

static int compare_ranges(const void *a, const void *b) {
    const Range *first = a, *second = b;
    return (first->start_char > second->start_char) - (first->start_char < second->start_char);
}

void ranges_merge(RangeList *ranges) {
    LIST_SORT(ranges, compare_ranges);
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        const Range range = ranges->items[i];
        if (range.end_char <= range.start_char)
            continue;
        if (kept > 0 && range.start_char <= ranges->items[kept - 1].end_char)
            ranges->items[kept - 1].end_char = MAX(ranges->items[kept - 1].end_char, range.end_char);
        else
            ranges->items[kept++] = range;
    }
    ranges->count = kept;
}

int32_t text_char_of_byte(const char *text, size_t offset_byte) {
    const size_t size = text ? strnlen(text, offset_byte) : 0;
    int32_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += starts_char(text[i]);
    return count;
}

int32_t text_length_char(const char *text) {
    return text_char_of_byte(text, INT32_MAX);
}

size_t text_byte_of_char(const char *text, int32_t offset_char) {
    size_t offset_byte = 0;
    for (; text && text[offset_byte]; offset_byte++)
        if (starts_char(text[offset_byte]) && offset_char-- <= 0)
            break;
    return offset_byte;
}

const char *text_slice(Arena *arena, const char *text, Range range) {
    if (!text)
        return "";
    const char *start = text + text_byte_of_char(text, range.start_char);
    return arena_copy(arena, start, text_byte_of_char(start, range.end_char - range.start_char));
}

int32_t ranges_shared_char(const RangeList *a, const RangeList *b) {
    int32_t shared_char = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const Range first = a->items[i], second = b->items[j];
        if (range_overlaps(first, second))
            shared_char += MIN(first.end_char, second.end_char) - MAX(first.start_char, second.start_char);
        if (first.end_char < second.end_char)
            i++;
        else
            j++;
    }
    return shared_char;
}
