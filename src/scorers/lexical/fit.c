/* Fits the lexical scorer's trees, and then its calibration and threshold on rows that trees have not seen.
 */
#include "assay/base/strings.h"
#include "assay/core/synthetic.h"
#include "model.h"

#include <string.h>

enum {
    INNER_FOLDS = 3,
    LEAST_MARKED_CLUSTERS = 3,
    CLEAN_ROWS_PER_MARKED = 5, /* more add time and next to nothing else */
    LEAST_CLEAN_ROWS = 4000,
    RULE_PRIOR_ROWS = 100, /* what a rule's default weighs against the labels */
    THRESHOLD_STEPS = 100,
    THRESHOLD_BLUR = 3
};

#define LINEAR_PENALTY 0.015
/* Shared among an output's marked rows. Without it, long baseless spans drown out the errors of one word. */
#define ERROR_WEIGHT 2.0F

static const double default_rules[RULE_COUNT] = {
    [RULE_COPIED] = 0.03,     [RULE_SHORT_NEW] = 0.75,   [RULE_SHORT_FAULT] = 0.9,
    [RULE_PROSE_FAULT] = 0.7, [RULE_RECORD_FAULT] = 0.8, [RULE_TABLE_FAULT] = 0.7};

typedef struct {
    Arena *arena;
    const LexicalExample *const *examples;
    size_t count, row_count;
    size_t *folds;   /* [example] */
    float *margins;  /* [row of all examples], held out */
    Samples samples; /* all marked rows, and a share of the others */
    size_t *sample_folds;
    float *sample_weights;
    FitSettings settings;
} Fitting;

const LexicalExample *example_make(Arena *arena, Arena *scratch, Features features,
                                   const Verdict *reference) {
    LexicalExample *example = ARENA_NEW(arena, LexicalExample, 1);
    example->features = features;
    example->is_synthetic = string_equal(reference->rater, RATER_SYNTHETIC);
    example->targets = ARENA_NEW(arena, float, example->features.count);
    example->marked_chars = ARENA_NEW(arena, float, example->features.count);
    const RangeList marked = verdict_covered(scratch, reference, NULL);
    for (size_t i = 0; i < example->features.count; i++) {
        FeatureRow *row = &example->features.rows[i];
        example->targets[i] =
            (float)(ranges_shared_char(&marked, &(RangeList){.items = &row->range, .count = 1}) > 0);
        example->marked_chars[i] =
            (float)ranges_shared_char(&marked, &(RangeList){.items = &row->extent, .count = 1});
    }
    return example;
}

static size_t count_marked(const LexicalExample *example) {
    size_t marked = 0;
    for (size_t row = 0; row < example->features.count; row++)
        marked += example->targets[row] > 0;
    return marked;
}

static void draw_samples(Fitting *fitting, size_t marked) {
    const size_t width = fitting->examples[0]->features.width, clean = fitting->row_count - marked;
    const size_t wanted = MIN(clean, MAX(CLEAN_ROWS_PER_MARKED * marked, (size_t)LEAST_CLEAN_ROWS));
    float *values = ARENA_NEW(fitting->arena, float, (marked + wanted) * width);
    float *targets = ARENA_NEW(fitting->arena, float, marked + wanted);
    fitting->sample_folds = ARENA_NEW(fitting->arena, size_t, marked + wanted);
    fitting->sample_weights = ARENA_NEW(fitting->arena, float, marked + wanted);
    size_t count = 0, credit = 0;
    for (size_t i = 0; i < fitting->count; i++) {
        const LexicalExample *example = fitting->examples[i];
        const float extra = ERROR_WEIGHT / (float)MAX(count_marked(example), 1);
        for (size_t row = 0; row < example->features.count; row++) {
            /* Evenly spaced rows tell more than random ones, since neighbours are alike. */
            if (example->targets[row] == 0) {
                credit += wanted;
                if (credit < clean)
                    continue;
                credit -= clean;
            }
            memcpy(values + count * width, example->features.values + row * width, width * sizeof *values);
            fitting->sample_folds[count] = fitting->folds[i];
            fitting->sample_weights[count] = 1 + example->targets[row] * extra;
            targets[count++] = example->targets[row];
        }
    }
    fitting->samples =
        (Samples){.values = values, .targets = targets, .row_count = count, .feature_count = width};
}

/* Leaves out one fold; INNER_FOLDS leaves out none. */
static Predictor fit_predictor(Arena *arena, const Fitting *fitting, size_t fold) {
    Samples samples = fitting->samples;
    float *weights = ARENA_NEW(fitting->arena, float, samples.row_count);
    for (size_t i = 0; i < samples.row_count; i++)
        weights[i] = fitting->sample_folds[i] != fold ? fitting->sample_weights[i] : 0;
    samples.weights = weights;
    const double size = MIN((double)samples.row_count / 30000, 1);
    const TreeSettings settings = {.tree_count = 300,
                                   .depth = 6,
                                   .rate = 0.06,
                                   .smoothing = 2 + 40 * size,
                                   .least_leaf_rows = 4 + (int)(60 * size),
                                   .row_share = 0.6,
                                   .feature_share = 0.2,
                                   .directions = fitting->settings.directions,
                                   .seed = fitting->settings.seed + fold};
    return (Predictor){
        trees_fit(arena, &samples, &settings),
        fitting->settings.has_linear ? linear_fit(arena, &samples, LINEAR_PENALTY, settings.seed) : NULL};
}

static void hold_out_margins(Fitting *fitting) {
    fitting->margins = ARENA_NEW(fitting->arena, float, fitting->row_count);
    for (size_t fold = 0; fold < INNER_FOLDS; fold++) {
        const Predictor predictor = fit_predictor(fitting->arena, fitting, fold);
        for (size_t i = 0, at = 0; i < fitting->count; at += fitting->examples[i++]->features.count)
            if (fitting->folds[i] == fold)
                predictor_margins(predictor, &fitting->examples[i]->features, fitting->margins + at);
    }
}

/* Synthetic errors teach the trees, but how common errors are is learnt from real ones, if there are any.
 * They come first. */
static size_t count_real(const Fitting *fitting) {
    size_t count = fitting->count;
    while (count && fitting->examples[count - 1]->is_synthetic)
        count--;
    return count ? count : fitting->count;
}

static void calibrate(const Fitting *fitting, LexicalModel *model) {
    float *targets = ARENA_NEW(fitting->arena, float, fitting->row_count);
    float *greatest = ARENA_NEW(fitting->arena, float, fitting->count),
          *faulty = ARENA_NEW(fitting->arena, float, fitting->count);
    size_t outputs = 0, at = 0;
    for (size_t i = 0, real = count_real(fitting); i < real; i++) {
        const LexicalExample *example = fitting->examples[i];
        for (size_t row = 0; row < example->features.count; row++, at++) {
            targets[at] = example->targets[row];
            greatest[outputs] = row ? MAX(greatest[outputs], fitting->margins[at]) : fitting->margins[at];
            faulty[outputs] = MAX(faulty[outputs], targets[at]);
        }
        outputs += example->features.count > 0;
    }
    model->word = calibration_fit(fitting->margins, targets, NULL, at);
    model->output = calibration_fit(greatest, faulty, NULL, outputs);
}

/* Also adds to the held-out margins the vocabulary that the other folds give. */
static void learn_vocabulary(Arena *arena, const Fitting *fitting, const size_t *clusters,
                             LexicalModel *model) {
    float *probabilities = ARENA_NEW(fitting->arena, float, fitting->row_count);
    for (size_t i = 0; i < fitting->row_count; i++)
        probabilities[i] = (float)sigmoid(model->word.slope * fitting->margins[i] + model->word.offset);
    const Residuals residuals = {fitting->examples, clusters, fitting->folds, probabilities,
                                 count_real(fitting)};
    model->vocabulary = vocabulary_fit(arena, &residuals, INNER_FOLDS);
    for (size_t fold = 0; fold < INNER_FOLDS; fold++) {
        const float *offsets = vocabulary_fit(fitting->arena, &residuals, fold);
        for (size_t i = 0, at = 0; i < fitting->count; at += fitting->examples[i++]->features.count)
            if (fitting->folds[i] == fold)
                vocabulary_apply(offsets, &fitting->examples[i]->features, fitting->margins + at);
    }
}

static void weigh_rules(const Fitting *fitting, LexicalModel *model) {
    double seen[RULE_COUNT] = {0}, marked[RULE_COUNT] = {0};
    for (size_t i = 0, real = count_real(fitting); i < real; i++)
        for (size_t row = 0; row < fitting->examples[i]->features.count; row++) {
            const Rule rule = fitting->examples[i]->features.rows[row].rule;
            seen[rule]++;
            marked[rule] += fitting->examples[i]->targets[row];
        }
    for (size_t rule = RULE_NONE + 1; rule < RULE_COUNT; rule++)
        model->rules[rule] =
            (marked[rule] + RULE_PRIOR_ROWS * default_rules[rule]) / (seen[rule] + RULE_PRIOR_ROWS);
    /* Trees that have seen short sources need no ceiling there. */
    if (seen[RULE_COPIED] >= RULE_PRIOR_ROWS)
        model->rules[RULE_COPIED] = 1;
}

/* The threshold with the best character F1, averaged with its neighbours' so that chance peaks do not win. */
static double choose_threshold(const Fitting *fitting, const LexicalModel *model) {
    double flagged[THRESHOLD_STEPS + 1] = {0},
                                     right[THRESHOLD_STEPS + 1] = {0}; /* at supports below each step */
    for (size_t i = 0, at = 0, real = count_real(fitting); i < real; i++)
        for (size_t k = 0; k < fitting->examples[i]->features.count; k++) {
            const FeatureRow *row = &fitting->examples[i]->features.rows[k];
            const double support = 1 - model_probability(model, row, fitting->margins[at++]);
            const size_t step = MIN((size_t)(support * THRESHOLD_STEPS) + 1, (size_t)THRESHOLD_STEPS);
            flagged[step] += row->extent.end_char - row->extent.start_char;
            right[step] += fitting->examples[i]->marked_chars[k];
        }
    for (size_t step = 1; step <= THRESHOLD_STEPS; step++) {
        flagged[step] += flagged[step - 1];
        right[step] += right[step - 1];
    }
    /* The best F1 never needs a word that is more likely wrong than right to be left out. */
    size_t best = THRESHOLD_STEPS / 2;
    double best_sum = 0;
    for (size_t step = best; step + THRESHOLD_BLUR < THRESHOLD_STEPS; step++) {
        double sum = 0;
        for (size_t near = step - THRESHOLD_BLUR; near <= step + THRESHOLD_BLUR; near++)
            sum += right[near] / (flagged[near] + right[THRESHOLD_STEPS]);
        if (sum > best_sum) {
            best_sum = sum;
            best = step;
        }
    }
    return (double)best / THRESHOLD_STEPS;
}

static void flag_held_out(const Fitting *fitting, const LexicalModel *model, bool *flags) {
    for (size_t i = 0, at = 0; flags && i < fitting->count; i++)
        for (size_t k = 0; k < fitting->examples[i]->features.count; k++, at++)
            flags[at] = model_probability(model, &fitting->examples[i]->features.rows[k],
                                          fitting->margins[at]) > 1 - model->threshold;
}

bool model_fit(Arena *arena, const LexicalExample *const *examples, const size_t *clusters, size_t count,
               FitSettings settings, LexicalModel *model, Error *error) {
    Arena scratch = {0};
    Fitting fitting = {.arena = &scratch, .examples = examples, .count = count, .settings = settings};
    Map marked_clusters = {0};
    size_t marked = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t rows = count_marked(examples[i]);
        if (rows)
            map_put(&scratch, &marked_clusters, &clusters[i], sizeof clusters[i]);
        marked += rows;
        fitting.row_count += examples[i]->features.count;
    }
    bool ok = marked_clusters.count >= LEAST_MARKED_CLUSTERS ||
              error_set(error,
                        "too few spans to learn from: a fit needs them in the outputs of %d sources, and has "
                        "them in %zu; label more outputs",
                        LEAST_MARKED_CLUSTERS, marked_clusters.count);
    ok = ok &&
         (marked < fitting.row_count ||
          error_set(
              error,
              "every word is marked, so there is nothing to tell apart; label some faithful outputs too"));
    if (ok) {
        fitting.folds = ARENA_NEW(&scratch, size_t, count);
        folds_assign(clusters, count, INNER_FOLDS, settings.seed, fitting.folds);
        draw_samples(&fitting, marked);
        hold_out_margins(&fitting);
        *model = (LexicalModel){.predictor = fit_predictor(arena, &fitting, INNER_FOLDS)};
        calibrate(&fitting, model);
        learn_vocabulary(arena, &fitting, clusters, model);
        calibrate(&fitting, model);
        weigh_rules(&fitting, model);
        model->threshold = choose_threshold(&fitting, model);
        flag_held_out(&fitting, model, settings.held_out_flags);
    }
    arena_free(&scratch);
    return ok;
}
