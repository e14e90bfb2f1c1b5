/* The course of a training: the split, the order of the batches, the schedule, validation and checkpoints. */
#include "assay/base/random.h"
#include "peft.h"
#include "resume.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The running training loss is about the mean of this many steps. */
enum { SMOOTHED_STEPS = 50 };

typedef LIST(size_t) Indexes;

typedef struct {
    Tuner *tuner;
    const TuningSettings *settings;
    const Progress *progress;
    Indexes training, validation;
    size_t *order; /* [training.count]: the present epoch's */
    size_t epoch_steps, step_count;
    TuningState state;
    ResumeFile file;
    double saved_seconds;
} Training;

TuningSettings tuning_defaults(const ModelShape *shape) {
    return (TuningSettings){
        .first_layer = shape->layer_count / 2,
        .rank = 8,
        .alpha = 16,
        .token.weight = 1,
        .sequence.weight = 1,
        .retrieval =
            {.weight = 1, .faithful = 1.4F, .hallucinated = 0.8F, .longest_token = 10, .temperature = 1},
        .ranking = {.weight = 1, .margin = 1},
        .epochs = 1,
        .batch_size = 8,
        .learning_rate = 5e-4F,
        .warmup_share = 0.06F,
        .weight_decay = 0.01F,
        .clip_norm = 1,
        .seed = 1,
        .validation_share = 0.05F,
        .validations = 4,
        .patience = 3,
        .checkpoint_seconds = 60,
        .is_int8 = true,
    };
}

/* --- The split --- */

typedef struct {
    uint64_t draw; /* the same throughout a cluster */
    size_t index;
} Lot;

static int compare_lots(const void *a, const void *b) {
    const Lot *first = a, *second = b;
    return (first->draw > second->draw) - (first->draw < second->draw);
}

/* Takes clusters in a seeded order, and passes over any that would overshoot the share by half or leave
 * nothing to train on. */
static bool *hold_out(Arena *arena, const TuningExample *examples, size_t count,
                      const TuningSettings *settings) {
    const size_t wanted = (size_t)lround((double)settings->validation_share * (double)count);
    bool *is_held_out = ARENA_NEW(arena, bool, count);
    Lot *lots = ARENA_NEW(arena, Lot, count);
    for (size_t i = 0; i < count; i++)
        lots[i] = (Lot){hash_bytes(&examples[i].cluster, sizeof examples[i].cluster, settings->seed), i};
    list_sort(lots, count, sizeof *lots, compare_lots);
    for (size_t first = 0, end = 0, held = 0; first < count && held < wanted; first = end) {
        while (end < count && lots[end].draw == lots[first].draw)
            end++;
        if (held + end - first > MIN(wanted + wanted / 2, count - 1))
            continue;
        for (size_t i = first; i < end; i++, held++)
            is_held_out[lots[i].index] = true;
    }
    return is_held_out;
}

/* --- Steps --- */

static bool report(const Training *work, Error *error) {
    const TuningState *state = &work->state;
    char note[80] = "";
    const int used = state->step ? snprintf(note, sizeof note / 2, "loss %.3g", state->training_loss) : 0;
    if (used && !isnan(state->validation_loss))
        snprintf(note + used, sizeof note / 2, ", validation %.3g", state->validation_loss);
    return progress_report(
        work->progress,
        &(ProgressStatus){"Training", (int64_t)state->step, (int64_t)work->step_count, used ? note : NULL},
        error);
}

static float learning_rate(const Training *work) {
    const double step = (double)work->state.step, count = (double)work->step_count;
    const double warmup = round(work->settings->warmup_share * count);
    return work->settings->learning_rate *
           (float)(step < warmup ? (step + 1) / warmup : (count - step) / (count - warmup));
}

static void shuffle(const Training *work) {
    const uint64_t epoch = work->state.step / work->epoch_steps;
    Random random = {hash_bytes(&epoch, sizeof epoch, work->settings->seed)};
    for (size_t i = 0; i < work->training.count; i++)
        work->order[i] = work->training.items[i];
    random_shuffle(&random, work->order, work->training.count, sizeof *work->order);
}

static bool diverged(const Training *work, Error *error) {
    if (work->state.step == 0)
        return error_set(
            error,
            "the loss is not finite from the start, so the weights are damaged; download the model again");
    return error_set(error, "the loss is no longer finite after %zu steps; lower the learning rate",
                     (size_t)work->state.step);
}

static bool take_step(Training *work, Error *error) {
    const TuningSettings *settings = work->settings;
    TuningState *state = &work->state;
    const size_t first = state->step % work->epoch_steps * settings->batch_size;
    if (first == 0)
        shuffle(work);
    const double loss = tuner_run(work->tuner, work->order + first,
                                  MIN(settings->batch_size, work->training.count - first), RUN_TRAINING);
    const AdamStep step = {state->step + 1, learning_rate(work), settings->weight_decay, settings->clip_norm};
    if (!isfinite(loss) || !parameters_step(&work->tuner->parameters, step))
        return diverged(work, error);
    state->step++;
    state->training_loss += (loss - state->training_loss) / (double)MIN(state->step, SMOOTHED_STEPS);
    return true;
}

/* An adapter that training starts from is a candidate too. */
static bool is_validation_due(const Training *work) {
    const size_t step = work->state.step, each = MIN(work->settings->validations, work->epoch_steps);
    if (work->validation.count == 0 || work->state.validated_step == step)
        return false;
    return step ? step * each / work->epoch_steps != (step - 1) * each / work->epoch_steps
                : work->settings->start != NULL;
}

static bool validate(Training *work, Error *error) {
    const Parameters *parameters = &work->tuner->parameters;
    TuningState *state = &work->state;
    double loss = 0;
    for (size_t first = 0, count = 0; first < work->validation.count; first += count) {
        count = MIN(work->settings->batch_size, work->validation.count - first);
        loss += tuner_run(work->tuner, work->validation.items + first, count, RUN_VALIDATION) * (double)count;
        if (!report(work, error))
            return false;
    }
    if (!isfinite(loss))
        return diverged(work, error);
    state->validation_loss = loss / (double)work->validation.count;
    state->validated_step = state->step;
    state->validations_since_best++;
    if (isnan(state->best_loss) || state->validation_loss < state->best_loss) {
        state->best_loss = state->validation_loss;
        state->best_step = state->step;
        state->validations_since_best = 0;
        memcpy(work->file.best, parameters->values, parameters->count * sizeof(float));
    }
    return true;
}

static bool save(Training *work, Error *error) {
    work->saved_seconds = clock_seconds();
    return !work->file.path || resume_write(&work->file, error);
}

static bool is_finished(const Training *work) {
    const size_t patience = work->settings->patience;
    return (patience && work->state.validations_since_best >= patience) ||
           (work->state.step == work->step_count && !is_validation_due(work));
}

/* The first checkpoint is written at once, so that a place that cannot be written costs no time. */
static bool run(Training *work, Error *error) {
    bool ok = save(work, error);
    shuffle(work);
    while (ok && (ok = report(work, error)) && !is_finished(work)) {
        ok = is_validation_due(work) ? validate(work, error) : take_step(work, error);
        if (ok && clock_seconds() - work->saved_seconds >= work->settings->checkpoint_seconds)
            ok = save(work, error);
    }
    return (ok || error->kind == ERROR_INTERRUPTED) && save(work, error) && ok;
}

static bool train(Arena *arena, Tuner *tuner, const Progress *progress, TuningResult *result, Error *error) {
    const TuningSettings *settings = &tuner->settings;
    Parameters *parameters = &tuner->parameters;
    Training work = {tuner, settings, progress,
                     .state = {.validated_step = UINT64_MAX, .best_loss = NAN, .validation_loss = NAN}};
    const bool *is_held_out = hold_out(arena, tuner->examples, tuner->count, settings);
    for (size_t i = 0; i < tuner->count; i++)
        if (!tuner->examples[i].joins_ranking)
            LIST_PUSH(tuner->arena, is_held_out[i] ? &work.validation : &work.training, i);
    if (settings->validation_share > 0 && work.validation.count == 0)
        progress_warn(progress,
                      "there are too few clusters to hold one out, so training runs without validation");
    work.order = ARENA_NEW(tuner->arena, size_t, work.training.count);
    work.epoch_steps = (work.training.count - 1) / settings->batch_size + 1;
    work.step_count = work.epoch_steps * settings->epochs;
    work.file = (ResumeFile){settings->checkpoint, resume_identity(tuner), &work.state, parameters,
                             ARENA_NEW(tuner->arena, float, parameters->count)};
    if ((work.file.path && !resume_read(&work.file, progress, error)) || !run(&work, error))
        return false;
    const bool has_best = work.validation.count > 0;
    *result = (TuningResult){peft_write(arena, parameters, has_best ? work.file.best : parameters->values,
                                        settings, heads_use_own(&tuner->model->config.shape, settings)),
                             is_held_out,
                             work.state.step,
                             has_best ? work.state.best_step : work.state.step,
                             work.state.training_loss,
                             work.state.best_loss};
    return true;
}

bool tuning_train(Arena *arena, const char *folder, const TuningExample *examples, size_t count,
                  const TuningSettings *settings, const Progress *progress, TuningResult *result,
                  Error *error) {
    Arena scratch = {0};
    Tuner *tuner = tuner_open(&scratch, folder, examples, count, settings, error);
    const bool ok = tuner && train(arena, tuner, progress, result, error);
    arena_free(&scratch);
    return ok;
}
