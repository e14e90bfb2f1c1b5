/* Works out which words a negation reaches, and cuts the short stretches over which measures are pooled. */
#include "analysis.h"
#include "assay/base/utf8.h"

enum { SHORTEST_CLAUSE = 2 };

static bool is_pause(uint32_t mark) {
    static const uint32_t pauses[] = {',', ';', ':', '(', ')', '|', 0x2014, 0x060C, 0x3001, 0xFF0C, 0xFF1B};
    for (size_t i = 0; i < COUNT_OF(pauses); i++)
        if (mark == pauses[i])
            return true;
    return false;
}

static void read_punctuation(Text *text) {
    bool is_quoted = false, is_bracketed = false;
    const char *at = text->string;
    for (size_t i = 0; i < text->tokens.count; i++) {
        LexicalToken *token = &text->tokens.items[i];
        while (at < text->string + token->segment.start_byte) {
            const uint32_t mark = utf8_next(&at);
            if (mark == ' ')
                continue;
            token->after_pause |= is_pause(mark) && (!token->quantity || token_starts_quantity(token));
            is_quoted =
                mark == '"' ? !is_quoted : mark == 0x201C || (is_quoted && mark != 0x201D && mark != '\n');
            is_bracketed = mark == '(' || (is_bracketed && mark != ')' && mark != '\n');
        }
        token->is_quoted = is_quoted;
        token->is_bracketed = is_bracketed;
        at = text->string + token->segment.end_byte;
    }
}

static bool starts_statement(const LexicalToken *token, const LexicalToken *end) {
    if (token_is(token, CLASS_TURN) || (token->after_pause && token_is(token, CLASS_VERB)))
        return true;
    if (token->after_pause &&
        (token_spells(token, "with") || token_spells(token, "which") || token_spells(token, "the") ||
         token_spells(token, "making") || token_spells(token, "so")))
        return true;
    return token + 1 < end && token_spells(token, "and") &&
           (token_is(token + 1, CLASS_VERB) || token_spells(token + 1, "the") ||
            token_spells(token + 1, "its"));
}

static bool negates(const LexicalToken *token, const LexicalToken *end) {
    return token_is(token, CLASS_NEGATOR) && !token->is_key && !(token->claim && token->claim->is_reply) &&
           !(token + 1 < end && (token_spells(token + 1, "only") || token_spells(token + 1, "just")));
}

/* "Parking is not available" negates what comes before, as "has no parking" does what comes after. */
static bool reaches_back(const LexicalToken *negator, const LexicalToken *end) {
    if (token_spells(negator, "unavailable"))
        return true;
    const LexicalToken *next = negator + 1;
    while (next < end && !next->is_content)
        next++;
    if (next == end)
        return true;
    const bool is_passive = token_spells(negator - 1, "is") || token_spells(negator - 1, "are") ||
                            token_spells(negator, "isn't") || token_spells(negator, "aren't");
    return is_passive && (token_is(next, CLASS_GENERIC) || token_is(next, CLASS_META)) &&
           !token_spells(next, "good");
}

/* Where the subject of a negated verb starts: after the comma or the "and" that follows any earlier verb. */
static LexicalToken *find_subject(LexicalToken *first, const LexicalToken *negator) {
    LexicalToken *subject = first;
    bool has_verb = false;
    for (LexicalToken *token = first; token + 1 < negator; token++) {
        if (has_verb && (token->after_pause || token_spells(token, "and"))) {
            subject = token;
            has_verb = false;
        }
        has_verb |= token_is(token, CLASS_VERB);
    }
    return subject;
}

static void mark_statement(LexicalToken *first, LexicalToken *end) {
    bool is_negated = false, is_waiting = false, is_unsure = false;
    for (LexicalToken *token = first; token < end; token++) {
        is_unsure |= token_is(token, CLASS_UNKNOWN);
        if (negates(token, end)) {
            is_negated = true;
            is_waiting = !token_spells(token, "without");
            for (LexicalToken *before = find_subject(first, token);
                 before < token && reaches_back(token, end); before++)
                before->is_negated = true;
        } else if (token->is_content) {
            token->is_denied = is_waiting && !token->after_pause;
            is_waiting = false;
            is_unsure |= is_negated && token_is(token, CLASS_META) && !token_is(token, CLASS_GENERIC);
        }
        token->is_negated = is_negated;
    }
    for (LexicalToken *token = first; token < end; token++)
        token->is_unsure = is_unsure;
}

void clauses_read(Analysis *analysis, Text *text) {
    read_punctuation(text);
    for (size_t i = 0; i < text->sentences.count; i++) {
        const TokenSpan sentence = text->sentences.items[i];
        LexicalToken *statement = &text->tokens.items[sentence.first],
                     *end = text->tokens.items + sentence.end;
        for (size_t word = sentence.first, content = 0; word < sentence.end; word++) {
            LexicalToken *token = &text->tokens.items[word];
            const bool is_new =
                token > statement && (starts_statement(token, end) || token->cell != token[-1].cell ||
                                      (token->claim && token[-1].claim && token->claim != token[-1].claim));
            if (is_new) {
                mark_statement(statement, token);
                statement = token;
            }
            const bool is_joint = token_is(token, CLASS_JOINT) && content >= SHORTEST_CLAUSE;
            if (word == sentence.first || (content && (is_new || token->after_pause || is_joint))) {
                LIST_PUSH(analysis->arena, &text->clauses, (TokenSpan){word, word});
                content = 0;
            }
            content += token->is_content;
            token->clause = text->clauses.count - 1;
            text->clauses.items[token->clause].end++;
        }
        mark_statement(statement, end);
    }
}
