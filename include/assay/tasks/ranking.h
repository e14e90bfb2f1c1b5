/* Ranking a question's candidates by hand: the order that they are shown in, a ranking as it is put together,
 * the words where they differ, and a rater's reasons in the numbers shown. All indexes count from 0. */
#pragma once

#include "assay/core/verdict.h"

/* Each candidate has a digit for its key. */
enum { RANKING_LEAST = 2, RANKING_MOST = 9 };

/* Which of the item's candidates stands at each position on the screen. */
typedef struct {
    int count;
    int candidate[RANKING_MOST];
} Showing;

/* The order for a person's item number `turn`. With three candidates, each block of six turns has each
 * permutation once; with any other count from 1 to RANKING_MOST, each block of `count` turns has each
 * candidate in each position once. */
Showing showing_balanced(int count, uint64_t turn, uint64_t person_seed);
/* Reads a verdict's "shown"; it may be NULL. False, with *showing untouched, unless it is an order of `count`
 * candidates. */
bool showing_read(const Verdict *verdict, int count, Showing *showing);
/* The text with each "Answer 2" or "answers 1 and 3" in the numbers shown. */
const char *showing_renumber(Arena *arena, const Showing *showing, const char *text);

/* A ranking of the positions on the screen. Copy it freely. */
typedef struct {
    int count, chosen;
    int order[RANKING_MOST];    /* best first; those not yet chosen follow, as shown */
    bool is_tied[RANKING_MOST]; /* with the one before it in `order`; at `chosen`, the next choice will be */
} Ranking;

/* With nothing chosen. */
Ranking ranking_start(int count);
/* Nothing is chosen in it if the verdict, which may be NULL, does not rank that many candidates. */
Ranking ranking_of_verdict(const Showing *showing, const Verdict *verdict);
/* Gives it the next place. False if it has been chosen already. */
bool ranking_choose(Ranking *ranking, int position);
/* Ties the next choice with the previous, or takes that back. False before the first and after the last. */
bool ranking_toggle_tie(Ranking *ranking);
/* Completes the ranking as it stands, and moves one candidate a step up (-1) or down (1): out of its tie, or
 * else past its neighbours. */
void ranking_move(Ranking *ranking, int position, int direction);
/* All are chosen, or all but the last, whose place follows. */
bool ranking_is_complete(const Ranking *ranking);
/* 1 for the best and equal for ties ("1224"); 0 while it has no place. */
int ranking_place(const Ranking *ranking, int position);
/* Whether they give the same places. */
bool ranking_equal(const Ranking *a, const Ranking *b);
/* "2 > 1 = 3" in the numbers shown, or as far as it goes: "2 > …". Empty if nothing is chosen. */
const char *ranking_describe(Arena *arena, const Ranking *ranking);
/* A complete ranking as an answer: "ranks", in the candidates' own order, and "shown". */
Verdict ranking_write(Arena *arena, const Ranking *ranking, const Showing *showing);

/* Concordant minus discordant pairs, over all pairs, for the places of two candidates or more. */
double places_tau(const IntList *own, const IntList *wanted);

/* For each candidate, in the item's order, the words that some other candidate lacks. The question's own
 * words and stop words are left out, unless the candidate is one word or much like the others. */
RangeList *ranking_differences(Arena *arena, const Item *item);
