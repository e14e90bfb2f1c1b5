/* For a front end that records answers far from the study. Both are about the unit in hand, and are valid for
 * as long as the Assignment. */
#pragma once

#include "assay/study/work/work.h"

/* The slot without an answer. Its fields are those that any answer would get, but for its times. */
Verdict work_blank(Work *work);
/* In practice, the right answer, stripped, whether or not the person has answered; or NULL. */
const Verdict *work_solution(Work *work);
