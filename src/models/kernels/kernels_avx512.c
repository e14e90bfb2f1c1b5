/* The row loops in AVX-512. */
#include "kernels_vectors.h"

#ifdef __x86_64__
#include <immintrin.h>

#define LANES 16
#define TARGET __attribute__((target("avx512f,avx512dq")))

typedef float Floats __attribute__((vector_size(4 * LANES)));

static inline TARGET Floats multiply_add(Floats a, Floats b, Floats c) {
    return _mm512_fmadd_ps(a, b, c);
}

static inline TARGET Floats larger(Floats a, Floats b) {
    return _mm512_max_ps(a, b);
}

static inline TARGET Floats smaller(Floats a, Floats b) {
    return _mm512_min_ps(a, b);
}

static inline TARGET void narrow(Floats bits, uint8_t bytes[LANES]) {
    _mm_storeu_si128((void *)bytes, _mm512_cvtepi32_epi8((__m512i)bits));
}

static inline TARGET Floats mix_lanes(Floats x) {
    const Floats plus = _mm512_set1_ps(1), minus = -plus;
    x = multiply_add(x, _mm512_mask_mov_ps(plus, 0xaaaa, minus), _mm512_permute_ps(x, 0xb1));
    x = multiply_add(x, _mm512_mask_mov_ps(plus, 0xcccc, minus), _mm512_permute_ps(x, 0x4e));
    x = multiply_add(x, _mm512_mask_mov_ps(plus, 0xf0f0, minus), _mm512_shuffle_f32x4(x, x, 0xb1));
    return multiply_add(x, _mm512_mask_mov_ps(plus, 0xff00, minus), _mm512_shuffle_f32x4(x, x, 0x4e));
}

#include "kernels_loops.h"

static bool is_supported(void) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
}

const Vectors vectors_avx512 = {"AVX-512", is_supported, LOOPS};
#endif
