/* What work_add.c and the other work*.c files ask of each other. */
#pragma once

#include "work_state.h"

typedef struct {
    int64_t row;
    Verdict verdict;
} RowVerdict;

/* work_save.c: stamps the verdicts and appends them as one step for undo, inside a transaction or a batch. */
bool work_append_step(Work *work, Arena *arena, const RowVerdict *step, size_t count, Error *error);

/* On opening: puts the person's additions after what the plan gives them. */
bool work_queue_additions(Work *work, Error *error);
/* After a step on that row: drops withdrawn additions from the queue, and puts the row in if it is the
 * person's addition. It leaves the item in hand only if that was dropped. */
bool work_follow_additions(Work *work, int64_t row, Error *error);
