/* The text around a ranking: where candidates differ, and a rater's reasons in the numbers shown. */
#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/tasks/ranking.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"

#include <string.h>
#include <strings.h>

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_alphanumeric(char byte) {
    return is_digit(byte) || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/* Past the word, in any case, or NULL if the text does not start with it. */
static const char *skip_word(const char *text, const char *word) {
    return strncasecmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

/* A candidate's number on its own, and no part of 1961, 2.5, 3,000, 2nd or 3%. */
static bool is_number(const char *text, int count) {
    if (*text < '1' || *text > '0' + count || is_alphanumeric(text[1]) || text[1] == '%')
        return false;
    return !(text[1] == '.' && is_digit(text[2])) &&
           !(text[1] == ',' && is_digit(text[2]) && is_digit(text[3]));
}

/* The number that follows this one in a list, or NULL. After "Answer 1," a number is as likely to start a
 * clause, so a bare comma joins only in the plural or when the list goes on. */
static const char *next_number(const char *number, int count, bool is_plural) {
    static const char *const joints[] = {"and", "or", "vs.", "vs", "&", "/", ">=", ">", "<", "=", "≈"};
    const bool has_comma = number[1] == ',';
    const char *at = number + 1 + has_comma, *joined = NULL;
    at += strspn(at, " ");
    for (size_t i = 0; !joined && i < COUNT_OF(joints); i++)
        joined = skip_word(at, joints[i]);
    at = joined ? joined + strspn(joined, " #") : at;
    if (!is_number(at, count) || (!joined && !has_comma))
        return NULL;
    return joined || is_plural || (at[1] == ',' || string_starts(at + 1, " and ")) ? at : NULL;
}

/* In "the golden answer 3", the number is the reference itself. */
static bool follows_reference(const char *text, const char *at) {
    static const char *const words[] = {"golden ", "gold ", "reference "};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if ((size_t)(at - text) >= strlen(words[i]) && skip_word(at - strlen(words[i]), words[i]))
            return true;
    return false;
}

const char *showing_renumber(Arena *arena, const Showing *showing, const char *text) {
    char digit_of[RANKING_MOST] = {0};
    for (int i = 0; i < showing->count; i++)
        digit_of[showing->candidate[i]] = (char)('1' + i);
    char *copy = arena_printf(arena, "%s", text);
    for (const char *at = text; *at; at++) {
        const char *number = at > text && is_alphanumeric(at[-1]) ? NULL : skip_word(at, "answer");
        if (!number || follows_reference(text, at))
            continue;
        const bool is_plural = *number == 's' || *number == 'S';
        number += is_plural;
        number += strspn(number, " #");
        for (; number && is_number(number, showing->count);
             number = next_number(number, showing->count, is_plural))
            copy[number - text] = digit_of[*number - '1'];
    }
    return copy;
}

typedef struct {
    SegmentList segments;
    StringList folded;
    Map known;
} Vocabulary;

static Vocabulary read_words(Arena *arena, const char *text, const char *lang) {
    Vocabulary words = {.segments = text_words(arena, text, lang)};
    for (size_t i = 0; i < words.segments.count; i++) {
        const Segment *word = &words.segments.items[i];
        const char *folded =
            text_fold(arena, text + word->start_byte, (size_t)(word->end_byte - word->start_byte));
        LIST_PUSH(arena, &words.folded, folded);
        *map_put_string(arena, &words.known, folded) = 1;
    }
    return words;
}

static bool has_word(const Vocabulary *words, const char *folded) {
    return map_find(&words->known, folded, strlen(folded)) != NULL;
}

static bool all_have_word(const Vocabulary *candidates, size_t count, const char *folded) {
    size_t having = 0;
    while (having < count && has_word(&candidates[having], folded))
        having++;
    return having == count;
}

RangeList *ranking_differences(Arena *arena, const Item *item) {
    const size_t count = item->candidates.count;
    const Vocabulary asked = read_words(arena, string_or(item->question, ""), item->lang);
    Vocabulary *candidates = ARENA_NEW(arena, Vocabulary, count);
    RangeList *differences = ARENA_NEW(arena, RangeList, count);
    for (size_t i = 0; i < count; i++)
        candidates[i] = read_words(arena, string_or(item->candidates.items[i].text, ""), item->lang);
    for (size_t i = 0; i < count; i++) {
        const StringList *words = &candidates[i].folded;
        size_t shared = 0;
        for (size_t j = 0; j < words->count; j++)
            shared += all_have_word(candidates, count, words->items[j]);
        /* Between near twins a "not" is the whole difference; between strangers, small words are noise. */
        const bool is_twin = 2 * shared >= words->count;
        for (size_t j = 0; j < words->count; j++) {
            const char *word = words->items[j];
            const bool is_telling = !has_word(&asked, word) && !text_is_stop_word(word, item->lang);
            if ((is_twin || is_telling || words->count == 1) && !all_have_word(candidates, count, word))
                LIST_PUSH(arena, &differences[i], candidates[i].segments.items[j].range);
        }
    }
    return differences;
}
