/* Changing earlier answers. Each is opened in a frame of its own above the one at work, whose screen is
 * left alone and so keeps all that is not saved yet. */
#include "assay/base/strings.h"
#include "task_frame_parts.h"

enum { MOST_NAMED = 6 };

bool own_is_marked(const OwnAnswer *own, unsigned marks) {
    return (own->marks & marks) && !own->is_practice;
}

int64_t own_count(const OwnAnswers *answers, unsigned marks) {
    int64_t count = 0;
    for (size_t i = 0; i < answers->count; i++)
        count += own_is_marked(&answers->items[i], marks);
    return count;
}

static Uid verdict_in_hand(const TaskFrame *frame) {
    const Verdict *mine = task_frame_unit(frame)->mine;
    return mine ? mine->uid : (Uid){0};
}

void task_visit_leave(TaskFrame *frame) {
    OwnWork *own = frame->own;
    own->is_away = true;
    own->place = work_place(frame->work);
    own->left_verdict = verdict_in_hand(frame);
}

bool task_visit(App *app, TaskFrame *frame, const OwnAnswer *own) {
    Error error, ignored;
    if (work_visit(frame->work, own, &error)) {
        app_return_to(app, frame);
        if (task_frame_push_inner(app, frame->screen, frame, &error))
            return true;
    }
    work_return(frame->work, &frame->own->place, &ignored);
    app_warn(app, "%s", error.message);
    return false;
}

bool task_is_visit(const TaskFrame *frame) {
    return frame->outer && frame->outer->own->is_away;
}

bool task_is_in_round(const void *state) {
    const TaskFrame *frame = state;
    return task_is_visit(frame) && frame->outer->own->visited > 0;
}

static bool visit_next(App *app, TaskFrame *frame) {
    OwnWork *own = frame->own;
    while (own->visited < own->loose_ends.count)
        if (task_visit(app, frame, &own->loose_ends.items[own->visited++]))
            return true;
    return false;
}

bool task_visit_return(App *app, TaskFrame *frame) {
    OwnWork *own = frame->own;
    const bool goes_on = frame->must_advance;
    frame->must_advance = false;
    if (goes_on && own->visited && visit_next(app, frame))
        return false;
    if (goes_on && !own->visited)
        app_notice(app, "Saved, and you are back where you were");
    own->is_away = false;
    own->visited = 0;
    Error error;
    const bool ok = work_return(frame->work, &own->place, &error);
    if (!ok)
        app_error(app, &error);
    return !ok || own->place.is_finished || !uid_equal(own->left_verdict, verdict_in_hand(frame));
}

void task_find_loose_ends(TaskFrame *frame) {
    OwnWork *own = frame->own;
    OwnAnswers all;
    Error error;
    arena_clear(&own->arena);
    own->loose_ends = (OwnAnswers){0};
    own->failure = work_list_own(frame->work, &own->arena, &all, &error)
                       ? NULL
                       : arena_string(&own->arena, error.message);
    for (size_t i = 0; i < all.count; i++)
        if (own_is_marked(&all.items[i], OWN_SKIPPED | OWN_FLAGGED))
            LIST_PUSH(&own->arena, &own->loose_ends, all.items[i]);
}

bool task_has_loose_ends(const void *state) {
    return !task_frame_is_open(state) && ((const TaskFrame *)state)->own->loose_ends.count > 0;
}

void task_start_round(App *app, void *state) {
    TaskFrame *frame = state;
    task_visit_leave(frame);
    if (!visit_next(app, frame)) {
        frame->own->is_away = false;
        frame->own->visited = 0;
    }
}

int task_loose_end_rows(const TaskFrame *frame) {
    const OwnWork *own = frame->own;
    return own->failure ? 2 : own->loose_ends.count ? (int)MIN(own->loose_ends.count, MOST_NAMED) + 3 : 0;
}

void task_draw_loose_ends(const TaskFrame *frame, Canvas *canvas, Rect place) {
    Arena *arena = &canvas->arena;
    const OwnAnswers *ends = &frame->own->loose_ends;
    if (ends->count == 0) {
        canvas_text_centre(canvas, place, frame->own->failure, STYLE_ERROR);
        return;
    }
    const int64_t skipped = own_count(ends, OWN_SKIPPED), flagged = own_count(ends, OWN_FLAGGED);
    StringList counts = {0};
    if (skipped)
        LIST_PUSH(arena, &counts, arena_printf(arena, "skipped %s", string_count(arena, skipped)));
    if (flagged)
        LIST_PUSH(arena, &counts, arena_printf(arena, "flagged %s", string_count(arena, flagged)));
    canvas_text_centre(canvas, rect_cut_top(&place, 1),
                       arena_printf(arena, "You %s. Tab goes through %s.",
                                    strings_join(arena, &counts, " and "), ends->count > 1 ? "them" : "it"),
                       STYLE_WARNING);
    place = rect_inset(place, 0, MAX((place.cols - 72) / 2, 1));
    for (size_t i = 0; i < MIN(ends->count, MOST_NAMED); i++) {
        const OwnAnswer *own = &ends->items[i];
        OwnWords words;
        Error error;
        Rect line = rect_cut_top(&place, 1);
        canvas_text_right(canvas, rect_cut_left(&line, 6), string_count(arena, (int64_t)own->number + 1),
                          STYLE_DIM);
        canvas_text_centre(canvas, rect_cut_left(&line, 11), own->marks & OWN_SKIPPED ? "skipped" : "flagged",
                           STYLE_DIM);
        canvas_text(canvas, line,
                    work_describe_own(frame->work, arena, own, 1, &words, &error) ? words.text
                                                                                  : error.message,
                    STYLE_PLAIN);
    }
    if (ends->count > MOST_NAMED)
        canvas_text_centre(
            canvas, place,
            arena_printf(arena, "and %s more", string_count(arena, (int64_t)ends->count - MOST_NAMED)),
            STYLE_DIM);
}

void task_draw_visit(const TaskFrame *frame, Canvas *canvas, Rect line) {
    const OwnWork *own = frame->outer->own;
    canvas_put(canvas, &line,
               own->visited ? arena_printf(&canvas->arena, " Skipped or flagged, %zu of %zu  ", own->visited,
                                           own->loose_ends.count)
                            : " Changing an answer  ",
               STYLE_ACCENT | STYLE_BOLD);
    canvas_put(canvas, &line,
               own->visited ? "Answer it, or n leaves it as it is. Esc stops."
                            : "Saving, or Esc, takes you back to where you were.",
               STYLE_DIM);
}
