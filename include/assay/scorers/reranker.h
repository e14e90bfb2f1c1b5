/* A cross-encoder that says how well a passage answers a query. */
#pragma once

#include "assay/scorers/encoder.h"

#define RERANKER_MODEL "cross-encoder/ms-marco-MiniLM-L6-v2"

/* Finds the model, where "default" is RERANKER_MODEL, and checks that it gives one number for a pair. Go on
 * with encoder_load. */
bool reranker_settle(Arena *arena, const char *model, Encoder *reranker, Error *error);
/* Gives each hit the model's logit as its score, and puts the best first; ties keep their order. A pair that
 * is too long for the model loses its end. */
bool reranker_sort(const Encoder *reranker, const char *query, HitList *hits, Error *error);
