/* What the `graded` scorer's options come to, and the models that they name. */
#pragma once

#include "assay/scorers/entailment.h"
#include "head.h"

typedef struct {
    Budget budget;
    HeadKind head;
    const char *endpoint; /* that drives the loop, or NULL for the rules */
    const char *nli;      /* the model whose chances HEAD_NLI gets, or that HEAD_TUNED tunes; or NULL */
    Entailer entailer;
    const char *checkpoint; /* that scores in the head's place, or NULL */
    Encoder regressor;
    bool gives_logit;
    const char *relevance; /* the model that weighs passages by meaning, or NULL */
    Encoder reranker;
} GradedSetup;

/* settle.c. As a ScorerType's `configure`, and likewise from the settings that it made. Before there is a
 * fit, the model of HEAD_TUNED is left for its trainer to load. */
bool setup_configure(Arena *arena, Scorer *scorer, Error *error);
bool setup_load(Arena *arena, const Scorer *scorer, GradedSetup *setup, Error *error);

/* encoders.c. Each reads the trail's condensed evidence. */
bool setup_infer(const GradedSetup *setup, const Inquiry *inquiry, Signals *signals, Error *error);
bool setup_regress(const GradedSetup *setup, const Inquiry *inquiry, double *score, Error *error);

/* What the tuned model reads of an inquiry. */
typedef struct {
    LIST(TokenList) sequences; /* more than one only for a very long answer */
    size_t statement_count;    /* from the start of the trail's evidence */
} TunedInput;

/* Needs the model's tokenizer alone. */
bool setup_lay_out(const GradedSetup *setup, const Inquiry *inquiry, TunedInput *input, Error *error);
/* [classes]: what each of the model's logits counts for in its rating. */
const float *setup_class_values(const GradedSetup *setup, Arena *arena);
/* Sets SIGNAL_TUNED. */
bool setup_rate(const GradedSetup *setup, const TunedInput *input, Signals *signals, Error *error);

extern const OptionSpec graded_options[];
extern const ScorerType scorer_graded_tuned;
