/* The Mann-Whitney U test of whether one sample's values tend to be larger than another's. */
#pragma once

#include <stddef.h>

typedef struct {
    const double *values; /* finite, in rising order */
    size_t count;         /* above 0 */
} SortedSample;

/* Sorts the values in place, and borrows them. */
SortedSample sample_sort(double *values, size_t count);

/* The two-sided p, as scipy.stats.mannwhitneyu gives it: exact when a sample has at most 8 values and none
 * are tied, and else from the normal curve with the corrections for ties and continuity. */
double mann_whitney_p(SortedSample a, SortedSample b);
