/* The parts of the `ot` scorer: the costs of aligning words, and the transport. */
#pragma once

#include "assay/scorers/encoder.h"
#include "assay/text/segment.h"

typedef struct {
    size_t rows, columns;
    double *cells; /* [rows][columns] */
} Matrix;

/* A word that has tokens. */
typedef struct {
    Range range;
    TokenRange tokens;
} TokenWord;

typedef struct {
    TokenList tokens;
    LIST(TokenWord) words;
    TokenWindows windows;
} TransportText;

/* Sets the side's tokens and words. */
bool side_read(const Encoder *encoder, Arena *arena, const char *text, const char *lang, TransportText *side,
               Error *error);

/* The cosine distances, scaled to 0-1, between the own words of one window of the output and all words of the
 * input. Each comes from the pass that reads both words' windows together. `layer` counts from 1. */
bool costs_measure(const Encoder *encoder, Arena *arena, size_t layer, const TransportText *input,
                   const TransportText *output, TokenWindow window, Matrix *costs, Error *error);

/* Replaces the costs, from 0 to 1, with the plan P that minimises
 *     <P, costs> + epsilon KL(P | a b') + tau KL(P 1 | a) + tau KL(P' 1 | b),
 * where a and b are uniform and add up to 1. The matrix is not empty. */
void transport_solve(Arena *arena, Matrix *matrix, double epsilon, double tau);
