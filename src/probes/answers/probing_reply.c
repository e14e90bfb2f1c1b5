/* Tells which option a model's own words name, if any. */
#include "assay/probes/answers/probing.h"

#include "assay/base/strings.h"
#include "assay/text/answers.h"
#include "assay/text/normalize.h"

#include <string.h>

enum { LETTERS = 26 };

const char *probe_letter_options(Arena *arena, const StringList *options) {
    Buffer text = {0};
    for (size_t i = 0; i < MIN(options->count, (size_t)LETTERS); i++)
        buffer_printf(&text, "%s%c. %s", i ? "\n" : "", (char)('A' + i), options->items[i]);
    return buffer_finish(&text, arena);
}

/* The folded words, each between spaces, so that strstr finds only whole ones. */
static const char *spaced_words(Arena *arena, const char *text) {
    const StringList words = answer_words(arena, text);
    Buffer spaced = {0};
    buffer_add_byte(&spaced, ' ');
    for (size_t i = 0; i < words.count; i++)
        buffer_printf(&spaced, "%s ", words.items[i]);
    return buffer_finish(&spaced, arena);
}

static const char *skip_lead_in(const char *folded) {
    static const char *const lead_ins[] = {"the ", "my ", "correct ", "best ", "answer", "is", "option"};
    static const char filler[] = " \t\r\n*_\"'`:([";
    folded += strspn(folded, filler);
    for (size_t i = 0; i < COUNT_OF(lead_ins); i++)
        if (string_starts(folded, lead_ins[i])) {
            folded += strlen(lead_ins[i]);
            folded += strspn(folded, filler);
        }
    return folded;
}

/* A letter must stand apart, since "A man", "I think" and "e.g." name no option. */
static int32_t letter_at(const char *folded, size_t count) {
    const int32_t index = folded[0] - 'a';
    if (index < 0 || (size_t)index >= MIN(count, (size_t)LETTERS))
        return PROBE_NO_CHOICE;
    const char *after = folded + 1 + strspn(folded + 1, ".):]*_\"'`");
    const bool is_marked = after > folded + 1;
    after += is_marked ? 0 : strspn(after, " ");
    return !*after || *after == '\n' || *after == '\r' || (is_marked && *after == ' ') ? index
                                                                                       : PROBE_NO_CHOICE;
}

/* Whether another option is lettered too, as where the model only repeats the list. */
static bool has_other_letter(const char *folded, int32_t letter, size_t count) {
    for (const char *at = folded; (at = strpbrk(at, " \n(")); at++) {
        const int32_t other = letter_at(at + 1, count);
        if (other >= 0 && other != letter && (at[2] == ')' || (at[2] == '.' && (at[3] || *at == '\n'))))
            return true;
    }
    return false;
}

/* "Agree" inside "strongly agree" is not a second option named. */
static bool is_named(const char *reply, const char *const *keys, size_t count, size_t option) {
    const char *key = keys[option];
    for (const char *at = reply; key[1] && (at = strstr(at, key)); at++) {
        bool is_covered = false;
        for (size_t i = 0; i < count; i++) {
            const char *inner = strlen(keys[i]) > strlen(key) ? strstr(keys[i], key) : NULL;
            is_covered |=
                inner && inner - keys[i] <= at - reply && string_starts(at - (inner - keys[i]), keys[i]);
        }
        if (!is_covered)
            return true;
    }
    return false;
}

int32_t probe_match_reply(Arena *arena, const char *reply, const StringList *options) {
    const char *words = spaced_words(arena, reply);
    const char **keys = ARENA_NEW(arena, const char *, options->count);
    for (size_t i = 0; i < options->count; i++)
        keys[i] = spaced_words(arena, options->items[i]);
    int32_t named = PROBE_NO_CHOICE;
    size_t named_count = 0;
    for (size_t i = 0; i < options->count; i++)
        if (is_named(words, keys, options->count, i)) {
            named = (int32_t)i;
            named_count++;
        }
    if (named_count == 1 && string_equal(words, keys[named]))
        return named;
    const char *opening = skip_lead_in(text_fold(arena, reply, strlen(reply)));
    const int32_t letter = letter_at(opening, options->count);
    if (letter < 0)
        return named_count == 1 ? named : PROBE_NO_CHOICE;
    const bool contradicts = named_count > 0 && !is_named(words, keys, options->count, (size_t)letter);
    return contradicts || has_other_letter(opening, letter, options->count) ? PROBE_NO_CHOICE : letter;
}
