/* Scores the validation outputs, and finds the threshold with the best character F1 on them. */
#include "assay/learn/calibrate.h"
#include "training.h"

enum { STEPS = 200 /* from -1 to 1 */, REACH = 2, FOLDS = 5 };

typedef struct {
    TunedItem *item;
    Pair pair;
    WordList words;
    int32_t wrong_char, flagged_char[STEPS + 1], found_char[STEPS + 1];
} Validated;
typedef LIST(Validated) ValidatedList;

static double threshold_at(size_t step) {
    return (2 * (double)step - STEPS) / STEPS;
}

static void count_characters(Validated *output) {
    Arena scratch = {0};
    Pair pair = output->pair;
    pair.arena = &scratch;
    const int32_t length_char = text_length_char(pair.item->output);
    int32_t *before = ARENA_NEW(&scratch, int32_t, (size_t)length_char + 1); /* how many are wrong */
    for (int32_t i = 0; i < length_char; i++)
        before[i + 1] = before[i] + (verdict_span_at(&output->item->reference, (Range){i, i + 1}) != NULL);
    output->wrong_char = before[length_char];
    for (size_t step = 0; step <= STEPS; step++) {
        const Verdict verdict = masked_verdict(&pair, &output->words, threshold_at(step));
        for (size_t i = 0; i < verdict.spans.count; i++) {
            const Range range = verdict.spans.items[i].range;
            output->flagged_char[step] += range.end_char - range.start_char;
            output->found_char[step] += before[range.end_char] - before[range.start_char];
        }
    }
    arena_free(&scratch);
}

/* On the outputs outside the fold. A few long spans make F1 jagged, so each step is judged with its
 * neighbours; of equals, the middle one is taken. */
static double fit(const ValidatedList *outputs, const size_t *folds, size_t fold) {
    double f1[STEPS + 1];
    for (size_t step = 0; step <= STEPS; step++) {
        double found = 0, both = 0;
        for (size_t i = 0; i < outputs->count; i++) {
            const Validated *output = &outputs->items[i];
            found += folds[i] == fold ? 0 : output->found_char[step];
            both += folds[i] == fold ? 0 : output->flagged_char[step] + output->wrong_char;
        }
        f1[step] = both > 0 ? 2 * found / both : 1;
    }
    size_t first = 0, last = 0;
    double best = -1;
    for (size_t step = 0; step <= STEPS; step++) {
        double sum = 0;
        for (size_t k = step; k <= step + 2 * (size_t)REACH; k++)
            sum += f1[CLAMP(k, (size_t)REACH, (size_t)STEPS + REACH) - REACH];
        first = sum > best ? step : first;
        last = sum > best || (sum == best && last + 1 == step) ? step : last;
        best = MAX(best, sum);
    }
    return threshold_at((first + last) / 2);
}

static bool score_outputs(const MaskedTraining *training, ValidatedList *outputs, Error *error) {
    for (size_t s = 0; s < training->sets.count; s++)
        for (size_t i = 0; i < training->sets.items[s].validation.count; i++)
            LIST_PUSH(training->arena, outputs,
                      (Validated){.item = training->sets.items[s].validation.items[i]});
    for (size_t i = 0; i < outputs->count; i++) {
        Validated *output = &outputs->items[i];
        if (!progress_advance(training->job->progress, "Validating", (int64_t)i, (int64_t)outputs->count,
                              error))
            return false;
        if (!pair_read(training->arena, &training->masked, &output->item->item, &output->pair, error) ||
            !masked_retrieve(&output->pair, &output->words, error))
            return error_prefix(error, "the item %s", output->item->item.id);
        count_characters(output);
    }
    return true;
}

bool masked_validate(const MaskedTraining *training, double *threshold, Error *error) {
    ValidatedList outputs = {0};
    if (!score_outputs(training, &outputs, error))
        return false;
    size_t *clusters = ARENA_NEW(training->arena, size_t, outputs.count),
           *folds = ARENA_NEW(training->arena, size_t, outputs.count);
    for (size_t i = 0; i < outputs.count; i++)
        clusters[i] = outputs.items[i].item->cluster;
    folds_assign(clusters, outputs.count, FOLDS, training->job->seed, folds);
    /* Each output is judged with a threshold that did not see its cluster either. */
    for (size_t fold = 0; fold < FOLDS; fold++) {
        const double unseen = fit(&outputs, folds, fold);
        bool is_used = false;
        for (size_t i = 0; i < outputs.count; i++) {
            const Validated *output = &outputs.items[i];
            if (folds[i] == fold)
                output->item->held_out = (Scoring){
                    .state = SCORING_READY, .verdict = masked_verdict(&output->pair, &output->words, unseen)};
            is_used = is_used || folds[i] == fold;
        }
        training->job->folds += is_used;
    }
    *threshold = fit(&outputs, folds, FOLDS);
    return true;
}
