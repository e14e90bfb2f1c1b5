/* Unbalanced optimal transport by Sinkhorn's iteration (Chizat et al. 2018). */
#include "ot.h"

enum { MOST_STEPS = 1000 };

#define SETTLED 1e-7 /* the relative change of every scale at which the iteration ends */

/* scales = (1 / means)^power. Returns the greatest relative change. */
static double rescale(double *scales, const double *means, size_t count, double power) {
    double change = 0;
    for (size_t i = 0; i < count; i++) {
        const double scale = pow(means[i], -power);
        change = MAX(change, fabs(scale / scales[i] - 1));
        scales[i] = scale;
    }
    return change;
}

/* P[i][j] = u[i] exp(-cost / epsilon) v[j] / (rows columns). With costs of at most 1 and the epsilons that
 * the scorer allows, doubles hold all of this without logarithms. */
void transport_solve(Arena *arena, Matrix *matrix, double epsilon, double tau) {
    const size_t rows = matrix->rows, columns = matrix->columns;
    double *kernel = matrix->cells;
    for (size_t i = 0; i < rows * columns; i++)
        kernel[i] = exp(-kernel[i] / epsilon);
    double *u = ARENA_NEW(arena, double, rows), *v = ARENA_NEW(arena, double, columns);
    double *means = ARENA_NEW(arena, double, MAX(rows, columns));
    for (size_t j = 0; j < columns; j++)
        v[j] = 1;
    const double power = tau / (tau + epsilon);
    double change = INFINITY;
    for (int step = 0; step < MOST_STEPS && change > SETTLED; step++) {
        for (size_t i = 0; i < rows; i++) {
            double sum = 0;
            for (size_t j = 0; j < columns; j++)
                sum += kernel[i * columns + j] * v[j];
            u[i] = pow(sum / (double)columns, -power);
        }
        for (size_t j = 0; j < columns; j++)
            means[j] = 0;
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < columns; j++)
                means[j] += kernel[i * columns + j] * (u[i] / (double)rows);
        change = rescale(v, means, columns, power);
    }
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            kernel[i * columns + j] *= u[i] * v[j] / (double)(rows * columns);
}
