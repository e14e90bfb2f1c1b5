/* Sums the lower tails of the binomial and hypergeometric distributions in logarithms. */
#include "assay/stats/tails.h"

#include <math.h>

static double log_choose(size_t n, size_t k) {
    return lgamma((double)n + 1) - lgamma((double)k + 1) - lgamma((double)(n - k) + 1);
}

static double log_add(double a, double b) {
    return isinf(a) ? b : fmax(a, b) + log1p(exp(-fabs(a - b)));
}

double tail_binomial(size_t hits, size_t trials, double probability) {
    if (hits >= trials || probability <= 0)
        return 0;
    double sum = -INFINITY;
    for (size_t k = 0; k <= hits && probability < 1; k++)
        sum = log_add(sum, log_choose(trials, k) + (double)k * log(probability) +
                               (double)(trials - k) * log1p(-probability));
    return fmin(sum, 0);
}

double tail_hypergeometric(size_t hits, size_t drawn, size_t marked, size_t total) {
    double sum = -INFINITY;
    for (size_t k = 0; k <= hits && k <= drawn && k <= marked; k++)
        if (drawn - k <= total - marked)
            sum = log_add(sum, log_choose(marked, k) + log_choose(total - marked, drawn - k) -
                                   log_choose(total, drawn));
    return fmin(sum, 0);
}
