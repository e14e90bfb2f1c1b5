/* Runs a token head over a prompt and an output of any length, in windows. */
#include "classifier.h"

#include <stdlib.h>
#include <string.h>

/* A prompt's tokens. Those outside the moving part are repeated in every window. */
typedef struct {
    TokenList tokens;
    size_t start_token, end_token; /* of the moving part */
    TokenWindows windows;          /* within that part */
} PromptPlan;

static PromptPlan plan_prompt(Arena *arena, TokenList tokens, Range source, size_t room_token) {
    PromptPlan plan = {.tokens = tokens, .end_token = tokens.count};
    while (plan.start_token < tokens.count &&
           tokens.items[plan.start_token].range.end_char <= source.start_char)
        plan.start_token++;
    while (plan.end_token > plan.start_token &&
           tokens.items[plan.end_token - 1].range.start_char >= source.end_char)
        plan.end_token--;
    size_t fixed_token = tokens.count - (plan.end_token - plan.start_token);
    /* A question that would crowd out the source moves along with it. */
    if (fixed_token > room_token / 2) {
        plan.start_token = fixed_token = 0;
        plan.end_token = tokens.count;
    }
    plan.windows = windows_cover(arena, plan.end_token - plan.start_token, room_token - fixed_token);
    return plan;
}

static TokenList prompt_window(Arena *arena, const PromptPlan *plan, TokenWindow window) {
    TokenList tokens = {0};
    for (size_t i = 0; i < plan->tokens.count; i++)
        if (i < plan->start_token || i >= plan->end_token ||
            (i >= plan->start_token + window.start_token && i < plan->start_token + window.end_token))
            LIST_PUSH(arena, &tokens, plan->tokens.items[i]);
    return tokens;
}

/* Writes chances [the window's own tokens][classes]. `prompt` may be NULL. */
static bool read_window(const ClassifierModel *reader, Arena *arena, const TokenList *prompt,
                        const TokenList *output, TokenWindow window, float *chances, Error *error) {
    const LoadedModel *model = &reader->encoder.model;
    const ModelShape *shape = transformer_shape(model->transformer);
    const TokenList part = tokens_slice(output, window.start_token, window.end_token);
    const TokenList sequence =
        tokenizer_lay_out(model->tokenizer, arena, prompt ? prompt : &part, prompt ? &part : NULL);
    const size_t first_token =
        tokens_text_start(&sequence, prompt != NULL) + window.own_start_token - window.start_token;
    for (size_t i = 0; !reader->has_types && i < sequence.count; i++)
        sequence.items[i].type = 0;

    const size_t count = window.own_end_token - window.own_start_token;
    float *states = ARENA_NEW(arena, float, sequence.count * shape->width); /* [sequence][width] */
    if (!transformer_encode(model->transformer, &sequence, 1, 0, states, error) ||
        !transformer_predict(model->transformer, states + first_token * shape->width, count, chances, error))
        return false;
    for (size_t i = 0; i < count; i++)
        encoder_soften(chances + i * shape->output_count, shape->output_count);
    return true;
}

static bool read_against(const ClassifierModel *reader, const PromptPlan *plan, TokenWindow window,
                         TokenClasses *classes, Error *error) {
    const size_t width = classes->class_count, count = window.own_end_token - window.own_start_token;
    float *best = classes->chances + window.own_start_token * width;
    Arena scratch = {0};
    bool ok = plan || read_window(reader, &scratch, NULL, &classes->tokens, window, best, error);
    for (size_t i = 0; ok && plan && i < plan->windows.count; i++) {
        arena_clear(&scratch);
        const TokenList prompt = prompt_window(&scratch, plan, plan->windows.items[i]);
        float *chances = ARENA_NEW(&scratch, float, count *width);
        ok = read_window(reader, &scratch, &prompt, &classes->tokens, window, chances, error);
        for (size_t row = 0; ok && row < count * width; row += width)
            if (i == 0 || chances[row] > best[row])
                memcpy(best + row, chances + row, width * sizeof *best);
    }
    arena_free(&scratch);
    return ok;
}

bool reader_classify(const ClassifierModel *reader, Arena *arena, const DetectorPrompt *prompt,
                     const char *output, TokenClasses *classes, Error *error) {
    Tokenizer *tokenizer = reader->encoder.model.tokenizer;
    *classes =
        (TokenClasses){.class_count = transformer_shape(reader->encoder.model.transformer)->output_count};
    TokenList before = {0};
    if (!tokenizer_encode(tokenizer, arena, output, &classes->tokens, error) ||
        (prompt && !tokenizer_encode(tokenizer, arena, prompt->text, &before, error)))
        return false;
    const size_t count = classes->tokens.count, added = tokenizer_added_count(tokenizer, prompt != NULL);
    if (count == 0)
        return true;
    if (reader->window_token < added + 2)
        return error_set(error, "a window of %zu tokens leaves no room for text; widen it",
                         reader->window_token);
    classes->chances = ARENA_NEW(arena, float, count * classes->class_count);

    /* The output gets what the prompt leaves, and at least half. */
    const size_t room_token = reader->window_token - added;
    const size_t output_token = MIN(count, room_token - MIN(before.count, room_token / 2));
    const PromptPlan plan =
        prompt ? plan_prompt(arena, before, prompt->source, room_token - output_token) : (PromptPlan){0};
    const TokenWindows windows = windows_cover(arena, count, output_token);
    for (size_t i = 0; i < windows.count; i++)
        if (!read_against(reader, prompt ? &plan : NULL, windows.items[i], classes, error))
            return false;
    return true;
}
