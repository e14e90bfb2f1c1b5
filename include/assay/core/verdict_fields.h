/* Typed access to what a verdict keeps in `fields`, so that no screen knows a key.
 *
 * Ids hash the keys in order, and a setter puts its key last. It changes `fields` in place, and makes them in
 * the arena if there are none; so set only on a verdict of your own. */
#pragma once

#include "assay/core/verdict.h"

/* The fields that hold one string. */
typedef enum {
    VERDICT_LABEL,
    VERDICT_SENTIMENT,
    VERDICT_CORRECTION, /* of the item's text */
    VERDICT_ENGLISH,    /* a correction of its translation */
    VERDICT_TYPE,       /* of a graded word, or a correction of an entity's */
    VERDICT_REASON,
    VERDICT_PROBLEM,      /* why the item was set aside */
    VERDICT_CAVEAT,       /* why a scorer's answer has no grounds */
    VERDICT_EVIDENCE_BY,  /* whose trails were rated */
    VERDICT_EVIDENCE_HASH /* their trails_fingerprint */
} VerdictText;

/* NULL if it is absent or no string, and for a NULL verdict. */
const char *verdict_text(const Verdict *verdict, VerdictText field);
/* Copies the value. NULL removes the field. */
void verdict_set_text(Arena *arena, Verdict *verdict, VerdictText field, const char *value);

void verdict_set_grade(Arena *arena, Verdict *verdict, int grade);
/* As verdict_places gives them. */
void verdict_set_places(Arena *arena, Verdict *verdict, const IntList *places);
/* Whether the person left the answer that they verified as it was. */
void verdict_set_accepted(Arena *arena, Verdict *verdict, bool is_accepted);
/* The scorer whose places in the source were offered as evidence. */
void verdict_set_offered(Arena *arena, Verdict *verdict, const char *rater);

typedef LIST(double) CandidateScores;
/* In the item's order; empty unless the ranking is by scores. */
CandidateScores verdict_scores(Arena *arena, const Verdict *verdict);
/* Whether it records the order for verdict_shown. Takes NULL. */
bool verdict_has_shown(const Verdict *verdict);

/* Why a word that is in no span is right, such as "90 − 75 = 15"; or NULL. */
const char *word_reason(const Word *word);
