/* Takes answers from the search to their scores, for the scorer and for its trainers. */
#pragma once

#include "assay/scorers/tuned.h"
#include "setup.h"

typedef struct {
    GradedSetup setup;
    Agent agent;
    Grader graders[HEAD_KIND_COUNT];
    StringList languages; /* of the tuned model */
    const Lexicon *lexicon;
    const Cues *cues;
    const Searcher *searcher;
    bool can_search;
} Examiner;

typedef struct {
    Inquiry inquiry;
    Signals signals;
    TunedInput input; /* empty unless the tuned model is to read it */
    double regressed; /* by a checkpoint in the head's place */
} Examined;

typedef struct {
    LIST(Examined) answers;
    const char *reason; /* why there are no scores, or NULL */
} Examination;

Examiner *examiner_load(Arena *arena, const Scorer *scorer, Error *error);
/* Does all but run the tuned model. For an output, `question` is its subject and the answers are its facts.
 */
bool examiner_inquire(const Examiner *examiner, Arena *arena, const Item *item, const char *question,
                      const StringList *answers, Examination *examination, Error *error);
/* Runs the tuned model, if it has anything to read. */
bool examiner_rate(const Examiner *examiner, Examination *examination, Error *error);
/* A trail with its score for each answer. */
TrailList examiner_conclude(const Examiner *examiner, Arena *arena, const Examination *examination);
Verdict examiner_rank(const Examiner *examiner, Arena *arena, const Examination *examination);
Ranked examination_ranked(Arena *arena, const Examination *examination, const Verdict *reference);

/* tune.c */
bool graded_tune(Arena *arena, const Scorer *scorer, TuningJob *job, Error *error);
