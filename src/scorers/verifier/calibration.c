/* Fits the verifier's probabilities and thresholds to outputs that the model did not learn from. */
#include "assay/base/strings.h"
#include "assay/learn/logistic.h"
#include "judging.h"

enum { LONGEST_UNTYPED_CONFLICT_CHAR = 30, THRESHOLD_STEPS = 28 };

#define WORD_PENALTY 30.0 /* neighbouring words tell much the same, so they are fewer than they seem */
#define OUTPUT_PENALTY 3.0
#define THRESHOLD_RATIO 0.88
/* Beside character F1: what finding every error gains, and what flagging every faithful output costs. The
 * cost grows with the square of their share: a reader forgives a few false alarms, and not many. */
#define FINDING_GAIN 0.5
#define FALSE_ALARM_COST 0.65

/* Without a type, a few wrong words are as a rule a changed fact, and many an invented one. */
VerifierFinding finding_of_span(const Span *span) {
    if (span_is_citation(span))
        return FINDING_SUPPORTED;
    if (string_equal(span->label, LABEL_BASELESS))
        return FINDING_BASELESS;
    return string_equal(span->label, LABEL_CONFLICT) ||
                   span->range.end_char - span->range.start_char <= LONGEST_UNTYPED_CONFLICT_CHAR
               ? FINDING_CONFLICT
               : FINDING_BASELESS;
}

VerifierFinding finding_at(const Verdict *reference, Range range) {
    VerifierFinding worst = FINDING_SUPPORTED;
    for (size_t i = 0; i < reference->spans.count; i++)
        if (range_overlaps(reference->spans.items[i].range, range))
            worst = MAX(worst, finding_of_span(&reference->spans.items[i]));
    return worst;
}

static bool is_faithful(const Verdict *reference) {
    return finding_at(reference, (Range){0, INT32_MAX}) == FINDING_SUPPORTED;
}

Samples calibration_words(Arena *arena, const CalibrationExample *examples, size_t count,
                          VerifierFinding finding) {
    LIST(float) values = {0}, targets = {0};
    for (const CalibrationExample *example = examples; example < examples + count; example++)
        for (size_t i = 0; i < example->words.count; i++) {
            const VerifierFinding found = finding_at(example->reference, example->words.words[i].range);
            if (found != finding && found != FINDING_SUPPORTED)
                continue;
            const float target = found == finding ? 1.0F : 0.0F;
            LIST_PUSH(arena, &targets, target);
            for (size_t k = 0; k < SIGN_COUNT; k++)
                LIST_PUSH(arena, &values, example->words.signs[i * SIGN_COUNT + k]);
        }
    return (Samples){values.items, targets.items, NULL, targets.count, SIGN_COUNT};
}

/* Each kind of error is fitted against the supported words, which gives the three-way model's log-odds. With
 * few examples it stays near the token head. */
static void fit_words(const CalibrationExample *examples, size_t count, VerifierFinding finding,
                      double *weights) {
    Arena arena = {0};
    const Samples words = calibration_words(&arena, examples, count, finding);
    double prior[SIGN_COUNT + 1] = {[SIGN_LEXICAL] = 0.3, [SIGN_COUNT] = -1};
    prior[finding == FINDING_CONFLICT ? SIGN_CONFLICT : SIGN_BASELESS] = 0.7;
    logistic_fit(&words, prior, WORD_PENALTY, weights);
    arena_free(&arena);
}

void calibration_fit_output(Arena *arena, const CalibrationExample *examples, const WordRisk *const *risks,
                            size_t count, double *weights) {
    static const double prior[WHOLE_COUNT + 1] = {[WHOLE_PEAK] = 1, [WHOLE_COUNT] = 1};
    float *values = ARENA_NEW(arena, float, count *WHOLE_COUNT), *targets = ARENA_NEW(arena, float, count);
    for (size_t i = 0; i < count; i++) {
        verifier_output_signs(&examples[i].words, risks[i], values + i * WHOLE_COUNT);
        targets[i] = is_faithful(examples[i].reference) ? 0.0F : 1.0F;
    }
    logistic_fit(&(Samples){values, targets, NULL, count, WHOLE_COUNT}, prior, OUTPUT_PENALTY, weights);
}

typedef struct {
    double outputs, faithful, false_alarms;
    double errors, found;
    double wrong_char, flagged_char, shared_char;
} Tally;

static void tally_example(Arena *arena, const VerifierCalibration *calibration,
                          const CalibrationExample *example, const WordRisk *risks, Tally *tally) {
    const ClaimWord *words = example->words.words;
    RangeList flagged = {0}, wrong = {0};
    for (WordRun run = {0}; verifier_next_run(calibration, &example->words, risks, &run);) {
        const Range range = {words[run.first].range.start_char, words[run.end - 1].range.end_char};
        LIST_PUSH(arena, &flagged, range);
        tally->flagged_char += range.end_char - range.start_char;
    }
    for (size_t i = 0; i < example->reference->spans.count; i++)
        if (finding_of_span(&example->reference->spans.items[i]) != FINDING_SUPPORTED)
            LIST_PUSH(arena, &wrong, example->reference->spans.items[i].range);
    ranges_merge(&wrong);
    for (size_t i = 0; i < wrong.count; i++) {
        const int32_t shared_char = ranges_shared_char(&flagged, &(RangeList){&wrong.items[i], 1, 0});
        tally->shared_char += shared_char;
        tally->wrong_char += wrong.items[i].end_char - wrong.items[i].start_char;
        tally->found += shared_char > 0;
    }
    tally->outputs++;
    tally->errors += (double)wrong.count;
    tally->faithful += !wrong.count;
    tally->false_alarms += !wrong.count && flagged.count;
}

double calibration_f1(const VerifierCalibration *calibration, const CalibrationExample *examples,
                      const WordRisk *const *risks, size_t count) {
    Arena arena = {0};
    Tally tally = {0};
    for (size_t i = 0; i < count; i++)
        tally_example(&arena, calibration, &examples[i], risks[i], &tally);
    arena_free(&arena);
    return 2 * tally.shared_char / MAX(tally.wrong_char + tally.flagged_char, 1);
}

/* Character F1 alone would give up small errors for long ones, and it hardly feels a false alarm. */
static double merit_of(const VerifierCalibration *calibration, const CalibrationExample *examples,
                       const WordRisk *const *risks, size_t count, size_t set_count) {
    Arena arena = {0};
    Tally *tallies = ARENA_NEW(&arena, Tally, set_count);
    for (size_t i = 0; i < count; i++)
        tally_example(&arena, calibration, &examples[i], risks[i], &tallies[examples[i].set]);
    double merit = 0;
    for (const Tally *tally = tallies; tally < tallies + set_count; tally++)
        merit += tally->outputs * (2 * tally->shared_char / MAX(tally->wrong_char + tally->flagged_char, 1) +
                                   FINDING_GAIN * tally->found / MAX(tally->errors, 1) -
                                   FALSE_ALARM_COST * pow(tally->false_alarms / MAX(tally->faithful, 1), 2));
    arena_free(&arena);
    return merit;
}

static double threshold_at(size_t step) {
    return pow(THRESHOLD_RATIO, (double)step + 1);
}

/* The best pair is taken together with its neighbours, so that a lucky spike is not. */
static void fit_thresholds(VerifierCalibration *calibration, const CalibrationExample *examples,
                           const WordRisk *const *risks, size_t count, size_t set_count) {
    double merits[THRESHOLD_STEPS][THRESHOLD_STEPS], best = -INFINITY;
    VerifierCalibration trial = *calibration;
    for (size_t b = 0; b < THRESHOLD_STEPS; b++)
        for (size_t c = 0; c < THRESHOLD_STEPS; c++) {
            trial.baseless_threshold = threshold_at(b);
            trial.conflict_threshold = threshold_at(c);
            merits[b][c] = merit_of(&trial, examples, risks, count, set_count);
        }
    for (size_t b = 1; b + 1 < THRESHOLD_STEPS; b++)
        for (size_t c = 1; c + 1 < THRESHOLD_STEPS; c++) {
            double sum = 0;
            for (size_t i = 0; i < 9; i++)
                sum += merits[b - 1 + i / 3][c - 1 + i % 3];
            if (sum > best) {
                best = sum;
                calibration->baseless_threshold = threshold_at(b);
                calibration->conflict_threshold = threshold_at(c);
            }
        }
}

VerifierCalibration calibration_fit_verifier(const CalibrationExample *examples, size_t count,
                                             size_t set_count) {
    Arena arena = {0};
    VerifierCalibration calibration = {0};
    fit_words(examples, count, FINDING_BASELESS, calibration.baseless);
    fit_words(examples, count, FINDING_CONFLICT, calibration.conflict);
    const WordRisk **risks = ARENA_NEW(&arena, const WordRisk *, count);
    for (size_t i = 0; i < count; i++)
        risks[i] = verifier_risks(&arena, &calibration, &examples[i].words);
    calibration_fit_output(&arena, examples, risks, count, calibration.output);
    fit_thresholds(&calibration, examples, risks, count, set_count);
    arena_free(&arena);
    return calibration;
}

static void write_numbers(cJSON *json, const char *key, const double *numbers, size_t count) {
    cJSON *array = cJSON_AddArrayToObject(json, key);
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateNumber(score_rounded(numbers[i]).value));
}

void calibration_to_json(const VerifierCalibration *calibration, cJSON *json) {
    cJSON_AddNumberToObject(json, "baseless_threshold", score_rounded(calibration->baseless_threshold).value);
    cJSON_AddNumberToObject(json, "conflict_threshold", score_rounded(calibration->conflict_threshold).value);
    write_numbers(json, "baseless", calibration->baseless, SIGN_COUNT + 1);
    write_numbers(json, "conflict", calibration->conflict, SIGN_COUNT + 1);
    write_numbers(json, "output", calibration->output, WHOLE_COUNT + 1);
}

static bool read_numbers(const cJSON *json, const char *key, double *numbers, size_t count) {
    size_t read = 0;
    JSON_EACH(number, json_get(json, key)) {
        if (read == count || !cJSON_IsNumber(number) || !(fabs(number->valuedouble) < 1e6))
            return false;
        numbers[read++] = number->valuedouble;
    }
    return read == count;
}

static bool read_threshold(const cJSON *json, const char *key, double *threshold) {
    *threshold = json_get_number(json, key, 0);
    return *threshold > 0 && *threshold <= 1;
}

bool calibration_from_json(const cJSON *json, VerifierCalibration *calibration, Error *error) {
    return (read_threshold(json, "baseless_threshold", &calibration->baseless_threshold) &&
            read_threshold(json, "conflict_threshold", &calibration->conflict_threshold) &&
            read_numbers(json, "baseless", calibration->baseless, SIGN_COUNT + 1) &&
            read_numbers(json, "conflict", calibration->conflict, SIGN_COUNT + 1) &&
            read_numbers(json, "output", calibration->output, WHOLE_COUNT + 1)) ||
           error_set(error, "the weights are damaged; train them again");
}
