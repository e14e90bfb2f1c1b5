/* Differential evolution of the subset of features that best tells two groups of rows apart. */
#pragma once

#include "assay/base/hash.h"

/* The rows of both groups, arranged so that many subsets are measured in one pass. */
typedef struct Separation Separation;

/* Borrows is_inside[count], in which both values must occur. Every feature must then be set. */
Separation *separation_new(Arena *arena, const bool *is_inside, size_t count, size_t width)
    __attribute__((returns_nonnull));
void separation_set_feature(Separation *separation, size_t feature, const double *column);
/* Changes with anything that was set. */
Uid separation_identify(const Separation *separation);
/* The Davies-Bouldin index for each of subsets[count][width]: the sum of the groups' mean distances from
 * their centroids, over the distance between those. Lower is better, and DBL_MAX where they coincide. */
void separation_measure(const Separation *separation, const bool *subsets, size_t count, double *indexes);

/* The whole state of a search: a copy of it goes on exactly as the original would. */
typedef struct {
    size_t population; /* at least 4 */
    size_t width;
    size_t least; /* features in a subset, from 1 to width */
    uint64_t seed;
    size_t generation; /* how many have been bred */
    double *genes;     /* [population][width], from 0 to 1; a feature is in from 0.5 */
    double *indexes;   /* [population] */
} Evolution;

/* Measures the population. Where `genes` is NULL it draws the first, one member of which has all features. */
void evolution_start(Arena *arena, Evolution *evolution, const Separation *separation);
/* One generation of rand/1/bin, with mutation 0.5 and crossover 0.7. */
void evolution_step(Evolution *evolution, const Separation *separation);
/* Whether all members are equally good, so that there is nothing left to breed from. */
bool evolution_has_settled(const Evolution *evolution);
/* Sets subset[width] to the best member's, and gives its index. */
double evolution_best(const Evolution *evolution, bool *subset);
