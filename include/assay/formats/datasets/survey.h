/* A survey as its publisher gives it: a table of respondents, a codebook, and groups of countries. */
#pragma once

#include "assay/base/options.h"
#include "assay/formats/io/source.h"

typedef LIST(double) CodeList;

typedef struct {
    const char *name; /* of its column, in any case */
    bool is_categorical;
    double low, high;    /* the range of its codes; NAN leaves that end to the answers */
    CodeList indicators; /* the categories that count; none means all that occur */
    CodeList missing;    /* codes for no answer, besides the negative ones */
    double *codes;       /* [respondents], NAN where missing; set by survey_read, and owned by its arena */
} Variable;
typedef LIST(Variable) VariableList;

typedef struct {
    const char *country, *group;
} CountryGroup;
typedef LIST(CountryGroup) CountryGroups;

typedef struct {
    VariableList variables;
    size_t count;         /* of respondents */
    StringList countries; /* in order of appearance */
    IntList country_of;   /* [count] */
    CodeList weights;     /* [count], or empty */
} Survey;

/* Whether it is a table with a column of countries and one of weights. */
bool survey_is_table(const Source *source, const Options *options);
/* A table with the columns `variable` and `type`, and perhaps `min`, `max` and `missing`. */
bool survey_read_codebook(Arena *arena, const char *path, const Progress *progress, VariableList *variables,
                          Error *error);
/* A table with the columns `group` and `country`. */
bool survey_read_groups(Arena *arena, const char *path, const Progress *progress, CountryGroups *members,
                        Error *error);
/* Reads the answers to survey->variables, where a name that ends in * stands for all columns that start so.
 * One without a column is dropped, with a warning. It heeds the options country, weight, weighted, missing
 * and encoding. */
bool survey_read(Arena *arena, const char *path, const Options *options, const Progress *progress,
                 Survey *survey, Error *error);

/* A name in the form in which its spellings are equal, whatever their case, width and punctuation. */
const char *survey_name_key(Arena *arena, const char *name);
/* The same for a country, whose ISO codes and English name are equal too. */
const char *survey_country_key(Arena *arena, const char *country);
