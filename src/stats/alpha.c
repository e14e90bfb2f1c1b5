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

double krippendorff_alpha(const double *coincidences, size_t value_count, Level level, const double *values) {
    double *totals = memory_new(value_count, sizeof *totals);
    /* The ordinal distance is the interval distance between mid-ranks. */
    double *places = memory_new(value_count, sizeof *places);
    double total = 0;
    for (size_t a = 0; a < value_count; a++) {
        for (size_t b = 0; b < value_count; b++)
            totals[a] += coincidences[a * value_count + b];
        places[a] = level == LEVEL_INTERVAL ? values[a] : total + totals[a] / 2;
        total += totals[a];
    }
    double observed = 0, expected = 0;
    for (size_t a = 0; a < value_count; a++)
        for (size_t b = 0; b < a; b++) {
            const double gap = level == LEVEL_NOMINAL ? 1 : places[a] - places[b];
            observed += coincidences[a * value_count + b] * gap * gap;
            expected += totals[a] * totals[b] * gap * gap;
        }
    free(totals);
    free(places);
    return expected > 0 ? 1 - (total - 1) * observed / expected : NAN;
}
