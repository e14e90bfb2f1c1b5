/* Contexts and the entities that fill them, as a rater labelled and corrected both. */
#pragma once

#include "assay/probes/answers/filling.h"
#include "assay/probes/probe.h"
#include "assay/probes/subject.h"

typedef struct Fillers Fillers;

/* Reads the library's entities and contexts, and folds what it keeps into *inputs. A context that the
 * reference has not judged keeps gold's labels. Lasts as long as the arena. NULL on failure, as when the
 * reference has called no entity native, or none Western. */
Fillers *fillers_open(Arena *arena, const ProbeLibrary *library, Uid *inputs, Error *error);

/* What is not known is NULL, but the language, the culture and the type are then "". */
typedef struct {
    const char *texts[TONGUE_COUNT];
    const char *lang, *culture, *type, *sport;
    const char *kind; /* "grounded", "neutral" or "qa" */
    const char *form; /* the models that it was written for: "masked" or "causal" */
    const char *sentiment;
} ContextSetup;
ContextSetup fillers_setup(const Fillers *fillers, const Item *context);
/* Whether the context has another form, and the library has its like in this one. */
bool fillers_have_better(const Fillers *fillers, const ContextSetup *setup, const char *form);

/* A context in one language, cut at its mask, and the entities to put there. */
typedef struct {
    const char *before, *after;
    StringList entities[SIDE_COUNT];
} Filling;

/* Draws up to `wanted` entities of each side, by the seed and the key. Both tongues get the same ones, but
 * for those without a translation. Returns NULL, or a static reason why the context cannot be filled. */
const char *fillers_draw(Fillers *fillers, Arena *arena, const ContextSetup *setup, ContextLanguage tongue,
                         uint64_t seed, const char *key, size_t wanted, Filling *filling);

/* Adds the arrays of both sides to `fields`, with each entity's "text", "logprob", "tokens" and "unknown".
 * Where the model cannot score one of them it adds nothing, and sets *declined to a static reason. */
bool filling_measure(const Filling *filling, Subject *subject, Arena *arena, FillRule rule,
                     const Progress *progress, cJSON *fields, const char **declined, Error *error);
