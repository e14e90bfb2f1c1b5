/* A scorer's trails on a question, as text. */
#pragma once

#include "assay/tasks/ranking.h"
#include "assay/ui/pane.h"

/* All that the verdict's trails hold, answer by answer, and then each passage once. `showing` gives the
 * answers' order and numbers; NULL is the item's own. */
void trail_pane_set(Pane *pane, const Item *item, const Verdict *verdict, const Showing *showing);
/* The same, and gives the ranges that are not what was found: headings, labels and queries. */
RangeList trail_pane_set_parted(Pane *pane, Arena *arena, const Item *item, const Verdict *verdict,
                                const Showing *showing);
/* Gives the item, in place of its source, each passage that the verdict's trails found. */
void trail_pane_lend_passages(Arena *arena, Item *item, const Verdict *verdict);
