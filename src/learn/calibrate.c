/* Platt scaling by Newton's method, and folds of whole clusters. */
#include "assay/learn/calibrate.h"

#include "assay/base/map.h"
#include "assay/base/random.h"

/* A weak pull towards slope 1 and offset 0, so that few or separable rows give a finite answer. */
static const double PULL = 1;

static double loss_of(Calibration fit, const float *margins, const float *targets, const float *weights,
                      size_t count) {
    double loss = PULL * ((fit.slope - 1) * (fit.slope - 1) + fit.offset * fit.offset) / 2;
    for (size_t i = 0; i < count; i++) {
        const double margin = fit.slope * margins[i] + fit.offset;
        loss +=
            (weights ? weights[i] : 1) * (MAX(margin, 0.0) + log1p(exp(-fabs(margin))) - targets[i] * margin);
    }
    return loss;
}

static Calibration newton_step(Calibration fit, const float *margins, const float *targets,
                               const float *weights, size_t count) {
    double by_slope = PULL * (fit.slope - 1), by_offset = PULL * fit.offset, slope_slope = PULL,
           slope_offset = 0, offset_offset = PULL;
    for (size_t i = 0; i < count; i++) {
        const double x = margins[i], yes = sigmoid(fit.slope * x + fit.offset),
                     weight = weights ? weights[i] : 1;
        const double miss = weight * (yes - targets[i]), curvature = weight * yes * (1 - yes);
        by_slope += miss * x;
        by_offset += miss;
        slope_slope += curvature * x * x;
        slope_offset += curvature * x;
        offset_offset += curvature;
    }
    const double determinant = slope_slope * offset_offset - slope_offset * slope_offset;
    return (Calibration){(offset_offset * by_slope - slope_offset * by_offset) / determinant,
                         (slope_slope * by_offset - slope_offset * by_slope) / determinant};
}

Calibration calibration_fit(const float *margins, const float *targets, const float *weights, size_t count) {
    enum { MOST_STEPS = 50, MOST_HALVINGS = 30 };
    Calibration fit = {1, 0};
    double loss = loss_of(fit, margins, targets, weights, count);
    for (int i = 0; i < MOST_STEPS; i++) {
        const Calibration step = newton_step(fit, margins, targets, weights, count);
        if (fabs(step.slope) + fabs(step.offset) < 1e-6)
            break;
        for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
            const Calibration next = {fit.slope - ldexp(step.slope, -halvings),
                                      fit.offset - ldexp(step.offset, -halvings)};
            const double next_loss = loss_of(next, margins, targets, weights, count);
            if (next_loss <= loss) {
                fit = next;
                loss = next_loss;
                break;
            }
        }
    }
    return (Calibration){round(fit.slope * 1e4) / 1e4, round(fit.offset * 1e4) / 1e4};
}

typedef struct {
    size_t number, size;
    uint64_t lot;
} Group;

static int compare_groups(const void *a, const void *b) {
    const Group *first = a, *second = b;
    if (first->size != second->size)
        return first->size > second->size ? -1 : 1;
    return (first->lot > second->lot) - (first->lot < second->lot);
}

void folds_assign(const size_t *clusters, size_t count, size_t fold_count, uint64_t seed, size_t *folds) {
    Arena arena = {0};
    Map numbers = {0};
    Random random = {seed};
    Group *groups = ARENA_NEW(&arena, Group, count);
    for (size_t i = 0; i < count; i++) {
        folds[i] = map_number(&arena, &numbers, &clusters[i], sizeof clusters[i]);
        groups[folds[i]] = (Group){folds[i], groups[folds[i]].size + 1, random_next(&random)};
    }
    /* The largest go first, each to the fold that has the least. */
    list_sort(groups, numbers.count, sizeof *groups, compare_groups);
    size_t *sizes = ARENA_NEW(&arena, size_t, fold_count),
           *fold_of = ARENA_NEW(&arena, size_t, numbers.count);
    for (size_t i = 0; i < numbers.count; i++) {
        size_t least = 0;
        for (size_t fold = 1; fold < fold_count; fold++)
            least = sizes[fold] < sizes[least] ? fold : least;
        sizes[least] += groups[i].size;
        fold_of[groups[i].number] = least;
    }
    for (size_t i = 0; i < count; i++)
        folds[i] = fold_of[folds[i]];
    arena_free(&arena);
}
