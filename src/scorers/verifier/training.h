/* The steps of `assay train STUDY verifier`. */
#pragma once

#include "assay/scorers/tuned_steps.h"
#include "setup.h"

/* Keys of what is fitted, beside the calibration. */
#define FITTED_LANGUAGES "languages"
#define FITTED_ADAPTED "adapted"
#define FITTED_LEXICAL "lexical"

typedef struct {
    Arena *arena;
    const Scorer *scorer;
    TuningJob *job;
    VerifierModel model;
    TrainingSets sets;
    /* To one team's labels, which may be few. Otherwise it makes a general adapter from a large corpus. */
    bool adapts;
} VerifierTraining;

/* examples.c: draws the claims to learn from. The model needs only its tokenizer. */
bool training_draw(const VerifierTraining *training, TuningExamples *examples, Error *error);
/* unseen.c: `lexical` as it is on outputs that it was not fitted on, which is how the verifier meets it. */
bool training_load_lexical(const VerifierTraining *training, LexicalHelper *lexical, Error *error);
/* The fit of `lexical` on the outputs that the model learns from, with its share; NULL if there are too few.
 */
bool training_fit_lexical(const VerifierTraining *training, const cJSON **own, Error *error);

/* languages.c */
const char *verifier_choose_model(const TunedItem *items, size_t count);
/* Empty if the model is multilingual, or does not say. */
StringList training_model_languages(const VerifierTraining *training);
/* Fails if the model does not know the language of many of the outputs. */
bool training_check_languages(const VerifierTraining *training, Error *error);
/* Those of the model, or else those that it has now learnt from; an empty array stands for any. */
cJSON *training_list_languages(const VerifierTraining *training);

/* recipe.c: what depends on the labels. */
/* Gives the spans of other schemes the verifier's types, and drops the outputs that the model cannot read. */
void training_take_labels(VerifierTraining *training);
size_t training_claim_budget(const VerifierTraining *training);
TuningSettings training_settings(const VerifierTraining *training, const TuningExamples *examples);

/* logits.c: the heads' logits, kept on disk so that calibrating again needs no pass of the model. */
typedef struct LogitCache LogitCache;
/* `maker` identifies the model, its precision and the adapter. It lasts as long as the arena. */
LogitCache *logit_cache_open(Arena *arena, const char *folder, Uid maker, Error *error);
/* Fills in the logits of the passes that are not copied, but not their states. */
bool logit_cache_run(LogitCache *cache, const VerifierModel *model, VerifierReading *reading, Error *error);

/* train.c */
bool verifier_tune(Arena *arena, const Scorer *scorer, TuningJob *job, Error *error);
