/* Cuts short answers into tokens, and measures their overlap with references. */
#include "assay/text/answers.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"

#include <string.h>

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static const char *strip_punctuation(Arena *arena, const char *text) {
    char *bare = arena_string(arena, text), *end = bare;
    for (const char *at = text; *at; at++)
        if (!strchr("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", *at) ||
            (*at == '.' && at > text && is_digit(at[-1]) && is_digit(at[1])))
            *end++ = *at;
    *end = '\0';
    return bare;
}

static StringList answer_tokens(Arena *arena, const char *text) {
    const char *bare = strip_punctuation(arena, text_fold(arena, text, strlen(text)));
    const SegmentList words = text_words(arena, bare, NULL);
    StringList tokens = {0}, articles = {0};
    for (size_t i = 0; i < words.count; i++) {
        const Segment *word = &words.items[i];
        const char *token =
            arena_copy(arena, bare + word->start_byte, (size_t)(word->end_byte - word->start_byte));
        const bool is_article =
            string_equal(token, "a") || string_equal(token, "an") || string_equal(token, "the");
        StringList *list = is_article ? &articles : &tokens;
        LIST_PUSH(arena, list, token);
    }
    return tokens.count ? tokens : articles;
}

static double best_f1(Arena *arena, StringList (*cut)(Arena *, const char *), const char *text,
                      const StringList *references) {
    const StringList given = cut(arena, text);
    double best = 0;
    for (size_t i = 0; i < references->count; i++) {
        const StringList wanted = cut(arena, references->items[i]);
        Map unmatched = {0};
        double shared = 0;
        for (size_t j = 0; j < wanted.count; j++)
            ++*map_put_string(arena, &unmatched, wanted.items[j]);
        for (size_t j = 0; j < given.count; j++) {
            int64_t *left = map_find_string(&unmatched, given.items[j]);
            shared += left && (*left)-- > 0;
        }
        if (shared > 0)
            best = MAX(best, 2 * shared / (double)(given.count + wanted.count));
    }
    return best;
}

double answer_f1(Arena *arena, const char *text, const StringList *references) {
    return best_f1(arena, answer_tokens, text, references);
}

double answer_terms_f1(Arena *arena, const char *text, const StringList *references) {
    return best_f1(arena, answer_terms, text, references);
}
