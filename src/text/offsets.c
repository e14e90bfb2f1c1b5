/* Converts between bytes and code points, and joins ranges. */
#include "assay/text/offsets.h"

#include "assay/text/slicer.h"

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

static size_t count_starts(const char *bytes, size_t size) {
    const uint64_t low_bits = 0x0101010101010101U;
    size_t count = 0, done = 0;
    for (uint64_t eight; size - done >= sizeof eight; done += sizeof eight) {
        memcpy(&eight, bytes + done, sizeof eight);
        /* A 1 in each byte that does not begin with the bits 10, and then their sum in the highest. */
        count += ((~eight >> 7 | eight >> 6) & low_bits) * low_bits >> 56;
    }
    for (; done < size; done++)
        count += starts_char(bytes[done]);
    return count;
}

int32_t text_char_of_byte(const char *text, size_t offset_byte) {
    return text ? (int32_t)count_starts(text, strnlen(text, offset_byte)) : 0;
}

int32_t text_length_char(const char *text) {
    return text_char_of_byte(text, INT32_MAX);
}

size_t text_byte_of_char(const char *text, int32_t offset_char) {
    if (!text)
        return 0;
    size_t offset_byte = 0;
    /* A character has at least one byte, so this never goes too far. */
    while (offset_char > 0 && text[offset_byte]) {
        const size_t size = strnlen(text + offset_byte, (size_t)offset_char);
        offset_char -= (int32_t)count_starts(text + offset_byte, size);
        offset_byte += size;
    }
    while (text[offset_byte] && !starts_char(text[offset_byte]))
        offset_byte++;
    return offset_byte;
}

const char *slicer_cut(Slicer *slicer, Arena *arena, Range range) {
    const char *text = slicer->text;
    if (!text)
        return "";
    while (slicer->offset_char > range.start_char && slicer->offset_byte > 0) {
        const size_t size =
            MIN(slicer->offset_byte, (size_t)((int64_t)slicer->offset_char - range.start_char));
        slicer->offset_byte -= size;
        slicer->offset_char -= (int32_t)count_starts(text + slicer->offset_byte, size);
    }
    const char *from = text + slicer->offset_byte;
    const size_t ahead_byte = text_byte_of_char(from, range.start_char - slicer->offset_char);
    const char *start = from + ahead_byte;
    slicer->offset_byte += ahead_byte;
    slicer->offset_char += (int32_t)count_starts(from, ahead_byte);
    return arena_copy(arena, start, text_byte_of_char(start, range.end_char - range.start_char));
}

const char *text_slice(Arena *arena, const char *text, Range range) {
    return slicer_cut(&(Slicer){.text = text}, arena, range);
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
