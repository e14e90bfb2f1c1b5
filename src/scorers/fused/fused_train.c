/* The trainer of `fused`: fits the combination, and puts it to the test against each rater alone. */
#include "assay/base/strings.h"
#include "assay/scorers/weights.h"
#include "fused.h"

static bool prepare(void *loaded, Arena *arena, Arena *scratch, const Item *item, const Verdict *reference,
                    const void **prepared, Error *error) {
    (void)error;
    const Fused *fused = loaded;
    const Analysis *analysis = analysis_make(scratch, fused->lexicon, item);
    if (!analysis)
        return true;
    const Features own = features_make(arena, analysis);
    FusedExample *example = ARENA_NEW(arena, FusedExample, 1);
    *example = (FusedExample){
        .example = example_make(arena, scratch, fused_features(arena, analysis, &own, item), reference),
        .alone = example_make(arena, scratch, own, reference),
        .is_seen = fitted_holds(&fused->lexical_clusters, item_cluster_keys(item)),
        .tallies = ARENA_NEW(arena, SpanTally, item->inputs.count + 1)};
    example->conflicts = types_targets(arena, scratch, &own, reference);
    const Verdict lexical = lexical_verdict(analysis, &own, &fused->lexical);
    for (size_t i = 0; i <= item->inputs.count; i++)
        example->tallies[i] =
            choice_tally(scratch, i < item->inputs.count ? &item->inputs.items[i] : &lexical, reference);
    *prepared = example;
    return true;
}

/* The model as JSON, or NULL; and the rows that inner cross-validation flags. */
static cJSON *fit_model(Arena *arena, const FusedTrial *all, bool is_alone, uint64_t seed, const bool **flags,
                        Error *error) {
    const LexicalExample **examples = ARENA_NEW(arena, const LexicalExample *, all->count);
    size_t rows = 0;
    for (size_t i = 0; i < all->count; i++) {
        examples[i] = is_alone ? all->examples[i]->alone : all->examples[i]->example;
        rows += examples[i]->features.count;
    }
    const FitSettings settings = {.directions =
                                      fused_directions(arena, is_alone ? 0 : all->scorer->inputs.count),
                                  .has_linear = true,
                                  .seed = seed,
                                  .held_out_flags = ARENA_NEW(arena, bool, rows)};
    *flags = settings.held_out_flags;
    LexicalModel model;
    return model_fit(arena, examples, all->clusters, all->count, settings, &model, error)
               ? model_to_json(arena, &model)
               : NULL;
}

static const cJSON *fit(Arena *arena, const Scorer *scorer, const void *const *prepared,
                        const size_t *clusters, size_t count, uint64_t seed, Error *error) {
    const FusedExample **examples = ARENA_NEW(arena, const FusedExample *, count);
    size_t real_count = 0;
    bool is_seen = false;
    for (size_t i = 0; i < count; i++) {
        examples[i] = prepared[i];
        real_count += !examples[i]->example->is_synthetic;
        is_seen |= examples[i]->is_seen;
    }
    FusedTrial trial = {.scorer = scorer, .examples = examples, .clusters = clusters, .count = count};
    cJSON *fitted = fit_model(arena, &trial, false, seed, &trial.combined_flags, error), *refitted = NULL;
    /* On sources that it has learnt, the shipped `lexical` would win unfairly. */
    if (!fitted ||
        (is_seen && !(refitted = fit_model(arena, &trial, true, seed, &trial.lexical_flags, error))))
        return NULL;
    const Trees *types = types_fit(arena, examples, count, seed);
    if (types)
        json_set(fitted, "types", trees_to_json(types));
    trial.count = real_count ? real_count : count;
    const char *remark = NULL, *best = choice_make(arena, &trial, &remark);
    cJSON_AddStringToObject(fitted, FITTED_REMARK, remark);
    if (best)
        cJSON_AddStringToObject(fitted, FITTED_BEST, best);
    if (refitted && string_equal(best, scorer_lexical.name))
        json_set_copy(fitted, FITTED_STAND_IN, refitted);
    return fitted;
}

const Trainer fused_trainer = {.prepare = prepare, .fit = fit};
