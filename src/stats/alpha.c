/* Krippendorff's alpha: one minus the disagreement observed over the disagreement expected by chance. */
#include "assay/stats/alpha.h"

#include "assay/base/memory.h"

#include <math.h>
#include <stdlib.h>

void coincidences_add(double *coincidences, size_t value_count, const double *counts) {
    double raters = 0;
    for (size_t a = 0; a < value_count; a++)
        raters += counts[a];
    for (size_t a = 0; raters >= 2 && a < value_count; a++)
        for (size_t b = 0; counts[a] > 0 && b < value_count; b++)
            coincidences[a * value_count + b] += counts[a] * (counts[b] - (a == b)) / (raters - 1);
}

/* The sum of totals[a] * totals[b] * gap^2 over the pairs of values. It is exactly 0 for a single value. */
static double expected_disagreement(const double *totals, const double *places, size_t value_count,
                                    Level level) {
    double expected = 0, below = 0, mean = 0, spread = 0;
    for (size_t a = 0; a < value_count; a++) {
        if (totals[a] <= 0)
            continue;
        const double gap = places[a] - mean, share = totals[a] / (below + totals[a]);
        expected += below * totals[a];
        spread += below * share * gap * gap;
        mean += share * gap;
        below += totals[a];
    }
    return level == LEVEL_NOMINAL ? expected : below * spread;
}

double krippendorff_alpha_sparse(const ValuePair *pairs, const double *counts, size_t pair_count,
                                 size_t value_count, Level level, const double *values) {
    double *totals = memory_new(value_count, sizeof *totals);
    /* The ordinal distance is the interval distance between mid-ranks. */
    double *places = memory_new(value_count, sizeof *places);
    for (size_t i = 0; i < pair_count; i++) {
        totals[pairs[i].a] += counts[i] / 2;
        totals[pairs[i].b] += counts[i] / 2;
    }
    double total = 0, observed = 0;
    for (size_t a = 0; a < value_count; a++) {
        places[a] = level == LEVEL_INTERVAL ? values[a] : total + totals[a] / 2;
        total += totals[a];
    }
    for (size_t i = 0; i < pair_count; i++) {
        const ValuePair pair = pairs[i];
        const double gap = level == LEVEL_NOMINAL ? pair.a != pair.b : places[pair.a] - places[pair.b];
        observed += counts[i] / 2 * gap * gap;
    }
    const double expected = expected_disagreement(totals, places, value_count, level);
    free(totals);
    free(places);
    return expected > 0 ? 1 - (total - 1) * observed / expected : NAN;
}

double krippendorff_alpha(const double *coincidences, size_t value_count, Level level, const double *values) {
    const size_t cell_count = value_count * value_count;
    ValuePair *cells = memory_new(cell_count, sizeof *cells);
    for (size_t i = 0; i < cell_count; i++)
        cells[i] = (ValuePair){i / value_count, i % value_count};
    const double alpha =
        krippendorff_alpha_sparse(cells, coincidences, cell_count, value_count, level, values);
    free(cells);
    return alpha;
}
