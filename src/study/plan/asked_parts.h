/* Which of an item's parts are put to people. */
#pragma once

#include "assay/core/task.h"

/* The type's parts, without the words that claim nothing. A verdict on any of its parts stays valid, as in
 * the plans and packs that have such words. `reference` is as for list_parts. */
PartList asked_parts(Arena *arena, const TaskType *type, const Item *item, const Verdict *reference);
