/* What the task frame shows by itself: the header, the guideline, practice and the finished state. */
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/screens/workbench.h"
#include "assay/store/file/safety.h"
#include "assay/tasks/tasks.h"
#include "assay/ui/popup.h"
#include "task_frame_parts.h"

void task_frame_show_guideline(App *app, void *state) {
    const Work *work = ((TaskFrame *)state)->work;
    const Guideline *guideline = work_guideline(work);
    popup_page(app,
               guideline->version
                   ? arena_printf(app_scratch(app), "Guideline · version %d", guideline->version)
                   : "Guideline · built in",
               *guideline->text ? guideline->text : work_type(work)->summary);
}

static const char *describe(TaskFrame *frame, Arena *arena, const Verdict *verdict) {
    return frame->screen->describe && verdict->status == STATUS_ANSWERED
               ? frame->screen->describe(frame, arena, verdict)
               : task_describe(arena, verdict);
}

void task_frame_draw_mine(TaskFrame *frame, Canvas *canvas, Rect line) {
    const Verdict *mine = task_frame_unit(frame)->mine;
    if (!mine)
        return;
    if (mine->standing == STANDING_CONFLICT)
        canvas_put(canvas, &line, "You have two answers here; give one again.  ", STYLE_WARNING);
    else if (mine->status != STATUS_UNJUDGED)
        canvas_put(canvas, &line,
                   arena_printf(&canvas->arena, "✓ %s  ", describe(frame, &canvas->arena, mine)),
                   STYLE_SUCCESS);
    if (mine->flagged)
        canvas_put(canvas, &line, "! flagged  ", STYLE_WARNING);
    if (mine->note) {
        canvas_put(canvas, &line, "note: ", STYLE_DIM);
        canvas_put(canvas, &line, mine->note, STYLE_ITALIC);
    }
}

static const char *describe_progress(Arena *arena, const Work *work) {
    const WorkTally tally = work_tally(work);
    const char *done = tally.units  ? arena_printf(arena, " · %s/%s done", string_count(arena, tally.done),
                                                   string_count(arena, tally.units))
                       : tally.done ? arena_printf(arena, " · %s done", string_count(arena, tally.done))
                                    : "";
    const char *where = work_request(work)->where;
    const WorkDisputes disputes = work_disputes(work);
    /* A header of 80 columns has no room for all three counts. */
    if (disputes.single)
        done = arena_printf(arena, " · %s agreed · %s single", string_count(arena, disputes.agreed),
                            string_count(arena, disputes.single));
    else if (work_request(work)->adjudicates)
        done = arena_printf(arena, "%s · %s agreed", done, string_count(arena, disputes.agreed));
    return arena_printf(arena, "item %s of %s%s%s%s%s",
                        string_count(arena, (int64_t)work_current(work)->number + 1),
                        string_count(arena, (int64_t)tally.items), tally.is_counted ? "" : "+", done,
                        where ? " · " : "", string_or(where, ""));
}

void task_frame_draw_header(App *app, const TaskFrame *frame, Canvas *canvas) {
    Arena *arena = &canvas->arena;
    const WorkRequest *request = work_request(frame->work);
    const bool is_unsaved = frame->is_unsaved || store_is_lost(app_workbench(app)->store);
    app_header(app,
               arena_printf(arena, "%s · %s%s", app_workbench(app)->name,
                            request->adjudicates ? "adjudicate " : "", request->task),
               describe_progress(arena, frame->work),
               arena_printf(arena, "%s · %s", request->person, is_unsaved ? "NOT saved" : "saved"));
    if (is_unsaved)
        canvas_tint(canvas, (Rect){0, 0, 1, canvas->cols}, STYLE_ERROR | STYLE_CURSOR);
}

static void draw_finished(const TaskFrame *frame, Canvas *canvas, Rect area) {
    const WorkTally tally = work_tally(frame->work);
    const Rect inside = canvas_frame(canvas, area, frame->screen->title, true);
    const int end_rows = task_loose_end_rows(frame);
    int row = MAX((inside.rows - end_rows) / 2 - 3, 0);
    const char *summary =
        work_request(frame->work)->where ? "Nothing that matches the filter is left to judge."
        : tally.units                    ? arena_printf(&canvas->arena, "%s judged or skipped, and saved.",
                                                        string_counted(&canvas->arena, tally.done, frame->screen->unit_noun))
                                         : "Nothing is left to judge, and every answer is saved.";
    const WorkPack *pack = work_request(frame->work)->where ? NULL : work_pack(frame->work);
    const char *next_task = pack ? pack->next_task : NULL;
    const char *waits_for = work_waits_for(frame->work);
    if (waits_for)
        summary =
            arena_printf(&canvas->arena, "The other items wait until you have done the task %s.", waits_for);
    canvas_text_centre(canvas, rect_row(inside, row),
                       waits_for   ? "✓ Done for now"
                       : next_task ? "✓ This task is done"
                                   : "✓ All done",
                       STYLE_SUCCESS | STYLE_BOLD);
    canvas_text_centre(canvas, rect_row(inside, row + 2), summary, STYLE_PLAIN);
    Rect rest = inside;
    rect_cut_top(&rest, row + 4);
    task_draw_loose_ends(frame, canvas, rect_cut_top(&rest, end_rows));
    row += end_rows;
    canvas_text_centre(canvas, rect_row(inside, row + 4),
                       "% lists your answers, Enter looks back, and q leaves.", STYLE_DIM);
    if (pack)
        canvas_text_centre(
            canvas, rect_row(inside, row + 6),
            next_task ? arena_printf(&canvas->arena, "Then open the pack again, for the task %s.", next_task)
                      : arena_printf(&canvas->arena, "Then send back the file %s.",
                                     path_name(&canvas->arena, pack->path)),
            STYLE_ACCENT | STYLE_BOLD);
}

void task_frame_draw(App *app, void *state, Canvas *canvas, Rect area) {
    TaskFrame *frame = state;
    task_frame_draw_header(app, frame, canvas);
    if (!task_frame_is_open(frame)) {
        draw_finished(frame, canvas, area);
        return;
    }
    if (work_current(frame->work)->is_practice) {
        Rect line = rect_cut_top(&area, 1);
        canvas_put(canvas, &line, " Practice  ", STYLE_ACCENT | STYLE_BOLD);
        canvas_put(canvas, &line, "This one does not count. You see the right answer after yours.",
                   STYLE_DIM);
    }
    if (task_is_visit(frame))
        task_draw_visit(frame, canvas, rect_cut_top(&area, 1));
    frame->screen->draw(frame, canvas, area);
}
