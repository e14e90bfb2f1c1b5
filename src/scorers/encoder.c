/* Finds and loads a scorer's model, and maps a text's ranges to its tokens. */
#include "assay/scorers/encoder.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <string.h>
#include <strings.h>

const OptionSpec encoder_float_options[] = {PRECISION_OPTION("float"), {0}};

/* Shapes cannot tell two models of one size apart. Names can, where both are Hugging Face's; the owner is
 * left out, since models move. */
static bool check_base(Arena *arena, const char *folder, const Encoder *encoder, Error *error) {
    const char *base = json_get_string(adapter_config(encoder->adapter), "base_model_name_or_path");
    const char *slash = base ? strchr(base, '/') : NULL, *name = encoder->files.name;
    if (!slash || strchr("./", *base) || strchr(slash + 1, '/') || string_equal(encoder->files.folder, name))
        return true;
    const char *model = path_name(arena, arena_copy(arena, name, strcspn(name, "@")));
    return strcasecmp(model, arena_copy(arena, slash + 1, strcspn(slash + 1, "@"))) == 0 ||
           error_set(error,
                     "%s: was trained on %s, and not on %s; name that model, or correct "
                     "base_model_name_or_path in " ADAPTER_CONFIG_FILE,
                     folder, base, name);
}

/* The revision covers the adapter's contents, so that one that is trained further starts a new run. */
static bool settle_adapter(const Settling *settling, Encoder *encoder) {
    Arena *arena = settling->arena;
    const char *folder = options_get(settling->options, "adapter", NULL);
    encoder->adapter = NULL;
    if (!folder)
        return true;
    encoder->adapter = adapter_open(arena, folder, settling->error);
    if (!encoder->adapter || !check_base(arena, folder, encoder, settling->error))
        return false;
    LIST_PUSH(arena, settling->settings, (Option){"adapter", folder});
    encoder->files.revision =
        arena_printf(arena, "%s+%s", encoder->files.revision, adapter_revision(arena, encoder->adapter));
    return true;
}

bool encoder_settle(const Settling *settling, const char *model, Encoder *encoder) {
    encoder->is_int8 = settle_is(settling, "precision", "int8");
    return hub_locate(settling->arena, model, &encoder->files, settling->error) &&
           settle_adapter(settling, encoder) &&
           transformer_read_adapted_shape(settling->arena, encoder->files.folder, encoder->adapter,
                                          &encoder->shape, settling->error);
}

void encoder_describe(Arena *arena, const Encoder *encoder, Scorer *scorer) {
    scorer->revision = encoder->files.revision;
    scorer->languages = model_languages(arena, &encoder->files);
}

bool encoder_load(Arena *arena, const Scorer *scorer, Encoder *encoder, Error *error) {
    const TransformerOptions options = {
        .is_int8 = encoder->is_int8, .threads = scorer->spec.threads, .adapter = encoder->adapter};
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
