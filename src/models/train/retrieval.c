/* The hinge loss of masked retrieval (Yamada and Arase 2026), and a loss on where the evidence is, which the
 * hinge leaves open. Every token of the example has a state. */
#include "heads.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const LossInput *input;
    double *lengths;        /* [count]: of the states */
    double *firsts, *lasts; /* [count]: each source token's cosine with a span's two masks */
} Retrieving;

typedef struct {
    size_t first_token, last_token;
    double confidence;
} Match;

static double dot(const LossInput *input, size_t a, size_t b) {
    double sum = 0;
    for (size_t i = 0; i < input->width; i++)
        sum += (double)input->states[a * input->width + i] * input->states[b * input->width + i];
    return sum;
}

static double cosine(const Retrieving *work, size_t a, size_t b) {
    return dot(work->input, a, b) / (work->lengths[a] * work->lengths[b]);
}

static void cosine_backward(const Retrieving *work, size_t a, size_t b, double gradient) {
    const LossInput *input = work->input;
    const double value = cosine(work, a, b);
    for (size_t i = 0; i < input->width; i++) {
        const double x = input->states[a * input->width + i] / work->lengths[a];
        const double y = input->states[b * input->width + i] / work->lengths[b];
        input->gradient[a * input->width + i] += (float)(gradient * (y - value * x) / work->lengths[a]);
        input->gradient[b * input->width + i] += (float)(gradient * (x - value * y) / work->lengths[b]);
    }
}

static Match best_match(const Retrieving *work, const MaskedSpan *span, size_t longest_token) {
    const int32_t *sentences = work->input->example->sentences;
    const size_t count = work->input->count;
    Match best = {.confidence = -INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (sentences[i] < 0)
            continue;
        work->firsts[i] = cosine(work, span->first_token, i);
        work->lasts[i] =
            span->last_token == span->first_token ? work->firsts[i] : cosine(work, span->last_token, i);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = i;
             sentences[i] >= 0 && j < count && j - i < longest_token && sentences[j] == sentences[i]; j++)
            if (work->firsts[i] + work->lasts[j] > best.confidence)
                best = (Match){i, j, work->firsts[i] + work->lasts[j]};
    return best;
}

/* After best_match, whose cosines it reads. */
static double location_loss(const Retrieving *work, const MaskedSpan *span, double temperature,
                            double weight) {
    const LossInput *input = work->input;
    const int32_t *sentences = input->example->sentences;
    double most = -1, sum = 0;
    for (size_t i = 0; i < input->count; i++)
        most = sentences[i] < 0 ? most : MAX(most, work->firsts[i]);
    for (size_t i = 0; i < input->count; i++)
        sum += sentences[i] < 0 ? 0 : exp((work->firsts[i] - most) / temperature);
    for (size_t i = 0; input->gradient && i < input->count; i++) {
        if (sentences[i] < 0)
            continue;
        const double probability = exp((work->firsts[i] - most) / temperature) / sum;
        cosine_backward(work, span->first_token, i,
                        weight * (probability - (i == span->located_token)) / temperature);
    }
    return weight * (log(sum) + (most - work->firsts[span->located_token]) / temperature);
}

double retrieval_loss(const RetrievalLoss *settings, const LossInput *input) {
    const TuningExample *example = input->example;
    if (example->span_count == 0)
        return 0;
    double *room = memory_new(3 * input->count, sizeof *room), loss = 0;
    const Retrieving work = {input, room, room + input->count, room + 2 * input->count};
    const double weight = input->weight * settings->weight / (double)example->span_count;
    for (size_t i = 0; i < input->count; i++)
        work.lengths[i] = MAX(sqrt(dot(input, i, i)), 1e-12);
    for (size_t i = 0; i < example->span_count; i++) {
        const MaskedSpan *span = &example->spans[i];
        const Match match = best_match(&work, span, settings->longest_token);
        if (span->located_token)
            loss += location_loss(&work, span, settings->temperature, weight * settings->location_weight);
        const double sign = span->is_hallucinated ? 1 : -1;
        const double hinge =
            sign * (match.confidence - (span->is_hallucinated ? settings->hallucinated : settings->faithful));
        if (hinge <= 0)
            continue;
        loss += weight * hinge;
        if (input->gradient) {
            cosine_backward(&work, span->first_token, match.first_token, sign * weight);
            cosine_backward(&work, span->last_token, match.last_token, sign * weight);
        }
    }
    free(room);
    return loss;
}
