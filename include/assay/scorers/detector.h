/* The recommended span scorers as one, for other scorers' defaults: `verifier` in the languages that it
 * knows, and `lexical` in the rest. */
#pragma once

#include "assay/scorers/scorer.h"

/* The base of the shipped adapter. Other scorers default to it too, so that one download serves them all. */
#define VERIFIER_MODEL "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

typedef struct {
    bool is_lexical_only;
    const char *precision;  /* or NULL */
    Score threshold;        /* flag words with less support; unset means as trained */
    double conflict_weight; /* if above 1, `verifier` flags conflicts at a risk this many times lower */
} DetectorSettings;

typedef struct Detector Detector;

/* Whether the name is `lexical` or `verifier`. */
bool detector_is_recommended(const char *name);
/* Whether `verifier` has its model. */
bool detector_is_installed(Arena *arena);
/* It is quick. NULL on failure, as for a missing model. `configure` goes on with detector_describe, and
 * `load` with detector_load. */
Detector *detector_settle(Arena *arena, const Scorer *scorer, DetectorSettings settings, Error *error);
/* Sets the scorer's revision, fitted_on and is_threaded. */
void detector_describe(Arena *arena, const Detector *detector, Scorer *scorer);
bool detector_load(Arena *arena, Detector *detector, Error *error);

/* As ScorerType.score. */
bool detector_score(const Detector *detector, Arena *arena, const Item *item, Scoring *scoring, Error *error);
/* Judges `text` as if it were the item's output, and `document` its source. Unless that is the item's own
 * source, the verdict has no evidence. */
bool detector_check(const Detector *detector, Arena *arena, const Item *item, const char *document,
                    const char *text, Verdict *verdict, Error *error);
