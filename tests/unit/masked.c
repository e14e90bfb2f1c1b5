/* The loss that `masked` is trained with, its gradient, and the fit. */
#include "assay/base/random.h"
#include "assay/learn/vector.h"
#include "scorers/masked/projection.h"
#include "support/unit.h"

#include <math.h>

enum { WIDTH = 12, INPUTS = 14, PROBES = 6, ROWS = INPUTS + 2 * PROBES };
static const float even[2] = {1, 1};

static float noise(Random *random) {
    return (float)(2 * random_unit(random) - 1);
}

/* A faithful mask is like an input token in the first half of its state. The second half is loud noise. */
static const MaskedExample *invent(Arena *arena, Random *random) {
    float states[ROWS][WIDTH];
    int32_t sentences[ROWS];
    LabelledMask probes[PROBES];
    for (size_t row = 0; row < ROWS; row++) {
        sentences[row] = row < INPUTS ? row > 3 : -1;
        for (size_t i = 0; i < WIDTH; i++)
            states[row][i] = noise(random) * (i < WIDTH / 2 ? 1.0F : 5.0F);
    }
    for (uint32_t n = 0; n < PROBES; n++) {
        const uint32_t row = INPUTS + 2 * n;
        const bool is_span = n < 2;
        probes[n] = (LabelledMask){0, INPUTS, row, row + is_span, is_span ? -1 : (int32_t)n, 1, n % 2};
        for (size_t i = 0; !probes[n].is_wrong && i < WIDTH / 2; i++) {
            states[row][i] = states[n][i];
            states[row + 1][i] = states[n + 1][i];
        }
    }
    return example_pack(arena, &(MaskedExample){WIDTH, ROWS, PROBES, 0}, probes, sentences, &states[0][0]);
}

static MaskedProjection identity(Arena *arena, size_t width) {
    const MaskedProjection projection = projection_new(arena, width);
    for (size_t i = 0; i < width; i++)
        projection.weights[i] = 1;
    return projection;
}

/* The start mask equals one input token and the end mask another; all else is at right angles to both. */
static double loss_of_span(Arena *arena, size_t start, size_t end, size_t second_sentence, bool is_wrong) {
    float states[INPUTS + 2][3] = {[INPUTS] = {1, 0, 0}, [INPUTS + 1] = {0, 2, 0}};
    int32_t sentences[INPUTS + 2] = {[INPUTS] = -1, [INPUTS + 1] = -1};
    for (size_t row = 0; row < INPUTS; row++) {
        states[row][row == start ? 0 : row == end ? 1 : 2] = 3;
        sentences[row] = row >= second_sentence;
    }
    const LabelledMask probe = {0, INPUTS, INPUTS, INPUTS + 1, -1, 0, is_wrong};
    const MaskedProjection projection = identity(arena, 3);
    const MaskedExample *example =
        example_pack(arena, &(MaskedExample){3, INPUTS + 2, 1, 0}, &probe, sentences, states[0]);
    return hinge_loss(arena, &projection, example, even, NULL, NULL);
}

static void a_span_is_in_order_in_one_sentence_and_ten_tokens_long(void **state) {
    assert_float_equal(loss_of_span(*state, 1, 10, INPUTS, false), 0, 1e-6);
    assert_float_equal(loss_of_span(*state, 1, 10, INPUTS, true), 2 - 0.8, 1e-6);
    assert_float_equal(loss_of_span(*state, 1, 11, INPUTS, false), 1.4 - 1, 1e-6);
    assert_float_equal(loss_of_span(*state, 3, 2, INPUTS, false), 1.4 - 1, 1e-6);
    assert_float_equal(loss_of_span(*state, 2, 3, 3, true), 1 - 0.8, 1e-6);
}

static void the_gradient_equals_finite_differences(void **state) {
    enum { COUNT = (1 + PROJECTION_RANK) * WIDTH };
    const float step = 1e-3F, class_weights[2] = {1, 2.5F};
    for (uint64_t seed = 1; seed <= 5; seed++) {
        Random random = {seed};
        const MaskedExample *example = invent(*state, &random);
        const MaskedProjection projection = projection_new(*state, WIDTH);
        for (size_t i = 0; i < COUNT; i++) {
            projection.weights[i] = noise(&random) / 2;
            projection.centres[i % (2 * (size_t)WIDTH)] = noise(&random);
        }
        float gradient[COUNT] = {0};
        hinge_loss(*state, &projection, example, class_weights, gradient, NULL);
        assert_true(vector_dot(gradient, gradient, COUNT) > 1);
        for (size_t i = 0; i < COUNT; i++) {
            const float weight = projection.weights[i];
            projection.weights[i] = weight + step;
            const double above = hinge_loss(*state, &projection, example, class_weights, NULL, NULL);
            projection.weights[i] = weight - step;
            const double below = hinge_loss(*state, &projection, example, class_weights, NULL, NULL);
            projection.weights[i] = weight;
            assert_float_equal(gradient[i], (above - below) / (2 * (double)step), 2e-3);
        }
    }
}

static void a_fit_tells_unseen_wrong_words_from_faithful_ones(void **state) {
    enum { SEEN = 200, UNSEEN = 50 };
    Random random = {1};
    const MaskedExample *examples[SEEN];
    size_t clusters[SEEN], right = 0;
    for (size_t i = 0; i < SEEN; i++) {
        examples[i] = invent(*state, &random);
        clusters[i] = i;
    }
    Error error;
    MaskedProjection projection;
    const cJSON *fitted = projection_fit(*state, examples, clusters, SEEN, 1, &error);
    assert_true(projection_from_json(*state, fitted, WIDTH, &projection, &error));
    for (size_t i = 0; i < UNSEEN; i++) {
        const MaskedExample *example = invent(*state, &random);
        float confidences[PROBES];
        hinge_loss(*state, &projection, example, even, NULL, confidences);
        for (size_t n = 2; n < PROBES; n++)
            right += ((double)confidences[n] / 2 < json_get_number(fitted, "threshold", 0)) ==
                     example->probes[n].is_wrong;
    }
    assert_in_range(right, UNSEEN * (PROBES - 2) * 3 / 4, UNSEEN * (PROBES - 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {arena_test(a_span_is_in_order_in_one_sentence_and_ten_tokens_long),
                                       arena_test(the_gradient_equals_finite_differences),
                                       arena_test(a_fit_tells_unseen_wrong_words_from_faithful_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
