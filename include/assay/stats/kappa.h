/* Cohen's and Fleiss' kappa, from sums over units. Values are numbered from 0. Both are NAN when chance alone
 * would give full agreement, as with one value throughout, and without any unit. */
#pragma once

#include <stddef.h>

/* What a disagreement costs: 1, the gap between the two values' places, or its square. */
typedef enum { WEIGHT_NONE, WEIGHT_LINEAR, WEIGHT_QUADRATIC, WEIGHT_COUNT } Weight;

double kappa_cost(Weight weight, const double *places, size_t a, size_t b);
/* `cost` is summed over the units, and `first` and `second` count each rater's use of each value. The places
 * rise with the values. */
double cohen_kappa(double cost, const double *first, const double *second, const double *places,
                   size_t value_count, Weight weight);
/* Both are summed over the units: the share of its pairs of raters who agree, and each value's share of its
 * raters. Units may so have different numbers of raters. */
double fleiss_kappa(double agreeing, const double *shares, size_t value_count);
