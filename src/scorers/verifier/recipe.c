/* Suits a training to its labels: their types, their number, and how much of the text they mark. */
#include "assay/base/strings.h"
#include "assay/text/normalize.h"
#include "training.h"

#include <string.h>

enum {
    MOST_CLAIMS = 4000,
    CLAIMS_PER_OUTPUT = 12,
    CLAIMS_IN_ALL_EPOCHS = 2000, /* some seven minutes on two cores */
    MOST_EPOCHS = 3,
    MOST_EPOCHS_WITH_NEW_HEADS = 6
};

#define HEAVIEST_CLASS 4.0
#define RATE 7e-4F
#define RATE_GOING_ON 5e-4F

/* Parts of the names that annotation schemes give to the two types. The first that is found counts. */
static const struct {
    const char *part, *label;
} type_names[] = {
    {"extrinsic", LABEL_BASELESS},  {"intrinsic", LABEL_CONFLICT},  {"baseless", LABEL_BASELESS},
    {"conflict", LABEL_CONFLICT},   {"contradict", LABEL_CONFLICT}, {"invent", LABEL_BASELESS},
    {"fabricat", LABEL_BASELESS},   {"unverifi", LABEL_BASELESS},   {"unsupported", LABEL_BASELESS},
    {"subjective", LABEL_BASELESS}, {"entity", LABEL_CONFLICT},     {"relation", LABEL_CONFLICT},
};

static void translate_types(Arena *arena, Verdict *reference) {
    Span *spans = ARENA_NEW(arena, Span, reference->spans.count);
    for (size_t i = 0; i < reference->spans.count; i++) {
        spans[i] = reference->spans.items[i];
        const char *given = string_or(spans[i].label, json_get_string(spans[i].extra, "type"));
        if (!given || span_is_citation(&spans[i]))
            continue;
        const char *name = text_fold(arena, given, strlen(given));
        for (size_t k = COUNT_OF(type_names); k-- > 0;)
            if (strstr(name, type_names[k].part))
                spans[i].label = type_names[k].label;
    }
    reference->spans.items = spans;
}

static void keep_readable(VerifierTraining *training, const StringList *languages, TunedItems *items) {
    size_t kept = 0;
    for (size_t i = 0; i < items->count; i++)
        if (!verifier_refuse_language(training->arena, languages, &items->items[i]->item))
            items->items[kept++] = items->items[i];
    training->job->declined += items->count - kept;
    items->count = kept;
}

void training_take_labels(VerifierTraining *training) {
    const StringList languages = training_model_languages(training);
    for (size_t i = 0; i < training->job->count; i++)
        translate_types(training->arena, &training->job->items[i].reference);
    for (size_t i = 0; i < training->sets.count; i++) {
        keep_readable(training, &languages, &training->sets.items[i].training);
        keep_readable(training, &languages, &training->sets.items[i].validation);
    }
}

static size_t count_or(const VerifierTraining *training, const char *key, size_t fallback) {
    return (size_t)option_number_or(verifier_options, &training->scorer->spec.options, key, (double)fallback);
}

size_t training_claim_budget(const VerifierTraining *training) {
    return count_or(training, "examples",
                    training->adapts ? MIN(CLAIMS_PER_OUTPUT * training->job->count, (size_t)MOST_CLAIMS)
                                     : MOST_CLAIMS);
}

/* Some people mark a word and others its sentence, so how rare each class is has to be counted. */
static const float *weigh_classes(Arena *arena, const TuningExamples *examples) {
    double counts[FINDING_COUNT] = {0};
    for (const TuningExample *example = examples->items; example < examples->items + examples->count;
         example++)
        for (size_t i = 0; i < example->tokens.count; i++)
            if (example->token_labels[i] != TUNING_NO_LABEL)
                counts[example->token_labels[i]]++;
    float *weights = ARENA_NEW(arena, float, FINDING_COUNT);
    for (size_t i = 0; i < FINDING_COUNT; i++)
        weights[i] = (float)CLAMP(sqrt(counts[FINDING_SUPPORTED] / MAX(counts[i], 1)), 1, HEAVIEST_CLASS);
    return weights;
}

TuningSettings training_settings(const VerifierTraining *training, const TuningExamples *examples) {
    /* A conflict is a word or two, where a baseless span is often a whole sentence. */
    static const float general_weights[FINDING_COUNT] = {1, 1.5F, 4};
    const bool goes_on = training->job->start != NULL;
    const size_t most_epochs = !training->adapts ? 1 : goes_on ? MOST_EPOCHS : MOST_EPOCHS_WITH_NEW_HEADS;
    TuningSettings settings =
        tuned_settings(training->arena, training->scorer, training->job, &training->model.encoder);
    settings.token = (TuningLoss){
        FINDING_COUNT, training->adapts ? weigh_classes(training->arena, examples) : general_weights, 1.5F};
    settings.sequence = (TuningLoss){FINDING_COUNT, NULL, 1};
    settings.learning_rate = goes_on ? RATE_GOING_ON : RATE;
    settings.epochs =
        count_or(training, "epochs", CLAMP(CLAIMS_IN_ALL_EPOCHS / MAX(examples->count, 1), 1, most_epochs));
    return settings;
}
