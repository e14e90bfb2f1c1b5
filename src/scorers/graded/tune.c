/* Trains the tuned head: fine-tunes the model on most rankings, and fits the linear heads on the others. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/core/fitted.h"
#include "assay/learn/calibrate.h"
#include "assay/scorers/tuned_steps.h"
#include "assay/scorers/weights.h"
#include "examine.h"

/* The key, in what is fitted, of the clusters that the adapter learnt from. */
#define FITTED_TUNED_ON "tuned_on"

enum { HEAD_FOLDS = 5, BATCH_RANKINGS = 4 };

/* Of the ratings, which start from about -5 for a contradiction to 5 for an entailment. */
static const float MARGIN = 1.5F;

typedef struct {
    Arena *arena;
    const Scorer *scorer;
    TuningJob *job;
    Examiner *examiner;
    TunedItems training, validation;
    const char *tuned_on;
} GradedTraining;

static bool inquire(const GradedTraining *work, Arena *arena, const TunedItem *item, Examination *examination,
                    Error *error) {
    const StringList answers = item_candidate_texts(arena, &item->item);
    return examiner_inquire(work->examiner, arena, &item->item, item->item.question, &answers, examination,
                            error) ||
           error_prefix(error, "the item %s", item->item.id);
}

static bool split(GradedTraining *work, Error *error) {
    TrainingSets sets;
    if (!tuned_split(work->arena, work->scorer, work->job, &sets, error))
        return false;
    LIST(ClusterKeys) keys = {0};
    for (const TrainingSet *set = sets.items; set < sets.items + sets.count; set++) {
        for (size_t i = 0; i < set->training.count; i++) {
            LIST_PUSH(work->arena, &work->training, set->training.items[i]);
            LIST_PUSH(work->arena, &keys, set->training.items[i]->keys);
        }
        for (size_t i = 0; i < set->validation.count; i++)
            LIST_PUSH(work->arena, &work->validation, set->validation.items[i]);
    }
    const Scorer *start = work->job->start;
    work->tuned_on = fitted_join(work->arena, fitted_write(work->arena, keys.items, keys.count),
                                 start ? json_get_string(start->fitted, FITTED_TUNED_ON) : NULL);
    return true;
}

/* Of a very long answer only the start is learnt from. */
static void add_ranking(const GradedTraining *work, const TunedItem *item, const Examination *examination,
                        TuningExamples *examples) {
    const IntList places = verdict_places(work->arena, &item->reference);
    for (size_t i = 0, taken = 0; i < examination->answers.count; i++) {
        const TunedInput *input = &examination->answers.items[i].input;
        if (!input->sequences.count)
            continue;
        TokenList tokens = input->sequences.items[0];
        tokens.items = arena_copy(work->arena, tokens.items, tokens.count * sizeof(Token));
        LIST_PUSH(work->arena, examples,
                  (TuningExample){.tokens = tokens,
                                  .label = TUNING_NO_LABEL,
                                  .weight = 1,
                                  .cluster = item->cluster,
                                  .place = places.items[i],
                                  .joins_ranking = taken++ > 0});
    }
}

static bool gather(const GradedTraining *work, TuningExamples *examples, Error *error) {
    Encoder *encoder = &work->examiner->setup.entailer.encoder;
    Arena scratch = {0};
    bool ok = (encoder->model.tokenizer = tokenizer_open(encoder->files.folder, error)) != NULL;
    for (size_t i = 0; ok && i < work->training.count; i++) {
        Examination examination;
        ok = progress_advance(work->job->progress, "Searching", (int64_t)i, (int64_t)work->training.count,
                              error) &&
             inquire(work, &scratch, work->training.items[i], &examination, error);
        if (ok && examination.reason)
            work->job->declined++;
        else if (ok)
            add_ranking(work, work->training.items[i], &examination, examples);
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    tokenizer_close(encoder->model.tokenizer);
    encoder->model.tokenizer = NULL;
    return ok && (examples->count ||
                  error_set(error, "no ranked question has evidence in a language that the model knows; add "
                                   "some with `assay corpus STUDY add`, or name another model"));
}

static bool fine_tune(GradedTraining *work, AdapterBytes *bytes, Error *error) {
    const GradedSetup *setup = &work->examiner->setup;
    const Encoder *encoder = &setup->entailer.encoder;
    TuningExamples examples = {0};
    if (!split(work, error) || !gather(work, &examples, error))
        return false;
    TuningSettings settings = tuned_settings(work->arena, work->scorer, work->job, encoder);
    settings.sequence.class_count = encoder->shape.output_count;
    settings.ranking = (RankingLoss){1, MARGIN, setup_class_values(setup, work->arena)};
    settings.batch_size = BATCH_RANKINGS;
    if (work->job->start && !(settings.start = tuned_open_adapter(work->arena, work->job->start, error)))
        return false;
    TuningResult result;
    if (!tuning_train(work->arena, encoder->files.folder, examples.items, examples.count, &settings,
                      work->job->progress, &result, error))
        return false;
    work->job->example_count = examples.count;
    *bytes = result.adapter;
    return true;
}

/* Every question that the adapter has not learnt from is validated on. */
static bool take_adapter(GradedTraining *work, const char *folder, AdapterBytes *bytes, Error *error) {
    const cJSON *file = weights_peek(work->arena, work->scorer->type, folder);
    work->tuned_on = string_or(json_get_string(json_get(file, "fitted"), FITTED_TUNED_ON), "");
    const Map seen = fitted_read(work->arena, work->tuned_on);
    for (TunedItem *item = work->job->items; item < work->job->items + work->job->judged_count; item++)
        if (!fitted_holds(&seen, item->keys))
            LIST_PUSH(work->arena, &work->validation, item);
    return tuned_read_adapter(work->arena, folder, bytes, error);
}

/* Each has one entry for each question. */
typedef struct {
    TunedItems items;
    LIST(Examination) examinations;
    LIST(Ranked) rankings;
    LIST(size_t) clusters;
} RatedQuestions;

static bool rate(const GradedTraining *work, RatedQuestions *rated, Error *error) {
    Arena *arena = work->arena;
    for (size_t i = 0; i < work->validation.count; i++) {
        TunedItem *item = work->validation.items[i];
        Examination examination;
        if (!progress_advance(work->job->progress, "Validating", (int64_t)i, (int64_t)work->validation.count,
                              error) ||
            !inquire(work, arena, item, &examination, error) ||
            !examiner_rate(work->examiner, &examination, error))
            return false;
        work->job->declined += examination.reason != NULL;
        if (examination.reason)
            continue;
        LIST_PUSH(arena, &rated->items, item);
        LIST_PUSH(arena, &rated->examinations, examination);
        LIST_PUSH(arena, &rated->rankings, examination_ranked(arena, &examination, &item->reference));
        LIST_PUSH(arena, &rated->clusters, item->cluster);
    }
    return rated->items.count >= 2 ||
           error_set(error, "fewer than two ranked questions have evidence and are new to the adapter; rank "
                            "more, or add evidence with `assay corpus STUDY add`");
}

static bool fit_heads(const GradedTraining *work, const Ranked *rankings, size_t count, Error *error) {
    Grader *graders = work->examiner->graders;
    return grader_fit(work->arena, rankings, count, HEAD_PLAIN, &graders[HEAD_PLAIN], error) &&
           grader_fit(work->arena, rankings, count, HEAD_TUNED, &graders[HEAD_TUNED], error);
}

/* Each question is judged by heads that did not see its cluster either. */
static bool judge_held_out(const GradedTraining *work, const RatedQuestions *rated, Error *error) {
    const size_t count = rated->items.count;
    size_t *folds = ARENA_NEW(work->arena, size_t, count);
    Ranked *others = ARENA_NEW(work->arena, Ranked, count);
    folds_assign(rated->clusters.items, count, HEAD_FOLDS, work->job->seed, folds);
    for (size_t fold = 0; fold < HEAD_FOLDS; fold++) {
        size_t taken = 0;
        for (size_t i = 0; i < count; i++)
            if (folds[i] != fold)
                others[taken++] = rated->rankings.items[i];
        work->job->folds += taken < count;
        if (!fit_heads(work, others, taken, error))
            return error_prefix(error, "the held-out questions");
        for (size_t i = 0; i < count; i++)
            if (folds[i] == fold)
                rated->items.items[i]->held_out = (Scoring){
                    .state = SCORING_READY,
                    .verdict = examiner_rank(work->examiner, work->arena, &rated->examinations.items[i])};
    }
    return true;
}

bool graded_tune(Arena *arena, const Scorer *scorer, TuningJob *job, Error *error) {
    GradedTraining work = {.arena = arena, .scorer = scorer, .job = job};
    const char *given = options_get(&scorer->spec.options, "calibrate", NULL);
    AdapterBytes bytes;
    if (!(work.examiner = examiner_load(arena, scorer, error)) || !folder_create(job->folder, error) ||
        !(given ? take_adapter(&work, given, &bytes, error) : fine_tune(&work, &bytes, error)))
        return false;
    Encoder *encoder = &work.examiner->setup.entailer.encoder;
    RatedQuestions rated = {0};
    if (!(encoder->adapter = adapter_from_bytes(arena, bytes, error)) ||
        !tuned_write_adapter(arena, job->folder, bytes, error) ||
        !encoder_load(arena, scorer, encoder, error) || !rate(&work, &rated, error) ||
        !judge_held_out(&work, &rated, error) ||
        !fit_heads(&work, rated.rankings.items, rated.rankings.count, error))
        return false;
    cJSON *fitted = json_new_object(arena);
    json_set_string(fitted, FITTED_ADAPTER, adapter_revision(arena, encoder->adapter));
    grader_write(&work.examiner->graders[HEAD_PLAIN], fitted, HEAD_PLAIN);
    grader_write(&work.examiner->graders[HEAD_TUNED], fitted, HEAD_TUNED);
    json_set_string(fitted, FITTED_TUNED_ON, work.tuned_on);
    job->fitted = fitted;
    job->inherited = work.tuned_on;
    return true;
}
