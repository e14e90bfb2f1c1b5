/* Settles and loads the model of `masked`, for scoring and for training. */
#include "masked.h"

enum { USUAL_WINDOW = 4096 };

const OptionSpec masked_options[] = {
    {"mode", TAKES_CHOICE("fast|exact"), "fast", "exact makes one pass per subword"},
    {"threshold", TAKES_NUMBER(-1, 1), NULL, "flag words with less support (as trained; else 0.68)"},
    {"passes", TAKES_COUNT(1, 96), "3", "fast mode: passes that share the masks"},
    {"context", TAKES_COUNT(1, 4096), "400", "fast mode: most words of source per pass"},
    WINDOW_OPTION("the model's, up to 4096"),
    PRECISION_OPTION("int8"),
    {"as_is", TAKES_FLAG, "no", "use no adapter, for a model fine-tuned elsewhere"},
    {"examples", TAKES_COUNT(2, NO_LIMIT), "1500", "training: the most masked passes to learn from"},
    {"epochs", TAKES_COUNT(1, 100), "1", "training: times to go through them"},
    {"validation", TAKES_COUNT(2, NO_LIMIT), "200",
     "training: outputs to fit the threshold on; at most a quarter"},
    {"balance", TAKES_TEXT("SET:N,..."), NULL, "training: each set's share of both (equal)"},
    {"calibrate", TAKES_TEXT("DIR"), NULL, "training: take this adapter, and do not fine-tune"},
    {0},
};

bool masked_settle(const Settling *settling, const char *model, Masked *masked) {
    *masked = (Masked){.window_token = USUAL_WINDOW};
    masked->is_exact = settle_is(settling, "mode", "exact");
    masked->passes = settle_count(settling, "passes");
    masked->context_words = settle_count(settling, "context");
    return encoder_settle(settling, model, &masked->encoder) &&
           settle_count_up_to(settling, "window", masked->encoder.shape.longest_token, &masked->window_token);
}

bool masked_check_tokenizer(const Masked *masked, Error *error) {
    return tokenizer_specials(masked->encoder.model.tokenizer).mask >= 0 ||
           error_set(error, "%s has no mask token; give masked an encoder that has one",
                     masked->encoder.files.name);
}

bool masked_load(Arena *arena, const Scorer *scorer, const Adapter *adapter, Masked *masked, Error *error) {
    masked->encoder.adapter = adapter;
    return encoder_load(arena, scorer, &masked->encoder, error) && masked_check_tokenizer(masked, error);
}
