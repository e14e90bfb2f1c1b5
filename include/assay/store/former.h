/* The names that a task's plan once had, and the names that corrected them. */
#pragma once

#include "assay/store/store.h"

typedef struct {
    const char *name;
    /* Near names that joined after it and stayed longer, which are taken to be the same person's. */
    StringList corrections;
    bool has_just_left; /* the plan before the one in force had it */
} FormerName;
typedef LIST(FormerName) FormerNames;

/* Those that the plan in force lacks, from every version of it. */
bool former_list(Store *store, Arena *arena, const char *task, FormerNames *names, Error *error);
/* Whether the item's `verdicts` have an answer to the same unit under a correction of the verdict's rater. */
bool former_is_redone(const FormerNames *names, const Verdict *verdict, const VerdictList *verdicts);
/* Completes "NAME is no longer in the plan, and ..." with how the work under the name counts. */
const char *former_describe(Arena *arena, const FormerName *former);
