/* The SplitMix64 generator, and draws from it. */
#include "assay/base/random.h"

#include <assert.h>

uint64_t random_next(Random *random) {
    uint64_t mixed = random->state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
}

double random_unit(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

size_t random_below(Random *random, size_t limit) {
    assert(limit > 0);
    return (size_t)(random_unit(random) * (double)limit);
}

void random_shuffle(Random *random, void *items, size_t count, size_t size) {
    char *bytes = items;
    for (; count > 1; count--) {
        char *last = bytes + (count - 1) * size, *chosen = bytes + random_below(random, count) * size;
        for (size_t i = 0; i < size; i++) {
            const char kept = last[i];
            last[i] = chosen[i];
            chosen[i] = kept;
        }
    }
}
