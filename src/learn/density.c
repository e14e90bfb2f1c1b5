/* Kernel sums as blocked dot products, since -|x - q|² / 2 is x·q - |x|² / 2 - |q|² / 2. */
#include "assay/learn/density.h"

#include "assay/base/parallel.h"
#include "lanes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A block of points stays in the cache while all of a job's queries pass over it, a tile at a time. */
enum { BLOCK = 2 * LANE_COUNT, TILE = 4, JOB = 8 * TILE, JOBS_PER_STEP = 16 };
/* A kernel that is this far below the largest, in logs, is lost in rounding. */
#define NEGLIGIBLE (-50.0)

struct Density {
    size_t count, width;
    double precision;  /* 1 / bandwidth² */
    double log_volume; /* what normalises the sum */
    double *blocks;    /* [count / BLOCK][width][BLOCK], times the precision */
    double *offsets;   /* [count]: log weight - precision · |x|² / 2 */
};

static double squared_length(const double *point, size_t width) {
    double sum = 0;
    for (size_t j = 0; j < width; j++)
        sum += point[j] * point[j];
    return sum;
}

Density *density_new(Arena *arena, const double *points, const double *weights, size_t count, size_t width,
                     double bandwidth) {
    Density *density = ARENA_NEW(arena, Density, 1);
    *density = (Density){.count = count,
                         .width = width,
                         .precision = 1 / (bandwidth * bandwidth),
                         .blocks = ARENA_NEW(arena, double, (count + BLOCK) * width),
                         .offsets = ARENA_NEW(arena, double, count)};
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        const double *point = points + i * width, weight = weights ? weights[i] : 1;
        for (size_t j = 0; j < width; j++)
            density->blocks[(i / BLOCK * width + j) * BLOCK + i % BLOCK] = density->precision * point[j];
        density->offsets[i] = log(weight) - density->precision * squared_length(point, width) / 2;
        total += weight;
    }
    density->log_volume = log(total) + (double)width * log(2 * M_PI / density->precision) / 2;
    return density;
}

/* dots[TILE][BLOCK], from queries[TILE][width]. */
WITH_WIDE_LANES static void multiply(const double *block, const double *queries, size_t width, double *dots) {
    Lanes sums[TILE][2] = {0};
    for (size_t j = 0; j < width; j++) {
        const Lanes *points = (const Lanes *)(block + j * BLOCK);
#pragma GCC unroll 4
        for (size_t q = 0; q < TILE; q++) {
            sums[q][0] += points[0] * queries[q * width + j];
            sums[q][1] += points[1] * queries[q * width + j];
        }
    }
    memcpy(dots, sums, sizeof sums);
}

/* A sum of exponentials as exp(largest) · scaled, which cannot underflow. */
typedef struct {
    double largest, scaled;
} LogSum;

static void add_kernels(LogSum *sum, const double *dots, const double *offsets, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const double exponent = dots[i] + offsets[i], lead = exponent - sum->largest;
        if (lead > 0)
            *sum = (LogSum){exponent, sum->scaled * exp(-lead) + 1};
        else if (lead > NEGLIGIBLE)
            sum->scaled += exp(lead);
    }
}

typedef struct {
    const Density *density;
    const double *queries;
    size_t count;
    double *logs;
} Step;

static void run_job(void *context, size_t job) {
    const Step *step = context;
    const Density *density = step->density;
    const size_t width = density->width, first = job * JOB, count = MIN((size_t)JOB, step->count - first);
    double *queries = memory_new(JOB * width, sizeof *queries);
    memcpy(queries, step->queries + first * width, count * width * sizeof *queries);
    LogSum sums[JOB];
    for (size_t q = 0; q < JOB; q++)
        sums[q] = (LogSum){-INFINITY, 0};
    for (size_t i = 0; i < density->count; i += BLOCK)
        for (size_t tile = 0; tile < count; tile += TILE) {
            double dots[TILE * BLOCK];
            multiply(density->blocks + i * width, queries + tile * width, width, dots);
            for (size_t q = 0; q < TILE; q++)
                add_kernels(&sums[tile + q], dots + q * BLOCK, density->offsets + i,
                            MIN((size_t)BLOCK, density->count - i));
        }
    for (size_t q = 0; q < count; q++)
        step->logs[first + q] = sums[q].largest + log(sums[q].scaled) - density->log_volume -
                                density->precision * squared_length(queries + q * width, width) / 2;
    free(queries);
}

bool density_log(const Density *density, const double *queries, size_t count, const Progress *progress,
                 double *logs, Error *error) {
    const size_t most = (size_t)JOB * JOBS_PER_STEP;
    for (size_t done = 0; done < count; done += most) {
        if (!progress_advance(progress, "Scoring answers", (int64_t)done, (int64_t)count, error))
            return false;
        Step step = {density, queries + done * density->width, MIN(most, count - done), NULL};
        step.logs = logs + done;
        parallel_each((step.count + JOB - 1) / JOB, run_job, &step);
    }
    return true;
}
