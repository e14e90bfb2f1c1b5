/* The table of task types. It has a file to itself so that a test can link a longer one in its place. */
#include "assay/tasks/tasks.h"

const TaskType *const task_types[] = {&task_spans,  &task_align, &task_rank,  &task_culture,
                                      &task_claims, &task_label, &task_probe, NULL};
