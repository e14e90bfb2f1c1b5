/* Adding entities and contexts while working on a `culture` task. A person's additions end their queue. */
#pragma once

#include "assay/study/work/work.h"
#include "assay/tasks/additions.h"

/* False when adjudicating or verifying, and on a practice item. */
bool work_can_add(const Work *work);

/* One of the person's items for each language and culture that they work on. */
Headwords work_languages(const Work *work, Arena *arena);

/* Fails with an ERROR_INPUT, which tells no label, if the study has the tidy addition's text already: in its
 * language, culture and type, and whatever its case, width or normalisation. Likewise if its script is that
 * of another of the person's languages. */
bool work_check_new(Work *work, const Addition *addition, Error *error);

/* Each of these is one step for undo, and is on disk when it returns true. */

/* Tidies and checks it, and stays on the item in hand. */
bool work_add(Work *work, Addition addition, Error *error);
/* Withdraws the item in hand, which the person added, and goes to this one in its place. */
bool work_replace_addition(Work *work, Addition addition, Error *error);
bool work_withdraw_addition(Work *work, Error *error);
