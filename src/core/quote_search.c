/* Exact, loose and approximate search for a quote. */
#include "quote_search.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/normalize.h"

#include <ctype.h>
#include <string.h>

/* A near match may differ in one letter of five. A shorter quote would be near to too much. */
enum { LETTERS_PER_EDIT = 5, NEAR_LEAST_LETTERS = 10, NEAR_MOST_CELLS = 200 * 1000 * 1000 };

static bool is_ignored(uint32_t code) {
    return code <= ' ' || (code < 0x80 && strchr("\"'`*", (int)code)) || code == 0xAB || code == 0xBB ||
           (code >= 0x2018 && code <= 0x201F) || (code >= 0x300C && code <= 0x300F);
}

static void add_letter(Arena *arena, FoldedLetters *letters, uint32_t code, Range range) {
    const bool is_dash = (code >= 0x2010 && code <= 0x2015) || code == 0x2212;
    if (!is_ignored(code))
        LIST_PUSH(arena, letters, (FoldedLetter){is_dash ? '-' : code, range});
}

/* A cluster is folded whole, so that an accent matches whether or not it is a character of its own. */
static FoldedLetters letters_of(Arena *arena, const char *text) {
    FoldedLetters letters = {0};
    const SegmentList clusters = text_clusters(arena, text);
    for (size_t i = 0; i < clusters.count; i++) {
        const Segment cluster = clusters.items[i];
        const char *start = text + cluster.start_byte;
        const size_t size = (size_t)(cluster.end_byte - cluster.start_byte);
        if (size == 1)
            add_letter(arena, &letters, (uint32_t)tolower((unsigned char)*start), cluster.range);
        for (const char *folded = size == 1 ? "" : text_fold(arena, start, size); *folded;)
            add_letter(arena, &letters, utf8_next(&folded), cluster.range);
    }
    return letters;
}

Haystack haystack_of(Arena *arena, const char *text, const char *lang) {
    return (Haystack){text, letters_of(arena, text), text_words(arena, text, lang)};
}

/* The range grown to the ends of the words that it cuts. */
static Range whole_words(const Haystack *haystack, Range range) {
    const SegmentList *words = &haystack->words;
    const size_t first = segments_find(words, range.start_char),
                 last = segments_find(words, range.end_char - 1);
    if (first < words->count)
        range.start_char = MIN(range.start_char, words->items[first].range.start_char);
    if (last < words->count && range_holds(words->items[last].range, range.end_char - 1))
        range.end_char = words->items[last].range.end_char;
    return range;
}

static void add_place(Arena *arena, const Haystack *haystack, Range range, bool needs_whole,
                      RangeList *places) {
    const bool is_free = places->count == 0 || places->items[places->count - 1].end_char <= range.start_char;
    if (is_free && (!needs_whole || range_equal(whole_words(haystack, range), range)))
        LIST_PUSH(arena, places, range);
}

static Range range_of_letters(const Haystack *haystack, size_t start, size_t end) {
    return (Range){haystack->letters.items[start].range.start_char,
                   haystack->letters.items[end - 1].range.end_char};
}

static bool find_exact(Arena *arena, const Haystack *haystack, const char *quote, bool needs_whole,
                       RangeList *places) {
    const int32_t length_char = text_length_char(quote);
    const char *last = haystack->text;
    int32_t start_char = 0;
    for (const char *each = strstr(last, quote); each; last = each, each = strstr(each + 1, quote)) {
        start_char += text_char_of_byte(last, (size_t)(each - last));
        add_place(arena, haystack, (Range){start_char, start_char + length_char}, needs_whole, places);
    }
    return places->count > 0;
}

static bool find_loose(Arena *arena, const Haystack *haystack, const FoldedLetters *quote, bool needs_whole,
                       RangeList *places) {
    for (size_t start = 0; quote->count && start + quote->count <= haystack->letters.count; start++) {
        size_t same = 0;
        while (same < quote->count && haystack->letters.items[start + same].code == quote->items[same].code)
            same++;
        if (same == quote->count)
            add_place(arena, haystack, range_of_letters(haystack, start, start + same), needs_whole, places);
    }
    return places->count > 0;
}

/* The fewest edits between a start of the quote and a stretch of the text, and where that stretch starts. */
typedef struct {
    size_t edits, start;
} Cell;

/* A tie goes to the shorter stretch, which takes in no word by one chance letter. */
static Cell cheaper(Cell a, Cell b) {
    return b.edits < a.edits || (b.edits == a.edits && b.start > a.start) ? b : a;
}

/* Sellers' algorithm: edit distance where the match may start anywhere. */
static bool find_near(Arena *arena, const Haystack *haystack, const FoldedLetters *quote, RangeList *places) {
    const FoldedLetters *text = &haystack->letters;
    if (quote->count < NEAR_LEAST_LETTERS || text->count > NEAR_MOST_CELLS / quote->count)
        return false;
    Cell *column = ARENA_NEW(arena, Cell, quote->count + 1);
    for (size_t i = 0; i <= quote->count; i++)
        column[i] = (Cell){i, 0};
    size_t fewest = quote->count / LETTERS_PER_EDIT;
    for (size_t end = 1; end <= text->count; end++) {
        Cell diagonal = column[0];
        column[0] = (Cell){0, end};
        for (size_t i = 1; i <= quote->count; i++) {
            diagonal.edits += quote->items[i - 1].code != text->items[end - 1].code;
            Cell gap = cheaper(column[i], column[i - 1]);
            gap.edits++;
            const Cell best = cheaper(diagonal, gap);
            diagonal = column[i];
            column[i] = best;
        }
        const Cell match = column[quote->count];
        if (match.edits > fewest)
            continue;
        places->count = match.edits < fewest ? 0 : places->count;
        fewest = match.edits;
        add_place(arena, haystack, whole_words(haystack, range_of_letters(haystack, match.start, end)), false,
                  places);
    }
    return places->count > 0;
}

/* Detectors end a quote with a full stop of their own, or put dots where they cut it. */
static FoldedLetters without_end_marks(FoldedLetters letters) {
    while (letters.count && letters.items[0].code == '.') {
        letters.items++;
        letters.count--;
    }
    while (letters.count &&
           (letters.items[letters.count - 1].code == '.' || letters.items[letters.count - 1].code == ',' ||
            letters.items[letters.count - 1].code == 0x3002))
        letters.count--;
    return letters;
}

QuoteMatch haystack_find(Arena *arena, const Haystack *haystack, const char *quote, RangeList *places) {
    *places = (RangeList){0};
    quote = string_trim(arena, quote);
    const FoldedLetters letters = letters_of(arena, quote), bare = without_end_marks(letters);
    for (int needs_whole = 1; *quote && needs_whole >= 0; needs_whole--) {
        if (find_exact(arena, haystack, quote, needs_whole, places))
            return MATCH_EXACT;
        /* Without its spaces, a short quote could be found across the middles of two words. */
        if ((needs_whole || bare.count >= NEAR_LEAST_LETTERS) &&
            (find_loose(arena, haystack, &letters, needs_whole, places) ||
             find_loose(arena, haystack, &bare, needs_whole, places)))
            return MATCH_LOOSE;
    }
    return find_near(arena, haystack, &bare, places) ? MATCH_NEAR : MATCH_NONE;
}

bool haystack_has(Arena *arena, const Haystack *haystack, const char *phrase) {
    const FoldedLetters letters = letters_of(arena, phrase);
    return find_loose(arena, haystack, &letters, true, &(RangeList){0});
}
