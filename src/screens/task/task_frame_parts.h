/* What the task frame's own files share. */
#pragma once

#include "assay/screens/task/task_frame.h"

/* task_frame_draw.c */
void task_frame_draw(App *app, void *state, Canvas *canvas, Rect area);
void task_frame_draw_header(App *app, const TaskFrame *frame, Canvas *canvas);
void task_frame_show_guideline(App *app, void *state);

/* task_practice.c: pushes the feedback on the unit in hand, which has a solution. */
void task_practice_push(App *app, TaskFrame *frame);
