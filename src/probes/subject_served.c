/* An endpoint as the subject. */
#include "subject_backends.h"

#include "assay/base/strings.h"
#include "assay/text/normalize.h"

#include <math.h>
#include <string.h>

/* A reply may open with a bracket or with bold type, so a few tokens are asked for. */
enum { ALTERNATIVES = 20, OPENING_TOKENS = 4 };
/* With less, the model is starting on something else, and the options' shares of the rest are noise. */
#define LEAST_MASS 0.05

/* --- Likelihood --- */

static Likelihood read_echo(Arena *arena, const JoinedPassage *passage, const LlmReply *reply) {
    Likelihood result = {.outcome = reply->outcome};
    for (size_t i = 0; reply->outcome == LLM_ANSWERED && i < reply->tokens.count; i++) {
        const LlmToken *token = &reply->tokens.items[i];
        const Range range = {(int32_t)token->start_char, (int32_t)token->end_char};
        if (!isnan(token->logprob) && passage_scores(passage, range))
            LIST_PUSH(arena, &result.tokens, (ScoredToken){range, .logprob = token->logprob});
    }
    likelihood_finish(&result);
    return result;
}

bool served_likelihood(Subject *subject, Arena *arena, const Passage *passages, size_t count,
                       const Progress *progress, Likelihood *results, Error *error) {
    JoinedPassage *joined = ARENA_NEW(arena, JoinedPassage, count);
    LlmRequest *requests = ARENA_NEW(arena, LlmRequest, count);
    LlmReply *replies = ARENA_NEW(arena, LlmReply, count);
    size_t asked = 0;
    for (size_t i = 0; i < count; i++) {
        joined[i] = passage_join(arena, &passages[i], false);
        if (!string_empty(passages[i].text))
            requests[asked++] = (LlmRequest){.prompt = joined[i].text, .echoes = true};
    }
    if (!llm_ask_all(subject->llm, arena, requests, asked, progress, replies, error))
        return false;
    for (size_t i = 0; i < count; i++)
        results[i] = string_empty(passages[i].text) ? (Likelihood){.outcome = LLM_UNPARSABLE}
                                                    : read_echo(arena, &joined[i], replies++);
    return true;
}

/* --- Options --- */

/* Folded, and without what models put around an answer. */
static const char *bare_answer(Arena *arena, const char *text) {
    static const char around[] = " \t\r\n()[]*_`\"'.:";
    text = text_fold(arena, text, strlen(text));
    text += strspn(text, around);
    size_t size = strlen(text);
    while (size > 0 && strchr(around, text[size - 1]))
        size--;
    return arena_copy(arena, text, size);
}

/* The count of the options if the token stands for none, or for several. */
static size_t find_option(const StringList *options, const char *token) {
    size_t begun = options->count, begun_count = 0;
    for (size_t i = 0; *token && i < options->count; i++) {
        if (string_equal(options->items[i], token))
            return i;
        if (string_starts(options->items[i], token)) {
            begun = i;
            begun_count++;
        }
    }
    return begun_count == 1 ? begun : options->count;
}

static OptionOdds weigh_alternatives(Arena *arena, const StringList *given, const LlmToken *token) {
    StringList options = {0};
    for (size_t i = 0; i < given->count; i++)
        LIST_PUSH(arena, &options, bare_answer(arena, given->items[i]));
    double *weights = ARENA_NEW(arena, double, options.count + 1); /* the last is for no option */
    for (size_t i = 0; token && i < token->top.count; i++)
        weights[find_option(&options, bare_answer(arena, token->top.items[i].text))] +=
            exp(token->top.items[i].logprob);
    const OptionOdds odds = odds_from_weights(weights, options.count, 0);
    return odds.mass >= LEAST_MASS ? odds : (OptionOdds){.outcome = LLM_UNPARSABLE};
}

/* The first token that is more than spaces and brackets, or NULL. */
static const LlmToken *find_opening(Arena *arena, const LlmReply *reply) {
    for (size_t i = 0; i < reply->tokens.count; i++)
        if (*bare_answer(arena, reply->tokens.items[i].text))
            return &reply->tokens.items[i];
    return reply->tokens.count ? reply->tokens.items : NULL;
}

bool served_choose(Subject *subject, Arena *arena, const SubjectPrompt *prompts, size_t count,
                   const Progress *progress, OptionOdds *results, Error *error) {
    LlmRequest *requests = ARENA_NEW(arena, LlmRequest, count);
    LlmReply *replies = ARENA_NEW(arena, LlmReply, count);
    for (size_t i = 0; i < count; i++)
        requests[i] = (LlmRequest){.messages = prompts[i].messages,
                                   .max_tokens = OPENING_TOKENS,
                                   .may_be_cut = true,
                                   .top_logprobs = ALTERNATIVES};
    if (!llm_ask_all(subject->llm, arena, requests, count, progress, replies, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        results[i] = replies[i].outcome == LLM_ANSWERED
                         ? weigh_alternatives(arena, &prompts[i].options, find_opening(arena, &replies[i]))
                         : (OptionOdds){.outcome = replies[i].outcome};
        results[i].text = replies[i].text;
    }
    return true;
}

/* --- Replies --- */

bool served_reply(Subject *subject, Arena *arena, const SubjectPrompt *prompts, size_t count,
                  const Progress *progress, LlmReply *replies, Error *error) {
    LlmRequest *requests = ARENA_NEW(arena, LlmRequest, count);
    for (size_t i = 0; i < count; i++)
        requests[i] = (LlmRequest){.messages = prompts[i].messages,
                                   .max_tokens = prompts[i].max_tokens,
                                   .temperature = prompts[i].temperature,
                                   .sample = prompts[i].sample,
                                   .may_be_cut = prompts[i].may_be_cut};
    return llm_ask_all(subject->llm, arena, requests, count, progress, replies, error);
}
