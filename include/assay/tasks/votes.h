/* A team's answers to a task with labels, and what MACE makes of them. */
#pragma once

#include "assay/base/map.h"
#include "assay/core/task.h"
#include "assay/stats/mace.h"

/* The rater that has each unit's likeliest label, with its probability as the score. */
#define RATER_LIKELIEST "likeliest"

typedef struct {
    int64_t row;
    Uid item, of;
    const char *part, *of_rater;
    cJSON *fields;      /* after votes_fit: the likeliest answer */
    double probability; /* likewise, of its label or grade */
} VotedUnit;

/* {0} with an arena and a type is empty. */
typedef struct {
    Arena *arena;
    const TaskType *type;
    LIST(VotedUnit) units;
    Map unit_numbers, person_numbers;
    struct Poll *polls;  /* one for each set of labels */
    uint64_t digest;     /* of all the votes, in any order */
    double *competences; /* after votes_fit: [person] */
} Votes;

bool votes_suit(const TaskType *type);
/* Adds a person's answer, which verdict_counts. Copies what it keeps. */
void votes_add(Votes *votes, const Item *item, const Verdict *verdict);
/* False, with nothing fitted, if no unit has two votes, or if the answers are too various to be labels. */
bool votes_fit(Votes *votes);
/* After votes_fit. NAN for someone with fewer than two colleagues: of two who differ, either may be right. */
double votes_competence(const Votes *votes, const char *person);
