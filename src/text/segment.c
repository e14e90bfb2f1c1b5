/* Finds clusters and words. Plain Latin text is cut here by ICU's rules, and the rest is handed to ICU. */
#include "assay/text/segment.h"

#include "assay/base/utf8.h"
#include "icu.h"

#include <string.h>

static bool is_ascii(char byte) {
    return (uint8_t)byte < 0x80;
}

/* Whether a cluster ends after this byte, whatever the rest of the text is. */
static bool surely_ends_cluster(const char *byte) {
    return !byte[1] || (is_ascii(byte[0]) && is_ascii(byte[1]) && !(byte[0] == '\r' && byte[1] == '\n'));
}

SegmentList text_clusters(Arena *arena, const char *text) {
    SegmentList clusters = {.capacity = (size_t)text_length_char(text)};
    clusters.items = ARENA_NEW(arena, Segment, clusters.capacity);
    Breaks breaks = {.kind = UBRK_CHARACTER, .text = text};
    Position at = {0};
    while (text && text[at.offset_byte]) {
        int32_t end_byte = at.offset_byte + 1;
        while (!surely_ends_cluster(text + end_byte - 1))
            end_byte++;
        if (end_byte == at.offset_byte + 1) {
            LIST_PUSH(arena, &clusters,
                      (Segment){{at.offset_char, at.offset_char + 1}, at.offset_byte, end_byte});
            at = (Position){end_byte, at.offset_char + 1};
            continue;
        }
        breaks_start(&breaks, at, end_byte);
        for (Segment cluster; breaks_next(&breaks, &cluster);)
            LIST_PUSH(arena, &clusters, cluster);
        at = breaks.position;
    }
    breaks_free(&breaks);
    return clusters;
}

typedef enum {
    WORD_END, /* a space, a line feed or the end: no word reaches across */
    WORD_OTHER,
    WORD_LETTER,
    WORD_DIGIT,
    WORD_JOINS_DIGITS, /* 1,000 */
    WORD_JOINS_BOTH,   /* 3.14, don't */
    WORD_COLON,        /* joins letters in some languages */
    WORD_UNKNOWN       /* only ICU can tell */
} WordClass;

static WordClass wide_word_class(uint32_t code_point) {
    if (code_point >= 0xC0 && code_point <= 0x24F)
        return code_point == 0xD7 || code_point == 0xF7 ? WORD_OTHER : WORD_LETTER;
    if (code_point == 0x2018 || code_point == 0x2019)
        return WORD_JOINS_BOTH;
    const bool is_dash = code_point >= 0x2010 && code_point <= 0x2015;
    const bool is_quote = code_point >= 0x201A && code_point <= 0x201F;
    return is_dash || is_quote || code_point == 0x2022 || code_point == 0x2026 ? WORD_OTHER : WORD_UNKNOWN;
}

/* Moves past the character at *cursor, which may be the end. */
static inline WordClass next_word_class(const char **cursor) {
    static const uint8_t signs[128] = {
        ['.'] = WORD_JOINS_BOTH,   ['\''] = WORD_JOINS_BOTH, [','] = WORD_JOINS_DIGITS,
        [';'] = WORD_JOINS_DIGITS, [':'] = WORD_COLON,       ['_'] = WORD_UNKNOWN,
        ['@'] = WORD_UNKNOWN,
    };
    const uint8_t byte = (uint8_t)(*cursor)[0];
    if (byte >= 0x80)
        return wide_word_class(utf8_next(cursor));
    ++*cursor;
    if ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z')
        return WORD_LETTER;
    if (byte >= '0' && byte <= '9')
        return WORD_DIGIT;
    if (byte == ' ' || byte == '\n' || byte == '\0')
        return WORD_END;
    return signs[byte] ? (WordClass)signs[byte] : WORD_OTHER;
}

/* Adds the words up to the next WORD_END and moves there. False if ICU has to decide. */
static bool add_plain_words(Arena *arena, SegmentList *words, const char *text, Position *at) {
    const char *cursor = text + at->offset_byte;
    WordClass previous = WORD_OTHER;
    Position start = *at;
    for (Position here = *at;; here = (Position){(int32_t)(cursor - text), here.offset_char + 1}) {
        const WordClass current = next_word_class(&cursor);
        if (current == WORD_UNKNOWN)
            return false;
        const bool in_word = previous == WORD_LETTER || previous == WORD_DIGIT;
        if (current == WORD_LETTER || current == WORD_DIGIT) {
            start = in_word ? start : here;
        } else if (in_word) {
            const char *ahead = cursor;
            const bool is_between = current >= WORD_JOINS_DIGITS && next_word_class(&ahead) == previous;
            if (is_between && current == WORD_COLON && previous == WORD_LETTER)
                return false;
            if (is_between &&
                (current == WORD_JOINS_BOTH || (current == WORD_JOINS_DIGITS && previous == WORD_DIGIT)))
                continue;
            LIST_PUSH(arena, words,
                      (Segment){{start.offset_char, here.offset_char}, start.offset_byte, here.offset_byte});
        }
        if (current == WORD_END) {
            *at = here;
            return true;
        }
        previous = current;
    }
}

static void add_icu_words(Arena *arena, SegmentList *words, Breaks *breaks, Position *at) {
    const int32_t end_byte = at->offset_byte + (int32_t)strcspn(breaks->text + at->offset_byte, " \n");
    /* A mark after a space belongs to that space, so ICU must see it. */
    const int32_t back = at->offset_byte > 0;
    breaks_start(breaks, (Position){at->offset_byte - back, at->offset_char - back}, end_byte);
    for (Segment piece; breaks_next(breaks, &piece);)
        if (ubrk_getRuleStatus(breaks->iterator) >= UBRK_WORD_NONE_LIMIT)
            LIST_PUSH(arena, words, piece);
    *at = breaks->position;
}

SegmentList text_words(Arena *arena, const char *text, const char *lang) {
    SegmentList words = {0};
    Breaks breaks = {.kind = UBRK_WORD, .text = text, .lang = lang};
    for (Position at = {0}; text; at.offset_byte++, at.offset_char++) {
        const size_t count = words.count;
        if (!add_plain_words(arena, &words, text, &at)) {
            words.count = count;
            add_icu_words(arena, &words, &breaks, &at);
        }
        if (!text[at.offset_byte])
            break;
    }
    breaks_free(&breaks);
    return words;
}

size_t segments_find(const SegmentList *segments, int32_t offset_char) {
    size_t low = 0, high = segments->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (segments->items[middle].range.end_char <= offset_char)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
