/* int8 products for AVX2 without VNNI, where oneDNN's are little quicker than float. */
#pragma once

#include "kernels_outliers.h"

typedef struct PackedWeight PackedWeight;

#ifdef __x86_64__
/* Whether a map with that many inputs can be packed. */
bool packed_suits(size_t in);
/* It leaves the outliers out, and borrows them. Released with free(). */
PackedWeight *packed_new(Kernels *kernels, const LinearSource *source, const Outliers *outliers);
/* input [rows][in] gives output [rows][out]. `bias` may be NULL. */
void packed_apply(Kernels *kernels, const PackedWeight *weight, const float *bias, const float *input,
                  size_t rows, float *output);
#endif
