/* What the steps of fitting a survey share. */
#pragma once

#include "assay/formats/datasets/survey.h"
#include "assay/study/values/values.h"

enum { REFERENCE_GROUP = 0 };

typedef struct {
    Arena *arena;
    const ValuesRequest *request;
    const Progress *progress;
    ValuesSummary *summary;
    Survey survey;
    StringList groups; /* the reference first */
    IntList *members;  /* of each group: respondents, in file order */
    FeatureList features;
    LIST(const double *) codes; /* of each feature's variable, with none missing */
} Fitting;

/* Reads the survey, and sets all from there on. */
bool fitting_prepare(Fitting *fitting, Store *store, Error *error);
/* Measures how the features set the reference apart, and if asked keeps only those that do it best. */
bool fitting_select(Fitting *fitting, Error *error);
/* Once the fit is saved. */
void fitting_forget_search(const Fitting *fitting);
