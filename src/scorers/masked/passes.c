/* Tokenizes an item as the pair "Document: INPUT", "Text: OUTPUT", and runs masked copies of it. */
#include "masked.h"

#include <string.h>

/* Short sequences go together, since a matrix product with few rows is slow. */
enum { BATCH_TOKENS = 1024, LEAST_ROOM_TOKEN = 8 };

/* The heading is tokenized with the text, whose first token may take in the space before it. */
static bool read_side(Arena *arena, const Pair *pair, const char *heading, const char *text, MaskedText *side,
                      Error *error) {
    TokenList all;
    if (!tokenizer_encode(pair->masked->encoder.model.tokenizer, arena,
                          arena_printf(arena, "%s%s", heading, text), &all, error))
        return false;
    const int32_t heading_char = text_length_char(heading);
    size_t first = 0;
    while (first < all.count && all.items[first].range.end_char <= heading_char)
        first++;
    for (size_t i = first; i < all.count; i++) {
        Range *range = &all.items[i].range;
        *range = (Range){MAX(range->start_char - heading_char, 0), range->end_char - heading_char};
    }
    *side = (MaskedText){tokens_slice(&all, 0, first), tokens_slice(&all, first, all.count),
                         text_words(arena, text, pair->item->lang),
                         text_sentences(arena, text, pair->item->lang)};
    return true;
}

bool pair_read(Arena *arena, const Masked *masked, const Item *item, Pair *pair, Error *error) {
    *pair = (Pair){.masked = masked, .item = item};
    if (!read_side(arena, pair, "Document: ", item->source, &pair->input, error) ||
        !read_side(arena, pair, "Text: ", item->output, &pair->output, error))
        return false;
    const size_t fixed_token = tokenizer_added_count(masked->encoder.model.tokenizer, true) +
                               pair->input.heading.count + pair->output.heading.count;
    if (masked->window_token < fixed_token + LEAST_ROOM_TOKEN)
        return error_set(error, "a window of %zu tokens leaves no room for text; widen it",
                         masked->window_token);
    pair->room_token = masked->window_token - fixed_token;
    return true;
}

static TokenList lay_out(Arena *arena, const Pair *pair, const Pass *pass) {
    const Tokenizer *tokenizer = pair->masked->encoder.model.tokenizer;
    const Token mask = {.id = tokenizer_specials(tokenizer).mask};
    TokenList first = pair->input.heading, second = pair->output.heading;
    for (size_t i = 0; i < pass->input.count; i++)
        LIST_PUSH(arena, &first, pass->input.items[i]);
    for (size_t i = pass->stretch.start_token, next = 0; i < pass->stretch.end_token; i++) {
        const bool is_masked = next < pass->masks.count && (size_t)pass->masks.items[next] == i;
        next += is_masked;
        if (i < pass->blank.start_token || i >= pass->blank.end_token) {
            LIST_PUSH(arena, &second, is_masked ? mask : pair->output.tokens.items[i]);
        } else if (i == pass->blank.start_token) {
            LIST_PUSH(arena, &second, mask);
            LIST_PUSH(arena, &second, mask);
        }
    }
    return tokenizer_lay_out(tokenizer, arena, &first, &second);
}

bool passes_run(const Pair *pair, const PassList *passes,
                void (*visit)(void *context, Arena *scratch, const PassStates *states), void *context,
                Error *error) {
    const Encoder *encoder = &pair->masked->encoder;
    const size_t width = encoder->shape.width;
    Arena scratch = {0};
    bool ok = true;
    for (size_t first = 0; ok && first < passes->count;) {
        LIST(TokenList) batch = {0};
        size_t rows = 0;
        while (first + batch.count < passes->count && rows < BATCH_TOKENS) {
            const TokenList sequence = lay_out(&scratch, pair, &passes->items[first + batch.count]);
            LIST_PUSH(&scratch, &batch, sequence);
            rows += sequence.count;
        }
        float *states = ARENA_NEW(&scratch, float, rows *width); /* [rows][width] */
        ok = transformer_encode(encoder->model.transformer, batch.items, batch.count, 0, states, error);
        for (size_t i = 0; ok && i < batch.count; i++) {
            const TokenList *sequence = &batch.items[i];
            const size_t input_row = tokens_text_start(sequence, 0) + pair->input.heading.count,
                         output_row = tokens_text_start(sequence, 1) + pair->output.heading.count;
            visit(context, &scratch,
                  &(PassStates){&passes->items[first + i], states + input_row * width,
                                states + output_row * width});
            states += sequence->count * width;
        }
        first += batch.count;
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    return ok;
}

void plan_exact(Arena *arena, const Pair *pair, const IntList *tokens, PassList *passes) {
    if (tokens->count == 0)
        return;
    /* The output gets what the input leaves, and at least half. */
    const TokenList *input = &pair->input.tokens;
    const size_t count = pair->output.tokens.count, room_token = pair->room_token;
    const size_t output_token = MIN(count, room_token - MIN(input->count, room_token / 2));
    const TokenWindows inputs = windows_cover(arena, input->count, room_token - output_token);
    const TokenWindow *window = windows_cover(arena, count, output_token).items;
    for (size_t i = 0; i < tokens->count; i++) {
        while (window->own_end_token <= (size_t)tokens->items[i])
            window++;
        for (size_t k = 0; k < inputs.count; k++)
            LIST_PUSH(
                arena, passes,
                (Pass){.input = tokens_slice(input, inputs.items[k].start_token, inputs.items[k].end_token),
                       .stretch = {window->start_token, window->end_token},
                       .masks = {.items = tokens->items + i, .count = 1}});
    }
}
