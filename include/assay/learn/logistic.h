/* Logistic regression on a few features, solved exactly. Unlike `linear` it cuts off no value, so that it
 * can combine log-odds whose tails matter. */
#pragma once

#include "assay/learn/trees.h"

/* Gives weights [feature_count + 1], of which the last is the bias. `penalty` is the L2 penalty on the whole
 * sample, which draws them towards `prior`, of the same shape. No value may be NAN. */
void logistic_fit(const Samples *samples, const double *prior, double penalty, double *weights);
/* The log-odds of yes for one row: values [count]. */
double logistic_margin(const double *weights, const float *values, size_t count);
