/* Fine-tunes a scorer once, and puts the new weights in place unless older ones are better. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/models/hub/hub.h"
#include "assay/models/transformer/adapter.h"
#include "assay/scorers/tuned_steps.h"
#include "assay/scorers/weights.h"
#include "assay/tasks/tasks.h"
#include "train_rivals.h"

#include <string.h>

/* Inside the weights' directory: where new ones are made, so that those there stay whole meanwhile. */
#define WORK_FOLDER "checkpoint"

typedef struct {
    Training *training;
    TuningJob job;
    const Rival *start;   /* or NULL */
    const Rival *present; /* the weights that are at the path already, or NULL */
} Tuning;

static bool choose_model(Tuning *work, const ScorerSpec *given, Error *error) {
    Training *training = work->training;
    const ScorerType *type = training->scorer.type;
    ScorerSpec spec = *given;
    if (!type->trainer->choose_model)
        return true;
    const bool is_open = !strchr(spec.name, ':') && !spec.weights_path;
    const char *chosen = is_open ? type->trainer->choose_model(work->job.items, work->job.count) : NULL;
    if (chosen)
        spec.name = arena_printf(training->arena, "%s:%s", type->name, chosen);
    if (!scorer_configure(training->arena, &spec, &training->scorer, error))
        return chosen && hub_missing_model(training->arena, error) &&
               error_prefix(error, "the labelled outputs are not in English, and need a multilingual model");
    training->run = uid_add(training->run, &training->scorer.run, sizeof(Uid));
    return true;
}

/* Without --weights it is the shipped ones, where they are for this model. */
static bool open_start(Tuning *work, Error *error) {
    Arena *arena = work->training->arena;
    const Scorer *scorer = &work->training->scorer;
    const Options *options = &scorer->spec.options;
    const char *path = scorer->spec.weights_path;
    if (!options_find(scorer->type->options, "start") ||
        option_is(scorer->type->options, options, "start", "none") || options_get(options, "calibrate", NULL))
        return !path || error_usage(error, "--weights goes on from those weights, which `start=none` and "
                                           "`calibrate` do not; leave one out");
    if (!path &&
        !string_equal(json_get_string(weights_peek(arena, scorer->type, NULL), "model"), scorer->model))
        return true;
    work->start = rival_open(arena, scorer->spec.name, path, scorer, error);
    if (!work->start)
        return false;
    work->job.start = &work->start->scorer;
    work->training->summary->start = work->start->name;
    rival_mark_seen(arena, work->start, &work->job);
    return true;
}

/* Weights that are damaged, or of another version, can no longer be used, and so may be replaced. */
static bool open_present(Tuning *work, Error *error) {
    Arena *arena = work->training->arena;
    const Scorer *scorer = &work->training->scorer;
    const char *path = work->training->request->weights_path;
    const cJSON *file = weights_peek(arena, scorer->type, path);
    const char *kind = json_get_string(file, "weights_of");
    if (kind && !string_equal(kind, scorer->type->name))
        return error_set(error, "%s holds weights of %s; give -o another name", path, kind);
    if (!json_get(file, "fitted") ||
        !string_equal(json_get_string(file, "scorer_version"), scorer->type->version))
        return true;
    work->present = rival_open(arena, kind, path, scorer, error);
    if (!work->present)
        return error_prefix(
            error, "the weights in %s cannot be compared with; give -o another name, or mend this", path);
    /* A general adapter's split depends on nothing but the study and the seed. */
    if (!string_equal(options_get(&scorer->spec.options, "start", NULL), "none"))
        rival_mark_seen(arena, work->present, &work->job);
    return true;
}

/* Beside the adapter, so that the work folder holds whole weights. */
static bool write_fitted(const Tuning *work, Error *error) {
    Arena *arena = work->training->arena;
    const TuningJob *job = &work->job;
    const char *held_out = rival_held_out_text(arena, job),
               *inherited = fitted_join(arena, job->inherited, job->start ? job->start->fitted_on : NULL);
    Output *output = output_open(arena_printf(arena, "%s/" TUNED_WEIGHTS_FILE, job->folder), error);
    return output &&
           output_close(output, training_write_weights(work->training, job->fitted, inherited, output, error),
                        error) &&
           tuned_write_file(arena, job->folder, HELD_OUT_FILE, held_out, strlen(held_out), error);
}

static bool store_validated(const Training *training, TunedItem *items, Error *error) {
    if (!store_begin(training->store, error))
        return false;
    Arena scratch = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < training->summary->items; i++) {
        if (items[i].held_out.state != SCORING_READY)
            continue;
        Item item;
        Verdict *verdict = &items[i].held_out.verdict;
        const int64_t row = training->rows.items[i];
        ok = store_get_item(training->store, &scratch, row, ITEM_WHOLE, &item, error) &&
             training_sign(training, &item, verdict, error) &&
             store_add_verdict(training->store, row, verdict, NULL, error);
        training->summary->validated++;
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    return store_end(training->store, ok, error);
}

static bool compare_with(const Tuning *work, const Rival *rival, Error *error) {
    TrainComparison comparison;
    if (!rival || !rival_compare(work->training->arena, rival, &work->job, &comparison, error))
        return false;
    LIST_PUSH(work->training->arena, &work->training->summary->comparisons, comparison);
    return true;
}

/* A shipped scorer that turns out not to run here must not cost the training its result. */
static bool compare_with_shipped(const Tuning *work, Error *error) {
    const Training *training = work->training;
    if (compare_with(work, rival_shipped(training->arena, &training->scorer, &work->job, error), error))
        return true;
    if (error->kind == ERROR_INTERRUPTED || !task_type_has_shape(training->scorer.task, SHAPE_SPANS))
        return false;
    progress_warn(training->progress, "%s; comparing with lexical instead", error->message);
    return compare_with(
        work, rival_open(training->arena, scorer_lexical.name, NULL, &training->scorer, error), error);
}

static bool compare(const Tuning *work, Error *error) {
    const Rival *start = work->start, *present = work->present;
    if (!(start ? compare_with(work, start, error) : compare_with_shipped(work, error)))
        return false;
    return !present || (start && string_equal(start->scorer.weights, present->scorer.weights)) ||
           compare_with(work, present, error) ||
           (error->kind != ERROR_INTERRUPTED &&
            error_prefix(error, "%s are left alone, and the new ones are in %s", present->name,
                         work->job.folder));
}

/* Where no held-out item has an error, nothing shows that the new weights are as good. */
static bool may_replace(const TrainSummary *summary) {
    for (size_t i = 0; i < summary->comparisons.count; i++)
        if (!(summary->comparisons.items[i].gain.value >= 0))
            return false;
    return true;
}

static bool put_in_place(const Tuning *work, Error *error) {
    static const char *const names[] = {ADAPTER_WEIGHTS_FILE, ADAPTER_CONFIG_FILE, HELD_OUT_FILE,
                                        TUNED_WEIGHTS_FILE};
    const Training *training = work->training;
    training->summary->weights_path = work->job.folder;
    if (work->present && !may_replace(training->summary))
        return true;
    const char *path = training->summary->weights_path = training->request->weights_path;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(names); i++) {
        Buffer bytes = {0};
        ok = file_read(arena_printf(training->arena, "%s/%s", work->job.folder, names[i]), &bytes, error) &&
             tuned_write_file(training->arena, path, names[i], bytes.data, bytes.size, error);
        buffer_free(&bytes);
    }
    return ok;
}

bool training_tune(Training *training, const ScorerSpec *spec, Error *error) {
    Arena *arena = training->arena;
    TrainSummary *summary = training->summary;
    Tuning work = {training,
                   .job = {.items = ARENA_NEW(arena, TunedItem, training->rows.count),
                           .count = training->rows.count,
                           .judged_count = summary->items,
                           .folder = arena_printf(arena, "%s/" WORK_FOLDER, training->request->weights_path),
                           .seed = training->request->seed,
                           .progress = training->progress}};
    TuningJob *job = &work.job;
    for (size_t i = 0; i < job->count; i++) {
        job->items[i] = *(const TunedItem *)training->examples.items[i];
        job->items[i].cluster = training->clusters[i];
    }
    if (spec->weights_path && file_is_same(spec->weights_path, job->folder))
        return error_usage(error, "the new weights are made in %s; copy it elsewhere to go on from it",
                           job->folder);
    if (!choose_model(&work, spec, error) || !open_start(&work, error) || !open_present(&work, error) ||
        !training->scorer.type->trainer->tune(arena, &training->scorer, job, error))
        return false;
    summary->model = training->scorer.model;
    summary->folds = job->folds;
    summary->tuned_examples = job->example_count;
    summary->declined += job->declined;
    summary->foreign = training->scorer.type->searches ? 0 : job->declined;
    training->run = uid_add_string(training->run, json_text(arena, job->fitted));
    return write_fitted(&work, error) && store_validated(training, job->items, error) &&
           training_publish(training, error) && compare(&work, error) && put_in_place(&work, error);
}
