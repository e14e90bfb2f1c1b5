/* Lays out a pass, and plans the exact mode's: each subword is masked alone, beside the whole input. */
#include "masked.h"

PassLayout pass_lay_out(Arena *arena, const Pair *pair, const Pass *pass) {
    const Tokenizer *tokenizer = pair->masked->encoder.model.tokenizer;
    const Token mask = {.id = tokenizer_specials(tokenizer).mask};
    TokenList first = pair->input.heading, second = pair->output.heading;
    for (size_t i = 0; i < pass->input.count; i++)
        LIST_PUSH(arena, &first, pass->input.items[i]);
    for (size_t i = pass->stretch.start_token, next = 0; i < pass->stretch.end_token; i++) {
        const bool is_masked = next < pass->masks.count && (size_t)pass->masks.items[next] == i;
        next += is_masked;
        LIST_PUSH(arena, &second, is_masked ? mask : pair->output.tokens.items[i]);
    }
    const TokenList tokens = tokenizer_lay_out(tokenizer, arena, &first, &second);
    return (PassLayout){tokens, tokens_text_start(&tokens, 0) + pair->input.heading.count,
                        tokens_text_start(&tokens, 1) + pair->output.heading.count};
}

PassList plan_exact(const Pair *pair, const IntList *tokens) {
    PassList passes = {0};
    if (tokens->count == 0)
        return passes;
    /* The output gets what the input leaves, and at least half. */
    const TokenList *input = &pair->input.tokens;
    const size_t count = pair->output.tokens.count, room_token = pair->room_token;
    const size_t output_token = MIN(count, room_token - MIN(input->count, room_token / 2));
    const TokenWindows inputs = windows_cover(pair->arena, input->count, room_token - output_token);
    const TokenWindow *window = windows_cover(pair->arena, count, output_token).items;
    for (size_t i = 0; i < tokens->count; i++) {
        while (window->own_end_token <= (size_t)tokens->items[i])
            window++;
        for (size_t k = 0; k < inputs.count; k++)
            LIST_PUSH(
                pair->arena, &passes,
                (Pass){.input = tokens_slice(input, inputs.items[k].start_token, inputs.items[k].end_token),
                       .stretch = {window->start_token, window->end_token},
                       .masks = {.items = tokens->items + i, .count = 1}});
    }
    return passes;
}
