/* MACE (Hovy et al., 2013): a rater either knows an item's label, or guesses by a habit of their own. */
#pragma once

#include "assay/base/memory.h"

/* Each is numbered from 0. */
typedef struct {
    size_t unit, rater, label;
} MaceVote;

typedef struct {
    const MaceVote *votes;
    size_t vote_count, unit_count, rater_count, label_count;
} MaceData;

typedef struct {
    double *competence;  /* [rater]: the probability of knowing */
    double *probability; /* [unit][label] */
} MaceFit;

/* Variational Bayes with the authors' priors, from a fixed start. The published model takes all labels to be
 * equally common, and would trust one dissenter over a majority where they are not; so where the data say
 * otherwise, their shares are estimated too. Units with one vote get probabilities, and teach nothing. */
MaceFit mace_fit(Arena *arena, const MaceData *data);
