/* What the lexical scorer learns, and the probabilities that it gives. */
#pragma once

#include "assay/core/verdict.h"
#include "assay/learn/calibrate.h"
#include "assay/learn/linear.h"
#include "assay/scorers/scorer.h"
#include "measures.h"

enum { VOCABULARY_SIZE = 1 << 16 };

/* What gives a row its margin: the trees, or their mean with a regression. */
typedef struct {
    const Trees *trees;
    const LinearModel *linear; /* or NULL */
} Predictor;

/* How to fit one. */
typedef struct {
    const int8_t *directions; /* [feature], as TreeSettings takes them */
    bool has_linear;
    uint64_t seed;
    bool *held_out_flags; /* or NULL; gets [row of all examples] what trees that have not seen it flag */
} FitSettings;

typedef struct {
    Predictor predictor;
    const float *vocabulary;  /* [VOCABULARY_SIZE]: what a word adds to the margins */
    Calibration word, output; /* of a row's margin, and of an output's greatest */
    double rules[RULE_COUNT]; /* the least probability under each rule; for RULE_COPIED the greatest */
    double threshold;         /* a word is flagged if its support is below this */
} LexicalModel;

/* One labelled output. */
typedef struct {
    Features features;
    float *targets;      /* [row]: 1 if the reference marks the word */
    float *marked_chars; /* [row]: how much of its extent the reference marks */
    bool is_synthetic;
} LexicalExample;

/* model.c */
cJSON *model_to_json(Arena *arena, const LexicalModel *model);
bool model_from_json(Arena *arena, const cJSON *json, size_t width, LexicalModel *model, Error *error);
/* [row] */
void predictor_margins(Predictor predictor, const Features *features, float *margins);
/* [row]: by the predictor and the vocabulary. */
void model_margins(const LexicalModel *model, const Features *features, float *margins);
/* That a row is at fault. */
double model_probability(const LexicalModel *model, const FeatureRow *row, float margin);

/* Examples, with what trees that have not seen them make of them. */
typedef struct {
    const LexicalExample *const *examples;
    const size_t *clusters, *folds; /* [example] */
    const float *probabilities;     /* [row of all examples] */
    size_t count;
} Residuals;

/* vocabulary.c */
const float *vocabulary_fit(Arena *arena, const Residuals *residuals, size_t left_out_fold);
/* Adds to each row's margin the offset of its word, and the mean offsets of its clause and its sentence. */
void vocabulary_apply(const float *offsets, const Features *features, float *margins);
cJSON *vocabulary_to_json(const float *offsets);
/* NULL if it is damaged. */
const float *vocabulary_from_json(Arena *arena, const cJSON *json);

/* fit.c */
const LexicalExample *example_make(Arena *arena, Arena *scratch, Features features, const Verdict *reference);
/* Fails if the examples are too few to learn from. */
bool model_fit(Arena *arena, const LexicalExample *const *examples, const size_t *clusters, size_t count,
               FitSettings settings, LexicalModel *model, Error *error);

/* scorer.c: settles the option `threshold`. */
bool lexical_configure(Arena *arena, Scorer *scorer, Error *error);

/* verdict.c */
Verdict lexical_verdict(const Analysis *analysis, const Features *features, const LexicalModel *model);

/* reasons.c: gives the span of these tokens its label, reason and evidence. */
void reasons_explain(const Analysis *analysis, TokenSpan words, Span *span);
