/* The cluster bootstrap: sums each cluster once, then redraws the clusters with replacement. */
#include "assay/stats/bootstrap.h"

#include "assay/base/map.h"
#include "assay/base/random.h"

#include <math.h>
#include <string.h>

/* More clusters than this are dealt at random into this many blocks. Blocks are as independent as clusters
 * are, so the interval estimates the same thing, and its cost stops growing with the study. */
enum { MOST_BLOCKS = 2000 };

typedef LIST(SumTerm) TermList;
typedef LIST(TermList) Blocks;

/* Gives each observation its block, and returns how many blocks there are. */
static size_t assign_blocks(Arena *arena, const ObservationList *observations, Random *random,
                            size_t *blocks) {
    Map numbers = {0};
    for (size_t i = 0; i < observations->count; i++)
        blocks[i] = map_number(arena, &numbers, &observations->items[i].cluster, sizeof(size_t));
    if (numbers.count <= MOST_BLOCKS)
        return numbers.count;
    size_t *dealt = ARENA_NEW(arena, size_t, numbers.count);
    for (size_t i = 0; i < numbers.count; i++)
        dealt[i] = i % MOST_BLOCKS;
    random_shuffle(random, dealt, numbers.count, sizeof *dealt);
    for (size_t i = 0; i < observations->count; i++)
        blocks[i] = dealt[blocks[i]];
    return MOST_BLOCKS;
}

static void add_terms(double *sums, const SumTerm *terms, size_t count, double weight) {
    for (size_t i = 0; i < count; i++)
        sums[terms[i].index] += weight * terms[i].value;
}

/* Each block's sums, without the zeroes. */
static Blocks sum_blocks(Arena *arena, const ObservationList *observations, size_t sum_count,
                         Random *random) {
    size_t *block_of = ARENA_NEW(arena, size_t, observations->count);
    Blocks blocks = {.count = assign_blocks(arena, observations, random, block_of)};
    blocks.items = ARENA_NEW(arena, TermList, blocks.count);
    /* A block's observations are chained by their index plus one. */
    size_t *first = ARENA_NEW(arena, size_t, blocks.count);
    size_t *next = ARENA_NEW(arena, size_t, observations->count);
    for (size_t i = observations->count; i > 0; i--) {
        next[i - 1] = first[block_of[i - 1]];
        first[block_of[i - 1]] = i;
    }
    double *sums = ARENA_NEW(arena, double, sum_count);
    for (size_t block = 0; block < blocks.count; block++) {
        memset(sums, 0, sum_count * sizeof *sums);
        for (size_t i = first[block]; i > 0; i = next[i - 1])
            add_terms(sums, observations->items[i - 1].terms, observations->items[i - 1].term_count, 1);
        for (size_t i = 0; i < sum_count; i++)
            if (sums[i] != 0)
                LIST_PUSH(arena, &blocks.items[block], (SumTerm){i, sums[i]});
    }
    return blocks;
}

static double quantile(const double *sorted, size_t count, double share) {
    const double place = share * (double)(count - 1);
    const size_t below = (size_t)place, above = MIN(below + 1, count - 1);
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

/* Reorders the draws. */
static void set_interval(Estimate *estimate, double *draws) {
    size_t defined = 0;
    for (size_t i = 0; i < BOOTSTRAP_RESAMPLES; i++)
        if (isfinite(draws[i]))
            draws[defined++] = draws[i];
    if (!isfinite(estimate->value) || defined < BOOTSTRAP_RESAMPLES / 2)
        return;
    list_sort(draws, defined, sizeof *draws, number_compare);
    estimate->low = quantile(draws, defined, 0.025);
    estimate->high = quantile(draws, defined, 0.975);
}

static void resample(Arena *arena, const Blocks *blocks, const Estimator *estimator, Random *random,
                     Estimate *estimates) {
    double *sums = ARENA_NEW(arena, double, estimator->sum_count);
    double *figures = ARENA_NEW(arena, double, estimator->figure_count);
    double *weights = ARENA_NEW(arena, double, blocks->count);
    double *draws =
        ARENA_NEW(arena, double, estimator->figure_count *BOOTSTRAP_RESAMPLES); /* [figure][draw] */
    for (size_t draw = 0; draw < BOOTSTRAP_RESAMPLES; draw++) {
        memset(sums, 0, estimator->sum_count * sizeof *sums);
        memset(weights, 0, blocks->count * sizeof *weights);
        for (size_t i = 0; i < blocks->count; i++)
            weights[random_below(random, blocks->count)]++;
        for (size_t i = 0; i < blocks->count; i++)
            if (weights[i] > 0)
                add_terms(sums, blocks->items[i].items, blocks->items[i].count, weights[i]);
        estimator->reduce(estimator->context, sums, figures);
        for (size_t i = 0; i < estimator->figure_count; i++)
            draws[i * BOOTSTRAP_RESAMPLES + draw] = figures[i];
    }
    for (size_t i = 0; i < estimator->figure_count; i++)
        set_interval(&estimates[i], &draws[i * BOOTSTRAP_RESAMPLES]);
}

void bootstrap_estimate(const ObservationList *observations, const Estimator *estimator, uint64_t seed,
                        Estimate *estimates) {
    Arena arena = {0};
    /* Summed in the order given, so that no seed changes even the last digit of a figure. */
    double *sums = ARENA_NEW(&arena, double, estimator->sum_count);
    double *figures = ARENA_NEW(&arena, double, estimator->figure_count);
    for (size_t i = 0; i < observations->count; i++)
        add_terms(sums, observations->items[i].terms, observations->items[i].term_count, 1);
    estimator->reduce(estimator->context, sums, figures);

    Random random = {seed};
    const Blocks blocks = estimator->skips_intervals
                              ? (Blocks){0}
                              : sum_blocks(&arena, observations, estimator->sum_count, &random);
    for (size_t i = 0; i < estimator->figure_count; i++)
        estimates[i] = (Estimate){figures[i], NAN, NAN, blocks.count};
    if (blocks.count >= 2)
        resample(&arena, &blocks, estimator, &random, estimates);
    arena_free(&arena);
}

/* --- Plain means --- */

/* A single mean is its difference from these. */
static const double zeroes[2] = {0};

/* Of the numbers themselves where `random` is NULL, and else of a resample. */
static double mean_of(const double *numbers, size_t count, Random *random) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += numbers[random ? random_below(random, count) : i];
    return count ? sum / (double)count : NAN;
}

Estimate bootstrap_mean_difference(const double *first, size_t first_count, const double *second,
                                   size_t second_count, uint64_t seed) {
    Estimate estimate = {mean_of(first, first_count, NULL) - mean_of(second, second_count, NULL), NAN, NAN,
                         second == zeroes ? first_count : MIN(first_count, second_count)};
    if (estimate.units < 2)
        return estimate;
    Random random = {seed};
    double draws[BOOTSTRAP_RESAMPLES];
    for (size_t i = 0; i < BOOTSTRAP_RESAMPLES; i++) {
        draws[i] = mean_of(first, first_count, &random);
        draws[i] -= mean_of(second, second_count, &random);
    }
    set_interval(&estimate, draws);
    return estimate;
}

Estimate bootstrap_mean(const double *numbers, size_t count, uint64_t seed) {
    return bootstrap_mean_difference(numbers, count, zeroes, COUNT_OF(zeroes), seed);
}
