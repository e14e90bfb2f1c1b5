/* A scorer's trails as a person at a blind task may read them, in the study or in a pack. */
#pragma once

#include "assay/core/verdict.h"

/* The current verdict with trails on a question: graded's, or else anyone's; or NULL. */
const Verdict *trails_find(Arena *arena, const VerdictList *verdicts);
/* Gives `to` the verdict's trails, with only their queries and what was found. */
void trails_lend(Arena *arena, const Verdict *verdict, Verdict *to);
