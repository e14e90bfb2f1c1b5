/* The row loops for any processor, in the 128-bit vectors that nearly all have. */
#include "kernels_vectors.h"

#define LANES 4
#define TARGET

typedef float Floats __attribute__((vector_size(4 * LANES)));
typedef int32_t Mask __attribute__((vector_size(4 * LANES)));

static inline Floats multiply_add(Floats a, Floats b, Floats c) {
    return a * b + c;
}

static inline Floats choose(Mask mask, Floats yes, Floats no) {
    return (Floats)((mask & (Mask)yes) | (~mask & (Mask)no));
}

static inline Floats larger(Floats a, Floats b) {
    return choose(a > b, a, b);
}

static inline Floats smaller(Floats a, Floats b) {
    return choose(a < b, a, b);
}

static inline void narrow(Floats bits, uint8_t bytes[LANES]) {
    for (int lane = 0; lane < LANES; lane++)
        bytes[lane] = (uint8_t)((Mask)bits)[lane];
}

static inline Floats mix_lanes(Floats x) {
    x = multiply_add(x, (Floats){1, -1, 1, -1}, (Floats){x[1], x[0], x[3], x[2]});
    return multiply_add(x, (Floats){1, 1, -1, -1}, (Floats){x[2], x[3], x[0], x[1]});
}

#include "kernels_loops.h"

static bool is_supported(void) {
    return true;
}

const Vectors vectors_plain = {"plain", is_supported, LOOPS};
