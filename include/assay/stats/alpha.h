/* Krippendorff's alpha. Values are numbered from 0, in rising order for the ordinal level, and a coincidence
 * matrix is [value_count][value_count]. The matrices of units add up, so they can be bootstrapped. */
#pragma once

#include <stddef.h>

typedef enum { LEVEL_NOMINAL, LEVEL_ORDINAL, LEVEL_INTERVAL } Level;

/* Adds a unit to which counts[v] raters gave the value v. A unit with fewer than two adds nothing. */
void coincidences_add(double *coincidences, size_t value_count, const double *counts);

/* `values` holds the number that each value stands for, and is read only at the interval level.
 * NAN when nothing was rated twice, or with one value throughout. */
double krippendorff_alpha(const double *coincidences, size_t value_count, Level level, const double *values);

/* The cells [a][b] and [b][a] of a matrix, whose count is the sum of both (of the one, if a equals b). */
typedef struct {
    size_t a, b;
} ValuePair;
/* The same alpha from just the cells that are in use, for scales with many values. */
double krippendorff_alpha_sparse(const ValuePair *pairs, const double *counts, size_t pair_count,
                                 size_t value_count, Level level, const double *values);
