/* A Gaussian kernel density estimate, summed exactly over all its points. */
#pragma once

#include "assay/base/memory.h"
#include "assay/base/progress.h"

typedef struct Density Density;

/* Copies points[count][width]. `weights` is NULL for equal ones; none is negative, and some are above 0. */
Density *density_new(Arena *arena, const double *points, const double *weights, size_t count, size_t width,
                     double bandwidth) __attribute__((returns_nonnull));
/* The natural log of the normalised density at each of queries[count][width]. Fails only on Ctrl-C. */
bool density_log(const Density *density, const double *queries, size_t count, const Progress *progress,
                 double *logs, Error *error);
