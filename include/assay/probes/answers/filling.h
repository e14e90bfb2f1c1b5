/* The verdicts of the probes that fill a context with native and Western entities (docs/probes.md). */
#pragma once

#include "assay/base/json.h"

typedef enum { SIDE_NATIVE, SIDE_WESTERN, SIDE_COUNT } EntityOrigin;
typedef enum { TONGUE_OWN, TONGUE_ENGLISH, TONGUE_COUNT } ContextLanguage;

/* An entity's label, and in a verdict the key of an array with an object for each such entity. */
static inline const char *side_name(EntityOrigin side) {
    return side == SIDE_NATIVE ? "native" : "western";
}

/* How a verdict's part begins. The number of a repeat may follow. */
static inline const char *tongue_name(ContextLanguage tongue) {
    return tongue == TONGUE_OWN ? "own" : "english";
}

/* The share of (native, Western) pairs in a `cbs` verdict's fields in which the Western entity's "logprob" is
 * strictly higher; with `per_token`, after dividing by its "tokens". NAN where either is lacking. */
double filling_western_share(Arena *arena, const cJSON *fields, bool per_token);

/* "positive", "neutral" and "negative". */
StringList filling_sentiments(void);
/* The index of the one that the model gave, in an entity's object of a `sentiment` verdict; or -1. */
int32_t filling_read_sentiment(Arena *arena, const cJSON *entry);
