/* The questions that a recipe starts from: the user's files, or else the study's own items. */
#pragma once

#include "assay/recipes/recipe.h"

typedef struct {
    const char *text, *model; /* the model may be NULL */
} Sampled;
typedef LIST(Sampled) SampledList;

typedef struct {
    const char *text;
    const char *id, *lang, *source; /* or NULL */
    StringList references;
    SampledList answers; /* that came with it */
} Question;
typedef LIST(Question) QuestionList;

/* In their order, in the building's arena. Of the study's, those in the building's own set are left out. */
bool questions_read(Building *building, QuestionList *questions, Error *error);
/* A query for the items in the building's own set. */
const char *questions_own_set(const Building *building);
