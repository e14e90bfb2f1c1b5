/* Metrics of a confusion matrix, the area under the ROC curve, the best threshold, and calibration. */
#include "assay/stats/classification.h"

#include <math.h>

enum { NO_FOLD = -1, MOST_PLACES = 15 };

static double share(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

MatrixMetrics matrix_metrics(const double *cells, size_t class_count, bool is_binary) {
    double total = 0, agreed = 0, by_chance = 0, recalls = 0, precisions = 0, f1s = 0;
    double true_classes = 0, classes = 0;
    for (size_t i = 0; i < class_count; i++) {
        const double hits = cells[i * class_count + i];
        double truly = 0, called = 0;
        for (size_t j = 0; j < class_count; j++) {
            truly += cells[i * class_count + j];
            called += cells[j * class_count + i];
        }
        total += truly;
        agreed += hits;
        by_chance += truly * called;
        true_classes += truly > 0;
        classes += truly + called > 0;
        if (hits > 0) {
            recalls += hits / truly;
            precisions += hits / called;
            f1s += 2 * hits / (truly + called);
        }
    }
    MatrixMetrics metrics = {.accuracy = share(agreed, total),
                             .balanced_accuracy = share(recalls, true_classes),
                             .precision = share(precisions, classes),
                             .recall = share(recalls, classes),
                             .specificity = NAN,
                             .f1 = share(f1s, classes),
                             .kappa = share(agreed * total - by_chance, total * total - by_chance)};
    if (is_binary) {
        const double caught = cells[0], missed = cells[1], false_alarms = cells[2], cleared = cells[3];
        metrics.precision = share(caught, caught + false_alarms);
        metrics.recall = share(caught, caught + missed);
        metrics.specificity = share(cleared, cleared + false_alarms);
        metrics.f1 = share(2 * caught, 2 * caught + missed + false_alarms);
    }
    return metrics;
}

double cases_roc_area(const ScoredCases *cases) {
    double positives = 0, negatives = 0, area = 0;
    for (size_t i = 0; i < cases->count;) {
        double tied[2] = {0};
        const double score = cases->items[i].score;
        for (; i < cases->count && cases->items[i].score == score; i++)
            tied[cases->items[i].is_positive] += cases->items[i].weight;
        area += tied[false] * (positives + tied[true] / 2);
        positives += tied[true];
        negatives += tied[false];
    }
    return share(area, positives * negatives);
}

/* A number near the middle that is short to type. */
static double number_between(double low, double high) {
    const double middle = low / 2 + high / 2;
    double scale = 1;
    for (int places = 0; places < MOST_PLACES; places++, scale *= 10) {
        const double rounded = round(middle * scale) / scale;
        if (fabs(rounded - middle) < (high - low) / 4)
            return rounded;
    }
    return middle < high ? middle : low;
}

static BestThreshold find_threshold(const ScoredCases *cases, int held_out) {
    double all[2] = {0}, above[2] = {0}, best = 0, low = NAN, high = NAN, last = NAN;
    for (size_t i = 0; i < cases->count; i++)
        if (cases->items[i].fold != held_out)
            all[cases->items[i].is_positive] += cases->items[i].weight;
    for (size_t i = 0; i < cases->count; i++) {
        const ScoredCase *next = &cases->items[i];
        if (next->fold == held_out)
            continue;
        /* Youden's J times both totals, which is exact for whole weights, so that ties are ties. */
        const double gain = above[true] * all[false] - above[false] * all[true];
        if (next->score != last && gain > best) {
            best = gain;
            low = next->score;
            high = last;
        }
        above[next->is_positive] += next->weight;
        last = next->score;
    }
    return (BestThreshold){best > 0 ? number_between(low, high) : NAN,
                           (1 + share(best, all[true] * all[false])) / 2};
}

BestThreshold cases_best_threshold(const ScoredCases *cases) {
    return find_threshold(cases, NO_FOLD);
}

double cases_cross_validate(const ScoredCases *cases) {
    BestThreshold of_others[THRESHOLD_FOLDS];
    double all[2] = {0}, right[2] = {0};
    for (int fold = 0; fold < THRESHOLD_FOLDS; fold++)
        of_others[fold] = find_threshold(cases, fold);
    for (size_t i = 0; i < cases->count; i++) {
        const ScoredCase *held = &cases->items[i];
        if (isnan(of_others[held->fold].balanced_accuracy))
            return NAN;
        all[held->is_positive] += held->weight;
        if ((held->score > of_others[held->fold].threshold) == held->is_positive)
            right[held->is_positive] += held->weight;
    }
    return (share(right[true], all[true]) + share(right[false], all[false])) / 2;
}

size_t calibration_bin(double chance) {
    size_t bin = 0;
    while (bin + 1 < CALIBRATION_BINS && chance > (double)(bin + 1) * (1.0 / CALIBRATION_BINS))
        bin++;
    return bin;
}

Reliability cases_reliability(const ScoredCases *cases) {
    Reliability result = {0};
    double total = 0;
    for (size_t i = 0; i < cases->count; i++) {
        const ScoredCase *next = &cases->items[i];
        const size_t bin = calibration_bin(next->chance);
        const double miss = next->chance - next->is_positive;
        total += next->weight;
        result.brier += next->weight * miss * miss;
        result.bins[bin].weight += next->weight;
        result.bins[bin].predicted += next->weight * next->chance;
        result.bins[bin].observed += next->weight * next->is_positive;
    }
    for (size_t i = 0; i < CALIBRATION_BINS; i++) {
        result.expected_error += fabs(result.bins[i].predicted - result.bins[i].observed);
        result.bins[i].predicted = share(result.bins[i].predicted, result.bins[i].weight);
        result.bins[i].observed = share(result.bins[i].observed, result.bins[i].weight);
    }
    result.brier = share(result.brier, total);
    result.expected_error = share(result.expected_error, total);
    return result;
}
