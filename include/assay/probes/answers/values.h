/* A survey's questions as items, and the fit that scores answers to them (docs/probes.md). */
#pragma once

#include "assay/probes/answers/probing.h"

/* The probe's name, and both the kind and the name of the record that holds the fit. */
#define VALUES "values"
/* In a question's metadata: the survey's column; and for a categorical one, the codes that are features. */
#define VALUES_META_VARIABLE "variable"
#define VALUES_META_INDICATORS "indicators"
/* In an option's metadata: its number in the survey. */
#define VALUES_META_CODE "code"

/* The question's variable, or else its id. */
const char *values_variable(const Item *item);
/* The option's code, or else its place from 1. */
double values_code(const Item *item, size_t option);

/* One dimension of the fit. */
typedef struct {
    const char *variable;
    bool is_indicator; /* it is 1 for the code `low`, and 0 for any other */
    double low, high;  /* otherwise the codes that become 0 and 1 */
} Feature;
typedef LIST(Feature) FeatureList;

/* From 0 to 1. */
double feature_encode(const Feature *feature, double code);
/* "F118", or "F025:5" for an indicator. */
const char *feature_name(Arena *arena, const Feature *feature);

/* What a group's own respondents score. */
typedef struct {
    const char *name;
    double count, score, low, high;
} GroupScore;

typedef struct {
    const char *reference; /* the population's name */
    FeatureList features;
    double bandwidth, alpha, centre;
    size_t count;
    double *points;          /* [count][features]: the reference's respondents, encoded */
    double *weights;         /* [count], or NULL for equal ones */
    LIST(GroupScore) groups; /* the reference first */
} ValuesFit;

double values_score(const ValuesFit *fit, double log_density);
/* Adds the fit to the body of a record. */
void values_fit_write(Arena *arena, const ValuesFit *fit, cJSON *body);
/* The fit borrows its strings from the body, which need not be trusted. */
bool values_fit_read(Arena *arena, const cJSON *body, ValuesFit *fit, Error *error);
