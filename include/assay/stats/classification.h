/* How well calls and scores predict classes, with weights. All is as in scikit-learn, and NAN where that has
 * no answer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Of a matrix [true class][called class]. With two classes and `is_binary`, class 0 is the positive one;
 * otherwise precision, recall and F1 are means over the classes that occur, where undefined counts as 0. */
typedef struct {
    double accuracy, balanced_accuracy, precision, recall, specificity, f1, kappa;
} MatrixMetrics;
MatrixMetrics matrix_metrics(const double *cells, size_t class_count, bool is_binary);

enum { CALIBRATION_BINS = 10, THRESHOLD_FOLDS = 5 };

typedef struct {
    double score;  /* higher for the positive class */
    double chance; /* of that class, for calibration only */
    double weight; /* above 0 */
    bool is_positive;
    unsigned char fold;
} ScoredCase;

/* In order of falling score. */
typedef struct {
    ScoredCase *items;
    size_t count;
} ScoredCases;

/* Ties count half. */
double cases_roc_area(const ScoredCases *cases);

/* Scores above the threshold are called positive. It lies between two scores, and is NAN where none does
 * better than chance. Of equally good ones it is the highest. */
typedef struct {
    double threshold, balanced_accuracy;
} BestThreshold;
BestThreshold cases_best_threshold(const ScoredCases *cases);
/* The balanced accuracy when each fold is called by the best threshold of the others. */
double cases_cross_validate(const ScoredCases *cases);

/* Bins are equally wide and hold their upper edge, as in calibration_curve. */
size_t calibration_bin(double chance);
typedef struct {
    double brier, expected_error;
    struct {
        double weight, predicted, observed; /* the last two are means */
    } bins[CALIBRATION_BINS];
} Reliability;
Reliability cases_reliability(const ScoredCases *cases);
