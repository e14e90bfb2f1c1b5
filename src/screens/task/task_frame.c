/* The frame around every task's screen: its common keys, moving on, and what happens when a save fails. */
#include "task_frame_parts.h"

#include "assay/base/strings.h"
#include "assay/screens/workbench.h"
#include "assay/store/file/safety.h"
#include "assay/ui/find/find.h"
#include "assay/ui/popup.h"

#include <stdlib.h>

static const double SCORER_POLL_SECONDS = 0.02;

bool task_frame_is_open(const void *state) {
    return !work_current(((const TaskFrame *)state)->work)->is_finished;
}

static bool is_finished(const void *state) {
    return !task_frame_is_open(state);
}

static bool can_leave_item(const void *state) {
    return !((const TaskFrame *)state)->outer;
}

const WorkUnit *task_frame_unit(const TaskFrame *frame) {
    const Assignment *current = work_current(frame->work);
    return &current->units.items[current->unit];
}

static void catch_up(TaskFrame *frame) {
    const Assignment *current = work_current(frame->work);
    /* The seed tells a hidden repeat from the item's first turn. */
    const Uid item = uid_add_integer(current->item.uid, (int64_t)current->seed);
    const bool is_new = !uid_equal(item, frame->shown_item);
    frame->shown_item = item;
    frame->screen->changed(frame, is_new ? TASK_NEW_ITEM : TASK_NEW_UNIT);
    if (current->is_finished)
        task_find_loose_ends(frame);
}

void task_frame_select(TaskFrame *frame, size_t unit) {
    work_select_unit(frame->work, unit);
    catch_up(frame);
}

static bool check_saved(App *app, TaskFrame *frame, bool ok, const Error *error) {
    frame->is_unsaved = !ok;
    if (ok)
        return true;
    Error shown;
    error_format(&shown, error->kind, "NOT saved: %s%s", error->message,
                 store_is_lost(app_workbench(app)->store) ? "" : ". Press the same key to try again.");
    app_error(app, &shown);
    frame->failed_key = app_key(app);
    return false;
}

static void advance(App *app, TaskFrame *frame) {
    Error error;
    frame->own->last_changed = 0;
    if (!work_advance(frame->work, &error))
        app_error(app, &error);
    catch_up(frame);
}

void task_frame_move_on(App *app, TaskFrame *frame) {
    if (frame->outer) {
        frame->outer->must_advance = true;
        app_pop(app);
    } else if (task_frame_unit(frame)->solution) {
        frame->must_advance = true;
        task_practice_push(app, frame);
    } else {
        advance(app, frame);
    }
}

static void resume(App *app, void *state) {
    TaskFrame *frame = state;
    if (frame->own->is_away) {
        if (task_visit_return(app, frame))
            catch_up(frame);
        return;
    }
    if (frame->outer && frame->must_advance) {
        task_frame_move_on(app, frame);
        return;
    }
    const bool was_practice = work_current(frame->work)->is_practice;
    if (frame->must_advance)
        advance(app, frame);
    else
        catch_up(frame);
    frame->must_advance = false;
    if (was_practice && !work_current(frame->work)->is_practice)
        app_notice(app, "Practice is over: from here on your answers count");
}

bool task_frame_answer(App *app, TaskFrame *frame, const Verdict *answer, const StringList *visible) {
    Error error;
    if (!check_saved(app, frame, work_answer(frame->work, answer, visible, &error), &error))
        return false;
    task_frame_move_on(app, frame);
    return true;
}

bool task_frame_draft(App *app, TaskFrame *frame, const Verdict *draft) {
    Error error;
    return check_saved(app, frame, work_draft(frame->work, draft, &error), &error);
}

bool task_frame_set_field(App *app, TaskFrame *frame, const IntList *numbers, VerdictText field,
                          const char *value) {
    Error error;
    return check_saved(app, frame, work_set_field(frame->work, numbers, field, value, &error), &error);
}

void task_frame_jump(App *app, TaskFrame *frame, size_t number) {
    Error error;
    if (!work_jump(frame->work, number, &error))
        app_error(app, &error);
    catch_up(frame);
}

static void skip(App *app, void *state) {
    TaskFrame *frame = state;
    Error error;
    if (check_saved(app, frame, work_skip(frame->work, &error), &error))
        task_frame_move_on(app, frame);
}

static void toggle_flag(App *app, void *state) {
    TaskFrame *frame = state;
    Error error;
    check_saved(app, frame, work_toggle_flag(frame->work, &error), &error);
}

static bool accept_note(App *app, void *context, const char *text, Error *error) {
    (void)app;
    TaskFrame *frame = context;
    frame->is_unsaved = !work_note(frame->work, text, error);
    return !frame->is_unsaved || error_prefix(error, "NOT saved");
}

static void ask_note(App *app, void *state) {
    const Verdict *mine = task_frame_unit(state)->mine;
    popup_prompt(app, &(LinePrompt){.title = "Note",
                                    .text = mine ? mine->note : NULL,
                                    .hint = "Enter saves the note; an empty one removes it",
                                    .accept = accept_note,
                                    .context = state});
}

static void undo(App *app, void *state) {
    TaskFrame *frame = state;
    const size_t number = work_current(frame->work)->number, unit = work_current(frame->work)->unit;
    const char *step = frame->screen->undo ? frame->screen->undo(frame) : NULL;
    if (!step) {
        Error error;
        bool undone = false;
        const bool ok = work_undo(frame->work, &undone, &error);
        catch_up(frame);
        /* An undo that is on disk must not be tried again, whatever failed after it. */
        if (!check_saved(app, frame, ok || undone, &error))
            return;
        if (!ok) {
            app_error(app, &error);
            return;
        }
        step = undone ? work_undone_step(frame->work) : NULL;
    }
    /* An inner frame is for one unit, and the step may have been on another. */
    if (frame->outer &&
        (work_current(frame->work)->number != number || work_current(frame->work)->unit != unit))
        app_pop(app);
    if (step)
        app_notice(app, "Undone: %s", step);
    else
        app_warn(app, "Nothing to undo");
}

static bool move(App *app, TaskFrame *frame, int direction) {
    Error error;
    bool moved = false;
    if (!work_move(frame->work, direction, &moved, &error))
        app_error(app, &error);
    else if (!moved)
        app_notice(app, "This is the %s item", direction > 0 ? "last" : "first");
    return moved;
}

static void review(App *app, void *state) {
    (void)app;
    TaskFrame *frame = state;
    task_frame_select(frame, work_current(frame->work)->unit);
}

static void move_item(App *app, void *state) {
    if (is_finished(state))
        review(app, state);
    else if (move(app, state, app_argument(app)))
        catch_up(state);
}

void task_frame_step(App *app, TaskFrame *frame, int direction) {
    const Assignment *current = work_current(frame->work);
    const size_t unit = current->unit + (size_t)direction;
    if (frame->outer)
        app_notice(app, "Answer this one, or go back with Esc");
    else if (unit < current->units.count)
        task_frame_select(frame, unit);
    else if (move(app, frame, direction))
        task_frame_select(frame, direction > 0 ? 0 : SIZE_MAX);
}

static bool accept_filter(App *app, void *context, const char *text, Error *error) {
    TaskFrame *frame = context;
    WorkRequest request = *work_request(frame->work);
    request.where = text;
    Work *work = work_open(app_workbench(app)->store, &request, error);
    if (!work)
        return false;
    work_close(frame->work);
    frame->work = work;
    /* A filter such as is:flagged asks to see what was judged already. */
    if (work_request(work)->where)
        work_select_unit(work, work_current(work)->unit);
    catch_up(frame);
    return true;
}

static void ask_filter(App *app, void *state) {
    const TaskFrame *frame = state;
    popup_prompt(app, &(LinePrompt){.title = "Filter",
                                    .text = work_request(frame->work)->where,
                                    .hint = "words, \"a phrase\", is:todo, is:skipped, is:flagged",
                                    .history = "task filter",
                                    .accept = accept_filter,
                                    .context = state});
}

static bool has_texts(const void *state) {
    return task_frame_is_open(state) && ((const TaskFrame *)state)->screen->texts;
}

static void find(App *app, void *state) {
    find_in_texts(app, ((TaskFrame *)state)->screen->texts, state);
}

static void next_citation(App *app, void *state) {
    FindScope scope = {.arena = app_scratch(app), .context = state};
    ((TaskFrame *)state)->screen->texts(state, &scope);
    if (!(scope.next_citation ? scope.next_citation(scope.context)
                              : scope.item && item_panes_next_citation(scope.item)))
        app_notice(app, "This output cites nothing");
}

static void pass_over(App *app, void *state) {
    task_frame_move_on(app, state);
}

const Action task_frame_actions[] = {
    {"loose-ends", "Tab", "skipped, flagged", "On the last screen: go through what you skipped or flagged",
     .run = task_start_round, .available = task_has_loose_ends},
    {"pass-over", "n >", "leave as is", "Going through those: leave this one as it is", .run = pass_over,
     .available = task_is_in_round},
    {"review", "Enter Left", "look back", "Look through your answers", .run = review,
     .available = is_finished},
    {"undo", "u F9", "undo", "Take back your last step, from an earlier session too", .run = undo},
    {"skip", "s F5", "skip", "Skip this one, and move on", .run = skip, .available = task_frame_is_open},
    {"own-answers", OWN_ANSWERS_KEYS, "answers", "List your answers, to change one", .run = own_table_open,
     .available = can_leave_item},
    {"guideline", "i F2", "guide", "Read the guideline", .run = task_frame_show_guideline},
    {FIND_KEYS, .run = find, .available = has_texts},
    {CITATION_KEYS, .run = next_citation, .available = has_texts},
    {"flag", "! F8", "flag", "Flag this one, or remove the flag", .run = toggle_flag,
     .available = task_frame_is_open},
    {"note", "m # F7", "note", "Write a note on this one", .run = ask_note, .available = task_frame_is_open},
    {"next", "n >", "item", "Go to the next item", .run = move_item, .available = can_leave_item,
     .argument = 1, .cap = "n p"},
    {"previous", "p <", NULL, "Go to the previous item", .run = move_item, .available = can_leave_item,
     .argument = -1},
    {"filter", "/", "filter", "Work on the items that match a filter", .run = ask_filter,
     .available = can_leave_item},
    {"browser-pack", "W @", NULL, "Write this task as a page, to do it in a web browser",
     .run = task_page_write, .available = task_page_is_possible},
    {0},
};

static bool handle(App *app, void *state, const Event *event) {
    TaskFrame *frame = state;
    /* Answers typed ahead of a failed save were meant for later units. */
    if (frame->failed_key && event->kind == EVENT_KEY && event->key != frame->failed_key) {
        app_warn(app, "NOT saved, so the keys typed after it were dropped. Give this answer again.");
        return true;
    }
    if (task_frame_is_open(frame) && frame->screen->steer)
        return frame->screen->steer(app, frame, event);
    return task_frame_is_open(frame) && frame->screen->event && frame->screen->event(frame, event);
}

static bool idle(App *app, void *state) {
    TaskFrame *frame = state;
    Error error;
    frame->failed_key = 0;
    if (frame->screen->idle && task_frame_is_open(frame))
        frame->screen->idle(app, frame);
    bool is_scoring = false;
    if (!work_score_more(frame->work, &is_scoring, &error))
        app_error(app, &error);
    if (is_scoring)
        app_wake(app, SCORER_POLL_SECONDS);
    if (work_tally(frame->work).is_counted)
        return false;
    if (work_count_more(frame->work, &error))
        return true;
    app_error(app, &error);
    return false;
}

static void release(App *app, void *state) {
    (void)app;
    TaskFrame *frame = state;
    if (frame->screen->release)
        frame->screen->release(frame);
    if (!frame->outer)
        work_close(frame->work);
    arena_free(&frame->own->arena);
    arena_free(&frame->arena);
    free(frame);
}

static const Action *join_actions(Arena *arena, const Action *own) {
    LIST(Action) all = {0};
    for (; own->name; own++) {
        Action action = *own;
        action.available = action.available ? action.available : task_frame_is_open;
        LIST_PUSH(arena, &all, action);
    }
    for (size_t i = 0; i < COUNT_OF(task_frame_actions); i++)
        LIST_PUSH(arena, &all, task_frame_actions[i]);
    return all.items;
}

static bool push(App *app, const TaskScreen *screen, Work *work, TaskFrame *outer, Error *error) {
    TaskFrame *frame = memory_new(1, screen->state_size);
    frame->work = work;
    frame->outer = outer;
    frame->own = ARENA_NEW(&frame->arena, OwnWork, 1);
    frame->screen = screen;
    frame->view = (ViewType){
        screen->title,   join_actions(&frame->arena, screen->actions), task_frame_draw, handle, idle, resume,
        .close = release};
    const Options *options = app_workbench(app)->options;
    if (!options_check(options_only(&frame->arena, task_screen_options, screen->options), options, error) ||
        (screen->configure && !screen->configure(frame, options, error))) {
        release(app, frame);
        return false;
    }
    catch_up(frame);
    app_push(app, &frame->view, frame);
    return true;
}

bool task_frame_push(App *app, const TaskScreen *screen, Work *work, Error *error) {
    return push(app, screen, work, NULL, error);
}

bool task_frame_push_inner(App *app, const TaskScreen *screen, TaskFrame *outer, Error *error) {
    return push(app, screen, outer->work, outer, error);
}
