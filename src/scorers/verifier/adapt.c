/* Calibrates on a few outputs. They can tell a scale, an offset and one threshold, and only nudge the rest.
 */
#include "assay/learn/logistic.h"
#include "judging.h"

#include <string.h>

enum { THRESHOLD_STEPS = 60 };

#define THRESHOLD_RATIO 0.94
#define SCALE_PENALTY 1.0
#define PENALTY 60.0 /* for each word of a span, since they all tell the same */
/* How far one span's worth of F1 draws the threshold away from its place in theory. */
#define THRESHOLD_PULL 10.0

static double mean_span_words(const Samples *words) {
    double wrong = 0, spans = 0;
    for (size_t i = 0; i < words->row_count; i++) {
        wrong += words->targets[i];
        spans += words->targets[i] > 0 && (i == 0 || words->targets[i - 1] == 0);
    }
    return MAX(wrong, 1) / MAX(spans, 1);
}

/* Fine-tuning has moved the model's log-odds, and these labels may be rarer or commoner than the old. */
static void rescale(Arena *arena, const Samples *words, double *weights) {
    float *margins = ARENA_NEW(arena, float, words->row_count);
    for (size_t i = 0; i < words->row_count; i++)
        margins[i] = (float)logistic_margin(weights, words->values + i * SIGN_COUNT, SIGN_COUNT);
    double line[2];
    logistic_fit(&(Samples){margins, words->targets, NULL, words->row_count, 1}, (const double[]){1, 0},
                 SCALE_PENALTY * mean_span_words(words), line);
    for (size_t i = 0; i <= SIGN_COUNT; i++)
        weights[i] *= line[0];
    weights[SIGN_COUNT] += line[1];
}

static void fit_words(const CalibrationExample *examples, size_t count, VerifierFinding finding,
                      const double *start, double *weights) {
    Arena arena = {0};
    const Samples words = calibration_words(&arena, examples, count, finding);
    double prior[SIGN_COUNT + 1] = {[SIGN_LEXICAL] = 0.5};
    prior[finding == FINDING_CONFLICT ? SIGN_CONFLICT : SIGN_BASELESS] = 0.6;
    if (start)
        memcpy(prior, start, sizeof prior);
    rescale(&arena, &words, prior);
    logistic_fit(&words, prior, PENALTY * mean_span_words(&words), weights);
    arena_free(&arena);
}

static double threshold_at(size_t step) {
    return pow(THRESHOLD_RATIO, (double)step + 1);
}

/* With calibrated probabilities the best threshold is half the best F1 (Lipton et al. 2014). The fewer the
 * spans, the less a lucky peak elsewhere may draw it away. */
static double fit_threshold(VerifierCalibration trial, const CalibrationExample *examples,
                            const WordRisk *const *risks, size_t count) {
    double f1[THRESHOLD_STEPS], best_f1 = 0, spans = 1;
    for (size_t i = 0; i < THRESHOLD_STEPS; i++) {
        trial.baseless_threshold = trial.conflict_threshold = threshold_at(i);
        f1[i] = calibration_f1(&trial, examples, risks, count);
        best_f1 = MAX(best_f1, f1[i]);
    }
    for (size_t i = 0; i < count; i++)
        spans += (double)examples[i].reference->spans.count;
    const double usual = best_f1 > 0 ? best_f1 / 2 : 0.5;
    double best = -INFINITY, threshold = usual;
    for (size_t i = 1; i + 1 < THRESHOLD_STEPS; i++) {
        const double merit = (f1[i - 1] + f1[i] + f1[i + 1]) / 3 -
                             THRESHOLD_PULL / spans * pow(log(threshold_at(i) / usual), 2);
        if (merit > best) {
            best = merit;
            threshold = threshold_at(i);
        }
    }
    return threshold;
}

VerifierCalibration calibration_adapt(const CalibrationExample *examples, size_t count,
                                      const VerifierCalibration *start) {
    Arena arena = {0};
    VerifierCalibration calibration = {0};
    fit_words(examples, count, FINDING_BASELESS, start ? start->baseless : NULL, calibration.baseless);
    fit_words(examples, count, FINDING_CONFLICT, start ? start->conflict : NULL, calibration.conflict);
    const WordRisk **risks = ARENA_NEW(&arena, const WordRisk *, count);
    for (size_t i = 0; i < count; i++)
        risks[i] = verifier_risks(&arena, &calibration, &examples[i].words);
    calibration_fit_output(&arena, examples, risks, count, calibration.output);
    calibration.baseless_threshold = calibration.conflict_threshold =
        fit_threshold(calibration, examples, risks, count);
    arena_free(&arena);
    return calibration;
}
