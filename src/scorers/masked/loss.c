/* The hinge loss of masked retrieval (Yamada and Arase 2026), and its gradient. */
#include "assay/learn/vector.h"
#include "projection.h"

#include <math.h>

/* On the sum of two cosines: a faithful span should reach the first, and a wrong one stay under the second.
 */
#define FAITHFUL_MARGIN 1.4F
#define WRONG_MARGIN 0.8F

/* An example's rows under a projection. */
typedef struct {
    size_t width, wide;
    const int32_t *sentences; /* [rows] */
    float *centred;           /* [rows][width] */
    float *units;             /* [rows][wide], each of length 1 */
    float *lengths;           /* [rows], before that */
} Rows;

static Rows project_rows(Arena *arena, const MaskedProjection *projection, const MaskedExample *example) {
    const size_t width = example->width, wide = width + PROJECTION_RANK, count = example->row_count;
    const Rows rows = {width,
                       wide,
                       example_sentences(example),
                       ARENA_NEW(arena, float, count *width),
                       ARENA_NEW(arena, float, count *wide),
                       ARENA_NEW(arena, float, count)};
    float *state = ARENA_NEW(arena, float, width);
    for (size_t i = 0; i < count; i++) {
        example_read_row(example, i, state);
        projection_map(projection, state, rows.sentences[i] < 0, rows.centred + i * width,
                       rows.units + i * wide);
        rows.lengths[i] = vector_normalize(rows.units + i * wide, wide);
    }
    return rows;
}

static float cosine(const Rows *rows, size_t a, size_t b) {
    return vector_dot(rows->units + a * rows->wide, rows->units + b * rows->wide, rows->wide);
}

typedef struct {
    float confidence;
    size_t start_row, end_row;
} Match;

/* The input span (i, j), within one sentence, with the greatest cos(start, i) + cos(end, j). */
static Match match_span(Arena *arena, const Rows *rows, const LabelledMask *probe) {
    const size_t first = probe->first_input;
    float *starts = ARENA_NEW(arena, float, probe->input_count);
    Match best = {-INFINITY, first, first};
    for (size_t j = 0; j < probe->input_count; j++) {
        starts[j] = cosine(rows, probe->start_row, first + j);
        const float end =
            probe->end_row == probe->start_row ? starts[j] : cosine(rows, probe->end_row, first + j);
        for (size_t i = j - MIN(j, (size_t)LONGEST_SPAN_TOKEN - 1); i <= j; i++)
            if (rows->sentences[first + i] == rows->sentences[first + j] && starts[i] + end > best.confidence)
                best = (Match){starts[i] + end, first + i, first + j};
    }
    return best;
}

/* Adds factor * d cos(row, other) / d weights, by way of `row` alone. With u = y / |y| and v the other's unit
 * vector, d cos / d y = (v - cos u) / |y|. */
static void add_through(const Rows *rows, size_t row, size_t other, float factor, float *gradient) {
    if (rows->lengths[row] == 0)
        return;
    const size_t width = rows->width;
    const float *u = rows->units + row * rows->wide, *v = rows->units + other * rows->wide;
    const float *z = rows->centred + row * width;
    const float similarity = cosine(rows, row, other), scale = factor / rows->lengths[row];
    for (size_t i = 0; i < width; i++)
        gradient[i] += scale * (v[i] - similarity * u[i]) * z[i];
    for (size_t k = 0; k < PROJECTION_RANK; k++) {
        const float change = scale * (v[width + k] - similarity * u[width + k]);
        for (size_t i = 0; i < width; i++)
            gradient[(1 + k) * width + i] += change * z[i];
    }
}

static void add_cosine(const Rows *rows, size_t a, size_t b, float factor, float *gradient) {
    add_through(rows, a, b, factor, gradient);
    add_through(rows, b, a, factor, gradient);
}

double hinge_loss(Arena *scratch, const MaskedProjection *projection, const MaskedExample *example,
                  const float class_weights[2], float *gradient, float *confidences) {
    const Rows rows = project_rows(scratch, projection, example);
    double loss = 0;
    for (size_t i = 0; i < example->probe_count; i++) {
        const LabelledMask *probe = &example->probes[i];
        const Match match = match_span(scratch, &rows, probe);
        if (confidences)
            confidences[i] = match.confidence;
        const float weight = class_weights[probe->is_wrong];
        const float excess =
            probe->is_wrong ? match.confidence - WRONG_MARGIN : FAITHFUL_MARGIN - match.confidence;
        loss += (double)(weight * MAX(excess, 0));
        if (excess > 0 && gradient) {
            const float factor = probe->is_wrong ? weight : -weight;
            add_cosine(&rows, probe->start_row, match.start_row, factor, gradient);
            add_cosine(&rows, probe->end_row, match.end_row, factor, gradient);
        }
    }
    return loss;
}
