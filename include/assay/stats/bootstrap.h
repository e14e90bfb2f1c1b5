/* Seeded 95% percentile intervals for any figures that are functions of sums, resampling whole clusters. */
#pragma once

#include "assay/base/memory.h"

enum {
    BOOTSTRAP_RESAMPLES = 1000,
    BOOTSTRAP_ENOUGH_UNITS = 30 /* with fewer an interval is noticeably too narrow */
};

/* Adds `value` to the sum with that index. */
typedef struct {
    size_t index;
    double value;
} SumTerm;

typedef struct {
    size_t cluster; /* any number; only equality matters */
    const SumTerm *terms;
    size_t term_count;
} Observation;
typedef LIST(Observation) ObservationList;

typedef struct {
    size_t sum_count; /* above every term's index */
    size_t figure_count;
    /* Sets every figure, to NAN where it is undefined. */
    void (*reduce)(void *context, const double *sums, double *figures);
    void *context;
    bool skips_intervals; /* only the values are wanted */
} Estimator;

/* The ends are NAN with fewer than two clusters, or if the figure is undefined in most resamples. */
typedef struct {
    double value, low, high;
    size_t units; /* the independent clusters or numbers that were resampled */
} Estimate;

/* Sets an estimate for each figure. They depend on the observations, their order and the seed alone. */
void bootstrap_estimate(const ObservationList *observations, const Estimator *estimator, uint64_t seed,
                        Estimate *estimates);

/* The mean of independent numbers, which is NAN if there are none. */
Estimate bootstrap_mean(const double *numbers, size_t count, uint64_t seed);
/* The first mean minus the second, where the two samples are independent of each other. */
Estimate bootstrap_mean_difference(const double *first, size_t first_count, const double *second,
                                   size_t second_count, uint64_t seed);
