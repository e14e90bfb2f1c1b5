/* Cuts a sentence into clauses, and keeps those that claim something. */
#include "assay/base/strings.h"
#include "cues.h"
#include "parts.h"

#include <string.h>

enum { SHORTEST_CLAUSE = 4, LONGEST_CLAUSE = 60, LONGEST_REPLY = 3 /* all in words */ };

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

static bool spells(const PlainLine *line, size_t word, const char *form) {
    return string_equal(line->forms[word], form);
}

bool line_word_follows(const PlainLine *line, size_t word, const char *marks) {
    for (int32_t at = line->words.items[word - 1].end_byte; at < line->words.items[word].start_byte; at++)
        if (strchr(marks, line->text[at]))
            return true;
    return false;
}

/* A comma, a colon or a dash, in any script. */
static bool follows_pause(const PlainLine *line, size_t word) {
    const char *gap = line->text + line->words.items[word - 1].end_byte;
    gap += strspn(gap, " ");
    return line_word_follows(line, word, ",:;") || string_starts(gap, "- ") || string_starts(gap, "—") ||
           string_starts(gap, "– ") || string_starts(gap, "，") || string_starts(gap, "、") ||
           string_starts(gap, "،");
}

static bool is_subject(const PlainLine *line, size_t word) {
    static const char *const subjects[] = {"it", "it's", "they", "there", "he",    "she",
                                           "we", "you",  "the",  "its",   "their", "this"};
    for (size_t i = 0; i < COUNT_OF(subjects); i++)
        if (spells(line, word, subjects[i]))
            return true;
    return false;
}

/* In "The law, which he signed, is new" the sentence goes on after the clause, so it stays whole. */
static bool is_inserted(const PlainLine *line, size_t word, size_t end) {
    if (!spells(line, word, "which") && !spells(line, word, "including") && !spells(line, word, "with"))
        return false;
    for (size_t later = word + 1; later < MIN(end, word + LONGEST_CLAUSE); later++)
        if (line_word_follows(line, later, ",") && line_word_is(line, later, CLASS_VERB) &&
            !is_subject(line, later))
            return true;
    return false;
}

/* What stands for the word if it joins two clauses; else NULL. Another word follows it. */
static const char *opening_for(const PlainLine *line, size_t word, size_t end) {
    const bool after_comma = line_word_follows(line, word, ",");
    if (!line->is_english || is_inserted(line, word, end))
        return NULL;
    if (spells(line, word, "and") || spells(line, word, "but")) {
        if (line_word_is(line, word + 1, CLASS_VERB) && !is_subject(line, word + 1))
            return spells(line, word + 1, "are") || spells(line, word + 1, "were") ||
                           spells(line, word + 1, "have") || spells(line, word + 1, "do")
                       ? "They "
                       : "It ";
        if (is_subject(line, word + 1) && (after_comma || line_word_is(line, word + 1, CLASS_VERB)))
            return "";
    }
    for (size_t i = 0; after_comma && i < COUNT_OF(joints); i++)
        if (spells(line, word, joints[i].form))
            return joints[i].opening;
    return NULL;
}

/* Passes over "Sure," and "According to passage 2," or "The article says that". */
static size_t pass_lead_in(const PlainLine *line, size_t first, size_t end) {
    for (size_t word = first + 1; word < MIN(end, first + 1 + LONGEST_REPLY); word++)
        if (follows_pause(line, word) &&
            cues_match(line->forms + first, word - first).whole >> CUE_GREETING & 1) {
            first = word;
            break;
        }
    for (size_t word = MIN(asides_pass_framing(line, first, end), end - 1); word > first; word--)
        if (line_word_follows(line, word, ",:") || (word > first + 1 && spells(line, word - 1, "that")))
            return word;
    return first;
}

/* Where a "Yes" or "No" ends that stands apart at the start; `first` if there is none. */
static size_t pass_reply(const PlainLine *line, size_t first, size_t end) {
    for (size_t word = first + 1; word <= MIN(end, first + LONGEST_REPLY); word++)
        if ((word == end || follows_pause(line, word)) &&
            cues_match(line->forms + first, word - first).whole & (1U << CUE_YES | 1U << CUE_NO))
            return word;
    return first;
}

/* However short, "I don't know" ends at "but", and "Here is the catch" at its colon. */
static bool ends_aside(const PlainLine *line, size_t first, size_t word, size_t end, bool *is_joined) {
    *is_joined = cues_match(line->forms + word, 1).whole >> CUE_TURN & 1 && word + 1 < end;
    if (!*is_joined && !line_word_follows(line, word, ":;"))
        return false;
    return asides_cover(line, first, word, false) ||
           (!*is_joined && cues_match(line->forms + first, word - first).opening >> CUE_SHOWING & 1);
}

static void keep(Arena *arena, const PlainLine *line, PlainClause clause, bool is_cited,
                 PlainClauses *clauses) {
    if (asides_cover(line, clause.first, clause.end, is_cited))
        return;
    clause.first = *clause.opening ? clause.first : pass_lead_in(line, clause.first, clause.end);
    LIST_PUSH(arena, clauses, clause);
}

PlainClauses clauses_claimed(Arena *arena, const PlainLine *line, PlainClause sentence, bool is_cited) {
    PlainClauses clauses = {0};
    const size_t end = sentence.end;
    PlainClause clause = {pass_reply(line, sentence.first, end), end, "", false};
    if (clause.first > sentence.first)
        LIST_PUSH(arena, &clauses, (PlainClause){sentence.first, clause.first, "", true});
    if (clause.first == end)
        return clauses;
    for (size_t start = pass_lead_in(line, clause.first, end), word = start + 1; word < end; word++) {
        bool is_joined = false;
        const bool is_dropped = ends_aside(line, start, word, end, &is_joined);
        const bool has_room = word >= start + SHORTEST_CLAUSE && word + SHORTEST_CLAUSE <= end;
        const char *next = is_dropped ? (is_joined ? "" : NULL)
                           : has_room ? opening_for(line, word, end)
                                      : NULL;
        /* An aside that ends the sentence goes alone too. */
        if (!next && !is_dropped && is_joined && follows_pause(line, word) &&
            asides_cover(line, word + 1, MIN(end, word + LONGEST_CLAUSE), is_cited))
            next = "";
        if (!next && !is_dropped &&
            !(has_room && (line_word_follows(line, word, ";") || word - start >= LONGEST_CLAUSE)))
            continue;
        clause.end = word;
        if (!is_dropped)
            keep(arena, line, clause, is_cited, &clauses);
        word = start = word + (next != NULL);
        clause = (PlainClause){start, end, string_or(next, ""), false};
    }
    keep(arena, line, clause, is_cited, &clauses);
    return clauses;
}
