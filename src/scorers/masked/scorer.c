/* The `masked` scorer and its trainer: a word is supported if its mask finds something like it in the input.
 */
#include "assay/scorers/scorer.h"

#include "assay/base/strings.h"
#include "masked.h"

#define DEFAULT_MODEL "answerdotai/ModernBERT-base"
/* The best for character F1 on 120 of RAGTruth's outputs, in the default model's fast mode, untrained. */
#define FAST_THRESHOLD 0.74
/* For all else: the authors', for their fine-tuned model. */
#define PUBLISHED_THRESHOLD 0.68

enum { USUAL_WINDOW = 4096 };

static const OptionSpec option_table[] = {
    {"mode", TAKES_CHOICE("fast|exact"), "fast", "exact makes one pass per subword"},
    {"projection", TAKES_CHOICE("shipped|none"), NULL,
     "shipped for the default model's fast mode; `--weights` overrides it"},
    {"threshold", TAKES_NUMBER(-1, 1), NULL,
     "flag words with a lower cosine (as trained; else 0.68, or 0.74 in the default model's fast mode)"},
    {"passes", TAKES_COUNT(1, 96), "2", "fast mode: passes per sentence"},
    {"context", TAKES_COUNT(1, 4096), "40", "fast mode: input words retrieved per sentence"},
    WINDOW_OPTION("the model's, up to 4096"),
    PRECISION_OPTION("float"),
    ADAPTER_OPTION,
    {0},
};

/* A threshold that is not given stays out of the settings, since it depends on the weights. */
static void settle_threshold(const Settling *settling, const Scorer *scorer, Masked *masked) {
    const bool is_default = string_equal(scorer->model, DEFAULT_MODEL);
    const bool is_given = options_get(settling->options, "threshold", NULL) != NULL;
    masked->threshold = json_get_number(
        scorer->fitted, "threshold", is_default && !masked->is_exact ? FAST_THRESHOLD : PUBLISHED_THRESHOLD);
    if (is_given)
        masked->threshold = settle_number(settling, "threshold");
    /* One that is given for a projection is on another scale. */
    masked->exact_threshold = is_given && !scorer->fitted ? masked->threshold : PUBLISHED_THRESHOLD;
}

static bool settle(const Settling *settling, const Scorer *scorer, Masked *masked) {
    *masked = (Masked){.window_token = USUAL_WINDOW};
    masked->is_exact = settle_is(settling, "mode", "exact");
    masked->passes = settle_count(settling, "passes");
    masked->context_words = settle_count(settling, "context");
    settle_threshold(settling, scorer, masked);
    return encoder_settle(settling, scorer->model, &masked->encoder) &&
           settle_count_up_to(settling, "window", masked->encoder.shape.longest_token, &masked->window_token);
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Masked masked;
    scorer->model = string_or(scorer->model, DEFAULT_MODEL);
    const Settling settling = settling_for(arena, scorer, &scorer->settings, error);
    if (!settle(&settling, scorer, &masked))
        return false;
    /* The shipped projection is the default model's, and `mode=exact` is the method as it was published. */
    const bool is_default = string_equal(scorer->model, DEFAULT_MODEL);
    const char *projection =
        options_get(settling.options, "projection", masked.is_exact || !is_default ? "none" : "shipped");
    LIST_PUSH(arena, &scorer->settings, (Option){"projection", projection});
    scorer->needs_no_weights = string_equal(projection, "none");
    if (!scorer->needs_no_weights && !is_default)
        return error_usage(error,
                           "a projection is shipped for " DEFAULT_MODEL " alone; `assay train` makes others");
    encoder_describe(arena, &masked.encoder, scorer);
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Masked *masked = ARENA_NEW(arena, Masked, 1);
    Encoder *encoder = &masked->encoder;
    const bool ok = settle(&(Settling){arena, option_table, &scorer->spec.options, &(Options){0}, error},
                           scorer, masked) &&
                    (!scorer->fitted || projection_from_json(arena, scorer->fitted, encoder->shape.width,
                                                             &masked->projection, error)) &&
                    encoder_load(arena, scorer, encoder, error) &&
                    (tokenizer_specials(encoder->model.tokenizer).mask >= 0 ||
                     error_set(error, "%s has no mask token; give masked an encoder such as " DEFAULT_MODEL,
                               scorer->model));
    return ok ? masked : NULL;
}

static bool read_item(Arena *arena, const Masked *masked, const Item *item, Pair *pair, bool *has_source,
                      Error *error) {
    if (string_empty(item->source))
        return true;
    if (!pair_read(arena, masked, item, pair, error))
        return false;
    *has_source = pair->input.tokens.count && pair->input.words.count;
    return true;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    Masked masked = *(const Masked *)state;
    /* A fast run's projection is fitted on a few retrieved sentences, and an exact call reads them all. */
    if (item->focus.count && !masked.is_exact) {
        masked.projection = (MaskedProjection){0};
        masked.threshold = masked.exact_threshold;
    }
    Pair pair;
    bool has_source = false;
    if (!read_item(arena, &masked, item, &pair, &has_source, error))
        return false;
    if (!has_source)
        return scoring_without_source(arena, item, scoring);
    scoring->state = SCORING_READY;
    return masked_judge(arena, &pair, &scoring->verdict, error);
}

static bool prepare(void *loaded, Arena *arena, Arena *scratch, const Item *item, const Verdict *reference,
                    const void **example, Error *error) {
    Pair pair;
    bool has_source = false;
    return read_item(scratch, loaded, item, &pair, &has_source, error) &&
           (!has_source || (*example = masked_example(arena, scratch, &pair, reference, error)) != NULL);
}

static const cJSON *fit(Arena *arena, const Scorer *scorer, const void *const *prepared,
                        const size_t *clusters, size_t count, uint64_t seed, Error *error) {
    (void)scorer;
    const MaskedExample **examples = ARENA_NEW(arena, const MaskedExample *, count);
    for (size_t i = 0; i < count; i++)
        examples[i] = prepared[i];
    return projection_fit(arena, examples, clusters, count, seed, error);
}

static size_t cached_size(const void *example) {
    return example_size(example);
}

static const Trainer trainer = {
    .shipped = "assets/weights/masked.json", .prepare = prepare, .fit = fit, .cached_size = cached_size};

const ScorerType scorer_masked = {
    .name = "masked",
    .summary = "masked[:MODEL] masks each word, and seeks its evidence in the source",
    .version = "1",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT,
    .takes_model = true,
    .takes_focus = true,
    .is_threaded = true,
    .trainer = &trainer,
    .options = option_table,
    .item_seconds = 7200,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
