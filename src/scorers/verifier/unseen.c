/* Fits `lexical` again. On the outputs that it was fitted on, it is better than it will ever be again, and a
 * calibration would trust it too far, so where it has seen the validation clusters it is fitted without them.
 * And a second fit, on a team's own labels, learns their style from fewer of them than the model needs. */
#include "assay/base/draft.h"
#include "assay/core/fitted.h"
#include "training.h"

enum {
    FEWEST_ITEMS = 1000, /* for a fit that resembles the shipped one */
    FEWEST_OWN_ITEMS = 30,
    MOST_OWN_ITEMS = 2000,
    EQUAL_OWN_ITEMS = 100 /* a fit on so many counts as much as the shipped one */
};

static const cJSON *fit_again(const VerifierTraining *training, const LexicalHelper *lexical,
                              const TunedItems *items, Error *error) {
    Arena arena = {0}, scratch = {0};
    const void **examples = ARENA_NEW(&arena, const void *, items->count);
    size_t *clusters = ARENA_NEW(&arena, size_t, items->count), count = 0;
    const Progress *progress = training->job->progress;
    const char *activity = "Fitting lexical";
    bool ok = true;
    for (size_t i = 0; ok && i < items->count; i++) {
        const TunedItem *item = items->items[i];
        const Verdict labels =
            training->adapts ? verdict_without_citations(&scratch, &item->reference) : item->reference;
        ok = progress_advance(progress, activity, (int64_t)i, (int64_t)items->count, error) &&
             scorer_lexical.trainer->prepare(lexical->state, &arena, &scratch, &item->item, &labels,
                                             &examples[count], error);
        clusters[count] = item->cluster;
        count += examples[count] != NULL;
        arena_clear(&scratch);
    }
    const cJSON *fitted = ok ? scorer_lexical.trainer->fit(&arena, &lexical->scorer, examples, clusters,
                                                           count, training->job->seed, error)
                             : NULL;
    /* A fit that Ctrl-C cut short is not kept. */
    ok = fitted && progress_advance(progress, activity, (int64_t)count, (int64_t)count, error);
    fitted = ok ? json_copy(training->arena, fitted) : NULL;
    arena_free(&scratch);
    arena_free(&arena);
    return fitted;
}

bool training_load_lexical(const VerifierTraining *training, LexicalHelper *lexical, Error *error) {
    Arena *arena = training->arena;
    if (!lexical_helper_load(arena, NULL, lexical, error))
        return false;
    const Map seen = fitted_read(arena, lexical->scorer.fitted_on);
    TunedItems items = {0};
    Uid key = lexical->scorer.run;
    bool has_seen = false;
    for (size_t s = 0; s < training->sets.count; s++) {
        const TrainingSet *set = &training->sets.items[s];
        for (size_t i = 0; i < set->validation.count; i++)
            has_seen |= fitted_holds(&seen, set->validation.items[i]->keys);
        for (size_t i = 0; i < set->training.count; i++)
            if (fitted_holds(&seen, set->training.items[i]->keys)) {
                LIST_PUSH(arena, &items, set->training.items[i]);
                key = uid_add(key, &set->training.items[i]->reference.uid, sizeof(Uid));
            }
    }
    if (has_seen && items.count < FEWEST_ITEMS)
        progress_warn(training->job->progress,
                      "lexical was fitted on some of the validation outputs, so their metrics are too good");
    if (!has_seen || items.count < FEWEST_ITEMS)
        return true;
    const char *path = arena_printf(arena, "%s/lexical-%s.json", training->job->folder, uid_text(key).text);
    const cJSON *fitted = json_read_object(arena, path, &(Error){0});
    if (!fitted && (fitted = fit_again(training, lexical, &items, error)))
        (void)draft_write(path, DRAFT_CACHED, 0600, json_text(arena, fitted)); /* losing it only costs time */
    return fitted && lexical_helper_load(arena, fitted, lexical, error);
}

bool training_fit_lexical(const VerifierTraining *training, const cJSON **own, Error *error) {
    Arena *arena = training->arena;
    TunedItems items = {0};
    for (size_t s = 0; s < training->sets.count; s++) {
        const TrainingSet *set = &training->sets.items[s];
        for (size_t i = 0; i < set->training.count && (double)i < MOST_OWN_ITEMS * set->share; i++)
            LIST_PUSH(arena, &items, set->training.items[i]);
    }
    LexicalHelper lexical;
    *own = NULL;
    if (items.count < FEWEST_OWN_ITEMS)
        return true;
    if (!lexical_helper_load(arena, NULL, &lexical, error))
        return false;
    const cJSON *fitted = fit_again(training, &lexical, &items, error);
    if (!fitted)
        return error->kind !=
               ERROR_INTERRUPTED; /* labels that it cannot learn from may still teach the model */
    cJSON *json = json_new_object(arena);
    json_set_string(json, "version", scorer_lexical.version);
    cJSON_AddNumberToObject(
        json, "share", score_rounded((double)items.count / (double)(items.count + EQUAL_OWN_ITEMS)).value);
    json_set(json, "fitted", cJSON_Duplicate(fitted, true));
    *own = json;
    return true;
}
