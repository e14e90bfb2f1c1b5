/* Whose verdicts a task such as `align` grades, and getting a built-in scorer to give its own. */
#pragma once

#include "assay/study/plan/plan.h"

/* The task whose verdicts are graded, and that the reference's strata come from. */
#define JUDGED_TASK "spans"

/* The raters with word-by-word detail, the reference apart; or else the built-in `lexical`. */
StringList judged_by_default(Arena *arena, const RaterList *raters, const char *ref);
/* Whether Assay can itself score the items that this rater lacks. `typed` has the names that the user has
 * just given, or is NULL. */
bool judged_can_score(const RaterList *raters, const char *name, const StringList *typed);
/* Has each of the named raters that can score the rows do so. */
bool judged_score(Store *store, const RaterList *raters, const StringList *names, const StringList *typed,
                  const IntList *rows, const Progress *progress, Error *error);
/* A unit for each part and each of the plan's judged raters that has a verdict among `verdicts`: on its
 * exact call for that part, if there is one. */
UnitList judged_units(Arena *arena, const Plan *plan, const PartList *parts, const VerdictList *verdicts);
/* Refuses a name that a person may not work under: the reference's, or a machine's. */
bool person_check(const RaterList *raters, const char *name, Error *error);
/* Fails if the name is new, and a person's but for its case or its spaces: their work would be split in two.
 */
bool person_check_spelling(const RaterList *raters, const char *name, Error *error);
/* The form in which two spellings of a name are equal. */
const char *person_fold(Arena *arena, const char *name);
