/* Four doubles that are worked on at once. Each lane keeps its own order of operations, so the results are
 * the same on every processor. */
#pragma once

enum { LANE_COUNT = 4 };
typedef double Lanes __attribute__((vector_size(LANE_COUNT * sizeof(double)), aligned(8), may_alias));

#ifdef __x86_64__
#define WITH_WIDE_LANES __attribute__((target_clones("avx2", "default")))
#else
#define WITH_WIDE_LANES
#endif
