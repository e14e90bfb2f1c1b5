/* Finds and loads a scorer's model, and maps a text's ranges to its tokens. */
#include "assay/scorers/encoder.h"

const OptionSpec encoder_float_options[] = {PRECISION_OPTION("float"), {0}};

bool encoder_settle(const Settling *settling, const char *model, Encoder *encoder) {
    encoder->is_int8 = settle_is(settling, "precision", "int8");
    return hub_locate(settling->arena, model, &encoder->files, settling->error) &&
           transformer_read_shape(settling->arena, encoder->files.folder, &encoder->shape, settling->error);
}

void encoder_describe(Arena *arena, const Encoder *encoder, Scorer *scorer) {
    scorer->revision = encoder->files.revision;
    scorer->languages = model_languages(arena, &encoder->files);
}

bool encoder_load(Arena *arena, const Scorer *scorer, Encoder *encoder, Error *error) {
    const TransformerOptions options = {.is_int8 = encoder->is_int8, .threads = scorer->spec.threads};
    return model_load(arena, &encoder->files, options, &encoder->model, error);
}

TokenRange tokens_in_range(const TokenList *tokens, Range range) {
    size_t start = 0;
    for (size_t high = tokens->count; start < high;) {
        const size_t middle = start + (high - start) / 2;
        if (tokens->items[middle].range.end_char <= range.start_char)
            start = middle + 1;
        else
            high = middle;
    }
    size_t end = start;
    while (end < tokens->count && tokens->items[end].range.start_char < range.end_char)
        end++;
    return (TokenRange){start, end};
}

TokenList tokens_slice(const TokenList *tokens, size_t start_token, size_t end_token) {
    return end_token > start_token ? (TokenList){tokens->items + start_token, end_token - start_token, 0}
                                   : (TokenList){0};
}

size_t tokens_text_start(const TokenList *sequence, int text) {
    size_t start = 0;
    while (start < sequence->count && sequence->items[start].text != text)
        start++;
    return start;
}

bool encoder_cover_pair(const Encoder *encoder, Arena *arena, size_t window_token, size_t first_count,
                        size_t second_count, PairWindows *windows, Error *error) {
    const size_t added = tokenizer_added_count(encoder->model.tokenizer, true);
    if (window_token < added + 2)
        return error_set(error, "a window of %zu tokens leaves no room for text; widen it", window_token);
    const size_t room = window_token - added, least_first = CLAMP(first_count, 1, room / 2);
    const size_t second_token = CLAMP(second_count, 1, room - least_first);
    *windows = (PairWindows){windows_cover(arena, first_count, room - second_token),
                             windows_cover(arena, second_count, second_token)};
    return true;
}

TokenList encoder_lay_out_pair(const Encoder *encoder, Arena *arena, const TokenList *first,
                               TokenWindow first_window, const TokenList *second, TokenWindow second_window) {
    const TokenList a = tokens_slice(first, first_window.start_token, first_window.end_token),
                    b = tokens_slice(second, second_window.start_token, second_window.end_token);
    return tokenizer_lay_out(encoder->model.tokenizer, arena, &a, &b);
}

bool encoder_regresses(const Encoder *encoder) {
    return encoder->shape.head == HEAD_SEQUENCE && encoder->shape.output_count == 1;
}

bool encoder_regress(const Encoder *encoder, Arena *arena, const TokenList *sequence, float *number,
                     Error *error) {
    float *states = ARENA_NEW(arena, float, sequence->count * encoder->shape.width); /* [tokens][width] */
    return transformer_encode(encoder->model.transformer, sequence, 1, 0, states, error) &&
           transformer_classify(encoder->model.transformer, states, sequence->count, number, error);
}

void encoder_soften(float *logits, size_t count) {
    float most = logits[0], sum = 0;
    for (size_t i = 1; i < count; i++)
        most = MAX(most, logits[i]);
    for (size_t i = 0; i < count; i++) {
        logits[i] = expf(logits[i] - most);
        sum += logits[i];
    }
    for (size_t i = 0; i < count; i++)
        logits[i] /= sum;
}
