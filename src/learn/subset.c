/* The Davies-Bouldin index of many subsets at once, and the evolution that minimises it. A centroid's
 * coordinate does not depend on the subset, so each squared deviation is worked out once and only added up.
 */
#include "assay/learn/subset.h"

#include "assay/base/parallel.h"
#include "assay/base/random.h"
#include "lanes.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A block of rows stays in the cache while every subset passes over it. */
enum { BLOCK_LANES = 4, BLOCK = BLOCK_LANES * LANE_COUNT, JOB_BLOCKS = 256, PARENTS = 3 };
#define MUTATION 0.5
#define CROSSOVER 0.7

struct Separation {
    const bool *is_inside;
    size_t count, width, block_count;
    double *shares;     /* [block_count][BLOCK]: 1 / the size of the row's group, and 0 past the last row */
    double *deviations; /* [block_count][width][BLOCK]: squared, from the centroid of the row's group */
    double *gaps;       /* [width]: squared, between the centroids */
    Uid uid;
};

Separation *separation_new(Arena *arena, const bool *is_inside, size_t count, size_t width) {
    const size_t block_count = (count + BLOCK - 1) / BLOCK;
    Separation *separation = ARENA_NEW(arena, Separation, 1);
    *separation = (Separation){
        .is_inside = is_inside,
        .count = count,
        .width = width,
        .block_count = block_count,
        .shares = ARENA_NEW(arena, double, block_count *BLOCK),
        .deviations = ARENA_NEW(arena, double, block_count *width *BLOCK),
        .gaps = ARENA_NEW(arena, double, width),
    };
    separation->uid = uid_add(separation->uid, is_inside, count * sizeof *is_inside);
    double sizes[2] = {0};
    for (size_t i = 0; i < count; i++)
        sizes[is_inside[i]]++;
    for (size_t i = 0; i < count; i++)
        separation->shares[i] = 1 / sizes[is_inside[i]];
    return separation;
}

void separation_set_feature(Separation *separation, size_t feature, const double *column) {
    double sums[2] = {0}, sizes[2] = {0};
    for (size_t i = 0; i < separation->count; i++) {
        sums[separation->is_inside[i]] += column[i];
        sizes[separation->is_inside[i]]++;
    }
    const double means[2] = {sums[0] / sizes[0], sums[1] / sizes[1]};
    for (size_t i = 0; i < separation->count; i++) {
        const double deviation = column[i] - means[separation->is_inside[i]];
        separation->deviations[(i / BLOCK * separation->width + feature) * BLOCK + i % BLOCK] =
            deviation * deviation;
    }
    separation->gaps[feature] = (means[0] - means[1]) * (means[0] - means[1]);
    separation->uid = uid_add(separation->uid, column, separation->count * sizeof *column);
}

Uid separation_identify(const Separation *separation) {
    return separation->uid;
}

/* What a block's rows add to the two mean distances. */
WITH_WIDE_LANES static double block_spread(const double *block, const double *shares,
                                           const IntList *features) {
    Lanes sums[BLOCK_LANES] = {0};
    for (size_t j = 0; j < features->count; j++) {
        const Lanes *deviations = (const Lanes *)(block + features->items[j] * BLOCK);
#pragma GCC unroll 4
        for (size_t k = 0; k < BLOCK_LANES; k++)
            sums[k] += deviations[k];
    }
    double squares[BLOCK], spread = 0;
    memcpy(squares, sums, sizeof squares);
    for (size_t i = 0; i < BLOCK; i++)
        spread += shares[i] * sqrt(squares[i]);
    return spread;
}

typedef struct {
    const Separation *separation;
    const IntList *features; /* of each subset */
    size_t count;
    double *spreads; /* [jobs][count] */
} Pass;

static void run_job(void *context, size_t job) {
    const Pass *pass = context;
    const Separation *separation = pass->separation;
    for (size_t b = job * JOB_BLOCKS; b < MIN((job + 1) * JOB_BLOCKS, separation->block_count); b++)
        for (size_t s = 0; s < pass->count; s++)
            pass->spreads[job * pass->count + s] +=
                block_spread(separation->deviations + b * separation->width * BLOCK,
                             separation->shares + b * BLOCK, &pass->features[s]);
}

void separation_measure(const Separation *separation, const bool *subsets, size_t count, double *indexes) {
    Arena arena = {0};
    IntList *features = ARENA_NEW(&arena, IntList, count);
    for (size_t s = 0; s < count; s++)
        for (size_t j = 0; j < separation->width; j++)
            if (subsets[s * separation->width + j])
                LIST_PUSH(&arena, &features[s], (int64_t)j);
    const size_t jobs = (separation->block_count + JOB_BLOCKS - 1) / JOB_BLOCKS;
    Pass pass = {separation, features, count, ARENA_NEW(&arena, double, jobs *count)};
    parallel_each(jobs, run_job, &pass);
    for (size_t s = 0; s < count; s++) {
        double spread = 0, gap = 0;
        for (size_t job = 0; job < jobs; job++)
            spread += pass.spreads[job * count + s];
        for (size_t j = 0; j < features[s].count; j++)
            gap += separation->gaps[features[s].items[j]];
        indexes[s] = gap > 0 ? spread / sqrt(gap) : DBL_MAX;
    }
    arena_free(&arena);
}

/* --- Evolution --- */

/* A subset that is too small takes the features that came nearest. */
static void express(const Evolution *evolution, const double *genes, bool *subset) {
    size_t size = 0;
    for (size_t j = 0; j < evolution->width; j++)
        size += subset[j] = genes[j] >= 0.5;
    for (; size < evolution->least; size++) {
        size_t nearest = evolution->width;
        for (size_t j = 0; j < evolution->width; j++)
            if (!subset[j] && (nearest == evolution->width || genes[j] > genes[nearest]))
                nearest = j;
        subset[nearest] = true;
    }
}

static void measure_genes(const Evolution *evolution, const Separation *separation, const double *genes,
                          double *indexes) {
    bool *subsets = memory_new(evolution->population * evolution->width, sizeof *subsets);
    for (size_t i = 0; i < evolution->population; i++)
        express(evolution, genes + i * evolution->width, subsets + i * evolution->width);
    separation_measure(separation, subsets, evolution->population, indexes);
    free(subsets);
}

/* Each generation has numbers of its own, so that none have to be saved. */
static Random random_of(const Evolution *evolution) {
    const uint64_t generation = evolution->generation;
    return (Random){hash_bytes(&generation, sizeof generation, evolution->seed)};
}

void evolution_start(Arena *arena, Evolution *evolution, const Separation *separation) {
    if (!evolution->genes) {
        const size_t count = evolution->population * evolution->width;
        evolution->genes = ARENA_NEW(arena, double, count);
        Random random = random_of(evolution);
        for (size_t i = 0; i < count; i++)
            evolution->genes[i] = i < evolution->width ? 1 : random_unit(&random);
    }
    evolution->indexes = ARENA_NEW(arena, double, evolution->population);
    measure_genes(evolution, separation, evolution->genes, evolution->indexes);
}

static void breed(const Evolution *evolution, size_t member, Random *random, double *trial) {
    const size_t width = evolution->width;
    size_t chosen[PARENTS + 1] = {member};
    for (size_t count = 1; count <= PARENTS;) {
        chosen[count] = random_below(random, evolution->population);
        size_t same = 0;
        while (chosen[same] != chosen[count])
            same++;
        count += same == count;
    }
    const size_t forced = random_below(random, width);
    for (size_t j = 0; j < width; j++) {
        const double *gene = evolution->genes + j;
        const double mutant =
            gene[chosen[1] * width] + MUTATION * (gene[chosen[2] * width] - gene[chosen[3] * width]);
        if (j != forced && random_unit(random) >= CROSSOVER)
            trial[j] = gene[member * width];
        else
            trial[j] = mutant >= 0 && mutant <= 1 ? mutant : random_unit(random);
    }
}

void evolution_step(Evolution *evolution, const Separation *separation) {
    const size_t width = evolution->width;
    double *trials = memory_new(evolution->population * width, sizeof *trials);
    double *indexes = memory_new(evolution->population, sizeof *indexes);
    evolution->generation++;
    Random random = random_of(evolution);
    for (size_t i = 0; i < evolution->population; i++)
        breed(evolution, i, &random, trials + i * width);
    measure_genes(evolution, separation, trials, indexes);
    for (size_t i = 0; i < evolution->population; i++)
        if (indexes[i] <= evolution->indexes[i]) {
            evolution->indexes[i] = indexes[i];
            memcpy(evolution->genes + i * width, trials + i * width, width * sizeof *trials);
        }
    free(indexes);
    free(trials);
}

bool evolution_has_settled(const Evolution *evolution) {
    for (size_t i = 1; i < evolution->population; i++)
        if (evolution->indexes[i] != evolution->indexes[0])
            return false;
    return true;
}

double evolution_best(const Evolution *evolution, bool *subset) {
    size_t best = 0;
    for (size_t i = 1; i < evolution->population; i++)
        if (evolution->indexes[i] < evolution->indexes[best])
            best = i;
    express(evolution, evolution->genes + best * evolution->width, subset);
    return evolution->indexes[best];
}
