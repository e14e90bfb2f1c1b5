/* The transformer's kernels against plain loops in double, at odd sizes and in each instruction set. */
#include "models/kernels/kernels_context.h"
#include "support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static Kernels *kernels;

static float *random_floats(Arena *arena, size_t count, double size) {
    float *values = ARENA_NEW(arena, float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)((2 * drand48() - 1) * size);
    return values;
}

#define assert_near(actual, expected, tolerance)                                                             \
    do {                                                                                                     \
        if (!(fabs((actual) - (expected)) <= (tolerance)))                                                   \
            fail_msg("%.9g is not %.9g", (double)(actual), (double)(expected));                              \
    } while (0)

static void every_half_is_widened_exactly(void **state) {
    enum { COUNT = 65536 };
    uint16_t *halves = ARENA_NEW(*state, uint16_t, COUNT);
    float *floats = ARENA_NEW(*state, float, COUNT);
    for (int i = 0; i < COUNT; i++)
        halves[i] = (uint16_t)i;
    for (int digits = 7; digits <= 10; digits += 3) {
        kernels->vectors->widen(halves, digits == 7 ? NUMBER_BF16 : NUMBER_F16, COUNT - 1, floats);
        const int top = 0x7fff >> digits;
        for (int i = 0; i < COUNT - 1; i++) {
            const int exponent = i >> digits & top, fraction = i % (1 << digits);
            double size = ldexp(fraction + (exponent ? 1 << digits : 0), MAX(exponent, 1) - top / 2 - digits);
            if (exponent == top)
                size = fraction ? NAN : INFINITY;
            assert_true(isnan(size) ? isnan(floats[i]) : floats[i] == (i >> 15 ? -size : size));
        }
    }
}

static double activation_of(Activation activation, double x) {
    const double values[] = {
        [ACTIVATION_GELU] = x * (1 + erf(x / sqrt(2))) / 2,
        [ACTIVATION_GELU_TANH] = x * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2,
        [ACTIVATION_RELU] = fmax(x, 0),
        [ACTIVATION_SILU] = x / (1 + exp(-x)),
    };
    return values[activation];
}

static void activations_and_gates_follow_their_formulas(void **state) {
    const size_t rows = 301, width = 67;
    for (Activation activation = ACTIVATION_GELU; activation <= ACTIVATION_SILU; activation++) {
        float *input = random_floats(*state, rows * 2 * width, 9);
        memcpy(input, (float[]){0, 1e-20F, 100, -100, 1e15F, -1e15F}, 6 * sizeof(float));
        float *values = arena_copy(*state, input, rows * width * sizeof(float));
        float *gated = ARENA_NEW(*state, float, rows *width);
        kernels_activate(kernels, activation, values, rows * width);
        kernels_gate(kernels, activation, input, rows, width, gated);
        for (size_t i = 0; i < rows * width; i++) {
            const double expected = activation_of(activation, input[i]);
            assert_near(values[i], expected, 1e-6 * fmax(1, expected));
            const float *pair = input + i / width * 2 * width + i % width;
            const double product = activation_of(activation, pair[0]) * pair[width];
            assert_near(gated[i], product, 1e-5 * fmax(1, fabs(product)));
        }
    }
}

static void rows_are_normalised_in_place_even_far_from_zero(void **state) {
    const size_t rows = 131, widths[] = {1, 3, 16, 37, 259};
    for (size_t trial = 0; trial < 4 * COUNT_OF(widths); trial++) {
        const size_t width = widths[trial / 4];
        const Norm norm = {random_floats(*state, width, 2),
                           trial & 1 ? random_floats(*state, width, 1) : NULL, width, 1e-2F};
        float *sums = random_floats(*state, rows * width, 3);
        const float *residual = trial & 2 ? random_floats(*state, rows * width, 3) : NULL;
        for (size_t i = 0; i < rows * width; i++)
            sums[i] += 100;
        float *values = arena_copy(*state, sums, rows * width * sizeof(float));
        kernels_norm(kernels, &norm, values, residual, rows, values);
        if (residual)
            kernels_add(kernels, sums, residual, rows * width);
        for (size_t at = 0; at < rows * width; at += width) {
            double mean = 0, variance = 0;
            for (size_t i = 0; i < width; i++)
                mean += sums[at + i] / (double)width;
            for (size_t i = 0; i < width; i++)
                variance += pow(sums[at + i] - mean, 2) / (double)width;
            for (size_t i = 0; i < width; i++) {
                const double scaled = (sums[at + i] - mean) / sqrt(variance + 1e-2) * norm.weight[i];
                assert_near(values[at + i], scaled + (norm.bias ? norm.bias[i] : 0), 3e-4);
            }
        }
    }
}

static void queries_and_keys_turn_and_values_stay(void **state) {
    const size_t count = 150, heads = 3, width = 38, half = width / 2;
    const float *before = random_floats(*state, count * 3 * heads * width, 1);
    float *after = arena_copy(*state, before, count * 3 * heads * width * sizeof(float));
    float *frequencies = ARENA_NEW(*state, float, half);
    size_t *positions = ARENA_NEW(*state, size_t, count);
    for (size_t i = 0; i < half; i++)
        frequencies[i] = powf(10000, -(float)i / (float)half);
    for (size_t i = 0; i < count; i++)
        positions[i] = i;
    kernels_rotate(kernels, &(Attention){heads, .head_width = width}, frequencies, positions, after, count);
    for (size_t head = 0; head < count * 3 * heads; head++) {
        const size_t position = head / heads % 3 == 2 ? 0 : head / heads / 3;
        for (size_t i = 0, at = head * width; i < half; i++, at++) {
            const double angle = (double)position * pow(10000, -(double)i / (double)half);
            assert_near(after[at], before[at] * cos(angle) - before[at + half] * sin(angle), 5e-5);
            assert_near(after[at + half], before[at + half] * cos(angle) + before[at] * sin(angle), 5e-5);
        }
    }
}

static double dot(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static void check_attention(Arena *arena, Attention attention, size_t count, double size) {
    const size_t head_width = attention.head_width, width = attention.head_count * head_width;
    const float *qkv = random_floats(arena, count * 3 * width, size);
    float *output = random_floats(arena, count * width, NAN);
    kernels_attend(kernels, &attention, qkv, count, output);
    for (size_t at = 0; at < count * width; at += head_width) {
        const size_t query = at / width;
        const float *head = qkv + at % width;
        double total = 0, *sums = ARENA_NEW(arena, double, head_width);
        for (size_t key = 0; key < count; key++) {
            const size_t distance = MAX(key, query) - MIN(key, query);
            if (attention.reach_token && distance > attention.reach_token)
                continue;
            const double score = dot(head + query * 3 * width, head + (key * 3 + 1) * width, head_width);
            const double weight = exp(score / sqrt((double)head_width));
            total += weight;
            for (size_t i = 0; i < head_width; i++)
                sums[i] += weight * head[(key * 3 + 2) * width + i];
        }
        for (size_t i = 0; i < head_width; i++)
            assert_near(output[at + i], sums[i] / total, 2e-6 * size * size * size);
    }
}

static void attention_sees_what_its_band_allows(void **state) {
    const size_t counts[] = {1, 2, 17, 131}, reaches[] = {0, 1, 20, 64, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        for (size_t j = 0; j < COUNT_OF(reaches); j++)
            check_attention(*state, (Attention){3, 7, reaches[j], 0}, counts[i], 2);
    /* Scores whose exponentials a float cannot hold. */
    check_attention(*state, (Attention){1, 64, 0, 0}, 259, 12);
}

static void a_branch_sees_its_ancestors_and_its_group_of_keys(void **state) {
    enum { COUNT = 300, HEADS = 6, KEY_HEADS = 2, WIDTH = 7 };
    const Attention attention = {HEADS, WIDTH, 0, KEY_HEADS};
    const size_t stride = attention_qkv_width(&attention), heads = HEADS, width = WIDTH;
    const float *qkv = random_floats(*state, COUNT * stride, 2);
    float *output = random_floats(*state, COUNT * heads * width, NAN);
    size_t positions[COUNT] = {0}, line[COUNT];
    for (size_t row = 1; row < COUNT; row++)
        positions[row] = row > 140 && drand48() < 0.2 ? (size_t)(sqrt(drand48()) * (double)positions[row - 1])
                                                      : positions[row - 1] + 1;
    kernels_attend_causally(kernels, &attention, positions, qkv, COUNT, output);
    for (size_t at = 0; at < COUNT * heads; at++) {
        const size_t row = at / heads, head = at % heads, key_head = heads + head / (HEADS / KEY_HEADS);
        double total = 0, sums[WIDTH] = {0};
        line[positions[row]] = row;
        for (size_t i = 0; i <= positions[row]; i++) {
            const float *key = qkv + line[i] * stride + key_head * width, *value = key + KEY_HEADS * width;
            const double weight = exp(dot(qkv + row * stride + head * width, key, width) / sqrt(WIDTH));
            total += weight;
            for (size_t j = 0; j < width; j++)
                sums[j] += weight * value[j];
        }
        for (size_t j = 0; j < width; j++)
            assert_near(output[at * width + j], sums[j] / total, 2e-5);
    }
}

static void log_totals_equal_a_plain_sum_over_several_tiles(void **state) {
    const size_t rows = 515, out = 1543, in = 3;
    const float *input = random_floats(*state, rows * in, 40);
    Linear *linear =
        linear_new(kernels, (LinearSource){random_floats(*state, out * in, 2), NUMBER_F32,
                                           random_floats(*state, out, 1), out, in, .is_int8 = false});
    float *output = ARENA_NEW(*state, float, rows *out);
    double *totals = ARENA_NEW(*state, double, rows);
    linear_apply(kernels, linear, input, rows, output);
    linear_log_totals(kernels, linear, input, rows, totals);
    for (size_t row = 0; row < rows; row++) {
        double sum = 0;
        for (size_t i = 0; i < out; i++)
            sum += exp((double)output[row * out + i]);
        assert_near(totals[row], log(sum), 1e-4);
        assert_near(linear_output(linear, input + row * in, 3 * row), output[row * out + 3 * row], 1e-4);
    }
    linear_free(linear);
}

static float *apply(Arena *arena, LinearSource source, const float *input, size_t rows) {
    float *output = random_floats(arena, rows * source.out, NAN);
    Linear *linear = linear_new(kernels, source);
    linear_apply(kernels, linear, input, rows, output);
    linear_free(linear);
    return output;
}

static const struct {
    size_t rows, out, in;
} shapes[] = {{1, 1, 2}, {1, 101, 67}, {5, 1, 300}, {33, 149, 131}, {19, 401, 64}, {1031, 7, 19}, {0, 3, 3}};

static void products_equal_a_plain_loop_for_each_type_of_weight(void **state) {
    for (size_t trial = 0; trial < 6 * COUNT_OF(shapes); trial++) {
        const size_t rows = shapes[trial / 6].rows, out = shapes[trial / 6].out, in = shapes[trial / 6].in;
        const NumberType type = (NumberType)(trial % 3);
        const bool is_odd = trial % 6 >= 3;
        char *stored = ARENA_NEW(*state, char, 4 * out * in + 1) + is_odd;
        float *weight = random_floats(*state, out * in, 1);
        if (type == NUMBER_F32)
            memcpy(stored, weight, 4 * out * in);
        for (size_t i = 0; type != NUMBER_F32 && i < out * in; i++)
            memcpy(stored + 2 * i, &(uint16_t){(uint16_t)((lrand48() & 0x8fff) | 0x3000)}, 2);
        kernels_widen(stored, type, out * in, weight);
        const float *bias = is_odd ? random_floats(*state, out, 1) : NULL;
        const float *input = random_floats(*state, rows * in, 1);
        const float *output =
            apply(*state, (LinearSource){stored, type, bias, out, in, .is_int8 = false}, input, rows);
        for (size_t i = 0; i < rows * out; i++)
            assert_near(output[i],
                        dot(input + i / out * in, weight + i % out * in, in) + (bias ? bias[i % out] : 0),
                        5e-5);
    }
}

/* By the matrix's definition. It is its own inverse, so the kernels will arrive at the numbers given here. */
static float *unmixed(Arena *arena, const float *values, size_t rows, size_t width) {
    float *result = arena_copy(arena, values, rows * width * sizeof(float));
    for (size_t at = 0; at < rows * width; at++) {
        const size_t column = at % width, i = column % 64;
        if (column >= width - width % 64)
            continue;
        result[at] = 0;
        for (size_t j = 0; j < 64; j++)
            result[at] += values[at - i + j] / (__builtin_parityl(i & j) ? -8.F : 8.F);
    }
    return result;
}

/* Whole numbers that span the range lose nothing in int8, and ones so large would show any saturation. */
static void int8_products_equal_an_integer_loop(void **state) {
    apply(*state, (LinearSource){(float[]){1}, NUMBER_F32, NULL, 1, 1, .is_int8 = true}, (float[]){1}, 1);
    const long largest = kernels->largest_weight;
    const bool was_packing = kernels->is_packing;
    kernels->is_packing = false; /* that chooses other steps, and has the next test */
    for (size_t trial = 0; trial < COUNT_OF(shapes); trial++) {
        const size_t rows = shapes[trial].rows, out = shapes[trial].out, in = shapes[trial].in;
        float *weight = ARENA_NEW(*state, float, out *in), *input = ARENA_NEW(*state, float, rows *in);
        for (size_t i = 0; i < out * in; i++)
            weight[i] = (float)((i % in ? largest - lrand48() % 9 : largest) * (i / in % 2 ? -1 : 1));
        for (size_t i = 0; i < rows * in; i++)
            input[i] = (float)(i % in == 0 ? -54 : i % in == 1 ? 200 : 200 - lrand48() % 40);
        const LinearSource source = {
            unmixed(*state, weight, out, in), NUMBER_F32, NULL, out, in, .is_int8 = true};
        const float *output = apply(*state, source, unmixed(*state, input, rows, in), rows);
        for (size_t i = 0; i < rows * out; i++) {
            long sum = 0;
            for (size_t k = 0; k < in; k++)
                sum += (long)input[i / out * in + k] * (long)weight[i % out * in + k];
            assert_near(output[i], (double)sum, 0);
        }
    }
    kernels->is_packing = was_packing;
}

/* A row times itself, or its negative, is the greatest sum that its length allows. */
static void int8_sums_do_not_overflow_when_inputs_and_weights_agree(void **state) {
    const size_t widths[] = {32, 96, 3072}, counts[] = {1, 199, 23};
    for (size_t trial = 0; trial < COUNT_OF(widths); trial++) {
        const size_t in = widths[trial], count = counts[trial];
        float *mixed = random_floats(*state, count * in, 1);
        for (size_t i = 0; i < count * in; i++) {
            const float kinds[] = {1, -1, i % 32 < 2 ? 1 : 0, i % 2 ? 1 : -1, mixed[i], i % 32 == 7 ? -1 : 0};
            mixed[i] = kinds[i / in % COUNT_OF(kinds)];
        }
        const float *rows = unmixed(*state, mixed, count, in), *bias = random_floats(*state, count, 1);
        const LinearSource source = {rows, NUMBER_F32, bias, count, in, .is_int8 = true};
        const float *output = apply(*state, source, rows, count);
        for (size_t i = 0; i < count * count; i++) {
            const float *a = rows + i / count * in, *b = rows + i % count * in;
            assert_near(output[i], dot(a, b, in) + bias[i % count],
                        0.02 * sqrt(dot(a, a, in) * dot(b, b, in)));
        }
        const size_t last = count - 1;
        assert_memory_equal(apply(*state, source, rows + last * in, 1), output + last * count,
                            count * sizeof(float));
    }
}

static void int8_is_close_to_float_and_each_row_stands_alone(void **state) {
    const size_t rows = 21, out = 53, in = 259;
    float *weight = random_floats(*state, out * in, 1), *input = random_floats(*state, rows * in, 1);
    memset(weight, 0, in * sizeof(float));
    memset(input, 0, in * sizeof(float));
    for (size_t i = 0; i < in; i++)
        input[in + i] *= 1000;
    const LinearSource source = {weight, NUMBER_F32, random_floats(*state, out, 1), out, in, .is_int8 = true};
    const float *output = apply(*state, source, input, rows);
    for (size_t i = 0; i < rows * out; i++)
        assert_near(output[i], dot(input + i / out * in, weight + i % out * in, in) + source.bias[i % out],
                    i / out == 1 ? 400 : 0.4);
    assert_memory_equal(apply(*state, source, input + 5 * in, 1), output + 5 * out, out * sizeof(float));
}

static void one_huge_channel_does_not_drown_the_others_in_int8(void **state) {
    const size_t out = 200, in = 256;
    float *weight = random_floats(*state, out * in, 1), *input = random_floats(*state, in, 1);
    input[77] = 300;
    for (size_t i = 0; i < out; i++)
        weight[i * in + 77] = 0;
    /* Rounded as it stands, the input would have a step of 300 / 254, and errors with this deviation. */
    const double unaided = 300. / 254 / sqrt(12) * sqrt((double)in / 3);
    const float *output =
        apply(*state, (LinearSource){weight, NUMBER_F32, NULL, out, in, .is_int8 = true}, input, 1);
    double squares = 0;
    for (size_t i = 0; i < out; i++)
        squares += pow(output[i] - dot(input, weight + i * in, in), 2);
    assert_true(sqrt(squares / (double)out) < unaided * (kernels->largest_weight == 63 ? 0.85 : 0.5));
}

static void a_neuron_with_huge_weights_and_values_costs_int8_nothing(void **state) {
    const size_t rows = 7, out = 50, in = 256;
    float *weight = random_floats(*state, out * in, 1), *input = random_floats(*state, rows * in, 1);
    float *gains = random_floats(*state, in, 1);
    weight[3 * in + 9] = 600;
    gains[200] = 30;
    for (size_t row = 0; row < rows; row++)
        input[row * in + 9] = input[row * in + 200] = 100;
    const LinearSource source = {weight, NUMBER_F32, NULL, out, in, true, true, gains};
    const float *output = apply(*state, source, input, rows);
    for (size_t i = 0; i < rows * out; i++)
        assert_near(output[i], dot(input + i / out * in, weight + i % out * in, in), 0.4);
}

static void count_call(void *context, size_t index) {
    ((int *)context)[index]++;
}

static void each_job_runs_once_whether_the_threads_are_awake_or_asleep(void **state) {
    (void)state;
    for (size_t round = 0; round < 3000; round++) {
        int calls[40] = {0};
        const size_t count = round % COUNT_OF(calls);
        kernels_each(kernels, count, count_call, calls);
        for (size_t i = 0; i < COUNT_OF(calls); i++)
            assert_int_equal(calls[i], i < count);
        if (round % 500 == 0)
            usleep(2000);
    }
}

static int run_with(const Vectors *vectors, size_t threads) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_job_runs_once_whether_the_threads_are_awake_or_asleep),
        arena_test(every_half_is_widened_exactly),
        arena_test(activations_and_gates_follow_their_formulas),
        arena_test(rows_are_normalised_in_place_even_far_from_zero),
        arena_test(queries_and_keys_turn_and_values_stay),
        arena_test(attention_sees_what_its_band_allows),
        arena_test(a_branch_sees_its_ancestors_and_its_group_of_keys),
        arena_test(log_totals_equal_a_plain_sum_over_several_tiles),
        arena_test(products_equal_a_plain_loop_for_each_type_of_weight),
        arena_test(int8_products_equal_an_integer_loop),
        arena_test(int8_sums_do_not_overflow_when_inputs_and_weights_agree),
        arena_test(a_neuron_with_huge_weights_and_values_costs_int8_nothing),
        arena_test(int8_is_close_to_float_and_each_row_stands_alone),
        arena_test(one_huge_channel_does_not_drown_the_others_in_int8),
    };
    Error error;
    kernels = kernels_open(threads, &error);
    if (!kernels) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    kernels->vectors = vectors;
    const int failures = cmocka_run_group_tests_name(vectors->name, tests, NULL, NULL);
    kernels_close(kernels);
    return failures;
}

/* oneDNN reads its limit once, so each instruction set has a process. The middle ones lack VNNI. */
int main(void) {
    const struct {
        const Vectors *vectors;
        const char *limit;
        size_t threads;
    } sets[] = {
        {&vectors_plain, "SSE41", 1},
#ifdef __x86_64__
        {&vectors_avx2, "AVX2", 3},
        {&vectors_avx512, "AVX512_CORE", 1},
        {&vectors_avx512, "ALL", 2},
#endif
    };
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (!sets[i].vectors->is_supported())
            continue;
        const pid_t child = fork();
        if (child == 0) {
            setenv("DNNL_MAX_CPU_ISA", sets[i].limit, 1);
            return run_with(sets[i].vectors, sets[i].threads);
        }
        int status = 1;
        failures += child < 0 || waitpid(child, &status, 0) != child || status != 0;
    }
    return failures;
}
