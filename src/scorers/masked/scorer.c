/* The `masked` scorer and its trainer: a word is supported if its mask finds something like it in the input.
 */
#include "assay/scorers/scorer.h"

#include "assay/base/strings.h"
#include "masked.h"

#define DEFAULT_MODEL "answerdotai/ModernBERT-base"
/* Measured for the default model's fast mode, untrained; docs/masked.md says how. */
#define FAST_THRESHOLD 0.74
/* For all else: the authors', for their fine-tuned model. */
#define PUBLISHED_THRESHOLD 0.68

enum { LEAST_WINDOW = 16, USUAL_WINDOW = 4096, USUAL_PASSES = 2, MOST_PASSES = 96, USUAL_CONTEXT_WORDS = 40 };

/* A threshold that is not given stays out of the settings, since it depends on the weights. */
static bool settle_threshold(const Settling *settling, const Scorer *scorer, Masked *masked) {
    const bool is_default = string_equal(scorer->model, DEFAULT_MODEL);
    const bool is_given = options_get(settling->options, "threshold", NULL) != NULL;
    masked->threshold = json_get_number(
        scorer->fitted, "threshold", is_default && !masked->is_exact ? FAST_THRESHOLD : PUBLISHED_THRESHOLD);
    const bool ok = !is_given || settle_number(settling, "threshold", -1, 1, &masked->threshold);
    /* One that is given for a projection is on another scale. */
    masked->exact_threshold = is_given && !scorer->fitted ? masked->threshold : PUBLISHED_THRESHOLD;
    return ok;
}

static bool settle(const Settling *settling, const Scorer *scorer, Masked *masked) {
    *masked = (Masked){.passes = USUAL_PASSES, .context_words = USUAL_CONTEXT_WORDS};
    if (!settle_either(settling, "mode", "fast", "exact", &masked->is_exact) ||
        !settle_count(settling, "passes", 1, MOST_PASSES, &masked->passes) ||
        !settle_count(settling, "context", 1, USUAL_WINDOW, &masked->context_words) ||
        !settle_threshold(settling, scorer, masked) ||
        !encoder_settle(settling, scorer->model, &masked->encoder))
        return false;
    const size_t longest = masked->encoder.shape.longest_token;
    masked->window_token = MIN(longest, (size_t)USUAL_WINDOW);
    return settle_count(settling, "window", LEAST_WINDOW, longest, &masked->window_token);
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Masked masked;
    scorer->model = string_or(scorer->model, DEFAULT_MODEL);
    const Settling settling = {arena, &scorer->spec.options, &scorer->settings, error};
    if (!settle(&settling, scorer, &masked))
        return false;
    /* The shipped projection is the default model's, and `mode=exact` is the method as it was published. */
    const bool is_default = string_equal(scorer->model, DEFAULT_MODEL);
    scorer->needs_no_weights = masked.is_exact || !is_default;
    if (!settle_either(&settling, "projection", "shipped", "none", &scorer->needs_no_weights))
        return false;
    if (!scorer->needs_no_weights && !is_default)
        return error_usage(error,
                           "a projection is shipped for " DEFAULT_MODEL " alone; `assay train` makes others");
    encoder_describe(arena, &masked.encoder, scorer);
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Masked *masked = ARENA_NEW(arena, Masked, 1);
    Encoder *encoder = &masked->encoder;
    const bool ok = settle(&(Settling){arena, &scorer->spec.options, &(Options){0}, error}, scorer, masked) &&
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
    .options = "mode projection threshold precision window passes context",
    .options_help = "mode=fast|exact  exact makes a pass over the whole input for each subword\n"
                    "projection=shipped|none  the fast mode's default is shipped, for the default model\n"
                    "threshold=N  flag a word whose support is below this cosine\n" ENCODER_PRECISION_HELP
                    "window=N  the most tokens that are read at once (the model's, up to 4096)\n"
                    "passes=N  fast: over how many passes a sentence's masks are spread (2)\n"
                    "context=N  fast: the words of input that are retrieved for a sentence (40)",
    .item_seconds = 7200,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
