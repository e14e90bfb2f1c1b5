/* Cuts a text into tokens and sentences, and gives equal words one form and related ones one term. */
#include "analysis.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/normalize.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_KEY_BYTES = 48, LONGEST_COMPOUND_BYTES = 40 };

LexicalTerm *analysis_term(Analysis *analysis, const char *stem) {
    const size_t number = map_number(analysis->arena, &analysis->terms, stem, strlen(stem));
    if (number == analysis->term_list.count) {
        LexicalTerm *term = ARENA_NEW(analysis->arena, LexicalTerm, 1);
        *term = (LexicalTerm){.stem = stem, .number = (uint32_t)number};
        LIST_PUSH(analysis->arena, &analysis->term_list, term);
    }
    return analysis->term_list.items[number];
}

LexicalTerm *analysis_compound(const Analysis *analysis, const LexicalToken *first) {
    const char *left = first[0].form->spelling, *right = first[1].form->spelling;
    const size_t left_size = strlen(left), right_size = strlen(right);
    char joined[LONGEST_COMPOUND_BYTES];
    if (left_size + right_size >= sizeof joined || first->quantity || first[1].quantity ||
        first[1].segment.start_byte - first->segment.end_byte > 1)
        return NULL;
    memcpy(joined, left, left_size + 1);
    memcpy(joined + left_size, right, right_size + 1);
    const int64_t *number = map_find(&analysis->forms, joined, left_size + right_size);
    const WordForm *form = number ? analysis->form_list.items[*number] : NULL;
    return form && !form->is_stop ? form->term : NULL;
}

bool token_spells(const LexicalToken *token, const char *spelling) {
    return strcmp(token->form->spelling, spelling) == 0;
}

bool token_followed_by(const Text *text, const LexicalToken *token, const char *marks) {
    if (token + 1 == text->tokens.items + text->tokens.count)
        return false;
    const char *at = text->string + token->segment.end_byte,
               *end = text->string + token[1].segment.start_byte;
    for (; at < end; at++)
        if (*at != ' ' && *at != '*' && *at != *marks++)
            return false;
    return !*marks;
}

static const WordForm *read_form(Analysis *analysis, const char *word, size_t size) {
    Arena *arena = analysis->arena;
    const char *spelling = text_fold(arena, word, size);
    const size_t number = map_number(arena, &analysis->forms, spelling, strlen(spelling));
    if (number == analysis->form_list.count) {
        WordForm *form = ARENA_NEW(arena, WordForm, 1);
        form->spelling = spelling;
        form->is_stop = text_is_stop_word(spelling, analysis->lang);
        form->entry = lexicon_look_up(analysis->is_english ? analysis->lexicon : NULL, arena, spelling);
        /* A stop word shares its term with no content word. */
        const size_t length = strlen(spelling);
        char *apart = form->is_stop ? arena_copy(arena, spelling, length + 1) : NULL;
        if (apart)
            apart[length] = ' ';
        form->term = analysis_term(analysis, apart ? apart : form->entry.stem);
        LIST_PUSH(arena, &analysis->form_list, form);
    }
    return analysis->form_list.items[number];
}

static bool starts_with_capital(const char *word) {
    const uint32_t letter = utf8_next(&word);
    return (letter >= 'A' && letter <= 'Z') || (letter >= 0xC0 && letter <= 0xDE) ||
           (letter >= 0x391 && letter <= 0x3A9) || (letter >= 0x400 && letter <= 0x42F);
}

static void add_token(Analysis *analysis, Text *text, Segment word, bool is_key) {
    const char *start = text->string + word.start_byte;
    const WordForm *form = read_form(analysis, start, (size_t)(word.end_byte - word.start_byte));
    LIST_PUSH(analysis->arena, &text->tokens,
              (LexicalToken){.segment = word,
                             .form = form,
                             .term = form->term,
                             .is_content = !form->is_stop,
                             .is_capital = starts_with_capital(start),
                             .is_key = is_key});
}

/* "OutdoorSeating" and "outdoor_seating" both give two tokens. */
static void add_key(Analysis *analysis, Text *text, Segment word) {
    const unsigned char *bytes = (const unsigned char *)text->string;
    const int32_t shift = word.range.start_char - word.start_byte;
    if (word.range.end_char - word.end_byte != shift) {
        add_token(analysis, text, word, true);
        return;
    }
    for (int32_t start = word.start_byte, at = start; at <= word.end_byte; at++) {
        const bool is_gap = at == word.end_byte || bytes[at] == '_';
        if (!is_gap && !(at > start && isupper(bytes[at]) && islower(bytes[at - 1])))
            continue;
        if (at > start)
            add_token(analysis, text, (Segment){{start + shift, at + shift}, start, at}, true);
        start = at + is_gap;
    }
}

/* To ICU, the numbers in a line of CSV such as "Oat,46,0.8" are one word. */
static bool is_number_list(const char *string, Segment word) {
    const char *start = string + word.start_byte, *end = string + word.end_byte;
    return isdigit((unsigned char)*start) && memchr(start, ',', (size_t)(end - start)) &&
           end - start == word.range.end_char - word.range.start_char &&
           ((start > string && start[-1] == ',') || (*end == ',' && isalpha((unsigned char)end[1])));
}

static void add_numbers(Analysis *analysis, Text *text, Segment word) {
    const int32_t shift = word.range.start_char - word.start_byte;
    for (int32_t start = word.start_byte, at = start; at <= word.end_byte; at++)
        if (at == word.end_byte || text->string[at] == ',') {
            add_token(analysis, text, (Segment){{start + shift, at + shift}, start, at}, false);
            start = at + 1;
        }
}

/* Whether the word is in a few words that open a line or a JSON member, and that a colon ends. */
static bool is_in_key(const char *string, Segment word) {
    const char *end = string + word.end_byte, *start = string + word.start_byte;
    int spaces = 0;
    for (; (isalpha((unsigned char)*end) || *end == ' ' || *end == '-') && spaces < 3 &&
           end - start < LONGEST_KEY_BYTES;
         end++)
        spaces += *end == ' ';
    const bool is_quoted = *end == '"' || *end == '\'';
    if (end[is_quoted] != ':' || isdigit((unsigned char)*start))
        return false;
    for (; start > string && (isalpha((unsigned char)start[-1]) || strchr(" -", start[-1])) &&
           end - start < LONGEST_KEY_BYTES;
         start--)
        spaces += start[-1] == ' ' && start - 1 > string && isalpha((unsigned char)start[-2]);
    if (spaces > 2)
        return false;
    return is_quoted ? start > string && start[-1] == *end : start == string || strchr("\n{", start[-1]);
}

/* After a colon, or in a table's cell, a capital shows no name. */
static bool opens_part(const Text *text, const LexicalToken *token) {
    const size_t size = (size_t)(token->segment.start_byte - token[-1].segment.end_byte);
    const char *gap = text->string + token[-1].segment.end_byte;
    return memchr(gap, ':', size) || memchr(gap, '|', size);
}

/* Gives each word of the output its claim. A word that only joins two clauses goes with the second. */
static void find_claims(const Analysis *analysis, Text *text) {
    LexicalToken *token = text->tokens.items, *end = token + text->tokens.count;
    for (size_t i = 0; i < analysis->assertions.count; i++) {
        const Assertion *assertion = &analysis->assertions.items[i];
        for (size_t k = 0; k < assertion->clauses.count; k++) {
            const AssertionClause *clause = &assertion->clauses.items[k];
            const CleanText *clean = &clause->clean;
            for (int32_t at = 0; token < end && token->segment.range.start_char < clause->range.end_char;
                 token++) {
                const Range range = token->segment.range;
                while (at < clean->length_char && clean->origins_char[at] < range.start_char)
                    at++;
                const bool joins = k && assertion->kind != ASSERTION_ROW && token + 1 < end &&
                                   range_holds(token[1].segment.range, clause->range.start_char) &&
                                   token->form->entry.classes;
                if (joins || (at < clean->length_char && range_holds(range, clean->origins_char[at])))
                    token->claim = clause;
            }
        }
    }
}

/* The stretches of the output that are one claim, or lie between two. Only their ends are set. */
static SegmentList claims_as_sentences(const Analysis *analysis) {
    SegmentList sentences = {0};
    for (size_t i = 0; i < analysis->assertions.count; i++) {
        const Range range = analysis->assertions.items[i].range;
        LIST_PUSH(analysis->arena, &sentences, (Segment){.range.end_char = range.start_char});
        LIST_PUSH(analysis->arena, &sentences, (Segment){.range.end_char = range.end_char});
    }
    return sentences;
}

/* Of a number that opens a sentence. One with a sign before it, as in "$50.", is an amount, and one that
 * follows a question and ends its line is the answer. */
static bool numbers_item(const Text *text, const LexicalToken *token) {
    const char *start = text->string + token->segment.start_byte,
               *end = text->string + token->segment.end_byte;
    if (*end != '.' && *end != ')')
        return false;
    const size_t before = (size_t)(start - text->string);
    static const char *const signs[] = {"$", "€", "£", "¥", "₹"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (before >= strlen(signs[i]) && string_starts(start - strlen(signs[i]), signs[i]))
            return false;
    return !(before >= 2 && string_starts(start - 2, "? ") && (!end[1] || end[1] == '\n'));
}

static void cut_sentences(Analysis *analysis, Text *text) {
    const bool is_output = text == &analysis->output;
    const SegmentList sentences = is_output ? claims_as_sentences(analysis)
                                            : text_sentences(analysis->arena, text->string, analysis->lang);
    const bool capitalises_nouns = analysis->lang && string_starts(analysis->lang, "de");
    for (size_t i = 0, at = 0, previous = SIZE_MAX, first = 0; i < text->tokens.count; i++) {
        LexicalToken *token = &text->tokens.items[i];
        while (at < sentences.count && sentences.items[at].range.end_char <= token->segment.range.start_char)
            at++;
        const bool opens_member = token->is_key && i && !token[-1].is_key;
        if (at != previous || i - first == SENTENCE_WORDS || opens_member) {
            first = i;
            LIST_PUSH(analysis->arena, &text->sentences, (TokenSpan){i, i});
        }
        const bool is_small =
            isdigit((unsigned char)token->form->spelling[0]) && strlen(token->form->spelling) < 3;
        const bool cites = i > first && token[-1].is_label && (!is_output || token[-1].claim) &&
                           token_followed_by(text, token - 1, ",");
        const bool follows_label = i > first + 1 && token[-2].is_label && token_spells(token - 1, "and");
        const bool is_numbered = i > first && token_followed_by(text, token - 1, "") &&
                                 string_starts(token[-1].form->spelling, "passage");
        const bool is_step = i > first && token_spells(token - 1, "step");
        token->is_label = is_small && (cites || follows_label || is_numbered || is_step ||
                                       (!is_output && i == first && numbers_item(text, token)));
        token->is_label |= is_output && !token->claim;
        token->is_content &= !token->is_label;
        token->is_name = token->is_capital && token->is_content && i > first && !token[-1].is_label &&
                         !token->is_key && !capitalises_nouns && !(is_output && opens_part(text, token));
        token->sentence = text->sentences.count - 1;
        text->sentences.items[token->sentence].end++;
        previous = at;
    }
}

void tokens_read(Analysis *analysis, const char *string, Text *text) {
    *text = (Text){.string = string_or(string, "")};
    const SegmentList words = text_words(analysis->arena, text->string, analysis->lang);
    text->tokens.capacity = words.count + words.count / 8;
    text->tokens.items = ARENA_NEW(analysis->arena, LexicalToken, text->tokens.capacity);
    const bool has_keys = text == &analysis->source && strchr(text->string, ':');
    for (size_t i = 0; i < words.count; i++)
        if (has_keys && is_in_key(text->string, words.items[i]))
            add_key(analysis, text, words.items[i]);
        else if (text == &analysis->source && is_number_list(text->string, words.items[i]))
            add_numbers(analysis, text, words.items[i]);
        else
            add_token(analysis, text, words.items[i], false);
    if (text == &analysis->output)
        find_claims(analysis, text);
    cut_sentences(analysis, text);
}
