/* `mann_whitney M VALUE...` prints the two-sided p of the first M values against the rest. */
#include "assay/stats/mann_whitney.h"

#include "assay/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    const size_t first = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    if (first == 0 || first + 2 >= (size_t)argc)
        return 2;
    const size_t count = (size_t)argc - 2;
    double *values = memory_new(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = strtod(argv[i + 2], NULL);
    printf("%.17g\n", mann_whitney_p(sample_sort(values, first), sample_sort(values + first, count - first)));
    free(values);
    return 0;
}
