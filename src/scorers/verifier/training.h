/* The steps of `assay train STUDY verifier`. */
#pragma once

#include "assay/scorers/tuned_steps.h"
#include "setup.h"

/* A key of what is fitted, beside the calibration. */
#define FITTED_LANGUAGES "languages"

typedef struct {
    Arena *arena;
    const Scorer *scorer;
    TuningJob *job;
    VerifierModel model;
    TrainingSets sets;
    const char *work_folder; /* for what lets an interrupted training go on */
} VerifierTraining;

/* examples.c: draws the claims to learn from. The model needs only its tokenizer. */
bool training_draw(const VerifierTraining *training, TuningExamples *examples, Error *error);
/* unseen.c: `lexical` as it is on outputs that it was not fitted on, which is how the verifier meets it. */
bool training_load_lexical(const VerifierTraining *training, LexicalHelper *lexical, Error *error);

/* logits.c: the heads' logits, kept on disk so that calibrating again needs no pass of the model. */
typedef struct LogitCache LogitCache;
/* `maker` identifies the model, its precision and the adapter. It lasts as long as the arena. */
LogitCache *logit_cache_open(Arena *arena, const char *folder, Uid maker, Error *error);
/* Fills in the logits of the passes that are not copied, but not their states. */
bool logit_cache_run(LogitCache *cache, const VerifierModel *model, VerifierReading *reading, Error *error);

/* train.c */
bool verifier_tune(Arena *arena, const Scorer *scorer, TuningJob *job, Error *error);
