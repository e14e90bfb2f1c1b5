/* The Mann-Whitney U test on two sorted samples. */
#include "assay/stats/mann_whitney.h"

#include "assay/base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_EXACT_SAMPLE = 8 };

typedef struct {
    double u;    /* the smaller of the two samples' statistics */
    double ties; /* the sum of t³ - t over the runs of t equal values */
} Ranking;

SortedSample sample_sort(double *values, size_t count) {
    list_sort(values, count, sizeof *values, number_compare);
    return (SortedSample){values, count};
}

static size_t count_run(SortedSample sample, size_t start, double value) {
    size_t end = start;
    while (end < sample.count && sample.values[end] == value)
        end++;
    return end - start;
}

static Ranking rank(SortedSample a, SortedSample b) {
    double wins = 0, ties = 0;
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        const bool is_from_a = j == b.count || (i < a.count && a.values[i] < b.values[j]);
        const double value = is_from_a ? a.values[i] : b.values[j];
        const size_t in_a = count_run(a, i, value), in_b = count_run(b, j, value);
        const double run = (double)(in_a + in_b);
        wins += (double)in_a * ((double)j + (double)in_b / 2);
        ties += run * run * run - run;
        i += in_a;
        j += in_b;
    }
    return (Ranking){fmin(wins, (double)a.count * (double)b.count - wins), ties};
}

/* The share of orderings with each U is a coefficient of the product over k = 1..m of
 * (1 - q^(n+k)) / (1 - q^k) * k / (n + k). */
static double exact_tail(size_t m, size_t n, size_t u) {
    double *shares = memory_new(u + 1, sizeof *shares), scale = 1, tail = 0;
    shares[0] = 1;
    for (size_t k = 1; k <= m; k++) {
        for (size_t i = u; i >= n + k; i--)
            shares[i] -= shares[i - n - k];
        for (size_t i = k; i <= u; i++)
            shares[i] += shares[i - k];
        scale *= (double)k / (double)(n + k);
    }
    for (size_t i = 0; i <= u; i++)
        tail += shares[i];
    free(shares);
    return tail * scale;
}

double mann_whitney_p(SortedSample a, SortedSample b) {
    const Ranking ranking = rank(a, b);
    const size_t fewer = MIN(a.count, b.count), more = MAX(a.count, b.count);
    if (fewer <= LARGEST_EXACT_SAMPLE && ranking.ties == 0)
        return fmin(1, 2 * exact_tail(fewer, more, (size_t)ranking.u));
    const double pairs = (double)fewer * (double)more, total = (double)(fewer + more);
    const double variance = pairs / 12 * (total + 1 - ranking.ties / (total * (total - 1)));
    return variance > 0 ? fmin(1, erfc((pairs / 2 - ranking.u - 0.5) / sqrt(2 * variance))) : 1;
}
