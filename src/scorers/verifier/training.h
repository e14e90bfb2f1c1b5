/* The steps of `assay train STUDY verifier`. */
#pragma once

#include "assay/models/train/tuning.h"
#include "assay/scorers/tuned.h"
#include "setup.h"

/* Keys of what is fitted, beside the calibration. */
#define FITTED_ADAPTER "adapter"
#define FITTED_LANGUAGES "languages"

typedef LIST(TunedItem *) TunedItems;

typedef struct {
    const char *name;
    double share;                    /* the shares add up to 1 */
    TunedItems training, validation; /* each in a seeded order */
} TrainingSet;

typedef struct {
    Arena *arena;
    const Scorer *scorer;
    TuningJob *job;
    VerifierModel model;
    LIST(TrainingSet) sets;
    const char *work_folder; /* for what lets an interrupted training go on */
} VerifierTraining;

typedef LIST(TuningExample) TuningExamples;

/* split.c: fills in the sets. No cluster is in both parts, and the split does not depend on any scorer. */
bool training_split(VerifierTraining *training, Error *error);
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
