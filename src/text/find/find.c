/* Finds a phrase in a text. Each letter is folded apart, so that what it becomes knows where it came from. */
#include "assay/text/find.h"

#include "assay/base/utf8.h"
#include "assay/text/normalize.h"
#include "folding.h"

#include <string.h>

enum { CACHE_BITS = 12 };

typedef enum {
    FOLDED_SPACE,
    FOLDED_SIGN,
    FOLDED_ALONE, /* a letter with a word's end on both sides, as in Chinese, or from a sign such as ™ */
    FOLDED_JOINED
} FoldedKind;

typedef struct {
    uint32_t code_point : 24, kind : 8;
    Range origin;
} FoldedLetter;

struct FoldedText {
    LIST(FoldedLetter) letters;
};

/* Folding is slow, and a text has few different letters. */
typedef struct {
    uint64_t bytes;
    const char *folded;
} CachedFold;

static FoldedKind kind_of(uint32_t code_point, bool is_from_sign) {
    if (U_GET_GC_MASK((UChar32)code_point) & TOKEN_MASK)
        return is_from_sign || folding_is_unspaced((UChar32)code_point) ? FOLDED_ALONE : FOLDED_JOINED;
    return u_isUWhiteSpace((UChar32)code_point) ? FOLDED_SPACE : FOLDED_SIGN;
}

/* Passes what folds together with the character before: marks, joiners and the rest of a Hangul syllable. */
static const char *pass_marks(const char *at, int32_t *at_char) {
    for (const char *next = at; (uint8_t)*at >= 0x80; at = next, ++*at_char) {
        const UChar32 code_point = (UChar32)utf8_next(&next);
        if (!(U_GET_GC_MASK(code_point) & (MARK_MASK | U_GC_CF_MASK)) &&
            unorm2_hasBoundaryBefore(folding_form(), code_point))
            break;
    }
    return at;
}

static const char *fold_letter(Arena *arena, CachedFold *cache, const char *letter, size_t size) {
    uint64_t bytes = 0;
    if (size > sizeof bytes)
        return text_fold(arena, letter, size);
    memcpy(&bytes, letter, size);
    CachedFold *slot = &cache[bytes * 0x9E3779B97F4A7C15U >> (64 - CACHE_BITS)];
    if (slot->bytes != bytes)
        *slot = (CachedFold){bytes, text_fold(arena, letter, size)};
    return slot->folded;
}

const FoldedText *text_prepare_find(Arena *arena, const char *text) {
    FoldedText *prepared = ARENA_NEW(arena, FoldedText, 1);
    prepared->letters.capacity = (size_t)text_length_char(text) * 17 / 16 + 1;
    prepared->letters.items = ARENA_NEW(arena, FoldedLetter, prepared->letters.capacity);
    Arena scratch = {0};
    CachedFold *cache = ARENA_NEW(&scratch, CachedFold, (size_t)1 << CACHE_BITS);
    int32_t at_char = 0;
    for (const char *at = text; at && *at;) {
        const char *start = at;
        const int32_t start_char = at_char++;
        const UChar32 first = (UChar32)utf8_next(&at);
        at = pass_marks(at, &at_char);
        const bool is_sign = U_GET_GC_MASK(first) & U_GC_S_MASK;
        for (const char *folded = fold_letter(&scratch, cache, start, (size_t)(at - start)); *folded;) {
            const uint32_t code_point = utf8_next(&folded);
            LIST_PUSH(
                arena, &prepared->letters,
                (FoldedLetter){code_point & 0xFFFFFF, kind_of(code_point, is_sign), {start_char, at_char}});
        }
    }
    arena_free(&scratch);
    return prepared;
}

/* A run of letters, from `first` up to and without `end`. */
typedef struct {
    const FoldedLetter *first, *end;
} LetterRun;

static bool is_in_word(const FoldedLetter *letter) {
    return letter->kind >= FOLDED_ALONE;
}

static bool is_one_of(const FoldedLetter *letter, const char *signs) {
    for (const char *at = signs; *at;)
        if (utf8_next(&at) == letter->code_point)
            return true;
    return false;
}

static bool is_digit(const FoldedLetter *letter) {
    return letter->code_point >= '0' && letter->code_point <= '9';
}

/* A phrase, without the spaces and sentence punctuation at its ends; and in it, from its first word to its
 * last. One of signs alone has no words, and keeps its punctuation. */
typedef struct {
    LetterRun all, words;
} Pattern;

static Pattern read_pattern(const FoldedText *phrase) {
    LetterRun all = {phrase->letters.items, phrase->letters.items + phrase->letters.count}, words = all;
    while (words.first < words.end && !is_in_word(words.first))
        words.first++;
    while (words.first < words.end && !is_in_word(words.end - 1))
        words.end--;
    const char *loose = words.first < words.end ? ".,;:!?\"'“”„«»¿¡。、「」،؛؟۔।*_`" : "";
    while (all.first < all.end && (all.first->kind == FOLDED_SPACE || is_one_of(all.first, loose)))
        all.first++;
    while (all.first < all.end && (all.end[-1].kind == FOLDED_SPACE || is_one_of(all.end - 1, loose)))
        all.end--;
    return (Pattern){all, words};
}

/* What may stand between two letters of the phrase: emphasis, but not as in 2*3, and the line break that
 * wraps a script without spaces. */
static bool is_passed_over(const FoldedLetter *letter, const FoldedLetter *wanted) {
    if (letter->kind == FOLDED_SPACE)
        return is_one_of(letter, "\r\n") && wanted->kind == FOLDED_ALONE && wanted[-1].kind == FOLDED_ALONE;
    return letter->kind == FOLDED_SIGN && is_one_of(letter, "*`~") &&
           !(is_digit(wanted) && is_digit(wanted - 1));
}

/* The end of the match that starts at the text's first letter, or NULL. */
static const FoldedLetter *match_at(LetterRun text, const Pattern *pattern) {
    const FoldedLetter *at = text.first;
    for (const FoldedLetter *wanted = pattern->all.first; wanted < pattern->all.end;) {
        if (!is_in_word(wanted) && wanted > pattern->words.first && wanted < pattern->words.end) {
            if (at == text.end || is_in_word(at))
                return NULL;
            while (!is_in_word(wanted))
                wanted++;
            while (at < text.end && !is_in_word(at))
                at++;
        }
        while (at > text.first && at < text.end && at->code_point != wanted->code_point &&
               is_passed_over(at, wanted))
            at++;
        if (at == text.end || at->code_point != wanted->code_point)
            return NULL;
        at++, wanted++;
    }
    return at;
}

/* Whether the letter goes on with the word of the one before. */
static bool continues_word(LetterRun text, const FoldedLetter *letter) {
    return letter > text.first && letter < text.end && letter->kind == FOLDED_JOINED &&
           letter[-1].kind == FOLDED_JOINED;
}

static Range origin_of(LetterRun run) {
    return (Range){run.first->origin.start_char, run.end[-1].origin.end_char};
}

/* `last` is that of the match before, so that a long word with many matches is walked once. */
static LetterRun widen(LetterRun text, LetterRun run, LetterRun last) {
    const bool is_in_last = last.end && run.first < last.end;
    run.first = is_in_last && continues_word(text, run.first) ? last.first : run.first;
    run.end = is_in_last ? MAX(run.end, last.end) : run.end;
    while (continues_word(text, run.first))
        run.first--;
    while (continues_word(text, run.end))
        run.end++;
    return run;
}

TextMatches text_find(Arena *arena, const FoldedText *text, const FoldedText *phrase, bool whole_words) {
    const LetterRun all = {text->letters.items, text->letters.items + text->letters.count};
    const Pattern pattern = read_pattern(phrase);
    TextMatches matches = {0};
    LetterRun words = {0};
    int32_t done_char = 0;
    for (const FoldedLetter *at = all.first; at < all.end && pattern.all.first < pattern.all.end; at++) {
        if (at->code_point != pattern.all.first->code_point || at->origin.start_char < done_char ||
            (whole_words && continues_word(all, at)))
            continue;
        const LetterRun run = {at, match_at((LetterRun){at, all.end}, &pattern)};
        if (!run.end || (whole_words && continues_word(all, run.end)))
            continue;
        words = widen(all, run, words);
        LIST_PUSH(arena, &matches, (TextMatch){origin_of(run), origin_of(words)});
        done_char = origin_of(run).end_char;
    }
    return matches;
}
