/* The row loops in AVX2. */
#include "kernels_vectors.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 8
#define TARGET __attribute__((target("avx2,fma")))

typedef float Floats __attribute__((vector_size(4 * LANES)));

static inline TARGET Floats multiply_add(Floats a, Floats b, Floats c) {
    return _mm256_fmadd_ps(a, b, c);
}

static inline TARGET Floats larger(Floats a, Floats b) {
    return _mm256_max_ps(a, b);
}

static inline TARGET Floats smaller(Floats a, Floats b) {
    return _mm256_min_ps(a, b);
}

static inline TARGET void narrow(Floats bits, uint8_t bytes[LANES]) {
    const __m256i lows = _mm256_shuffle_epi8((__m256i)bits, _mm256_set1_epi32(0x0c080400));
    _mm_storel_epi64((void *)bytes,
                     _mm_unpacklo_epi32(_mm256_castsi256_si128(lows), _mm256_extracti128_si256(lows, 1)));
}

static inline TARGET Floats mix_lanes(Floats x) {
    x = multiply_add(x, (Floats){1, -1, 1, -1, 1, -1, 1, -1}, _mm256_permute_ps(x, 0xb1));
    x = multiply_add(x, (Floats){1, 1, -1, -1, 1, 1, -1, -1}, _mm256_permute_ps(x, 0x4e));
    return multiply_add(x, (Floats){1, 1, 1, 1, -1, -1, -1, -1}, _mm256_permute2f128_ps(x, x, 1));
}

#include "kernels_loops.h"

static bool is_supported(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

const Vectors vectors_avx2 = {"AVX2", is_supported, LOOPS};
#endif
