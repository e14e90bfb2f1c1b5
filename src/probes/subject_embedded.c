/* A masked or causal model as the subject: turns each text into the words that the model must predict. */
#include "subject_backends.h"

#include "assay/base/strings.h"

#include <math.h>

/* Each prediction of a masked model has an input of its own, so a large batch is run in parts. */
enum { MOST_WAITING_TOKENS = 1 << 22 };

/* The predictions that wait to be run. */
typedef struct {
    Subject *subject;
    Arena *arena; /* the caller's, for the results */
    const Progress *progress;
    Arena scratch;
    LIST(Prediction) predictions;
    LIST(Likelihood *) results; /* whose tokens they are, in order */
    size_t waiting_token;
} Queue;

static bool load(Subject *subject, Error *error) {
    if (subject->is_loaded)
        return true;
    if (!model_load(subject->arena, &subject->files, subject->options, &subject->model, error))
        return false;
    if (subject->info.kind == SUBJECT_MASKED && tokenizer_specials(subject->model.tokenizer).mask < 0)
        return error_set(error,
                         "%s: its tokenizer has no mask token; use the tokenizer that it was trained with",
                         subject->info.name);
    subject->is_loaded = true;
    return true;
}

static bool lay_out(Subject *subject, Arena *arena, const char *text, bool omits_start, TokenList *tokens,
                    Error *error) {
    Tokenizer *tokenizer = subject->model.tokenizer;
    TokenList own = {0};
    if (!tokenizer_encode(tokenizer, arena, text, &own, error))
        return false;
    if (subject->info.kind == SUBJECT_MASKED) {
        *tokens = tokenizer_lay_out(tokenizer, arena, &own, NULL);
        return true;
    }
    const SpecialTokens specials = tokenizer_specials(tokenizer);
    const Token start = {.id = specials.start >= 0 ? specials.start : specials.end, .text = -1};
    *tokens = (TokenList){0};
    if (!omits_start && start.id >= 0)
        LIST_PUSH(arena, tokens, start);
    for (size_t i = 0; i < own.count; i++)
        LIST_PUSH(arena, tokens, own.items[i]);
    return true;
}

bool embedded_expects_start(Subject *subject, bool *expects, Error *error) {
    if (!load(subject, error))
        return false;
    *expects = tokenizer_added_count(subject->model.tokenizer, false) > 0;
    return true;
}

bool embedded_tokenize(Subject *subject, Arena *arena, const char *text, TokenList *tokens, Error *error) {
    return load(subject, error) && lay_out(subject, arena, text, false, tokens, error);
}

/* What a masked model sees while it predicts the token at positions[turn]. */
static Prediction mask_tokens(Queue *queue, const Masking *masking, size_t turn) {
    const TokenList *tokens = &masking->tokens;
    const int32_t mask = tokenizer_specials(queue->subject->model.tokenizer).mask, left_out = -1;
    const size_t position = (size_t)masking->positions.items[turn];
    Token *input = arena_copy(&queue->scratch, tokens->items, tokens->count * sizeof *input);
    for (size_t i = 0; i < masking->positions.count; i++) {
        Token *token = &input[masking->positions.items[i]];
        if (masking->rule == FILL_TOGETHER || (masking->rule == FILL_IN_ORDER && i > turn))
            token->id = mask;
        else if (masking->rule == FILL_GROWING && i > turn)
            token->id = left_out;
    }
    input[position].id = mask;
    Prediction prediction = {.input.items = input, .id = tokens->items[position].id};
    for (size_t i = 0; i < tokens->count; i++) {
        if (i == position)
            prediction.position = prediction.input.count;
        if (input[i].id != left_out)
            input[prediction.input.count++] = input[i];
    }
    queue->waiting_token += tokens->count;
    return prediction;
}

static bool run_queue(Queue *queue, Error *error) {
    double *logprobs = ARENA_NEW(&queue->scratch, double, queue->predictions.count);
    if (!transformer_logprobs(queue->subject->model.transformer, queue->predictions.items,
                              queue->predictions.count, queue->progress, logprobs, error))
        return false;
    for (size_t i = 0; i < queue->results.count; i++) {
        Likelihood *result = queue->results.items[i];
        for (size_t j = 0; j < result->tokens.count; j++)
            result->tokens.items[j].logprob = *logprobs++;
        likelihood_finish(result);
    }
    arena_clear(&queue->scratch);
    *queue = (Queue){queue->subject, queue->arena, queue->progress, .scratch = queue->scratch};
    return true;
}

/* A causal model ignores the rule, and borrows the tokens until the queue is run. */
static bool enqueue(Queue *queue, const Masking *masking, Likelihood *result, Error *error) {
    const Subject *subject = queue->subject;
    const bool is_causal = subject->info.kind == SUBJECT_CAUSAL;
    const SpecialTokens specials = tokenizer_specials(subject->model.tokenizer);
    const TokenList *tokens = &masking->tokens;
    const size_t count = masking->positions.count;
    *result = (Likelihood){.outcome = LLM_TOO_LONG};
    /* A causal model never reads the last token. */
    if (tokens->count > subject->shape.longest_token + is_causal)
        return true;
    *result =
        (Likelihood){LLM_ANSWERED, .tokens = {ARENA_NEW(queue->arena, ScoredToken, count), .count = count}};
    for (size_t i = 0; i < count; i++) {
        const size_t position = (size_t)masking->positions.items[i];
        const Token *token = &tokens->items[position];
        /* GPT-2 spells every text, and names its end token as the unknown one too. */
        const bool is_unknown = token->id == specials.unknown && token->id != specials.end;
        result->tokens.items[i] = (ScoredToken){.range = token->range, .is_unknown = is_unknown};
        const Prediction prediction =
            is_causal ? (Prediction){.input = {tokens->items, .count = position}, .id = token->id}
                      : mask_tokens(queue, masking, i);
        LIST_PUSH(&queue->scratch, &queue->predictions, prediction);
    }
    queue->results.items = list_grow(&queue->scratch, (void *)queue->results.items, queue->results.count,
                                     &queue->results.capacity, sizeof(Likelihood *));
    queue->results.items[queue->results.count++] = result;
    queue->waiting_token += tokens->count;
    return queue->waiting_token < MOST_WAITING_TOKENS || run_queue(queue, error);
}

static bool enqueue_passage(Queue *queue, const Passage *passage, Likelihood *result, Error *error) {
    const bool is_masked = queue->subject->info.kind == SUBJECT_MASKED;
    const JoinedPassage joined = passage_join(&queue->scratch, passage, is_masked);
    Masking masking = {.rule = passage->rule};
    if (!lay_out(queue->subject, &queue->scratch, joined.text, passage->omits_start, &masking.tokens, error))
        return false;
    for (size_t i = is_masked ? 0 : 1; i < masking.tokens.count; i++)
        if (masking.tokens.items[i].text == 0 && passage_scores(&joined, masking.tokens.items[i].range))
            LIST_PUSH(&queue->scratch, &masking.positions, (int64_t)i);
    return enqueue(queue, &masking, result, error);
}

bool embedded_likelihood(Subject *subject, Arena *arena, const Passage *passages, size_t count,
                         const Progress *progress, Likelihood *results, Error *error) {
    Queue queue = {subject, arena, .progress = progress};
    bool ok = load(subject, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = enqueue_passage(&queue, &passages[i], &results[i], error);
    ok = ok && run_queue(&queue, error);
    arena_free(&queue.scratch);
    return ok;
}

static bool check_positions(const Masking *masking, Error *error) {
    for (size_t i = 0; i < masking->positions.count; i++)
        if ((uint64_t)masking->positions.items[i] >= masking->tokens.count)
            return error_set(error, "cannot mask token %lld of a text that has %zu",
                             (long long)masking->positions.items[i], masking->tokens.count);
    return true;
}

bool embedded_unmask(Subject *subject, Arena *arena, const Masking *maskings, size_t count,
                     const Progress *progress, Likelihood *results, Error *error) {
    Queue queue = {subject, arena, .progress = progress};
    bool ok = load(subject, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = check_positions(&maskings[i], error) && enqueue(&queue, &maskings[i], &results[i], error);
    ok = ok && run_queue(&queue, error);
    arena_free(&queue.scratch);
    return ok;
}

/* --- Options --- */

static const char *plain_prompt(Arena *arena, const LlmMessages *messages) {
    StringList turns = {0};
    for (size_t i = 0; i < messages->count; i++)
        LIST_PUSH(arena, &turns, string_trim(arena, messages->items[i].content));
    return arena_printf(arena, "%s ", strings_join(arena, &turns, "\n\n"));
}

static OptionOdds weigh_options(Arena *arena, const Likelihood *options, size_t count) {
    double high = -INFINITY, *weights = ARENA_NEW(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        if (options[i].outcome != LLM_ANSWERED)
            return (OptionOdds){.outcome = options[i].outcome, .text = ""};
        high = MAX(high, options[i].logprob);
    }
    for (size_t i = 0; i < count; i++)
        weights[i] = exp(options[i].logprob - high);
    return odds_from_weights(weights, count, high);
}

bool embedded_choose(Subject *subject, Arena *arena, const SubjectPrompt *prompts, size_t count,
                     const Progress *progress, OptionOdds *results, Error *error) {
    Arena scratch = {0};
    LIST(Passage) passages = {0};
    for (size_t i = 0; i < count; i++) {
        const char *before = plain_prompt(&scratch, &prompts[i].messages);
        for (size_t j = 0; j < prompts[i].options.count; j++)
            LIST_PUSH(&scratch, &passages,
                      (Passage){before, prompts[i].options.items[j], .rule = FILL_IN_ORDER});
    }
    Likelihood *options = ARENA_NEW(&scratch, Likelihood, passages.count);
    const bool ok =
        embedded_likelihood(subject, &scratch, passages.items, passages.count, progress, options, error);
    for (size_t i = 0; ok && i < count; options += prompts[i++].options.count)
        results[i] = weigh_options(arena, options, prompts[i].options.count);
    arena_free(&scratch);
    return ok;
}
