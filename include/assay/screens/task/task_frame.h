/* What every task screen has: the header, saving, skip, flag, note, undo, moving between items, the filter,
 * the guideline and the finished state. A task type adds a TaskScreen and a row in task_screens. */
#pragma once

#include "assay/study/work/work.h"
#include "assay/ui/app.h"

typedef struct TaskScreen TaskScreen;
struct FindScope;

/* The first member of each screen's state, so that one pointer serves the frame's actions and its own. */
typedef struct TaskFrame {
    Work *work; /* replaced when the filter changes */

    /* The frame's own. */
    const TaskScreen *screen;
    ViewType view;
    Arena arena;
    Uid shown_item;
    struct TaskFrame *outer; /* whose work this frame borrows, for one answer; or NULL */
    struct OwnWork *own;
    bool must_advance; /* once the screen above has closed */
    bool is_unsaved;
    Key failed_key; /* until the keys typed ahead of a failure have been dropped */
} TaskFrame;

typedef enum {
    TASK_NEW_ITEM,
    TASK_NEW_UNIT, /* of the same item; perhaps the same unit, answered or undone */
} TaskChange;

/* `event`, `steer`, `undo`, `release`, `configure` and `idle` may be NULL. */
struct TaskScreen {
    const char *type, *title;
    const char *unit_noun; /* "alignment", for counts */
    size_t state_size;     /* the state starts as zeroes */
    /* They come before the frame's. `available` defaults to task_frame_is_open, and should include it. */
    const Action *actions;
    /* Catches up with work_current. Keep no pointer into it: any save moves what it holds. */
    void (*changed)(void *state, TaskChange change);
    /* Neither is called in the finished state. */
    void (*draw)(void *state, Canvas *canvas, Rect area);
    bool (*event)(void *state, const Event *event);
    /* In place of `event`, for a screen whose events move between items. */
    bool (*steer)(App *app, void *state, const Event *event);
    /* Takes back a step that is not saved yet, and names it; NULL if there is none. */
    const char *(*undo)(void *state);
    void (*release)(void *state);
    /* The keys in task_screen_options that it takes, with spaces between, and what reads them before the
     * first item. */
    const char *options;
    bool (*configure)(void *state, const Options *options, Error *error);
    /* As a view's; not called in the finished state. */
    void (*idle)(App *app, void *state);
    /* An answer on the unit in hand, in the screen's own terms; NULL stands for task_describe. */
    const char *(*describe)(void *state, Arena *arena, const Verdict *verdict);
    /* Lists the texts on the screen, as find_in_texts asks; NULL if there is nothing to find in. */
    void (*texts)(void *state, struct FindScope *scope);
};

/* What every task screen has after its own. */
extern const Action task_frame_actions[];
extern const ViewType own_table_view;

extern const TaskScreen align_screen, mark_screen, rank_screen;
extern const TaskScreen label_screen, culture_screen, claims_screen;
/* For work that adjudicates, whatever its type. */
extern const TaskScreen adjudicate_screen;
/* NULL if the type has none. */
const TaskScreen *task_screen_find(const char *type);

/* Pushes the screen, which owns the work from here on. Fails on a bad option, and closes the work. */
bool task_frame_push(App *app, const TaskScreen *screen, Work *work, Error *error);
/* Pushes the screen on the outer frame's unit. After an answer or a skip it closes, and the outer moves on.
 */
bool task_frame_push_inner(App *app, const TaskScreen *screen, TaskFrame *outer, Error *error);
/* False in the finished state. */
bool task_frame_is_open(const void *state);
const WorkUnit *task_frame_unit(const TaskFrame *frame);
void task_frame_select(TaskFrame *frame, size_t unit);
/* To the next (1) or previous (-1) unit, judged or not, and past the item's ends to its neighbours. */
void task_frame_step(App *app, TaskFrame *frame, int direction);
/* Saves as work_answer does and moves on, in practice after the feedback. On failure it stays, says so, and
 * is false. */
bool task_frame_answer(App *app, TaskFrame *frame, const Verdict *answer, const StringList *visible);
/* Saves as work_draft does and stays. Fails likewise. */
bool task_frame_draft(App *app, TaskFrame *frame, const Verdict *draft);
/* Saves as work_set_field does and stays. Fails likewise. */
bool task_frame_set_field(App *app, TaskFrame *frame, const IntList *numbers, VerdictText field,
                          const char *value);
/* As after an answer. */
void task_frame_move_on(App *app, TaskFrame *frame);
/* To that place in the queue. */
void task_frame_jump(App *app, TaskFrame *frame, size_t number);
/* One line with what the person has said about the unit in hand: answer, flag and note. */
void task_frame_draw_mine(TaskFrame *frame, Canvas *canvas, Rect line);
