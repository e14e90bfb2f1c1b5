/* Finds sentences: ICU's boundaries, less those after an abbreviation, an initial or a list number. */
#include "assay/base/utf8.h"
#include "icu.h"

#include <stdio.h>
#include <string.h>
#include <unicode/uchar.h>

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS CAPITALS "abcdefghijklmnopqrstuvwxyz"

enum { LONGEST_WORD = 12 };

static const char never_last[] =
    " Mr Mrs Ms Mx Dr Prof St Mt Ft Gen Col Lt Sgt Capt Cpl Maj Adm Cmdr Det Gov Sen"
    " Rep Pres Rev Hon Fr Sr Sra Dra Mme Mlle Hr Sig Dott v vs cf e.g i.e z.B bzw ";
static const char before_number[] =
    " No Nos Nr Fig Vol Art Sec Ch Eq p pp ca approx Jan Feb Mar Apr Jun Jul Aug Sep"
    " Sept Oct Nov Dec ";
static const char maybe_last[] = " Jr Inc Ltd Co Corp Bros Ave Blvd Rd Dept Univ Ph.D ";

static bool is_listed(const char *list, const char *word) {
    char padded[LONGEST_WORD + 3];
    (void)snprintf(padded, sizeof padded, " %s ", word);
    return strstr(list, padded) != NULL;
}

/* "J" and "U.S": capitals with stops between. */
static bool is_initials(const char *word) {
    while (word[0] >= 'A' && word[0] <= 'Z' && word[1] == '.')
        word += 2;
    return word[0] >= 'A' && word[0] <= 'Z' && !word[1];
}

/* A capitalised "The" or "It" is no part of a name. */
static bool opens_sentence(const char *next, const char *lang) {
    char word[LONGEST_WORD + 1] = {0};
    const size_t size = strspn(next, LETTERS);
    if (size > LONGEST_WORD || next[size] == '.' || (uint8_t)next[size] >= 0x80)
        return false;
    for (size_t i = 0; i < size; i++)
        word[i] = (char)(next[i] | 0x20);
    return text_is_stop_word(word, lang);
}

/* Whether the sentence so far, which has no space around it, goes on at `next`. */
static bool continues(const char *text, Segment sentence, const char *next, const char *lang) {
    const char *first = text + sentence.start_byte, *stop = text + sentence.end_byte - 1;
    if (*stop != '.' || !*next || stop + 1 + strspn(stop + 1, " \t") != next)
        return false;
    const char *start = stop;
    while (start > first && stop - start < LONGEST_WORD && strchr(LETTERS DIGITS ".", start[-1]))
        start--;
    if (start == stop || (start > first && (uint8_t)start[-1] >= 0x80))
        return false;
    char word[LONGEST_WORD + 1] = {0};
    memcpy(word, start, (size_t)(stop - start));
    if (start == first && strlen(word) <= 3 && !word[strspn(word, DIGITS)])
        return true;
    if (is_listed(never_last, word) || (is_listed(before_number, word) && strchr(DIGITS, *next)))
        return true;
    return (is_initials(word) || is_listed(maybe_last, word)) && !opens_sentence(next, lang);
}

/* Empty if the piece is all space. */
static Segment trim(const char *text, Segment piece) {
    Segment trimmed = {0};
    const char *cursor = text + piece.start_byte;
    for (int32_t offset_char = piece.range.start_char; offset_char < piece.range.end_char; offset_char++) {
        const int32_t offset_byte = (int32_t)(cursor - text);
        const bool is_plain = *cursor > ' ' && *cursor <= '~';
        if (is_plain)
            cursor++;
        else if (u_isUWhiteSpace((UChar32)utf8_next(&cursor)))
            continue;
        if (trimmed.end_byte == 0)
            trimmed = (Segment){.range.start_char = offset_char, .start_byte = offset_byte};
        trimmed.range.end_char = offset_char + 1;
        trimmed.end_byte = (int32_t)(cursor - text);
    }
    return trimmed;
}

SegmentList text_sentences(Arena *arena, const char *text, const char *lang) {
    SegmentList sentences = {0};
    if (!text)
        return sentences;
    Breaks breaks = {.kind = UBRK_SENTENCE, .text = text, .lang = lang};
    breaks_start(&breaks, (Position){0}, (int32_t)strlen(text));
    for (Segment piece; breaks_next(&breaks, &piece);) {
        piece = trim(text, piece);
        if (piece.end_byte == 0)
            continue;
        Segment *last = sentences.count ? &sentences.items[sentences.count - 1] : NULL;
        if (last && continues(text, *last, text + piece.start_byte, lang)) {
            last->range.end_char = piece.range.end_char;
            last->end_byte = piece.end_byte;
        } else {
            LIST_PUSH(arena, &sentences, piece);
        }
    }
    breaks_free(&breaks);
    return sentences;
}
