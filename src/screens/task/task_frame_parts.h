/* What the task frame's own files share. */
#pragma once

#include "assay/screens/task/task_frame.h"
#include "assay/study/work/own_answers.h"

#define OWN_ANSWERS_KEYS "% Ctrl-O"

/* A frame's dealings with the person's earlier answers. */
typedef struct OwnWork {
    bool is_away; /* at the table, or at one of its answers */
    WorkPlace place;
    Uid left_verdict; /* what the unit at that place held then */
    size_t tab;
    size_t last_changed; /* the item's number + 1, until the person works on; or 0 */

    Arena arena;
    OwnAnswers loose_ends; /* in the finished state: the skipped and the flagged */
    const char *failure;   /* why they could not be listed, or NULL */
    size_t visited;        /* how many of them have been opened, while they are gone through; else 0 */
} OwnWork;

/* own_table.c */
void own_table_open(App *app, void *state);

/* task_visit.c. Practice has no marks that count. */
bool own_is_marked(const OwnAnswer *own, unsigned marks);
int64_t own_count(const OwnAnswers *answers, unsigned marks);
/* Notes the place to return to. Call it before task_visit, which closes the views above the frame. */
void task_visit_leave(TaskFrame *frame);
bool task_visit(App *app, TaskFrame *frame, const OwnAnswer *own);
/* Once the views above have closed. True if the frame's screen must catch up. */
bool task_visit_return(App *app, TaskFrame *frame);
bool task_is_visit(const TaskFrame *frame);
void task_draw_visit(const TaskFrame *frame, Canvas *canvas, Rect line);
void task_find_loose_ends(TaskFrame *frame);
bool task_has_loose_ends(const void *state);
void task_start_round(App *app, void *state);
bool task_is_in_round(const void *state);
int task_loose_end_rows(const TaskFrame *frame);
void task_draw_loose_ends(const TaskFrame *frame, Canvas *canvas, Rect place);

/* task_frame_draw.c */
void task_frame_draw(App *app, void *state, Canvas *canvas, Rect area);
void task_frame_draw_header(App *app, const TaskFrame *frame, Canvas *canvas);
void task_frame_show_guideline(App *app, void *state);

/* task_practice.c: pushes the feedback on the unit in hand, which has a solution. */
void task_practice_push(App *app, TaskFrame *frame);

/* task_page.c: an action, and whether it is available. */
void task_page_write(App *app, void *state);
bool task_page_is_possible(const void *state);
