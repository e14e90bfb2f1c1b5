/* The rules that are the same for every kind of subject: which tokens count, and how they are summed. */
#include "subject_backends.h"

#include "assay/base/strings.h"

#include <math.h>
#include <string.h>

JoinedPassage passage_join(Arena *arena, const Passage *passage, bool reads_after) {
    const char *before = string_or(passage->before, ""), *text = string_or(passage->text, "");
    const int32_t length_char = text_length_char(before);
    Range scored = {length_char, length_char + text_length_char(text)};
    for (size_t size = strlen(before); *text && size > 0 && before[size - 1] == ' '; size--)
        scored.start_char--;
    return (JoinedPassage){
        arena_printf(arena, "%s%s%s", before, text, reads_after ? string_or(passage->after, "") : ""),
        scored};
}

bool passage_scores(const JoinedPassage *passage, Range token) {
    const Range scored = passage->scored;
    if (token.start_char == token.end_char && token.start_char == 0)
        return range_holds(scored, 0);
    return scored.start_char < scored.end_char && range_overlaps(scored, token);
}

void likelihood_finish(Likelihood *likelihood) {
    for (size_t i = 0; i < likelihood->tokens.count; i++) {
        likelihood->logprob += likelihood->tokens.items[i].logprob;
        likelihood->unknown_count += likelihood->tokens.items[i].is_unknown;
    }
    if (likelihood->outcome == LLM_ANSWERED && (!likelihood->tokens.count || !isfinite(likelihood->logprob)))
        likelihood->outcome = LLM_UNPARSABLE;
}

OptionOdds odds_from_weights(double *weights, size_t count, double log_scale) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    if (!isfinite(total) || total <= 0)
        return (OptionOdds){.outcome = LLM_UNPARSABLE, .text = ""};
    for (size_t i = 0; i < count; i++)
        weights[i] /= total;
    return (OptionOdds){LLM_ANSWERED, weights, total * exp(log_scale), ""};
}
