/* The steps of a merge that a study with removals or renames adds. Each does nothing in any other. */
#pragma once

#include "merge_state.h"

/* For a pack: gives its person their present name, or none if they were removed, which it then says. */
bool merge_amend_person(Merging *merging, bool *is_removed, Error *error);
/* For a pack or a shard: puts the item's verdicts under their present names, and leaves `given` without those
 * that the study knows. False if the item was removed, which it then counts. */
bool merge_amend_item(Merging *merging, Arena *arena, MergeItem *item);
/* A verdict that was taken from a pack, under the names that the pack had. */
Verdict merge_amend_written(Merging *merging, Arena *arena, const MergeItem *item, const Verdict *taken);
/* After a whole copy: applies its amendments, and says what they did. */
bool merge_amend_finish(Merging *merging, Error *error);
