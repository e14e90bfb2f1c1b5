/* Exact one-sided p-values for counts, as natural logarithms. */
#pragma once

#include <stddef.h>

/* Of at most `hits` in `trials`, each with that probability. */
double tail_binomial(size_t hits, size_t trials, double probability);
/* Of at most `hits` marked things among `drawn` of `total`, of which `marked` are: Fisher's exact test. */
double tail_hypergeometric(size_t hits, size_t drawn, size_t marked, size_t total);
