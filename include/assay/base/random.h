/* Seeded random numbers that are the same on every machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* `Random random = {seed}`; any seed will do. */
typedef struct {
    uint64_t state;
} Random;

uint64_t random_next(Random *random);
/* From 0 to limit - 1. The limit must be above 0. */
size_t random_below(Random *random, size_t limit);
/* From 0 up to, and without, 1. */
double random_unit(Random *random);
void random_shuffle(Random *random, void *items, size_t count, size_t size);
