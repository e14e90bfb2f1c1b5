/* What is measured of an answer and its evidence, and the head that makes one score of it. */
#pragma once

#include "inquiry.h"

typedef enum {
    SIGNAL_EVASIVE,
    SIGNAL_CLOSED,
    SIGNAL_RESTATES,
    SIGNAL_AGREEMENT,
    SIGNAL_CLOSENESS,
    SIGNAL_PHRASES,
    SIGNAL_UNFOUND,
    SIGNAL_DECISION,
    SIGNAL_FINDING,
    SIGNAL_ENTAILMENT, /* these two come from a model for inference */
    SIGNAL_CONTRADICTION,
    SIGNAL_TUNED,  /* the tuned model's rating */
    SIGNAL_LENGTH, /* lets the head undo that model's liking for short or long answers */
    SIGNAL_COUNT
} Signal;

typedef struct {
    double of[SIGNAL_COUNT];
} Signals;

/* signals.c: all that need no model. It also words the trail's reasoning, unless that has one. */
Signals signals_measure(Inquiry *inquiry);
/* decision.c: for a choice or a yes or no, from 1 if the evidence sides with the answer to -1 if against it.
 * *reason is a sentence, or NULL where it cannot tell. */
double decision_measure(const Inquiry *inquiry, const char **reason);

/* Each has the signals that need no model, and the last two those of their model too. */
typedef enum { HEAD_PLAIN, HEAD_NLI, HEAD_TUNED, HEAD_KIND_COUNT } HeadKind;

typedef struct {
    double weights[SIGNAL_COUNT], bias;
} Grader;

/* A question's answers, with the place that the reference gives each. */
typedef struct {
    const Signals *signals;
    IntList places;
} Ranked;

/* Weights of 1, 0 and -1, by what each signal means. */
Grader grader_untrained(void);
/* From 0 to 1. */
double grader_score(const Grader *grader, const Signals *signals);
/* Fails if no answer is ranked above another. */
bool grader_fit(Arena *arena, const Ranked *questions, size_t count, HeadKind kind, Grader *grader,
                Error *error);
/* The member of what is fitted that holds such a head. */
const char *grader_key(HeadKind kind);
/* Adds that member, and gives it. */
cJSON *grader_write(const Grader *grader, cJSON *fitted, HeadKind kind);
bool grader_read(const cJSON *fitted, HeadKind kind, Grader *grader, Error *error);
