/* Cuts a long text into passages. */
#include "assay/formats/generic/documents.h"
#include "assay/text/segment.h"

#include <string.h>

static bool is_blank(char byte) {
    return byte && strchr(" \t\r\n\f\v", byte);
}

static bool starts_letter(char byte) {
    return ((uint8_t)byte & 0xC0) != 0x80;
}

static size_t count_letters(const char *start, const char *end) {
    size_t count = 0;
    for (; start < end; start++)
        count += starts_letter(*start);
    return count;
}

static const char *skip_letters(const char *at, size_t count) {
    for (; *at && (count || !starts_letter(*at)); at++)
        count -= starts_letter(*at);
    return at;
}

static void add_piece(Arena *arena, StringList *pieces, const char *start, const char *end) {
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    if (start < end)
        LIST_PUSH(arena, pieces, arena_copy(arena, start, (size_t)(end - start)));
}

/* Where the piece at `start` ends: at the first sentence's end past `wanted_char`, else at the last one that
 * fits. Only so much is segmented at a time, whatever the size of the text. */
static const char *find_cut(const char *start, size_t wanted_char) {
    const char *limit = skip_letters(start, PASSAGE_LIMIT_CHAR), *cut = NULL;
    Arena arena = {0};
    const SegmentList sentences =
        text_sentences(&arena, arena_copy(&arena, start, (size_t)(limit - start)), NULL);
    for (size_t i = 0; i + 1 < sentences.count; i++) {
        const char *end = start + sentences.items[i].end_byte;
        const size_t size_char = count_letters(start, end);
        cut = size_char >= PASSAGE_LIMIT_CHAR / 10 ? end : cut;
        if (size_char >= wanted_char)
            break;
    }
    arena_free(&arena);
    const char *wanted = skip_letters(start, wanted_char);
    for (const char *at = wanted; !cut && at > start + (wanted - start) / 2; at--)
        cut = is_blank(*at) ? at : NULL;
    return cut ? cut : wanted;
}

StringList passages_cut(Arena *arena, const char *text) {
    StringList pieces = {0};
    const char *end = text + strlen(text);
    for (size_t left_char = count_letters(text, end); left_char > PASSAGE_LIMIT_CHAR;) {
        const size_t parts = (left_char + PASSAGE_LIMIT_CHAR - 1) / PASSAGE_LIMIT_CHAR;
        const char *cut = find_cut(text, left_char / parts);
        add_piece(arena, &pieces, text, cut);
        left_char -= count_letters(text, cut);
        text = cut;
    }
    add_piece(arena, &pieces, text, end);
    return pieces;
}
