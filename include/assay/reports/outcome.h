/* Reads any verdict on an output, whether spans, claims, a label or a score, as faulty or clean. */
#pragma once

#include "assay/base/map.h"
#include "assay/base/options.h"
#include "assay/store/store.h"

typedef enum {
    OUTCOME_UNJUDGED,  /* no verdict, or none that counts */
    OUTCOME_UNDECIDED, /* an answer that cannot be read as either of the following */
    OUTCOME_CLEAN,
    OUTCOME_FAULTY
} OutcomeCall;

/* What a higher score is. */
typedef enum { HIGHER_UNKNOWN, HIGHER_BETTER, HIGHER_WORSE } HigherIs;

typedef struct {
    OutcomeCall call;
    const char *reason; /* if undecided, a static text that completes "left out 3 items ..." with a remedy */
    Score score;        /* in the rater's own scale */
    HigherIs higher_is;
    Score severity;  /* the score, negated where higher is better; absent if the direction is unknown */
    Score threshold; /* in the rater's own scale, if that made the call. A score equal to it is clean */
} Outcome;

/* Rows for the table of options of whatever opens a reader. */
/* clang-format off */
#define OUTCOME_OPTIONS \
    {"faulty", TAKES_TEXT("LABEL,..."), NULL, "the labels that mean a hallucination, where they are your own"}, \
    {"threshold", TAKES_NUMBER(-NO_LIMIT, NO_LIMIT), NULL, \
     "a score on its worse side is faulty; else the rater's own call, or 0.5 for bare scores from 0 to 1"}, \
    {"higher_is", TAKES_CHOICE("better|worse"), NULL, "what a higher score means, where the rater does not say"}
/* clang-format on */

typedef struct {
    Store *store;
    Arena *arena;
    StringList faulty_labels; /* the user's own */
    Score threshold;          /* the user's, which decides wherever there is a score */
    HigherIs higher_is;       /* the user's, for verdicts that do not say */
    bool overrules;           /* for the caller to set: `higher_is` holds even where they do */
    /* What it has met so far. */
    Map scales;
    StringList assumed, matched;
} OutcomeReader;

/* `options` may be NULL, and must have been checked against OUTCOME_OPTIONS. Borrows all three. */
OutcomeReader outcome_reader(Store *store, Arena *arena, const Options *options);
/* Takes NULL. Never guesses a direction, or the meaning of a label such as "yes" or "1". */
Outcome outcome_read(OutcomeReader *reader, Arena *scratch, const Verdict *verdict);
/* The same for a reference: the user's threshold is meant for the rater, and counts only as a last resort. */
Outcome outcome_read_reference(OutcomeReader *reader, Arena *scratch, const Verdict *verdict);
/* Sentences on what the reader assumed, and on labels of the user's that it never met. Show them. */
StringList outcome_notes(const OutcomeReader *reader);
/* Whether it is a label that the reader knows, such as "pass" or "hallucinated". */
bool outcome_knows_label(const char *label);
/* Whether it is one such as "unsure". */
bool outcome_is_unsure(const char *label);

/* Whether verdicts of that task type can have an outcome. */
bool outcome_fits_type(const char *type);
/* The task on which the rater judges outputs: `preferred` (or NULL) if it has answered that, else its spans,
 * claims or labels, in that order. NULL if there is none. */
const char *outcome_task_of(const RaterList *raters, const char *rater, const char *preferred);

static inline bool outcome_is_decided(Outcome outcome) {
    return outcome.call == OUTCOME_CLEAN || outcome.call == OUTCOME_FAULTY;
}
