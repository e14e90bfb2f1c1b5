/* Draws a training: how far it is, and how it ended. */
#include "assay/base/strings.h"
#include "browse.h"

#include <math.h>

enum { METER_COL = 20, WIDEST_TEXT_COL = 100 };

static const char *describe_time(Arena *arena, double seconds) {
    return seconds < 60 ? arena_printf(arena, "%.0f s left", ceil(seconds))
                        : arena_printf(arena, "%.0f min left", round(seconds / 60));
}

void learning_draw_progress(const Learning *learning, Canvas *canvas, Rect line) {
    Arena *arena = &canvas->arena;
    const ProgressStatus status = background_status(learning->child);
    canvas_put(canvas, &line, learning->is_stopping ? "Stopping…" : string_or(status.activity, "Starting…"),
               STYLE_PLAIN);
    if (status.total <= 0 || learning->is_stopping)
        return;
    const double share = (double)status.done / (double)status.total;
    rect_cut_left(&line, 2);
    canvas_meter(canvas, rect_cut_left(&line, METER_COL), share, STYLE_ACCENT);
    canvas_put(canvas, &line, arena_printf(arena, " %3.0f%%", floor(100 * share)), STYLE_DIM);
    if (status.note)
        canvas_put(canvas, &line, arena_printf(arena, " · %s", status.note), STYLE_PLAIN);
    if (learning->seconds_left > 0)
        canvas_put(canvas, &line, arena_printf(arena, " · %s", describe_time(arena, learning->seconds_left)),
                   STYLE_PLAIN);
}

/* A line that is indented adds to the one before. */
static void draw_text(Canvas *canvas, Rect *rest, const char *text, Style style) {
    Arena *arena = &canvas->arena;
    const StringList lines =
        strings_split(arena, string_replace(arena, string_or(text, ""), "\n  ", " "), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        rect_cut_top(rest, 1);
        rect_cut_top(rest, canvas_paragraph(canvas, *rest, lines.items[i], NULL, style));
    }
}

static const char *advise(const Learning *learning, Arena *arena) {
    if (learning->child)
        return "It goes on while you work: Esc leads back to the list. Quitting stops it, and it resumes "
               "when it "
               "is started again.";
    if (learning->missing)
        return arena_printf(arena, "Enter downloads %s from Hugging Face, and then trains.",
                            learning->missing);
    if (learning->stage == LEARNING_DONE)
        return arena_printf(
            arena, "Enter tries the weights in %s in the inspector, and S scores the study with them.",
            learning->weights_path);
    return learning->stage == LEARNING_STOPPED ? "Stopped. Enter goes on from there." : "Enter tries again.";
}

void learning_draw(App *app, void *state, Canvas *canvas, Rect area) {
    const Learning *learning = state;
    Arena *arena = &canvas->arena;
    app_header(app, learning->bench->name, arena_printf(arena, "verifier learns from %s", learning->ref),
               learning->bench->person);
    Rect rest = rect_inset(canvas_frame(canvas, area, learning_view.title, true), 0, 2);
    rest.cols = MIN(rest.cols, WIDEST_TEXT_COL);
    draw_text(canvas, &rest, learning->outcome, STYLE_PLAIN);
    if (learning->child) {
        rect_cut_top(&rest, 1);
        learning_draw_progress(learning, canvas, rect_cut_top(&rest, 1));
    }
    draw_text(canvas, &rest, learning->message, STYLE_WARNING);
    draw_text(canvas, &rest, advise(learning, arena), STYLE_DIM);
}
