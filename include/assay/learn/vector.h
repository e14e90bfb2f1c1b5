/* Vectors of floats, such as a model's states. */
#pragma once

#include <stddef.h>

float vector_dot(const float *a, const float *b, size_t count);
/* Scales the vector to length 1, unless it is zero, and returns the length that it had. */
float vector_normalize(float *vector, size_t count);
