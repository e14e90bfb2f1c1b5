/* Checks a "Yes" or "No" against the sentence of the source that has all the question's words. */
#include "analysis.h"

enum { FEWEST_WORDS = 2, CHECKED_PLACES = 24 };

#define REPLY_STRENGTH 0.7

static bool is_asked(const LexicalToken *token) {
    return token->is_content && !token_spells(token, "true") && !token_spells(token, "false");
}

/* 1 if the sentence has every word of the question and negates none, -1 if it negates one; else 0. */
static int answer_of(const Analysis *analysis, TokenSpan sentence) {
    const LexicalToken *source = analysis->source.tokens.items;
    int answer = 1;
    size_t count = 0;
    for (size_t i = 0; i < MIN(analysis->question.tokens.count, SENTENCE_WORDS); i++) {
        const LexicalToken *asked = &analysis->question.tokens.items[i];
        size_t at = sentence.first;
        while (at < sentence.end && source[at].term != asked->term)
            at++;
        if (asked->is_negated || (is_asked(asked) && at == sentence.end))
            return 0;
        count += is_asked(asked);
        answer = is_asked(asked) && source[at].is_negated ? -1 : answer;
    }
    /* A condition may turn the answer round. */
    for (size_t at = sentence.first; at < sentence.end; at++)
        if (token_is(&source[at], CLASS_DOUBT) || token_is(&source[at], CLASS_TURN) ||
            token_spells(&source[at], "only"))
            return 0;
    return count >= FEWEST_WORDS ? answer : 0;
}

void replies_check(Analysis *analysis, TokenSpan sentence) {
    const LexicalToken *reply = &analysis->output.tokens.items[sentence.first];
    if (!reply->claim || !reply->claim->is_reply)
        return;
    for (size_t word = sentence.first;
         word < sentence.end && analysis->output.tokens.items[word].claim == reply->claim; word++) {
        analysis->links[word].match = MATCH_ASKED;
        analysis->links[word].fault = (Contradiction){0};
    }
    const int ours = token_spells(reply, "yes") || token_spells(reply, "true")   ? 1
                     : token_spells(reply, "no") || token_spells(reply, "false") ? -1
                                                                                 : 0;
    const LexicalTerm *rarest = NULL;
    for (size_t i = 0; i < MIN(analysis->question.tokens.count, SENTENCE_WORDS); i++) {
        const LexicalToken *asked = &analysis->question.tokens.items[i];
        if (is_asked(asked) && (!rarest || asked->term->places.count < rarest->places.count))
            rarest = asked->term;
    }
    Contradiction fault = {0};
    for (size_t i = 0; ours && rarest && i < MIN(rarest->places.count, CHECKED_PLACES); i++) {
        const TokenSpan theirs = analysis->source.sentences.items[rarest->places.items[i]->sentence];
        const int answer = answer_of(analysis, theirs);
        if (answer == ours)
            return;
        if (answer)
            fault =
                (Contradiction){FAULT_NEGATION, REPLY_STRENGTH, analysis->source.tokens.items + theirs.first,
                                analysis->source.tokens.items + theirs.end - 1, 0};
    }
    analysis->links[sentence.first].fault = fault;
}
