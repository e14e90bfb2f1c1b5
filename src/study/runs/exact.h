/* Exact calls on single words, from a scorer that reads whole outputs more roughly. Each is stored as a
 * verdict of the scorer's run whose `part` is the word, beside the verdict on the whole output. */
#pragma once

#include "assay/study/plan/plan.h"

/* Whether the name, KIND or KIND:MODEL, is a scorer that gives exact calls. */
bool exact_is_offered(const char *name);
/* The stored exact call on the part from the same run as `whole`, or NULL. */
const Verdict *exact_find(const VerdictList *verdicts, const Verdict *whole, const char *part);
/* Points the plan's units for the named scorer at exact calls, and makes those that are missing. This loads
 * a model, so the name must be the user's own word. What is made before a failure is kept. */
bool exact_refine(Store *store, Plan *plan, const char *name, const Progress *progress, Error *error);
