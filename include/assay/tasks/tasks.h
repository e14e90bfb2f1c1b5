/* The table of task types, and what is done the same way for all of them. */
#pragma once

#include "assay/core/task.h"

/* Ended by NULL. */
extern const TaskType *const task_types[];
extern const TaskType task_spans, task_align, task_rank, task_culture, task_claims, task_label, task_probe;

/* NULL if there is none of that name. */
const TaskType *task_type_find(const char *name);
/* The same, with an error of that kind which suggests the nearest name. */
const TaskType *task_type_require(const char *name, ErrorKind kind, Error *error);

/* Whether there is a type of that name, and its answers have that shape. */
bool task_type_has_shape(const char *name, AnswerShape shape);

/* What the type can be asked of, for a message: "items of the kind entity or context". */
const char *task_name_kinds(Arena *arena, const TaskType *type);

/* Every check that a verdict must pass before it is stored. The item needs its source. ERROR_INPUT. */
bool task_validate(const Verdict *verdict, const Item *item, Error *error);
/* verdict_value, or else what a type of SHAPE_LABEL has under a key of its own. */
const char *task_value(Arena *arena, const Verdict *verdict);
/* The verdict in a few words, whatever its type and status. */
const char *task_describe(Arena *arena, const Verdict *verdict);
/* Removes from the item what a task's screen must not show, given plan_shown_meta. */
void task_blind(Arena *arena, const char *shown_meta, Item *item);
/* The verdict's uid, status and answer alone, with "" as its rater: nothing of who gave it, or how. */
Verdict task_strip(Arena *arena, const TaskType *type, const Verdict *verdict);
