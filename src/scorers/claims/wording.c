/* Tells verbs, adverbs and names by their spelling, and copies runs of words with their punctuation. */
#include "wording.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/characters.h"
#include "assay/text/normalize.h"

#include <ctype.h>
#include <string.h>

static const char verbs[] =
    " is are was were has have had does do did can could will would may might must should isn't wasn't "
    "aren't doesn't didn't won became began made wrote took went grew led held left sang taught spent gave "
    "ran rose fought met lost built sold came brought found got drew fell kept paid said saw sent shot stood "
    "struck told spoke chose broke drove flew fled sought threw withdrew oversaw underwent remains continues "
    "holds lives serves plays includes include offers provides says makes becomes owns resides teaches "
    "writes "
    "keeps gives gets sells brings speaks sings contains receives enjoys appears accepts allows takes ";

static size_t gap_start_byte(const Wording *wording, size_t word) {
    return word ? (size_t)wording->words.items[word - 1].end_byte : 0;
}

/* How many quotations and brackets are open after the character. */
static int nest(uint32_t character, bool *is_in_quotes, int depth) {
    if (character == '\n') {
        *is_in_quotes = false;
        return 0;
    }
    if (character == '"')
        *is_in_quotes = !*is_in_quotes;
    if (character == '(' || character == 0x201C || (character == '"' && *is_in_quotes))
        return depth + 1;
    return character == ')' || character == 0x201D || character == '"' ? MAX(depth - 1, 0) : depth;
}

Wording wording_read(Arena *arena, const char *text, const char *lang) {
    Wording wording = {.arena = arena, .text = text, .words = text_words(arena, text, lang)};
    wording.forms = ARENA_NEW(arena, const char *, wording.words.count);
    wording.is_quoted = ARENA_NEW(arena, bool, wording.words.count);
    bool is_in_quotes = false;
    int depth = 0;
    for (size_t i = 0; i < wording.words.count; i++) {
        const Segment word = wording.words.items[i];
        for (const char *at = text + gap_start_byte(&wording, i); at < text + word.start_byte;)
            depth = nest(utf8_next(&at), &is_in_quotes, depth);
        wording.is_quoted[i] = depth > 0;
        wording.forms[i] =
            text_fold(arena, text + word.start_byte, (size_t)(word.end_byte - word.start_byte));
    }
    return wording;
}

bool wording_is(const Wording *wording, size_t word, const char *list) {
    const char *form = word < wording->words.count ? wording->forms[word] : "";
    const size_t size = strlen(form);
    for (const char *at = list + 1; size && (at = strstr(at, form)); at++)
        if (at[-1] == ' ' && at[size] == ' ')
            return true;
    return false;
}

bool wording_is_capital(const Wording *wording, size_t word) {
    const char *at = wording->text + wording->words.items[word].start_byte;
    return string_equal(character_category(utf8_next(&at)), "Lu");
}

bool wording_is_number(const Wording *wording, size_t word) {
    return isdigit((unsigned char)wording->forms[word][0]);
}

bool wording_is_adverb(const Wording *wording, size_t word) {
    return wording_is(wording, word, " also later then now still since often never soon best well once ") ||
           (string_ends(wording->forms[word], "ly") && !wording_is_capital(wording, word) &&
            !wording_is(wording, word, " family assembly rally ally early supply "));
}

bool wording_is_verb(const Wording *wording, size_t word) {
    const char *form = wording->forms[word];
    if (wording->is_quoted[word] || wording_is_capital(wording, word) ||
        wording->text[wording->words.items[word].end_byte] == '-' ||
        (word && wording_is(wording, word - 1, " a an the his their its most to of in for ")))
        return false;
    return wording_is(wording, word, verbs) ||
           (strlen(form) > 3 && string_ends(form, "ed") && !string_ends(form, "eed") &&
            !wording_is(wording, word, " hundred sacred beloved talented renowned skilled "));
}

bool wording_follows(const Wording *wording, size_t word, const char *marks) {
    const size_t end_byte = (size_t)wording->words.items[word].start_byte;
    for (size_t at = gap_start_byte(wording, word); at < end_byte; at++)
        if (strchr(marks, wording->text[at]))
            return true;
    return false;
}

const char *wording_text(const Wording *wording, Run run) {
    const char *start = wording->text + wording->words.items[run.first].start_byte,
               *stop = wording->text + wording->words.items[run.end - 1].end_byte;
    while (start > wording->text && strchr("$\"", start[-1]))
        start--;
    if (start - wording->text >= 3 && string_starts(start - 3, "“"))
        start -= 3;
    stop += strspn(stop, "%+");
    Buffer text = {0};
    buffer_add(&text, start, (size_t)(stop - start));
    /* What the run opens it closes, without the comma or full stop that American usage puts first. */
    bool is_in_quotes = false;
    int depth = 0;
    for (const char *at = start; at < stop;)
        depth = nest(utf8_next(&at), &is_in_quotes, depth);
    for (; depth > 0; depth--) {
        stop += strspn(stop, ",.!?");
        const size_t size = string_starts(stop, "”") ? 3 : *stop == '"' || *stop == ')';
        buffer_add(&text, stop, size);
        stop += size;
    }
    return buffer_finish(&text, wording->arena);
}
