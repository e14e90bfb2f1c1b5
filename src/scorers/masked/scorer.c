/* The `masked` scorer: a word is supported if its mask finds something like it in the input. */
#include "assay/base/strings.h"
#include "training.h"

#define DEFAULT_MODEL "answerdotai/ModernBERT-base"
/* The authors', for their fine-tuned model. */
#define PUBLISHED_THRESHOLD 0.68

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    Masked masked;
    scorer->model = string_or(scorer->model, DEFAULT_MODEL);
    const Settling settling = settling_for(arena, scorer, &scorer->settings, error);
    /* One that is not given stays out of the settings, since it depends on the weights. */
    if (options_get(settling.options, "threshold", NULL))
        settle_number(&settling, "threshold");
    scorer->needs_no_weights = settle_flag(&settling, "as_is");
    const bool has_own_weights = scorer->spec.weights_path || scorer->spec.is_untrained;
    if (scorer->needs_no_weights && has_own_weights)
        return error_usage(error,
                           "as_is=yes uses no adapter, so it goes with neither --weights nor `assay train`");
    if (!masked_settle(&settling, scorer->model, &masked))
        return false;
    if (!scorer->needs_no_weights && !has_own_weights && !string_equal(scorer->model, DEFAULT_MODEL))
        return error_usage(
            error,
            "an encoder that is not fine-tuned for masked retrieval is at chance, and the shipped "
            "adapter is for " DEFAULT_MODEL "; `assay train STUDY %s -o DIR` makes one for "
            "--weights. If this model is fine-tuned already, add --option as_is=yes",
            scorer->spec.name);
    encoder_describe(arena, &masked.encoder, scorer);
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Masked *masked = ARENA_NEW(arena, Masked, 1);
    const Settling settling = settling_for(arena, scorer, &(Options){0}, error);
    const Adapter *adapter = NULL;
    if (!masked_settle(&settling, scorer->model, masked) ||
        (scorer->fitted && !(adapter = tuned_open_adapter(arena, scorer, error))))
        return NULL;
    const double threshold =
        scorer->fitted ? json_get_number(scorer->fitted, FITTED_THRESHOLD, NAN) : PUBLISHED_THRESHOLD;
    if (!(fabs(threshold) <= 1)) {
        error_format(error, ERROR_FAILURE, "these weights have no threshold from -1 to 1; train them again");
        return NULL;
    }
    masked->threshold = settle_number_or(&settling, "threshold", threshold);
    return masked_load(arena, scorer, adapter, masked, error) ? masked : NULL;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    const Masked *masked = state;
    if (!item->source || source_is_empty(arena, item))
        return scoring_without_source(arena, item, scoring);
    Pair pair;
    WordList words;
    if (!pair_read(arena, masked, item, &pair, error) || !masked_retrieve(&pair, &words, error))
        return false;
    *scoring = (Scoring){.state = SCORING_READY, .verdict = masked_verdict(&pair, &words, masked->threshold)};
    return true;
}

static const Trainer trainer = {.shipped = "assets/weights/masked", .tune = masked_tune};

const ScorerType scorer_masked = {
    .name = "masked",
    .summary = "masked[:MODEL] masks each word, and seeks its evidence in the source",
    .version = "2",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT,
    .takes_model = true,
    .takes_focus = true,
    .is_threaded = true,
    .trainer = &trainer,
    .options = masked_options,
    .item_seconds = 7200,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
