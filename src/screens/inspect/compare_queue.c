/* Queues the listed items on which the compared scorers disagree most, while keys go on being taken. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/study/jobs/stepper.h"
#include "assay/study/plan/plan.h"
#include "assay/tasks/tasks.h"
#include "assay/ui/popup.h"

#include <stdlib.h>

enum { METER_COLS = 50 };
static const double SLICE_SECONDS = 0.004;

typedef struct {
    Arena arena;
    Inspector *inspector;
    PlanRequest request;
    Plan plan;
    const char *warning;
    const Progress *stepping; /* the stepper's */
    Stepper *stepper;         /* NULL until the list is complete */
} Queueing;

/* The lines of the strip, less the reference and the people who judged here. */
static StringList list_rivals(Arena *arena, const Inspector *inspector) {
    const ShownRaters lineup = inspect_line_up(arena, inspector);
    StringList names = {0};
    for (size_t i = 0; i < lineup.lines.count; i++) {
        const RaterLine *line = &lineup.lines.items[i];
        const bool is_scorer = line->is_live ? line->verdict || line->is_pending
                                             : line->verdict && line->verdict->origin != ORIGIN_PERSON &&
                                                   string_equal(line->verdict->task, task_spans.name);
        if (is_scorer && !string_equal(line->name, inspector->comparison->ref) &&
            !string_equal(line->name, RATER_GOLD) && !string_equal(line->name, RATER_ADJUDICATED))
            strings_add_unique(arena, &names, line->name);
    }
    return names;
}

static const Verdict *recall(void *context, const char *rater, int64_t row) {
    return live_scorers_recall(context, rater, row);
}

static void keep_warning(void *context, const char *message) {
    Queueing *queueing = context;
    queueing->warning = arena_string(&queueing->arena, message);
}

static void pass_on(void *context, const ProgressStatus *status) {
    const Progress *stepping = ((const Queueing *)context)->stepping;
    stepping->advance(stepping->context, status);
}

static bool work(void *context, const Progress *stepping, Error *error) {
    Queueing *queueing = context;
    queueing->stepping = stepping;
    return plan_draw(queueing->inspector->bench->store, &queueing->arena, &queueing->request,
                     &(Progress){keep_warning, pass_on, queueing, stepping->is_cancelled, NULL},
                     &queueing->plan, error);
}

static void announce(App *app, Queueing *queueing) {
    Arena *arena = &queueing->arena;
    Buffer text = {0};
    plan_describe(&queueing->plan, &text);
    if (queueing->warning)
        buffer_printf(&text, "\n\nWarning: %s.", queueing->warning);
    buffer_printf(&text, "\n\n# To start\nassay open %s --as NAME --task %s",
                  store_path(queueing->inspector->bench->store), queueing->plan.task);
    popup_page(app, "Queued", buffer_finish(&text, arena));
}

static bool step(App *app, void *state) {
    Queueing *queueing = state;
    Error error;
    if (!queueing->inspector->listed->is_complete)
        return true;
    if (!queueing->stepper)
        queueing->stepper = stepper_open(work, queueing, &error);
    const bool ok = queueing->stepper && stepper_step(queueing->stepper, SLICE_SECONDS, &error);
    if (ok && !stepper_is_done(queueing->stepper))
        return true;
    app_pop(app);
    if (ok)
        announce(app, queueing);
    else
        app_error(app, &error);
    return false;
}

static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    (void)app;
    const Queueing *queueing = state;
    const Rect inside = canvas_popup(canvas, area, 1, METER_COLS, "Comparing");
    canvas_meter(canvas, rect_inset(inside, 0, 1), queueing->stepper ? stepper_share(queueing->stepper) : 0,
                 STYLE_ACCENT);
}

static void release(App *app, void *state) {
    (void)app;
    Queueing *queueing = state;
    stepper_close(queueing->stepper);
    arena_free(&queueing->arena);
    free(queueing);
}

static const Action no_actions[] = {{0}};
static const ViewType queueing_view = {
    .actions = no_actions, .draw = draw, .idle = step, .close = release, .is_popup = true};

static bool accept_count(App *app, void *state, const char *text, Error *error) {
    Inspector *inspector = state;
    int64_t count = 0;
    if (!string_to_integer(text, &count) || count < 1)
        return error_usage(error, "type how many items to queue, as in 50");
    Queueing *queueing = memory_new(1, sizeof *queueing);
    queueing->inspector = inspector;
    queueing->request = (PlanRequest){.task = task_spans.name,
                                      .sample = count,
                                      .rivals = list_rivals(&queueing->arena, inspector),
                                      .rows = &inspector->listed->rows,
                                      .recall = recall,
                                      .context = &inspector->comparison->live_scorers};
    if (queueing->request.rivals.count < 2) {
        release(app, queueing);
        return error_set(error, "fewer than two scorers have spans here now");
    }
    app_push(app, &queueing_view, queueing);
    return true;
}

void compare_ask_queue(App *app, void *state) {
    const Inspector *inspector = state;
    Arena *arena = app_scratch(app);
    const StringList rivals = list_rivals(arena, inspector);
    if (inspector->bench->is_read_only)
        app_warn(app, "The study is read-only, so no plan can be saved");
    else if (rivals.count < 2)
        app_notice(app, "It takes two scorers to disagree; c starts another");
    else
        popup_prompt(app,
                     &(LinePrompt){.title = "How many items to queue",
                                   .text = "50",
                                   .hint = arena_printf(arena,
                                                        "Those on which %s disagree most join the plan for "
                                                        "spans. To leave a rater out, hide it with x.",
                                                        strings_join(arena, &rivals, ", ")),
                                   .accept = accept_count,
                                   .context = state});
}
