/* Reads a short answer as the terms that make its meaning, and finds a reference among them. */
#include "assay/text/answers.h"

#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"

#include <string.h>

#define DIGITS "0123456789"

typedef struct {
    const char *text;
    bool is_article;
    bool runs_on; /* only a space parts it from the next term */
} AnswerTerm;
typedef LIST(AnswerTerm) AnswerTerms;

typedef struct {
    Arena *arena;
    Buffer pending; /* not yet cut into words */
    AnswerTerms terms;
} TermReader;

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

static bool is_in_word(char byte) {
    return is_letter(byte) || is_digit(byte) || (uint8_t)byte > 0x7F;
}

static bool is_among(const char *word, const char *spaced) {
    const size_t size = strlen(word);
    for (const char *at = spaced; size && (at = strstr(at, word)); at++)
        if (at[-1] == ' ' && at[size] == ' ')
            return true;
    return false;
}

/* A capital A inside a sentence is the letter, which a comma after it still shows once the case is folded. */
static const char *fold_answer(Arena *arena, const char *text) {
    Buffer marked = {0};
    for (const char *at = text; *at; at++) {
        buffer_add_byte(&marked, *at);
        if (*at == 'A' && at[1] == ' ' && at - text > 1 && at[-1] == ' ' && is_in_word(at[-2]))
            buffer_add_byte(&marked, ',');
    }
    const char *folded = text_fold(arena, buffer_string(&marked), marked.size);
    buffer_free(&marked);
    static const char *const plain[][2] = {{"−", "-"}, {"–", "-"}, {"‐", "-"}, {"♯", "#"}, {"⁄", "/"},
                                           {"€", "$"}, {"£", "$"}, {"¥", "$"}, {"₹", "$"}};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        folded = string_replace(arena, folded, plain[i][0], plain[i][1]);
    return folded;
}

static void cut_pending(TermReader *reader, bool term_follows) {
    const char *text = buffer_string(&reader->pending);
    const SegmentList words = text_words(reader->arena, text, NULL);
    for (size_t i = 0; i < words.count; i++) {
        const Segment word = words.items[i];
        const bool is_last = i + 1 == words.count;
        const size_t next_byte = is_last ? reader->pending.size : (size_t)words.items[i + 1].start_byte;
        const size_t gap = next_byte - (size_t)word.end_byte;
        const AnswerTerm term = {
            arena_copy(reader->arena, text + word.start_byte, (size_t)(word.end_byte - word.start_byte)),
            .runs_on = gap && strspn(text + word.end_byte, " ") == gap && (!is_last || term_follows)};
        LIST_PUSH(reader->arena, &reader->terms, term);
    }
    buffer_set_size(&reader->pending, 0);
}

/* Gives the end of the number that starts here, and adds it in one spelling: "-1200.5" for "-$1,200.50". */
static const char *read_number(TermReader *reader, const char *at) {
    Buffer number = {0};
    if (*at == '-')
        buffer_add_byte(&number, *at++);
    at += *at == '$';
    if (*at == '.')
        buffer_add_byte(&number, '0');
    size_t separators = 0;
    bool has_fraction = false;
    for (; is_digit(*at) || (*at && strchr(".,:/", *at) && is_digit(at[1])); at++) {
        const size_t digits = strspn(at + 1, DIGITS);
        if (*at == ',' && digits > 3)
            break;
        /* The last group of 1,200 or of the Indian 1,20,000 has three digits. */
        if (*at == ',' && (digits == 3 || (digits == 2 && at[3] == ',' && strspn(at + 4, DIGITS) > 1)))
            continue;
        separators += !is_digit(*at);
        has_fraction |= *at == '.' || *at == ',';
        buffer_add_byte(&number, (char)(*at == ',' ? '.' : *at));
    }
    const char *spelt = buffer_string(&number);
    size_t size = number.size;
    while (has_fraction && separators == 1 && spelt[size - 1] == '0')
        size--;
    buffer_set_size(&number, size - (spelt[size - 1] == '.'));
    const char *ending = arena_copy(reader->arena, at, strspn(at, "abcdefghijklmnopqrstuvwxyz"));
    if (is_among(ending, " s st nd rd th ")) {
        buffer_add_string(&number, ending);
        at += strlen(ending);
    }
    LIST_PUSH(reader->arena, &reader->terms, (AnswerTerm){.text = buffer_finish(&number, reader->arena)});
    return at;
}

static bool starts_number(const char *text, const char *at) {
    const char before = (char)(at > text ? at[-1] : ' ');
    if (is_digit(*at))
        return !is_letter(before) && !is_digit(before) &&
               !(before == '-' && at - text > 1 && is_letter(at[-2]));
    if (is_letter(before) || is_digit(before) || before == '.' || before == '%')
        return false;
    const char *digits = at + (*at == '-');
    digits += *at == '-' && *digits == '$';
    return (*at == '-' || *at == '.') && is_digit(digits[*digits == '.']);
}

/* The size of what ends a name such as C++, F# or B-. */
static size_t measure_suffix(const char *text, const char *at) {
    const size_t size = *at == '-' ? 1 : strspn(at, "+#");
    const bool follows_letter = at > text && is_letter(at[-1]);
    const bool follows_word = at - text > 2 && is_letter(at[-2]) && is_letter(at[-3]);
    const bool ends = *at == '-' ? !follows_word && !is_in_word(at[1]) && at[1] != '-' : !is_letter(at[size]);
    return follows_letter && ends ? size : 0;
}

static void mark_articles(AnswerTerms *terms) {
    for (size_t i = 0; i + 1 < terms->count; i++) {
        AnswerTerm *term = &terms->items[i];
        term->is_article = term->runs_on && is_among(term->text, " a an the ") &&
                           !(string_equal(term->text, "a") &&
                             is_among(term[1].text, " is was and or because since as seems "));
    }
}

/* A hyphen inside a word either parts it or counts for nothing: "Jean Paul", but "email". */
static AnswerTerms read_terms(Arena *arena, const char *answer, bool parts_at_hyphens) {
    const char *text = fold_answer(arena, answer);
    TermReader reader = {.arena = arena};
    for (const char *at = text; *at;) {
        const size_t suffix = measure_suffix(text, at);
        if (starts_number(text, at)) {
            cut_pending(&reader, true);
            at = read_number(&reader, at);
        } else if (suffix && reader.pending.size) {
            cut_pending(&reader, false);
            AnswerTerm *last = &reader.terms.items[reader.terms.count - 1];
            last->text = arena_printf(arena, "%s%.*s", last->text, (int)suffix, at);
            at += suffix;
        } else {
            const bool is_inside = at > text && is_in_word(at[-1]) && is_in_word(at[1]);
            const bool is_silent =
                strchr("\"*'`$", *at) || (is_inside && (*at == '.' || (*at == '-' && !parts_at_hyphens)));
            if (!is_silent)
                buffer_add_byte(&reader.pending, (char)(is_in_word(*at) || *at == ' ' ? *at : '|'));
            at++;
        }
    }
    cut_pending(&reader, false);
    buffer_free(&reader.pending);
    mark_articles(&reader.terms);
    return reader.terms;
}

static StringList list_texts(Arena *arena, AnswerTerms terms, bool with_articles) {
    StringList texts = {0};
    for (size_t i = 0; i < terms.count; i++)
        if (with_articles || !terms.items[i].is_article)
            LIST_PUSH(arena, &texts, terms.items[i].text);
    return texts;
}

StringList answer_words(Arena *arena, const char *text) {
    return list_texts(arena, read_terms(arena, text, true), true);
}

StringList answer_terms(Arena *arena, const char *text) {
    return list_texts(arena, read_terms(arena, text, false), false);
}

const char *answer_key(Arena *arena, const char *text) {
    const StringList terms = answer_terms(arena, text);
    return strings_join(arena, &terms, " ");
}

/* Where the reference ends if it starts there; else 0. Articles may be missing on either side. */
static size_t match_from(const AnswerTerms *reply, size_t start, const AnswerTerms *wanted) {
    size_t at = start;
    for (size_t i = 0; i < wanted->count;) {
        const AnswerTerm *term = at < reply->count ? &reply->items[at] : NULL;
        if (term && string_equal(term->text, wanted->items[i].text) &&
            (!term->is_article || wanted->count > 1)) {
            at++;
            i++;
        } else if (wanted->items[i].is_article) {
            i++;
        } else if (term && term->is_article && at > start) {
            at++;
        } else {
            return 0;
        }
    }
    return at;
}

/* The reply's first yes or no, which the "no" of "no doubt" is not; NULL if it has none. */
static const char *find_decision(const AnswerTerms *reply) {
    for (size_t i = 0; i < reply->count; i++) {
        const AnswerTerm *term = &reply->items[i];
        if (string_equal(term->text, "yes") ||
            (string_equal(term->text, "no") &&
             (!term->runs_on || (i + 1 < reply->count && text_is_stop_word(term[1].text, NULL)))))
            return term->text;
    }
    return NULL;
}

static AnswerMatch match_terms(const AnswerTerms *reply, const AnswerTerms *wanted) {
    if (wanted->count == 1 && is_among(wanted->items[0].text, " yes no ") &&
        !string_equal(find_decision(reply), wanted->items[0].text))
        return ANSWER_DIFFERS;
    bool is_first = true;
    for (size_t start = 0; start < reply->count; is_first &= reply->items[start++].is_article) {
        const size_t end = match_from(reply, start, wanted);
        if (end)
            return is_first && end == reply->count ? ANSWER_EQUALS : ANSWER_HOLDS;
    }
    return ANSWER_DIFFERS;
}

AnswerMatch answer_match(Arena *arena, const char *reply, const char *reference) {
    AnswerTerms given = read_terms(arena, reply, false), wanted = read_terms(arena, reference, false);
    /* Such as a lone symbol. */
    if (wanted.count == 0) {
        const char *bare = string_trim(arena, reference);
        return *bare && string_equal(string_trim(arena, reply), bare) ? ANSWER_EQUALS : ANSWER_DIFFERS;
    }
    const AnswerMatch joined = match_terms(&given, &wanted);
    given = read_terms(arena, reply, true);
    wanted = read_terms(arena, reference, true);
    /* "Non-toxic" does not hold "toxic". */
    const AnswerMatch parted = wanted.count > 1 ? match_terms(&given, &wanted) : ANSWER_DIFFERS;
    return MAX(joined, parted);
}
