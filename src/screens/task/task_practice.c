/* The feedback after an answer in practice: the right answer beside the person's. */
#include "answers.h"
#include "task_frame_parts.h"

#include <stdlib.h>

typedef struct {
    TaskFrame *frame;
    Answers answers;
} Feedback;

static AnswerCards list_cards(Arena *arena, const TaskFrame *frame) {
    const WorkUnit *unit = task_frame_unit(frame);
    AnswerCards cards = {0};
    LIST_PUSH(arena, &cards, (AnswerCard){.verdict = unit->solution, .title = "The right answer"});
    LIST_PUSH(arena, &cards, (AnswerCard){.verdict = unit->mine, .title = "Your answer"});
    return cards;
}

static bool meets_all(const RangeList *ones, const RangeList *others) {
    for (size_t i = 0; i < ones->count; i++)
        if (!ranges_shared_char(&(RangeList){.items = &ones->items[i], .count = 1}, others))
            return false;
    return true;
}

/* The same places and the same conflicts, with other ends. */
static bool is_close(Arena *arena, const Verdict *mine, const Verdict *solution) {
    const char *const labels[] = {NULL, LABEL_CONFLICT};
    bool is_near = !verdict_unplaced_count(solution);
    for (size_t i = 0; is_near && i < COUNT_OF(labels); i++) {
        const RangeList given = verdict_covered(arena, mine, labels[i]),
                        right = verdict_covered(arena, solution, labels[i]);
        is_near = meets_all(&given, &right) && meets_all(&right, &given);
    }
    return is_near;
}

static void draw_outcome(const TaskFrame *frame, Canvas *canvas, Rect line) {
    const WorkUnit *unit = task_frame_unit(frame);
    const TaskType *type = work_type(frame->work);
    const bool is_wrong = unit->mine->status == STATUS_ANSWERED && type->distance &&
                          type->distance(&canvas->arena, unit->mine, unit->solution) > 0;
    canvas_put(canvas, &line, " Practice  ", STYLE_ACCENT | STYLE_BOLD);
    if (unit->mine->status != STATUS_ANSWERED)
        canvas_put(canvas, &line, "Skipped.  ", STYLE_WARNING | STYLE_BOLD);
    else if (is_wrong && type->shape == SHAPE_SPANS && is_close(&canvas->arena, unit->mine, unit->solution))
        canvas_put(canvas, &line, "≈ Close.  ", STYLE_WARNING | STYLE_BOLD);
    else if (is_wrong)
        canvas_put(canvas, &line, "✗ Not right.  ", STYLE_ERROR | STYLE_BOLD);
    else if (type->distance)
        canvas_put(canvas, &line, "✓ Right.  ", STYLE_SUCCESS | STYLE_BOLD);
    canvas_put(canvas, &line, "Enter continues.", STYLE_DIM);
}

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    Feedback *feedback = state;
    const AnswerCards cards = list_cards(&canvas->arena, feedback->frame);
    task_frame_draw_header(app, feedback->frame, canvas);
    draw_outcome(feedback->frame, canvas, rect_cut_top(&area, 1));
    answers_draw(&feedback->answers, feedback->frame->work, &cards, canvas, area);
}

static void go_on(App *app, void *state) {
    (void)state;
    app_pop(app);
}

static void show_guideline(App *app, void *state) {
    task_frame_show_guideline(app, ((Feedback *)state)->frame);
}

static void switch_pane(App *app, void *state) {
    (void)app;
    answers_switch(&((Feedback *)state)->answers);
}

static void scroll(App *app, void *state) {
    answers_scroll(&((Feedback *)state)->answers, (Motion)app_argument(app));
}

static void list_texts(void *state, FindScope *scope) {
    answers_list_texts(&((Feedback *)state)->answers, scope);
}

static void find(App *app, void *state) {
    find_in_texts(app, list_texts, state);
}

static bool handle(App *app, void *state, const Event *event) {
    (void)app;
    return answers_mouse(&((Feedback *)state)->answers, event);
}

static void release(App *app, void *state) {
    (void)app;
    answers_free(&((Feedback *)state)->answers);
    free(state);
}

static const Action feedback_actions[] = {
    {"go-on", "Enter Space Right n", "continue", "Continue to the next one", .run = go_on},
    {"guideline", "i F2", "guide", "Read the guideline", .run = show_guideline},
    {"other-pane", "Tab", "pane", "Scroll another pane", .run = switch_pane},
    VERTICAL_ACTIONS(scroll, "scroll"),
    FIND_ACTION(find),
    {0},
};

static const ViewType feedback_view = {
    .title = "Practice", .actions = feedback_actions, .draw = draw, .event = handle, .close = release};

void task_practice_push(App *app, TaskFrame *frame) {
    Feedback *feedback = memory_new(1, sizeof *feedback);
    const AnswerCards cards = list_cards(app_scratch(app), frame);
    feedback->frame = frame;
    answers_set(&feedback->answers, frame->work, &cards);
    app_push(app, &feedback_view, feedback);
}
