/* `alpha K COUNT...` prints nominal, ordinal and interval alpha, given each unit's counts of the values 1 to
 * K. */
#include "assay/stats/alpha.h"

#include "assay/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    const size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    if (size == 0)
        return 2;
    Arena arena = {0};
    double *matrix = ARENA_NEW(&arena, double, size *size);
    double *counts = ARENA_NEW(&arena, double, size), *values = ARENA_NEW(&arena, double, size);
    for (size_t i = 0; i + 2 < (size_t)argc; i++) {
        values[i % size] = (double)(i % size + 1);
        counts[i % size] = strtod(argv[i + 2], NULL);
        if (i % size == size - 1)
            coincidences_add(matrix, size, counts);
    }
    for (Level level = LEVEL_NOMINAL; level <= LEVEL_INTERVAL; level++)
        printf("%.6f\n", krippendorff_alpha(matrix, size, level, values));
    arena_free(&arena);
    return 0;
}
