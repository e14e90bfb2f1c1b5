/* int8 products in AVX2. Its byte product gives 16-bit sums, and widening each one costs as much again. So a
 * lane here adds 16 products before it is widened. That cannot overflow: the steps are chosen so that the
 * lengths of a lane's 16 inputs and 16 weights multiply to less than 2^15, which bounds their dot product.
 *
 * Widening multiplies by a whole number for free, which gives each lane's inputs a step of their own, so that
 * an outlier coarsens only its neighbours. Both sides are mixed first, as in kernels_linear.c. */
#include "kernels_packed.h"

#ifdef __x86_64__
#include <float.h>
#include <immintrin.h>
#include <string.h>

#define TARGET __attribute__((target("avx2,fma")))
#define INLINE static inline __attribute__((always_inline)) TARGET

/* A group is 32 inputs in runs of 4. The first two of each run go to one lane, and the others to the next. */
enum { GROUP = 32, RUN = 4, RUNS = GROUP / RUN, TILE_ROWS = 6, PANEL_COLUMNS = 16, MOST_GROUPS = 1024 };
enum { TILES_IN_A_JOB = 32, PANELS_IN_A_JOB = 4, CACHE_LINE = 64 };
/* Rounding 16 numbers adds at most 2 to their length. */
enum { INPUT_LENGTH = 190, WEIGHT_LENGTH = 168 };
_Static_assert((INPUT_LENGTH + 2) * (WEIGHT_LENGTH + 2) <= INT16_MAX, "a lane must hold its sum");

typedef struct {
    int16_t starts[PANEL_COLUMNS][2]; /* these cancel the 128 that makes inputs unsigned, modulo 2^16 */
    int8_t bytes[RUNS][PANEL_COLUMNS][RUN];
} WeightGroup;

typedef struct {
    uint8_t bytes[TILE_ROWS][GROUP];
    int16_t multiples[TILE_ROWS][2]; /* each lane's step, in units of its row's */
} InputGroup;

struct PackedWeight {
    size_t out, in;
    const Outliers *outliers;
    float *steps;        /* [panels][PANEL_COLUMNS] */
    WeightGroup *groups; /* [panels][in / GROUP] */
};

static size_t divide_up(size_t count, size_t size) {
    return (count + size - 1) / size;
}

bool packed_suits(size_t in) {
    return in > 0 && in % GROUP == 0 && in / GROUP <= MOST_GROUPS;
}

INLINE __m256 magnitude(__m256 x) {
    return _mm256_andnot_ps(_mm256_set1_ps(-0.F), x);
}

INLINE __m256 neighbours(__m256 x) {
    return _mm256_permute_ps(x, 0xb1);
}

INLINE __m256 other_half(__m256 x) {
    return _mm256_permute2f128_ps(x, x, 1);
}

/* For each of a group's inputs, modulo 8, the least step that keeps its lane within `length` and each number
 * in a byte. The byte product saturates unless two neighbouring weights add up to a byte as well. */
INLINE __m256 least_steps(const float *group, float length, bool is_weight) {
    __m256 squares = _mm256_setzero_ps(), largest = _mm256_setzero_ps();
#pragma GCC unroll 4
    for (size_t i = 0; i < GROUP; i += 8) {
        const __m256 x = _mm256_loadu_ps(group + i);
        squares = _mm256_fmadd_ps(x, x, squares);
        largest = _mm256_max_ps(largest, magnitude(x));
        if (is_weight)
            largest = _mm256_max_ps(largest, magnitude(x + neighbours(x)));
    }
    squares += neighbours(squares);
    largest = _mm256_max_ps(largest, neighbours(largest));
    return _mm256_max_ps(_mm256_sqrt_ps(squares + other_half(squares)) * (1 / length),
                         _mm256_max_ps(largest, other_half(largest)) * (1.F / INT8_MAX));
}

INLINE __m256i round_group(const float *group, __m256 factors) {
    __m256i whole[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        whole[i] = _mm256_cvtps_epi32(_mm256_loadu_ps(group + 8 * i) * factors);
    const __m256i bytes =
        _mm256_packs_epi16(_mm256_packs_epi32(whole[0], whole[1]), _mm256_packs_epi32(whole[2], whole[3]));
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

INLINE __m256i load(const void *bytes) {
    return _mm256_loadu_si256(bytes);
}

INLINE void store(void *bytes, __m256i vector) {
    _mm256_storeu_si256(bytes, vector);
}

/* --- Weights --- */

typedef struct {
    Kernels *kernels;
    const LinearSource *source;
    PackedWeight *weight;
} Packing;

/* Returns its step. */
static TARGET float pack_column(const float *values, size_t group_count, size_t column, WeightGroup *groups) {
    __m256 steps = _mm256_set1_ps(FLT_MIN);
    for (size_t i = 0; i < group_count; i++)
        steps = _mm256_max_ps(steps, least_steps(values + i * GROUP, WEIGHT_LENGTH, true));
    const float step = MAX(steps[0], steps[2]);
    for (size_t i = 0; i < group_count; i++) {
        int8_t bytes[RUNS][RUN];
        store(bytes, round_group(values + i * GROUP, _mm256_set1_ps(1 / step)));
#pragma GCC unroll 8
        for (size_t run = 0; run < RUNS; run++)
            memcpy(groups[i].bytes[run][column], bytes[run], RUN);
    }
    return step;
}

static TARGET void set_starts(WeightGroup *group) {
    for (size_t column = 0; column < PANEL_COLUMNS; column += 8) {
        __m256i sums = _mm256_setzero_si256();
        for (size_t run = 0; run < RUNS; run++)
            sums = _mm256_sub_epi16(
                sums, _mm256_maddubs_epi16(_mm256_set1_epi8(INT8_MIN), load(group->bytes[run] + column)));
        store(group->starts + column, sums);
    }
}

static void pack_panel(void *context, size_t panel) {
    const Packing *work = context;
    const LinearSource *source = work->source;
    const size_t group_count = source->in / GROUP;
    WeightGroup *groups = work->weight->groups + panel * group_count;
    float *values = kernels_reserve_own(work->kernels, source->in * sizeof *values);
    for (size_t i = 0, column = panel * PANEL_COLUMNS; i < PANEL_COLUMNS; i++, column++) {
        outliers_split(work->kernels->vectors, work->weight->outliers, source, MIN(column, source->out - 1),
                       values);
        work->weight->steps[column] = pack_column(values, group_count, i, groups);
    }
    for (size_t i = 0; i < group_count; i++)
        set_starts(&groups[i]);
}

PackedWeight *packed_new(Kernels *kernels, const LinearSource *source, const Outliers *outliers) {
    const size_t panels = divide_up(source->out, PANEL_COLUMNS), group_count = panels * (source->in / GROUP);
    PackedWeight *weight = kernels_allocate(sizeof *weight + CACHE_LINE + group_count * sizeof(WeightGroup) +
                                            panels * PANEL_COLUMNS * sizeof(float));
    WeightGroup *groups = (void *)((char *)(weight + 1) + -(uintptr_t)(weight + 1) % CACHE_LINE);
    *weight = (PackedWeight){source->out, source->in, outliers, (void *)(groups + group_count), groups};
    kernels_each(kernels, panels, pack_panel, &(Packing){kernels, source, weight});
    return weight;
}

/* --- Products --- */

typedef struct {
    Kernels *kernels;
    const PackedWeight *weight;
    const float *bias, *input;
    float *output;
    size_t rows, tile_count, job_tiles, jobs_across;
    InputGroup *groups; /* [tiles][in / GROUP] */
    float *steps;       /* [tiles][TILE_ROWS] */
} Applying;

/* Returns its step. `needs` [group_count] is scratch. */
static TARGET float pack_row(const float *values, size_t group_count, size_t row, __m256 *needs,
                             InputGroup *groups) {
    /* With no greater multiples, all the lanes of a row add up within 32 bits. */
    const int32_t most = INT16_MAX / (int32_t)group_count;
    __m256 largest = _mm256_set1_ps(FLT_MIN * INT16_MAX);
    for (size_t i = 0; i < group_count; i++) {
        needs[i] = least_steps(values + i * GROUP, INPUT_LENGTH, false);
        largest = _mm256_max_ps(largest, needs[i]);
    }
    const float step = MAX(largest[0], largest[2]) / ((float)most - 0.5F);
    for (size_t i = 0; i < group_count; i++) {
        const __m256 multiples = _mm256_floor_ps(needs[i] * (1 / step)) + 1;
        const __m256i bytes = round_group(values + i * GROUP, 1 / (multiples * step));
        const __m128i whole = _mm256_castsi256_si128(_mm256_cvtps_epi32(multiples));
        store(groups[i].bytes[row], bytes ^ _mm256_set1_epi8(INT8_MIN));
        groups[i].multiples[row][0] = (int16_t)_mm_extract_epi16(whole, 0);
        groups[i].multiples[row][1] = (int16_t)_mm_extract_epi16(whole, 4);
    }
    return step;
}

static void pack_tile(void *context, size_t tile) {
    const Applying *work = context;
    const size_t in = work->weight->in, group_count = in / GROUP;
    float *values = kernels_reserve_own(work->kernels, in * sizeof *values + group_count * sizeof(__m256));
    for (size_t i = 0, row = tile * TILE_ROWS; i < TILE_ROWS; i++, row++) {
        outliers_mix(work->kernels->vectors, work->weight->outliers,
                     work->input + MIN(row, work->rows - 1) * in, in, values);
        work->steps[row] =
            pack_row(values, group_count, i, (void *)(values + in), work->groups + tile * group_count);
    }
}

/* In assembly, since compilers reorder the sums and then run out of registers. */
#define ADD_RUN(row)                                                                                         \
    __asm__("vbroadcastss %[input], %%ymm14\n"                                                               \
            "vpmaddubsw %[left], %%ymm14, %%ymm15\n"                                                         \
            "vpaddw %%ymm15, %[a], %[a]\n"                                                                   \
            "vpmaddubsw %[right], %%ymm14, %%ymm15\n"                                                        \
            "vpaddw %%ymm15, %[b], %[b]"                                                                     \
            : [a] "+x"(a##row), [b] "+x"(b##row)                                                             \
            : [input] "m"(*(const uint8_t(*)[RUN])(input->bytes[row] + run * RUN)), [left] "x"(left),        \
              [right] "x"(right)                                                                             \
            : "xmm14", "xmm15");
#define START(row) __m256i a##row = load(weight->starts), b##row = load(weight->starts + 8);
#define WIDEN(row) widen(a##row, b##row, input->multiples[row], sums[row]);
#define EACH_ROW(step) step(0) step(1) step(2) step(3) step(4) step(5)

INLINE void widen(__m256i left, __m256i right, const int16_t multiples[2], volatile __m256i sums[2]) {
    int32_t both;
    memcpy(&both, multiples, sizeof both);
    sums[0] = _mm256_add_epi32(sums[0], _mm256_madd_epi16(left, _mm256_set1_epi32(both)));
    sums[1] = _mm256_add_epi32(sums[1], _mm256_madd_epi16(right, _mm256_set1_epi32(both)));
}

/* Each tile fetches a part of the next panel, `ahead_byte` from the group in hand. */
static TARGET void multiply_tile(const InputGroup *input, const WeightGroup *weight, size_t group_count,
                                 size_t ahead_byte, __m256i sums[TILE_ROWS][2]) {
    for (const InputGroup *end = input + group_count; input < end; input++, weight++) {
        __builtin_prefetch((const char *)weight + ahead_byte, 0, 2);
        EACH_ROW(START)
#pragma GCC unroll 8
        for (size_t run = 0; run < RUNS; run++) {
            const __m256i left = load(weight->bytes[run]), right = load(weight->bytes[run] + 8);
            EACH_ROW(ADD_RUN)
        }
        EACH_ROW(WIDEN)
    }
}

static TARGET void apply_panel(const Applying *work, size_t panel, size_t first_tile, size_t end_tile) {
    const PackedWeight *weight = work->weight;
    const size_t group_count = weight->in / GROUP, column = panel * PANEL_COLUMNS;
    const size_t columns = MIN((size_t)PANEL_COLUMNS, weight->out - column);
    const size_t next_byte = column + columns < weight->out ? group_count * sizeof(WeightGroup) : 0;
    const __m256 steps[2] = {_mm256_loadu_ps(weight->steps + column),
                             _mm256_loadu_ps(weight->steps + column + 8)};
    __m256 bias[2] = {0};
    if (work->bias)
        memcpy(bias, work->bias + column, columns * sizeof(float));
    for (size_t tile = first_tile; tile < end_tile; tile++) {
        __m256i sums[TILE_ROWS][2];
#pragma GCC unroll 6
        for (size_t i = 0; i < TILE_ROWS; i++)
            sums[i][0] = sums[i][1] = _mm256_setzero_si256();
        multiply_tile(work->groups + tile * group_count, weight->groups + panel * group_count, group_count,
                      next_byte + tile * CACHE_LINE % sizeof(WeightGroup), sums);
        for (size_t i = 0, row = tile * TILE_ROWS; i < TILE_ROWS && row < work->rows; i++, row++) {
            const __m256 left = _mm256_fmadd_ps(_mm256_cvtepi32_ps(sums[i][0]) * work->steps[row], steps[0],
                                                bias[0]),
                         right = _mm256_fmadd_ps(_mm256_cvtepi32_ps(sums[i][1]) * work->steps[row], steps[1],
                                                 bias[1]);
            float *output = work->output + row * weight->out + column;
            if (columns == PANEL_COLUMNS) {
                _mm256_storeu_ps(output, left);
                _mm256_storeu_ps(output + 8, right);
            } else {
                memcpy(output, (__m256[]){left, right}, columns * sizeof *output);
            }
        }
    }
}

static void apply_job(void *context, size_t index) {
    const Applying *work = context;
    const size_t tile = index / work->jobs_across * work->job_tiles;
    const size_t first = index % work->jobs_across * PANELS_IN_A_JOB;
    const size_t end = MIN(first + PANELS_IN_A_JOB, divide_up(work->weight->out, PANEL_COLUMNS));
    for (size_t panel = first; panel < end; panel++)
        apply_panel(work, panel, tile, MIN(tile + work->job_tiles, work->tile_count));
}

void packed_apply(Kernels *kernels, const PackedWeight *weight, const float *bias, const float *input,
                  size_t rows, float *output) {
    const size_t tiles = divide_up(rows, TILE_ROWS), group_count = tiles * (weight->in / GROUP);
    const size_t job_tiles = divide_up(tiles, divide_up(tiles, TILES_IN_A_JOB));
    const size_t jobs_across = divide_up(weight->out, (size_t)PANELS_IN_A_JOB * PANEL_COLUMNS);
    InputGroup *groups =
        kernels_reserve(&kernels->shared, group_count * sizeof *groups + tiles * TILE_ROWS * sizeof(float));
    Applying work = {kernels,
                     weight,
                     bias,
                     input,
                     NULL,
                     rows,
                     tiles,
                     job_tiles,
                     jobs_across,
                     groups,
                     (void *)(groups + group_count)};
    work.output = output;
    kernels_each(kernels, tiles, pack_tile, &work);
    kernels_each(kernels, divide_up(tiles, job_tiles) * jobs_across, apply_job, &work);
}
#endif
