/* A weights file: what a scorer's trainer fitted, and on what. */
#pragma once

#include "assay/scorers/scorer.h"

/* In what a trainer fits: a sentence for `assay train` to print. */
#define FITTED_REMARK "remark"

typedef struct {
    const cJSON *fitted;
    const char *ref, *fitted_on;
    size_t items, clusters;
    uint64_t seed;
} WeightsFile;

/* Appends the file's text. */
void weights_write(Buffer *text, const Scorer *scorer, const WeightsFile *weights);
/* Whether this build has weights for a scorer that is trained. */
bool weights_are_shipped(const ScorerType *type);
/* What the weights at the path, or with NULL the shipped ones, hold; NULL if they cannot be read. */
const cJSON *weights_peek(Arena *arena, const ScorerType *type, const char *path);
/* Sets the scorer's weights and fitted, and adds to its fitted_on, from the file in its spec or the shipped
 * one. */
bool weights_load(Arena *arena, Scorer *scorer, Error *error);
