/* Runs a batch in passes of a bounded size, without padding: frozen layers, tuned layers, losses and back. */
#include "tuner.h"

#include "peft.h"

#include <string.h>

/* More rows at once make the products no quicker, and only take memory. */
enum { PASS_TOKENS = 1024, MOST_FROZEN_BYTES = 1500 << 20 };

/* In int8 a sequence's states are the same to the bit in any batch, so they can be kept for the next time
 * without a resumed training coming out differently. */
static void remember_frozen(Tuner *tuner, size_t index, const float *states, TunerRun run) {
    const size_t size =
        tuner->examples[index].tokens.count * tuner->model->config.shape.width * sizeof *states;
    if (!tuner->settings.is_int8 || (run == RUN_TRAINING && tuner->settings.epochs == 1) ||
        tuner->frozen_size + size > MOST_FROZEN_BYTES)
        return;
    tuner->frozen[index] = arena_copy(tuner->arena, states, size);
    tuner->frozen_size += size;
}

static void run_frozen(Tuner *tuner, const size_t *batch, size_t count, TunerRun run) {
    const size_t width = tuner->model->config.shape.width;
    Batch unknown = {.sequences = tuner->sequences};
    for (size_t i = 0; i < count; i++) {
        if (tuner->frozen[batch[i]])
            continue;
        tuner->sequences[unknown.count++] = tuner->examples[batch[i]].tokens;
        unknown.rows += tuner->examples[batch[i]].tokens.count;
    }
    const float *fresh = tuner->gradient;
    if (unknown.count)
        forward_encode(tuner->model, &unknown, tuner->settings.first_layer, tuner->gradient);
    for (size_t i = 0, at = 0; i < count; i++) {
        const size_t numbers = tuner->examples[batch[i]].tokens.count * width;
        const float *known = tuner->frozen[batch[i]];
        memcpy(tuner->input + at, known ? known : fresh, numbers * sizeof(float));
        if (!known) {
            remember_frozen(tuner, batch[i], fresh, run);
            fresh += numbers;
        }
        at += numbers;
    }
}

static TunedPass lay_out_pass(Tuner *tuner, const size_t *batch, size_t count) {
    TunedPass pass = {tuner->sequences, count, .kept = tuner->kept};
    for (size_t i = 0; i < count; i++) {
        const TuningExample *example = &tuner->examples[batch[i]];
        tuner->sequences[i] = example->tokens;
        for (size_t token = 0; token < example->tokens.count; token++, pass.rows++) {
            if (!heads_read_token(tuner->heads, example, token))
                continue;
            tuner->tokens[pass.kept_count] = token;
            tuner->kept[pass.kept_count++] = pass.rows;
        }
    }
    return pass;
}

/* The example and those that join its ranking. */
static size_t ranking_size(const Tuner *tuner, size_t first) {
    size_t end = first + 1;
    while (end < tuner->count && tuner->examples[end].joins_ranking)
        end++;
    return end - first;
}

static size_t ranking_rows(const Tuner *tuner, size_t first) {
    size_t rows = 0;
    for (size_t i = ranking_size(tuner, first); i-- > 0;)
        rows += tuner->examples[first + i].tokens.count;
    return rows;
}

static double run_pass(Tuner *tuner, const size_t *batch, size_t count, double share, TunerRun run) {
    const size_t width = tuner->model->config.shape.width;
    run_frozen(tuner, batch, count, run);
    const TunedPass pass = lay_out_pass(tuner, batch, count);
    const float *states = tuned_layers_forward(tuner->layers, &pass, tuner->input);
    memset(tuner->gradient, 0, pass.kept_count * width * sizeof(float));
    double loss = 0;
    for (size_t i = 0, first = 0, end = 0; i < count; i++, first = end) {
        const TuningExample *example = &tuner->examples[batch[i]];
        for (end++; end < pass.kept_count && tuner->tokens[end] != 0;)
            end++;
        const LossInput input = {example,
                                 tuner->tokens + first,
                                 end - first,
                                 width,
                                 states + first * width,
                                 run == RUN_TRAINING ? tuner->gradient + first * width : NULL,
                                 share * example->weight};
        loss += heads_token_loss(tuner->heads, &input);
        loss += heads_sequence_loss(tuner->heads, &input);
        loss += retrieval_loss(&tuner->settings.retrieval, &input);
        tuner->losses[i] = input;
    }
    for (size_t first = 0, size = 0; first < count; first += size) {
        size = ranking_size(tuner, batch[first]);
        loss += heads_ranking_loss(tuner->heads, tuner->losses + first, size);
    }
    if (run == RUN_TRAINING)
        tuned_layers_backward(tuner->layers, &pass, tuner->gradient);
    return loss;
}

double tuner_run(Tuner *tuner, const size_t *batch, size_t count, TunerRun run) {
    double loss = 0;
    for (size_t next = 0; next < count;) {
        size_t taken = 0;
        for (size_t rows = 0; next < count && rows + ranking_rows(tuner, batch[next]) <= tuner->most_rows;
             next++) {
            rows += ranking_rows(tuner, batch[next]);
            for (size_t i = 0, size = ranking_size(tuner, batch[next]); i < size; i++)
                tuner->members[taken++] = batch[next] + i;
        }
        loss += run_pass(tuner, tuner->members, taken, 1 / (double)count, run);
    }
    return loss;
}

static void close_model(void *model) {
    transformer_close(model);
}

static void make_room(Arena *arena, Tuner *tuner) {
    size_t rows = PASS_TOKENS;
    for (size_t i = 0; i < tuner->count; i += ranking_size(tuner, i))
        rows = MAX(rows, ranking_rows(tuner, i));
    tuner->most_rows = rows;
    tuner->sequences = ARENA_NEW(arena, TokenList, rows);
    tuner->kept = ARENA_NEW(arena, size_t, rows);
    tuner->tokens = ARENA_NEW(arena, size_t, rows);
    tuner->members = ARENA_NEW(arena, size_t, rows);
    tuner->losses = ARENA_NEW(arena, LossInput, rows);
    tuner->input = ARENA_NEW(arena, float, rows * tuner->model->config.shape.width);
    tuner->gradient = ARENA_NEW(arena, float, rows * tuner->model->config.shape.width);
    tuner->frozen = ARENA_NEW(arena, float *, tuner->count);
}

Tuner *tuner_open(Arena *arena, const char *folder, const TuningExample *examples, size_t count,
                  const TuningSettings *settings, Error *error) {
    const TransformerOptions options = {.is_int8 = settings->is_int8, .threads = settings->threads};
    Transformer *model = transformer_open(folder, options, error);
    if (!model)
        return NULL;
    arena_defer(arena, close_model, model);
    Tuner *tuner = ARENA_NEW(arena, Tuner, 1);
    *tuner = (Tuner){arena, model, *settings, examples, .count = count};
    if (settings->start)
        peft_adopt_settings(arena, &model->config, &tuner->settings);
    if (!tuning_check(model, examples, count, &tuner->settings, error))
        return NULL;
    make_room(arena, tuner);
    tuner->layers = tuned_layers_new(arena, model, &tuner->settings, tuner->most_rows, &tuner->parameters);
    tuner->heads = heads_new(arena, model, &tuner->settings, &tuner->parameters);
    if (settings->start &&
        !peft_start(arena, settings->start, model->config.family, &tuner->parameters, error))
        return NULL;
    parameters_start(arena, &tuner->parameters, settings->seed);
    return tuner;
}
