/* What the `graded` scorer's options come to, and the models that they name. */
#pragma once

#include "assay/scorers/entailment.h"
#include "head.h"

/* The members of what is fitted: a head for use without a model for inference, and perhaps one with. */
#define HEAD_PLAIN "plain"
#define HEAD_NLI "nli"

typedef struct {
    Budget budget;
    bool is_untrained;
    const char *endpoint; /* that drives the loop, or NULL for the rules */
    const char *nli;      /* the model whose chances the head gets, or NULL */
    Entailer entailer;
    const char *checkpoint; /* that scores in the head's place, or NULL */
    Encoder regressor;
    bool gives_logit;
} GradedSetup;

/* settle.c. As a ScorerType's `configure`, and likewise from the settings that it made. */
bool setup_configure(Arena *arena, Scorer *scorer, Error *error);
bool setup_load(Arena *arena, const Scorer *scorer, GradedSetup *setup, Error *error);

/* encoders.c. Each reads the trail's condensed evidence. */
bool setup_infer(const GradedSetup *setup, const Inquiry *inquiry, Signals *signals, Error *error);
bool setup_regress(const GradedSetup *setup, const Inquiry *inquiry, double *score, Error *error);

extern const OptionSpec graded_options[];
