/* What every task screen has: the header, saving, skip, flag, note, undo, moving between items, the filter,
 * the guideline and the finished state. A task type adds a TaskScreen and a row in task_screens. */
#pragma once

#include "assay/study/work.h"
#include "assay/ui/app.h"

typedef struct TaskScreen TaskScreen;

/* The first member of each screen's state, so that one pointer serves the frame's actions and its own. */
typedef struct {
    Work *work; /* replaced when the filter changes */

    /* The frame's own. */
    const TaskScreen *screen;
    ViewType view;
    Arena arena;
    Uid shown_item;
    bool is_unsaved;
    Key failed_key; /* until the keys typed ahead of a failure have been dropped */
} TaskFrame;

typedef enum {
    TASK_NEW_ITEM,
    TASK_NEW_UNIT, /* of the same item; perhaps the same unit, answered or undone */
} TaskChange;

/* `event`, `undo` and `release` may be NULL. */
struct TaskScreen {
    const char *type, *title;
    const char *unit_noun; /* "alignment", for counts */
    size_t state_size;     /* the state starts as zeroes */
    /* They come before the frame's. Those that answer need task_frame_is_open in their `available`. */
    const Action *actions;
    /* Catches up with work_current. Keep no pointer into it: any save moves what it holds. */
    void (*changed)(void *state, TaskChange change);
    /* Neither is called in the finished state. */
    void (*draw)(void *state, Canvas *canvas, Rect area);
    bool (*event)(void *state, const Event *event);
    /* Takes back a step that is not saved yet, and names it; NULL if there is none. */
    const char *(*undo)(void *state);
    void (*release)(void *state);
};

/* Ended by NULL. */
extern const TaskScreen *const task_screens[];
extern const TaskScreen align_screen;
/* Ended by {0}. */
extern const Action task_frame_actions[];

/* Pushes the screen, which owns the work from here on. */
void task_frame_push(App *app, const TaskScreen *screen, Work *work);
/* False in the finished state. */
bool task_frame_is_open(const void *state);
const WorkUnit *task_frame_unit(const TaskFrame *frame);
void task_frame_select(TaskFrame *frame, size_t unit);
/* To the next (1) or previous (-1) unit, judged or not, and past the item's ends to its neighbours. */
void task_frame_step(App *app, TaskFrame *frame, int direction);
/* Saves as work_answer does and moves on. On failure it stays, says so, and is false. */
bool task_frame_answer(App *app, TaskFrame *frame, const Verdict *answer, const StringList *visible);
/* One line with what the person has said about the unit in hand: answer, flag and note. */
void task_frame_draw_mine(const TaskFrame *frame, Canvas *canvas, Rect line);
