/* The `verifier` scorer: a fine-tuned NLI model checks each claim against its premises, word by word. */
#include "assay/base/strings.h"
#include "assay/scorers/detector.h"
#include "evidence.h"
#include "training.h"

typedef struct {
    VerifierModel model;
    LexicalHelper lexical;
    VerifierCalibration calibration;
    StringList languages;
} Verifier;

static const char *const thresholds[] = {"conflict_threshold", "baseless_threshold"};

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    VerifierModel model;
    LexicalHelper lexical;
    const Settling settling = settling_for(arena, scorer, &scorer->settings, error);
    scorer->model = string_or(scorer->model, VERIFIER_MODEL);
    if (!verifier_settle(&settling, scorer->model, &model) ||
        !lexical_helper_configure(arena, &lexical, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(thresholds); i++)
        if (options_get(settling.options, thresholds[i], NULL))
            settle_number(&settling, thresholds[i]);
    /* Its verdicts change with those of `lexical`. */
    scorer->revision =
        arena_printf(arena, "%s+%.8s", model.encoder.files.revision, uid_text(lexical.scorer.run).text);
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Verifier *verifier = ARENA_NEW(arena, Verifier, 1);
    VerifierCalibration *calibration = &verifier->calibration;
    const Settling settling = settling_for(arena, scorer, &(Options){0}, error);
    const Adapter *adapter = tuned_open_adapter(arena, scorer, error);
    if (!adapter || !calibration_from_json(scorer->fitted, calibration, error) ||
        !verifier_settle(&settling, scorer->model, &verifier->model) ||
        !verifier_load(arena, scorer, adapter, &verifier->model, error) ||
        !lexical_helper_load(arena, NULL, &verifier->lexical, error) ||
        !lexical_helper_add_own(arena, json_get(scorer->fitted, FITTED_LEXICAL), &verifier->lexical, error))
        return NULL;
    calibration->conflict_threshold =
        settle_number_or(&settling, thresholds[0], calibration->conflict_threshold);
    calibration->baseless_threshold =
        settle_number_or(&settling, thresholds[1], calibration->baseless_threshold);
    verifier->languages = json_strings(arena, json_get(scorer->fitted, FITTED_LANGUAGES));
    return verifier;
}

static bool score(void *state, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    const Verifier *verifier = state;
    if (!item->source || source_is_empty(arena, item))
        return scoring_without_source(arena, item, scoring);
    const char *refusal = verifier_refuse_language(arena, &verifier->languages, item);
    if (refusal)
        return scoring_decline(scoring, refusal);
    VerifierReading reading;
    if (!verifier_read(&verifier->model, &verifier->lexical, arena, item, &reading, error))
        return false;
    for (size_t i = 0; i < reading.passes.count; i++)
        if (!reading.passes.items[i].is_copied &&
            !verifier_run_pass(&verifier->model, arena, &reading.passes.items[i], error))
            return false;
    *scoring =
        (Scoring){.state = SCORING_READY, .verdict = verifier_verdict(&reading, &verifier->calibration)};
    return verifier_check_citations(&verifier->model, &reading, &scoring->verdict, error);
}

static const Trainer trainer = {
    .shipped = "assets/weights/verifier", .tune = verifier_tune, .choose_model = verifier_choose_model};

const ScorerType scorer_verifier = {
    .name = "verifier",
    .summary = "verifier[:MODEL] checks each claim with a fine-tuned NLI model; the most accurate in English",
    .version = "1",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT,
    .takes_model = true,
    .is_threaded = true,
    .trainer = &trainer,
    .options = verifier_options,
    .item_seconds = 1800,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
