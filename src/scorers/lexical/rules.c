/* The faults that are plain enough to be flagged whatever the trees say. */
#include "measures.h"

enum { LONG_SOURCE_WORDS = 240 };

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

Rule rules_apply(const Analysis *analysis, size_t word) {
    const LexicalToken *token = &analysis->output.tokens.items[word];
    const TokenMatch *link = &analysis->links[word];
    const bool is_short = analysis->source.tokens.count <= SHORT_SOURCE_WORDS;
    if (link->fault.strength >= sure_strength(analysis, link->fault.kind))
        return is_short                         ? RULE_SHORT_FAULT
               : link->fault.kind < FAULT_FIELD ? RULE_PROSE_FAULT
                                                : RULE_RECORD_FAULT;
    if (!is_short)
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
