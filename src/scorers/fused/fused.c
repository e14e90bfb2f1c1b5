/* The `fused` scorer: the lexical measures and other raters' verdicts in one set of trees, or the best of
 * them alone. */
#include "fused.h"

#include "assay/base/strings.h"
#include "assay/scorers/inputs.h"
#include "assay/scorers/weights.h"

static const OptionSpec option_table[] = {
    {OPTION_INPUTS, TAKES_TEXT("A,B"), NULL,
     "raters to combine with lexical (those of the weights, or verifier)"},
    {"threshold", TAKES_NUMBER(0, 1), NULL, "flag words with less support (as trained)"},
    {"conflict_weight", TAKES_NUMBER(1, 100), "1", "flag likely conflicts at a risk this many times lower"},
    {0},
};

/* Untrained, it is `verifier`, which already combines `lexical` with a model. */
static Detector *settle_untrained(Arena *arena, const Scorer *scorer, Error *error) {
    const StringList inputs = inputs_named(arena, scorer);
    if (!string_equal(strings_join(arena, &inputs, ","), scorer->type->default_inputs)) {
        error_format(error, ERROR_FAILURE,
                     "other inputs need --weights; `assay train STUDY fused --option inputs=%s` makes them",
                     options_get(&scorer->spec.options, OPTION_INPUTS, ""));
        return NULL;
    }
    const DetectorSettings settings = {
        .threshold = score_of(option_number_or(option_table, &scorer->settings, "threshold", NAN)),
        .conflict_weight = option_number(option_table, &scorer->settings, "conflict_weight")};
    return detector_settle(arena, scorer, settings, error);
}

static bool configure_lexical(Arena *arena, Scorer *lexical, Error *error) {
    return scorer_configure(arena, &(ScorerSpec){.name = scorer_lexical.name}, lexical, error);
}

/* The rater whose verdicts are given in place of the combination's, or NULL. The settings are about the
 * combination's probabilities, so with any it is used. */
static const char *find_best(const Scorer *scorer) {
    return scorer->settings.count ? NULL : json_get_string(scorer->fitted, FITTED_BEST);
}

/* Where it gives the shipped `lexical`'s verdicts, it has that scorer's weights and has seen its sources. */
static bool describe_trained(Arena *arena, Scorer *scorer, Error *error) {
    Scorer weighted = *scorer, lexical;
    if (!weights_load(arena, &weighted, error) || !configure_lexical(arena, &lexical, error))
        return false;
    if (string_equal(find_best(&weighted), scorer_lexical.name)) {
        scorer->revision = arena_string(arena, uid_text(lexical.run).text);
        scorer->fitted_on = lexical.fitted_on;
    }
    return true;
}

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    const double weight = option_number(option_table, &scorer->spec.options, "conflict_weight");
    if (weight > 1)
        LIST_PUSH(arena, &scorer->settings,
                  (Option){"conflict_weight", arena_printf(arena, "%.15g", weight)});
    if (!lexical_configure(arena, scorer, error))
        return false;
    if (scorer->spec.is_untrained || scorer->spec.weights_path)
        return scorer->spec.is_untrained || describe_trained(arena, scorer, error);
    scorer->needs_no_weights = true;
    const Detector *detector = settle_untrained(arena, scorer, error);
    if (detector)
        detector_describe(arena, detector, scorer);
    return detector != NULL;
}

static bool load_lexical(Arena *arena, const Scorer *scorer, Fused *fused, Error *error) {
    Scorer lexical;
    if (!configure_lexical(arena, &lexical, error))
        return false;
    fused->lexical_clusters = fitted_read(arena, lexical.fitted_on);
    const cJSON *refitted = scorer->spec.is_untrained ? json_get(scorer->fitted, FITTED_STAND_IN) : NULL;
    return model_from_json(arena, refitted ? refitted : lexical.fitted, features_width(), &fused->lexical,
                           error);
}

static bool load_combination(Arena *arena, const Scorer *scorer, Fused *fused, Error *error) {
    const size_t width = fused_width(scorer->inputs.count);
    const cJSON *types = json_get(scorer->fitted, "types");
    if (!model_from_json(arena, scorer->fitted, width, &fused->model, error) ||
        (types && !(fused->types = trees_from_json(arena, types, width, error))))
        return false;
    fused->model.threshold =
        option_number_or(option_table, &scorer->settings, "threshold", fused->model.threshold);
    fused->conflict_weight = option_number(option_table, &scorer->settings, "conflict_weight");
    fused->best = find_best(scorer);
    bool is_known = !fused->best || string_equal(fused->best, scorer_lexical.name);
    for (size_t i = 0; i < scorer->inputs.count; i++)
        is_known |= string_equal(fused->best, scorer->inputs.items[i].name);
    return is_known || error_set(error, "the weights are damaged; train them again");
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    Fused *fused = ARENA_NEW(arena, Fused, 1);
    if (scorer->needs_no_weights) {
        fused->detector = settle_untrained(arena, scorer, error);
        return fused->detector && detector_load(arena, fused->detector, error) ? fused : NULL;
    }
    fused->lexicon = lexicon_get();
    const bool ok = load_lexical(arena, scorer, fused, error) &&
                    (!scorer->fitted || load_combination(arena, scorer, fused, error));
    return ok ? fused : NULL;
}

static Verdict combine(const Fused *fused, Arena *arena, const Analysis *analysis, const Features *own,
                       const Item *item) {
    const Features features = fused_features(arena, analysis, own, item);
    types_weigh(fused->types, fused->conflict_weight, &features);
    Verdict verdict = lexical_verdict(analysis, &features, &fused->model);
    edges_widen(analysis, &features, item, &verdict.spans);
    for (size_t i = 0; i < verdict.spans.count; i++)
        types_explain(arena, fused->types, &features, item, &verdict.spans.items[i]);
    return verdict;
}

static bool score(void *loaded, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    const Fused *fused = loaded;
    if (fused->detector)
        return detector_score(fused->detector, arena, item, scoring, error);
    const Analysis *analysis = analysis_make(arena, fused->lexicon, item);
    if (!analysis)
        return scoring_without_source(arena, item, scoring);
    *scoring = (Scoring){.state = SCORING_READY};
    for (size_t i = 0; i < item->inputs.count; i++) {
        const Verdict *input = &item->inputs.items[i];
        if (string_equal(input->rater, fused->best)) {
            scoring->verdict = (Verdict){
                .has_spans = true, .spans = input->spans, .words = input->words, .score = input->score};
            return true;
        }
    }
    const Features own = features_make(arena, analysis);
    scoring->verdict = fused->best ? lexical_verdict(analysis, &own, &fused->lexical)
                                   : combine(fused, arena, analysis, &own, item);
    return true;
}

const ScorerType scorer_fused = {
    .name = "fused",
    .summary = "combines raters once trained; until then it is verifier",
    .version = "3",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT,
    .trainer = &fused_trainer,
    .default_inputs = "verifier",
    .built_in_input = "lexical",
    .options = option_table,
    /* Without a study, its worker runs the inputs' models too. */
    .item_seconds = 1800,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
