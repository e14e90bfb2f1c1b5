/* A hidden repeat does not count, so a correction of it must reach the item's first turn. */
#pragma once

#include "assay/core/verdict.h"

/* Whether `given` corrects a hidden repeat, and if so what the first turn becomes, without a uid. `history`
 * is the person's on the item and task, before `given`. */
bool repeat_carry(Arena *arena, const VerdictList *history, const Verdict *given, Verdict *carried);
