/* How a team went about one task, and the tests that point out careless work in it. */
#pragma once

#include "assay/base/map.h"
#include "assay/core/plan.h"

enum { KEY_NONE = 0 /* an answer that no single key gives, such as a marked span */ };

typedef enum { SIGN_SAME_KEY, SIGN_TOO_QUICK, SIGN_POOR_ON_CHECKS, SIGN_FAR, SIGN_COUNT } Sign;

/* A colleague's answer to the same unit. */
typedef struct {
    size_t person;
    size_t key; /* that would have given it on this person's screen */
    bool agrees;
} Witness;

typedef struct {
    size_t key;
    ItemKind kind;
    size_t team, stratum; /* items of one language and kind; and of one set too */
    int64_t row, place;   /* the second is in the plan, or else in the study */
    const char *time;     /* or "" */
    double seconds;       /* or NAN */
    double luck;          /* the probability that a guess agrees; NAN where the number of labels decides */
    bool is_planned, is_checked, is_right;
    LIST(Witness) witnesses;
} Deed;

typedef struct {
    const char *name;
    LIST(Deed) deeds;                 /* after conduct_judge, in the order that they were done */
    const char *evidence[SIGN_COUNT]; /* completes "NAME ...", or NULL */
    bool is_constant; /* whether or not that is careless, their keys tell nothing of an item */
} Annotator;

/* {0} with an arena and a type is empty. */
typedef struct {
    Arena *arena;
    const TaskType *type;
    bool has_checks; /* else answers are checked against the reference wherever it has one */
    LIST(Annotator) annotators;
    StringList keys;   /* [key - 1]: completes "answered ..." */
    IntList key_kinds; /* [key - 1]: a bit for each kind of item on which anyone gave it */
    Map annotator_numbers, key_numbers, team_numbers, stratum_numbers;
} Conduct;

/* A person's answer, which verdict_counts. */
typedef struct {
    const Verdict *verdict, *right; /* the second is NULL unless it is checked */
    int64_t place;
    bool is_planned;
} ConductAnswer;
typedef LIST(ConductAnswer) ConductAnswers;

/* The type's distance, but for `culture` between the labels alone, as in the report `agreement`. */
double conduct_distance(const TaskType *type, Arena *scratch, const Verdict *a, const Verdict *b);
/* Takes everyone's answers on one item. */
void conduct_add(Conduct *conduct, Arena *scratch, const Item *item, const ConductAnswers *answers);
/* Fills in the evidence. */
void conduct_judge(Conduct *conduct);

/* --- The tests --- */

typedef struct {
    double log_p; /* 0 where there is nothing to say */
    const char *evidence;
} Suspicion;

static inline bool annotator_is_named(const Annotator *annotator) {
    return annotator->evidence[SIGN_SAME_KEY] || annotator->evidence[SIGN_FAR];
}

/* Each compares one person with the others who are not named. The evidence is in the scratch arena. */
Suspicion conduct_test_keys(const Conduct *conduct, Arena *scratch, size_t person);
Suspicion conduct_test_pace(const Conduct *conduct, Arena *scratch, size_t person);
Suspicion conduct_test_checks(const Conduct *conduct, Arena *scratch, size_t person);
Suspicion conduct_test_distance(const Conduct *conduct, Arena *scratch, size_t person);
/* The key that the person pressed most on that kind of item, or KEY_NONE, and how often. */
size_t conduct_usual_key(const Conduct *conduct, Arena *scratch, const Annotator *annotator, ItemKind kind,
                         size_t *count);
