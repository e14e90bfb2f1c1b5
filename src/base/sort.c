/* Sorts, and reports progress from within the comparisons. */
#include "assay/base/sort.h"

#include <stdlib.h>

typedef struct {
    int (*compare)(const void *, const void *);
    const Progress *progress;
    size_t comparisons;
    int64_t count;
} Sorting;

static int compare_with_progress(const void *a, const void *b, void *context) {
    Sorting *sorting = context;
    Error ignored;
    if (++sorting->comparisons % 4096 == 0)
        (void)progress_advance(sorting->progress, "Sorting", sorting->count, sorting->count, &ignored);
    return sorting->compare(a, b);
}

void sort_with_progress(void *items, size_t count, size_t size, int (*compare)(const void *, const void *),
                        const Progress *progress) {
    if (count > 1)
        qsort_r(items, count, size, compare_with_progress,
                &(Sorting){compare, progress, .count = (int64_t)count});
}
