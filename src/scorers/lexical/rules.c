/* The faults that are plain enough to be flagged whatever the trees say. */
#include "measures.h"

enum { TINY_SOURCE_WORDS = 50 /* too few to be put in wholly other words */, LONG_SOURCE_WORDS = 240 };

/* The least strength at which a fault is sure, in a short source and in a long one. */
static const struct {
    double in_short, in_long;
} sure_strengths[FAULT_COUNT] = {
    [FAULT_NONE] = {2, 2},      [FAULT_QUANTITY] = {0.45, 0.8},  [FAULT_UNIT] = {0.5, 0.7},
    [FAULT_NAME] = {0.6, 0.97}, [FAULT_NEGATION] = {0.65, 0.97}, [FAULT_OPPOSITE] = {0.6, 0.9},
    [FAULT_FIELD] = {0.5, 1},   [FAULT_NULL_FIELD] = {0.5, 1},   [FAULT_HOURS] = {0.5, 1},
};

static double sure_strength(const Analysis *analysis, ContradictionKind kind) {
    const double length = ((double)analysis->source.tokens.count - SHORT_SOURCE_WORDS) /
                          (LONG_SOURCE_WORDS - SHORT_SOURCE_WORDS);
    if (length >= 1)
        return sure_strengths[kind].in_long;
    return sure_strengths[kind].in_short +
           MAX(length, 0) * (sure_strengths[kind].in_long - sure_strengths[kind].in_short);
}

static bool is_claim(const LexicalToken *token) {
    return token->is_content && !token_is(token, CLASS_META) && !token_is(token, CLASS_WRITER) &&
           !token_is(token, CLASS_CLOSER) && !token_is(token, CLASS_ROUGH) && !token->is_unsure;
}

/* Whether the input lacks at least `least` of the words' claims, and two in three. */
static bool is_mostly_new(const Analysis *analysis, TokenSpan words, size_t least) {
    size_t claims = 0, missing = 0;
    for (size_t i = words.first; i < words.end; i++) {
        const LexicalToken *token = &analysis->output.tokens.items[i];
        claims += is_claim(token);
        missing +=
            is_claim(token) && analysis->links[i].match == MATCH_NONE && !analysis->links[i].fits_hours;
    }
    return missing >= least && 3 * missing >= 2 * claims;
}

/* Whether the rest of the word's sentence is copied: from the source's best sentence, or with `anywhere` from
 * any. Elsewhere a number that differs is more often worked out than wrong. */
static bool is_else_copied(const Analysis *analysis, size_t word, bool anywhere) {
    const LexicalToken *tokens = analysis->output.tokens.items;
    const TokenSpan sentence = analysis->output.sentences.items[tokens[word].sentence];
    size_t claims = 0, found = 0;
    for (size_t i = sentence.first; i < sentence.end; i++) {
        const TokenMatch *link = &analysis->links[i];
        claims += i != word && is_claim(&tokens[i]);
        found +=
            i != word && is_claim(&tokens[i]) && (anywhere ? link->match == MATCH_STEM : link->rank == 0);
    }
    return claims >= (anywhere ? 2 : 3) && 8 * found >= 7 * claims;
}

Rule rules_apply(const Analysis *analysis, size_t word) {
    const LexicalToken *token = &analysis->output.tokens.items[word];
    const TokenMatch *link = &analysis->links[word];
    const bool is_short = analysis->source.tokens.count <= SHORT_SOURCE_WORDS;
    const bool is_sure = link->fault.strength >= sure_strength(analysis, link->fault.kind);
    const bool is_tiny = analysis->source.tokens.count <= TINY_SOURCE_WORDS;
    if (is_sure && is_short && (is_tiny || link->fault.kind >= FAULT_NEGATION))
        return RULE_SHORT_FAULT;
    if (is_sure && link->fault.kind >= FAULT_FIELD)
        return RULE_RECORD_FAULT;
    if (link->is_misplaced && is_else_copied(analysis, word, true))
        return RULE_TABLE_FAULT;
    if (is_sure && !token->cell && is_else_copied(analysis, word, false))
        return RULE_PROSE_FAULT;
    if (!is_tiny)
        return RULE_NONE;
    const bool is_specific = token->is_name || (token->quantity && !token->form->entry.kind) ||
                             (token->quantity && token->quantity->value > 2);
    if (link->match == MATCH_NONE && is_specific && !link->fits_hours)
        return RULE_SHORT_NEW;
    return is_mostly_new(analysis, analysis->output.sentences.items[token->sentence], 2) ||
                   is_mostly_new(analysis, analysis->output.clauses.items[token->clause], 3)
               ? RULE_SHORT_NEW
           : link->match != MATCH_NONE || link->fits_hours || !is_claim(token) ? RULE_COPIED
                                                                               : RULE_NONE;
}
