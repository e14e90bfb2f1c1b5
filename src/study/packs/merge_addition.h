/* The steps of merge_pack_item for an entity or a context that the pack's person added. */
#pragma once

#include "merge_state.h"

/* The task in which the file says that its person added the item, or NULL. */
const char *merge_find_adding(const Merging *merging, const MergeItem *item);
/* Checks the item against what the study gave the person in the task, and sets `is_addition`, and `ours`
 * (without a row) if the study lacks it. What is not admitted gets a warning. */
bool merge_addition_admit(Merging *merging, Arena *arena, const AskedTask *task, MergeItem *item,
                          Error *error);
/* Whether an admitted item may have that verdict of the person's, which no plan asked for. */
bool merge_addition_allows(const Merging *merging, Arena *arena, const AskedTask *task, const MergeItem *item,
                           const Verdict *verdict);
/* Once `taken` is chosen: counts the addition, and stores its item if need be. */
bool merge_addition_store(Merging *merging, MergeItem *item, Error *error);
