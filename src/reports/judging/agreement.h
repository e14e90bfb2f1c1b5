/* The parts of the `agreement` report: who is compared, on which scale, and on which units. */
#pragma once

#include "assay/base/map.h"
#include "assay/core/task.h"
#include "assay/stats/alpha.h"
#include "assay/text/segment.h"
#include "reports/report.h"

/* The facets of a spans task. Other tasks have only the first. */
typedef enum { ASPECT_MAIN, ASPECT_LABEL, ASPECT_EVIDENCE, ASPECT_COUNT } Aspect;

/* The values that a unit can take, numbered from 0 and in rising order where they have one. */
typedef struct {
    Level level;
    size_t count;
    double *places; /* of each value on the scale */
    Map values;     /* from a label to its value */
} RatingScale;

/* The level that was asked for, or else the plan's or the type's. */
bool scale_choose_level(const ReportRun *run, const Plan *plan, AnswerShape shape, RatingScale *scale,
                        Error *error);
/* Numbers the labels that were found. Fails if they cannot be put on a scale of that level. */
bool scale_settle(ReportRun *run, const Plan *plan, AnswerShape shape, const StringList *labels,
                  RatingScale *scale, Error *error);
const char *scale_level_name(Level level);

typedef struct {
    size_t rater; /* an index into the run's raters */
    const Verdict *verdict;
} RaterAnswer;
/* The answers that count to one question about an item, in the order of the raters. */
typedef LIST(RaterAnswer) UnitAnswers;
typedef LIST(UnitAnswers) UnitAnswersList;

typedef struct {
    AnswerShape shape;
    const Plan *plan;
    Map rater_numbers;
    size_t active_count; /* the raters with an answer that counts */
    Map people;          /* the task's raters who are sure to be people */
    StringList labels;   /* that those answers use */
    Map pair_numbers;    /* from two raters to their place in `pair_names`, for the pairs that get rows */
    StringList pair_names;
} AgreementSetup;

/* Settles the raters, and reads their verdicts once for the labels in use and the pairs that share work. */
bool survey_take(ReportRun *run, AgreementSetup *survey, Error *error);
/* In the scratch arena. */
UnitAnswersList survey_unit_answers(ReportRun *run, const AgreementSetup *survey, const VerdictList *verdicts,
                                    bool notes_omissions);
/* The name of the pair's rows, or NULL if it has none. */
const char *survey_pair_name(const AgreementSetup *survey, RaterAnswer first, RaterAnswer second);

/* `count` units alike, with a value from each of two or more raters, in the order of the answers. */
typedef struct {
    IntList values;
    size_t count;
} Rated;
typedef LIST(Rated) RatedList;

typedef struct {
    Arena *arena;
    const RatingScale *scale;
    const Item *item;
    SegmentList words, sentences; /* of the output and of the source, cut when first needed */
} UnitSource;

RatedList units_list(UnitSource *source, AnswerShape shape, Aspect aspect, const UnitAnswers *given);
