/* Fits ValEU's score to a survey (docs/probes.md). */
#pragma once

#include "assay/base/options.h"
#include "assay/probes/answers/values.h"
#include "assay/store/store.h"

typedef struct {
    const char *survey_path;
    const char *fit_path; /* an unfinished search waits beside it, in FIT_PATH.search */
    Options options;
    uint64_t seed;
} ValuesRequest;

typedef struct {
    ValuesFit fit;
    size_t respondents, imputed;
    bool is_selected;
    size_t candidates;  /* the features before any selection */
    size_t generations; /* that the search took */
    double index;       /* Davies-Bouldin, of the fit's features; NAN if everyone is in the reference */
} ValuesSummary;

/* Besides format_file_options. */
extern const OptionSpec values_options[];

/* Writes the fit to its file, and makes it the study's. After Ctrl-C, the same request goes on with the
 * search and ends as it would have. The summary lives in the arena. */
bool values_train(Store *store, Arena *arena, const ValuesRequest *request, const Progress *progress,
                  ValuesSummary *summary, Error *error);
