/* The raters whose verdicts a scorer combines, as far as they can be settled and run without a study. */
#pragma once

#include "assay/scorers/scorer.h"

#define OPTION_INPUTS "inputs"

/* The names in the option `inputs`, or else in the type's default: sorted, and without its built-in one. */
StringList inputs_named(Arena *arena, const Scorer *scorer);
/* Sets up each input that Assay can run here, with the options of its `run`. One that it cannot is an error,
 * unless spec.has_study. */
bool inputs_configure(Arena *arena, Scorer *scorer, Error *error);
/* Does so for one input, and sets either its scorer or its lack. Its `run` stays as it is. */
void input_configure(Arena *arena, size_t threads, ScorerInput *input);
/* Makes the run, a RECORD_RUN's body, the one whose verdicts are taken. */
void input_take_run(ScorerInput *input, const cJSON *run);
/* These clusters, as core/fitted.h writes them, together with those that any input was fitted on. */
const char *inputs_fitted_on(Arena *arena, const Scorer *scorer, const char *own);
/* Only what a scorer may see of an input's verdict: its spans, words, score and trails. It borrows them. */
Verdict input_blind(Arena *arena, const ScorerInput *input, const Verdict *verdict);

/* Runs the inputs in this process on a blinded item, and gives it their verdicts. `states` has a place for
 * each input, NULL at first, and `lasting` holds what is loaded into them. If an input declines, so does
 * `scoring`; else it stays pending. */
bool inputs_compute(const Scorer *scorer, Arena *lasting, void **states, Arena *arena, Item *item,
                    Scoring *scoring, Error *error);
