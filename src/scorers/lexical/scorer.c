/* The `lexical` scorer and its trainer: an output against its source, by words and rules and with no
 * download. */
#include "assay/scorers/scorer.h"

#include "model.h"

typedef struct {
    const Lexicon *lexicon;
    LexicalModel model;
} State;

static const OptionSpec option_table[] = {
    {"threshold", TAKES_NUMBER(0, 1), NULL, "flag words with less support (as trained)"},
    {0},
};

bool lexical_configure(Arena *arena, Scorer *scorer, Error *error) {
    (void)error;
    const double threshold = option_number_or(option_table, &scorer->spec.options, "threshold", -1);
    if (threshold >= 0)
        LIST_PUSH(arena, &scorer->settings, (Option){"threshold", arena_printf(arena, "%.15g", threshold)});
    return true;
}

static void *load(Arena *arena, const Scorer *scorer, Error *error) {
    State *state = ARENA_NEW(arena, State, 1);
    state->lexicon = lexicon_get();
    if (scorer->fitted && !model_from_json(arena, scorer->fitted, features_width(), &state->model, error))
        return NULL;
    state->model.threshold =
        option_number_or(option_table, &scorer->settings, "threshold", state->model.threshold);
    return state;
}

static bool score(void *loaded, Arena *arena, const Item *item, Scoring *scoring, Error *error) {
    (void)error;
    const State *state = loaded;
    const Analysis *analysis = analysis_make(arena, state->lexicon, item);
    if (!analysis)
        return scoring_without_source(arena, item, scoring);
    const Features features = features_make(arena, analysis);
    *scoring =
        (Scoring){.state = SCORING_READY, .verdict = lexical_verdict(analysis, &features, &state->model)};
    return true;
}

static bool prepare(void *loaded, Arena *arena, Arena *scratch, const Item *item, const Verdict *reference,
                    const void **example, Error *error) {
    (void)error;
    const State *state = loaded;
    const Analysis *analysis = analysis_make(scratch, state->lexicon, item);
    if (analysis)
        *example = example_make(arena, scratch, features_make(arena, analysis), reference);
    return true;
}

static const cJSON *fit(Arena *arena, const Scorer *scorer, const void *const *prepared,
                        const size_t *clusters, size_t count, uint64_t seed, Error *error) {
    const LexicalExample **examples = ARENA_NEW(arena, const LexicalExample *, count);
    for (size_t i = 0; i < count; i++)
        examples[i] = prepared[i];
    LexicalModel model;
    if (!model_fit(arena, examples, clusters, count,
                   (FitSettings){.directions = features_directions(arena), .seed = seed}, &model, error))
        return NULL;
    model.threshold = option_number_or(option_table, &scorer->settings, "threshold", model.threshold);
    return model_to_json(arena, &model);
}

static const Trainer trainer = {.shipped = "assets/weights/lexical.json", .prepare = prepare, .fit = fit};

const ScorerType scorer_lexical = {
    .name = "lexical",
    .summary = "checks words, numbers, names and records against the source; any language, no download",
    .version = "3",
    .task = "spans",
    .kinds = 1U << ITEM_OUTPUT,
    .trainer = &trainer,
    .options = option_table,
    .item_seconds = 120,
    .configure = lexical_configure,
    .load = load,
    .score = score,
};
