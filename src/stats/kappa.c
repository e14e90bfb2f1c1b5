/* Kappa: one minus the disagreement observed over that of raters who answer at random with the same habits.
 */
#include "assay/stats/kappa.h"

#include <math.h>

/* The cost of reaching all the counts so far from the current place, for each weight. Moving it along the
 * scale takes one pass, where a sum over all pairs of values would take their square. */
typedef struct {
    double cost[WEIGHT_COUNT];
} Trail;

static void trail_advance(Trail *trail, double gap) {
    trail->cost[WEIGHT_QUADRATIC] += gap * (2 * trail->cost[WEIGHT_LINEAR] + gap * trail->cost[WEIGHT_NONE]);
    trail->cost[WEIGHT_LINEAR] += gap * trail->cost[WEIGHT_NONE];
}

double kappa_cost(Weight weight, const double *places, size_t a, size_t b) {
    const double gap = fabs(places[a] - places[b]);
    return weight == WEIGHT_NONE ? a != b : weight == WEIGHT_LINEAR ? gap : gap * gap;
}

double cohen_kappa(double cost, const double *first, const double *second, const double *places,
                   size_t value_count, Weight weight) {
    Trail of_first = {0}, of_second = {0};
    double expected = 0;
    for (size_t a = 0; a < value_count; a++) {
        const double gap = places && a > 0 ? places[a] - places[a - 1] : 0;
        trail_advance(&of_first, gap);
        trail_advance(&of_second, gap);
        expected += first[a] * of_second.cost[weight] + second[a] * of_first.cost[weight];
        of_first.cost[WEIGHT_NONE] += first[a];
        of_second.cost[WEIGHT_NONE] += second[a];
    }
    return expected > 0 ? 1 - of_first.cost[WEIGHT_NONE] * cost / expected : NAN;
}

double fleiss_kappa(double agreeing, const double *shares, size_t value_count) {
    double units = 0;
    for (size_t a = 0; a < value_count; a++)
        units += shares[a];
    return cohen_kappa(units - agreeing, shares, shares, NULL, value_count, WEIGHT_NONE);
}
