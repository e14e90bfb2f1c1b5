/* The `fused` scorer and its trainer: the lexical measures and other raters' verdicts, in one set of trees.
 */
#include "fused.h"

#include "assay/scorers/inputs.h"

typedef struct {
    const Lexicon *lexicon;
    LexicalModel model;
    const Trees *types; /* or NULL */
    double conflict_weight;
} State;

static const OptionSpec option_table[] = {
    {OPTION_INPUTS, TAKES_TEXT("A,B"), NULL, "raters to combine with lexical (those of the weights, or nli)"},
    {"threshold", TAKES_NUMBER(0, 1), NULL, "flag words with less support (as trained)"},
    {"conflict_weight", TAKES_NUMBER(1, 100), "1", "flag likely conflicts at a risk this many times lower"},
    {0},
};

static bool configure(Arena *arena, Scorer *scorer, Error *error) {
    const double weight = option_number(option_table, &scorer->spec.options, "conflict_weight");
    if (weight > 1)
        LIST_PUSH(arena, &scorer->settings,
                  (Option){"conflict_weight", arena_printf(arena, "%.15g", weight)});
    return lexical_configure(arena, scorer, error);
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    State *state = ARENA_NEW(arena, State, 1);
    state->lexicon = lexicon_get();
    if (!scorer->fitted)
        return state;
    const size_t width = fused_width(scorer->inputs.count);
    const cJSON *types = json_get(scorer->fitted, "types");
    const bool ok = model_from_json(arena, scorer->fitted, width, &state->model, error) &&

                    (!types || (state->types = trees_from_json(arena, types, width, error)));
    state->model.threshold =
        option_number_or(option_table, &scorer->settings, "threshold", state->model.threshold);
    state->conflict_weight = option_number(option_table, &scorer->settings, "conflict_weight");
    return ok ? state : NULL;
}

static bool score(void *loaded, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    (void)error;
    const State *state = loaded;
    const Analysis *analysis = analysis_make(arena, state->lexicon, item);
    if (!analysis)
        return scoring_without_source(arena, item, scoring);
    const Features features = fused_features(arena, analysis, item);
    types_weigh(state->types, state->conflict_weight, &features);
    *scoring =
        (Scoring){.state = SCORING_READY, .verdict = lexical_verdict(analysis, &features, &state->model)};
    edges_widen(analysis, &features, item, &scoring->verdict.spans);
    for (size_t i = 0; i < scoring->verdict.spans.count; i++)
        types_explain(arena, state->types, &features, item, &scoring->verdict.spans.items[i]);
    return true;
}

static bool prepare(void *loaded, Arena *arena, Arena *scratch, const Item *item, const Verdict *reference,
                    const void **example, Error *error) {
    (void)error;
    const State *state = loaded;
    const Analysis *analysis = analysis_make(scratch, state->lexicon, item);
    if (analysis)
        *example = types_example(
            arena, scratch, example_make(arena, scratch, fused_features(arena, analysis, item), reference),
            reference);
    return true;
}

static const cJSON *fit(Arena *arena, const Scorer *scorer, const void *const *prepared,
                        const size_t *clusters, size_t count, uint64_t seed, Error *error) {
    const TypedExample **typed = ARENA_NEW(arena, const TypedExample *, count);
    const LexicalExample **examples = ARENA_NEW(arena, const LexicalExample *, count);
    for (size_t i = 0; i < count; i++) {
        typed[i] = prepared[i];
        examples[i] = typed[i]->example;
    }
    LexicalModel model;
    const FitSettings settings = {
        .directions = fused_directions(arena, scorer->inputs.count), .has_linear = true, .seed = seed};
    if (!model_fit(arena, examples, clusters, count, settings, &model, error))
        return NULL;
    cJSON *fitted = model_to_json(arena, &model);
    const Trees *types = types_fit(arena, typed, count, seed);
    if (types)
        json_set(fitted, "types", trees_to_json(types));
    return fitted;
}

static const Trainer trainer = {.shipped = "assets/weights/fused.json", .prepare = prepare, .fit = fit};

const ScorerType scorer_fused = {
    .name = "fused",
    .summary = "weighs lexical together with nli, or other raters",
    .version = "2",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT,
    .trainer = &trainer,
    .default_inputs = "nli",
    .built_in_input = "lexical",
    .options = option_table,
    /* Without a study, its worker runs the inputs' models too. */
    .item_seconds = 1800,
    .load_seconds = 300,
    .configure = configure,
    .load = load,
    .score = score,
};
