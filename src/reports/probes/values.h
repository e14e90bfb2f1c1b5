/* What the `values` report gathers from the items before it makes either of its tables. */
#pragma once

#include "assay/base/map.h"
#include "assay/probes/answers/values.h"
#include "reports/report.h"

/* One question in one language, as one model answered it. */
typedef struct {
    int64_t row;
    const char *title;
    LIST(double) options; /* their codes */
    StringList labels;    /* likewise their texts */
    LIST(double) given;   /* the codes of the replies that fit one */
    Map given_places;     /* in `given`, by sitting */
    size_t reply_count;
} AnsweredQuestion;

/* One model in one language. A sitting is its answers with one `part`. */
typedef struct {
    const char *rater, *lang;
    AnsweredQuestion *asked; /* for each of the fit's variables; the row is 0 where it was not asked */
    StringList sittings;
    Map sitting_numbers;
    LIST(double) scores; /* of the sittings that count */
} ModelAnswers;

typedef struct {
    ValuesFit fit;
    double *means;        /* of each feature in the reference */
    StringList variables; /* the fit's, each once */
    Map variable_numbers;
    size_t *variable_of; /* for each feature */
    LIST(ModelAnswers) interviews;
} ValuesAnswers;

/* How far a model's answers to one question lie from the reference's, on the feature where that is most. */
typedef struct {
    const char *feature, *title;
    IntList rows;
    double count, model, reference;
} QuestionGap;
typedef LIST(QuestionGap) QuestionGaps;

/* The widest first. A NULL language means all. */
QuestionGaps values_gaps(Arena *arena, const ValuesAnswers *gathered, const char *rater, const char *lang);
/* Sets every interview's scores. */
bool values_score_sittings(ReportRun *run, ValuesAnswers *gathered, Error *error);
