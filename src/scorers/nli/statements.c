/* Cuts an output's sentences into clauses, and words each as a statement that stands alone. */
#include "statements.h"

#include "assay/base/strings.h"
#include "assay/text/normalize.h"

#include <ctype.h>
#include <string.h>

enum { SHORTEST_CLAUSE = 4, LONGEST_CLAUSE = 60, LONGEST_CITATION = 6 /* all in words */ };

#define FRAMING (1U << CLASS_META | 1U << CLASS_OPENER | 1U << CLASS_CLOSER | 1U << CLASS_TURN)

/* A word that starts a clause after a comma, and what stands for it when the clause is alone. */
static const struct {
    const char *form, *opening;
} joints[] = {{"but", ""},
              {"yet", ""},
              {"while", ""},
              {"whereas", ""},
              {"although", ""},
              {"though", ""},
              {"so", ""},
              {"which", "This "},
              {"with", "It has "},
              {"including", "It includes "},
              {"making", "This makes "}};

typedef struct {
    const char *form;
    uint32_t classes;
    bool is_stop;
} Form;

typedef struct {
    Arena *arena;
    const char *output;
    const Segment *words;
    const Form *forms; /* [word] */
    bool is_english;
} Cutting;

static bool is_of(const Cutting *cutting, size_t word, WordClass class) {
    return cutting->forms[word].classes >> class & 1;
}

static bool spells(const Cutting *cutting, size_t word, const char *form) {
    return string_equal(cutting->forms[word].form, form);
}

/* Whether one of the marks stands between the word, which is not the first, and the one before. */
static bool follows(const Cutting *cutting, size_t word, const char *marks) {
    for (int32_t at = cutting->words[word - 1].end_byte; at < cutting->words[word].start_byte; at++)
        if (strchr(marks, cutting->output[at]))
            return true;
    return false;
}

static bool names_input(const Cutting *cutting, size_t word) {
    const char *form = cutting->forms[word].form;
    return cutting->is_english && (string_starts(form, "passage") || string_equal(form, "article"));
}

static bool is_small_number(const Cutting *cutting, size_t word) {
    const char *form = cutting->forms[word].form;
    return isdigit((unsigned char)form[0]) && strlen(form) < 3;
}

static bool is_subject(const Cutting *cutting, size_t word) {
    static const char *const subjects[] = {"it", "it's", "they", "there", "he",    "she",
                                           "we", "you",  "the",  "its",   "their", "this"};
    for (size_t i = 0; i < COUNT_OF(subjects); i++)
        if (spells(cutting, word, subjects[i]))
            return true;
    return false;
}

/* In "The law, which he signed, is new" the sentence goes on after the clause, so it stays whole. */
static bool is_aside(const Cutting *cutting, size_t word, size_t end) {
    if (!spells(cutting, word, "which") && !spells(cutting, word, "including") &&
        !spells(cutting, word, "with"))
        return false;
    for (size_t later = word + 1; later < end; later++)
        if (follows(cutting, later, ",") && is_of(cutting, later, CLASS_VERB) && !is_subject(cutting, later))
            return true;
    return false;
}

/* What stands for the word if it joins two clauses; else NULL. Another word follows it. */
static const char *opening_for(const Cutting *cutting, size_t word, size_t end) {
    if (!cutting->is_english)
        return NULL;
    if (is_aside(cutting, word, end))
        return NULL;
    const bool after_comma = follows(cutting, word, ",");
    const bool lacks_subject = is_of(cutting, word + 1, CLASS_VERB) && !is_subject(cutting, word + 1);
    if (spells(cutting, word, "and") || spells(cutting, word, "but")) {
        if (lacks_subject)
            return spells(cutting, word + 1, "are") || spells(cutting, word + 1, "were") ||
                           spells(cutting, word + 1, "have") || spells(cutting, word + 1, "do")
                       ? "They "
                       : "It ";
        if (is_subject(cutting, word + 1) && (after_comma || is_of(cutting, word + 1, CLASS_VERB)))
            return "";
    }
    for (size_t i = 0; after_comma && i < COUNT_OF(joints); i++)
        if (spells(cutting, word, joints[i].form))
            return joints[i].opening;
    return NULL;
}

/* Where the words end that speak only of the input or of the answer, if they start at `first`. */
static size_t pass_framing(const Cutting *cutting, size_t first, size_t end) {
    bool cites = false;
    size_t word = first;
    for (; word < end; word++) {
        cites |= names_input(cutting, word) || (cutting->is_english && spells(cutting, word, "step"));
        const Form *form = &cutting->forms[word];
        const bool is_framing = form->classes & FRAMING || (cites && is_of(cutting, word, CLASS_REPORT));
        if (!is_framing && !form->is_stop && !(cites && is_small_number(cutting, word)))
            break;
    }
    return word;
}

/* Passes over a list's number, and over "According to passage 2," or "The article says that". */
static size_t pass_lead_in(const Cutting *cutting, size_t first, size_t end) {
    if (first + 1 < end && is_small_number(cutting, first) && follows(cutting, first + 1, ".)"))
        first++;
    for (size_t word = MIN(pass_framing(cutting, first, end), end - 1); word > first; word--)
        if (follows(cutting, word, ",:") || (word > first + 1 && spells(cutting, word - 1, "that")))
            return word;
    return first;
}

/* Where a closing "(passage 2)" starts, or else the end. */
static size_t find_citation(const Cutting *cutting, size_t first, size_t end) {
    for (size_t word = end - 1; word > first && end - word <= LONGEST_CITATION; word--)
        if (follows(cutting, word, "([") && pass_framing(cutting, word, end) == end)
            return word;
    return end;
}

/* Headings, questions, courtesies and remarks on what the input lacks are not entailed, and not wrong. */
static bool claims_something(const Cutting *cutting, size_t first, size_t end) {
    if (pass_framing(cutting, first, end) == end)
        return false;
    bool is_meta = false, is_denied = false, cites = false;
    for (size_t word = first; word < end; word++) {
        is_meta |= is_of(cutting, word, CLASS_META);
        is_denied |= is_of(cutting, word, CLASS_NEGATOR);
        cites |= names_input(cutting, word);
    }
    const char *after = cutting->output + cutting->words[end - 1].end_byte;
    const bool is_heading = *after == ':' && (is_meta || end - first < SHORTEST_CLAUSE);
    const bool is_courtesy = is_of(cutting, first, CLASS_WRITER) && !spells(cutting, first, "yes");
    return !is_heading && !is_courtesy && *after != '?' && !(cites && is_denied);
}

static void add_statement(const Cutting *cutting, size_t first, size_t end, const char *opening,
                          StatementList *statements) {
    if (!claims_something(cutting, first, end))
        return;
    first = *opening ? first : pass_lead_in(cutting, first, end);
    end = find_citation(cutting, first, end);
    /* A sign belongs to its number. */
    const char *start = cutting->output + cutting->words[first].start_byte,
               *stop = cutting->output + cutting->words[end - 1].end_byte;
    while (start > cutting->output && isdigit((unsigned char)cutting->forms[first].form[0]) &&
           strchr("$-", start[-1]))
        start--;
    stop += strspn(stop, "%)\"");
    char *text = arena_printf(cutting->arena, "%s%.*s.", opening, (int)(stop - start), start);
    text[0] = (char)toupper((unsigned char)text[0]);
    LIST_PUSH(cutting->arena, statements, (Statement){first, end, text});
}

static void cut_sentence(const Cutting *cutting, size_t first, size_t end, StatementList *statements) {
    const char *opening = "";
    size_t start = pass_lead_in(cutting, first, end);
    for (size_t word = start + SHORTEST_CLAUSE; word + SHORTEST_CLAUSE <= end; word++) {
        const char *next = opening_for(cutting, word, end);
        if (!next && !follows(cutting, word, ";") && word - start < LONGEST_CLAUSE)
            continue;
        add_statement(cutting, first, word, opening, statements);
        opening = string_or(next, "");
        first = start = word + (next != NULL);
        word = start + SHORTEST_CLAUSE - 1;
    }
    add_statement(cutting, first, end, opening, statements);
}

StatementList statements_read(Arena *arena, const Lexicon *lexicon, const char *output, const char *lang,
                              const SegmentList *words, bool by_clause) {
    Form *forms = ARENA_NEW(arena, Form, words->count);
    for (size_t i = 0; i < words->count; i++) {
        const Segment word = words->items[i];
        const char *form =
            text_fold(arena, output + word.start_byte, (size_t)(word.end_byte - word.start_byte));
        forms[i] = (Form){form, lexicon_look_up(lexicon, arena, form).classes, text_is_stop_word(form, lang)};
    }
    const Cutting cutting = {arena, output, words->items, forms, lexicon != NULL};
    const SegmentList sentences = text_sentences(arena, output, lang);
    StatementList statements = {0};
    for (size_t i = 0, first = 0, end = 0; i < sentences.count; i++, first = end) {
        while (end < words->count && words->items[end].start_byte < sentences.items[i].end_byte)
            end++;
        if (end > first && by_clause)
            cut_sentence(&cutting, first, end, &statements);
        else if (end > first)
            add_statement(&cutting, first, end, "", &statements);
    }
    return statements;
}
