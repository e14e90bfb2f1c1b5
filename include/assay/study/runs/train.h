/* Training a scorer on a study's labels: cross-validation by cluster, then a fit on everything. */
#pragma once

#include "assay/scorers/scorer.h"
#include "assay/stats/bootstrap.h"
#include "assay/study/select.h"

#define HELD_OUT_SUFFIX ".oof"
/* The name that is suggested for the verdicts of fine-tuned weights. */
#define TUNED_RATER "tuned"

typedef struct {
    ScorerSpec scorer;   /* its weights, if any, are those to go on from */
    Selection selection; /* its reference gives the labels */
    const char *task;    /* NULL means the scorer's own */
    const char *rater;   /* of the held-out verdicts; NULL means the scorer's name and HELD_OUT_SUFFIX */
    const char *weights_path;
    size_t folds; /* 0 means five, or as many as there are clusters */
    uint64_t seed;
    bool adds_synthetic; /* RATER_SYNTHETIC's items join the fits of their clusters, and get no verdicts */
} TrainRequest;

/* Fine-tuned weights beside older ones, on the held-out items. */
typedef struct {
    const char *name;          /* as a sentence has it: "the shipped verifier" */
    const char *metric, *unit; /* "F1" and "output", or "tau" and "question" */
    double old_value, new_value;
    Estimate gain; /* paired; NAN where nothing is marked */
    size_t count;
    size_t seen; /* of those, how many the older weights had learnt from */
} TrainComparison;

typedef struct {
    const char *rater, *task;
    const char *ref;    /* whose labels were learnt */
    const char *remark; /* of the fit on everything, or NULL */
    size_t items, clusters, folds;
    size_t synthetic;            /* items learnt from besides */
    size_t unlabelled, declined; /* selected items that were left out */
    size_t foreign;              /* of the declined, those in a language that the model does not read */
    size_t lacking;              /* likewise, for want of an input's verdict */
    /* After fine-tuning: how many items got a held-out verdict, and how many examples the model saw. */
    size_t validated, tuned_examples;
    const char *model, *start; /* the second names the weights that it went on from, or is NULL */
    /* With the starting weights or else a shipped scorer, and then with any others at the weights' path. */
    LIST(TrainComparison) comparisons;
    const char *weights_path; /* of the new ones: the request's, unless what was there has been left alone */
} TrainSummary;

/* Where the weights go by default. The scorer is KIND or KIND:MODEL. */
const char *train_usual_path(Arena *arena, const char *study, const char *scorer);

/* Stores each item's verdict from the fit that did not see its cluster, and writes the weights. Folds that an
 * interrupted call finished are not fitted again. */
bool train_scorer(Store *store, Arena *arena, const TrainRequest *request, const Progress *progress,
                  TrainSummary *summary, Error *error);
