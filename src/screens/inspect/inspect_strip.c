/* The strip that compares the raters: a line each, with a miniature of the output. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"

enum { NAME_COLS = 8, LABEL_COLS = 9, SUPPORT_COLS = 5, F1_COLS = 9, TIME_COLS = 8, NUMBERED_LINES = 9 };
enum { TIMED_COLS = 60 /* a narrower strip has no room for times */ };

static const char *glyph_of(const Span *span) {
    if (!span)
        return "·";
    return string_equal(span->label, LABEL_CONFLICT)   ? "█"
           : string_equal(span->label, LABEL_BASELESS) ? "░"
           : span_is_citation(span)                    ? "^"
                                                       : "▒";
}

static void draw_miniature(const Pane *output, const Verdict *verdict, Canvas *canvas, Rect line) {
    const int64_t length_char = MAX(text_length_char(output->text), 1);
    const int64_t middle_char = (output->cursor.start_char + output->cursor.end_char) / 2;
    const int cursor_col = (int)(middle_char * line.cols / length_char);
    for (int col = 0; col < line.cols; col++) {
        const int32_t start_char = (int32_t)(col * length_char / line.cols);
        const Range part = {start_char, MAX((int32_t)((col + 1) * length_char / line.cols), start_char + 1)};
        const Span *span = verdict_mark_at(verdict, col == cursor_col ? output->cursor : part);
        const char *glyph = col != cursor_col ? glyph_of(span) : span ? "◆" : "◇";
        canvas_text(canvas, (Rect){line.row, line.col + col, line.rows, 1}, glyph,
                    span                ? style_of_span_ink(span->label)
                    : col == cursor_col ? STYLE_ACCENT
                                        : STYLE_BORDER);
    }
}

static void draw_f1(const ShownRaters *lineup, const Verdict *verdict, Canvas *canvas, Rect place) {
    if (!lineup->reference) {
        const Verdict counted = verdict_without_citations(&canvas->arena, verdict);
        canvas_text_right(canvas, place, verdict_describe_findings(&canvas->arena, &counted), STYLE_DIM);
        return;
    }
    const Score f1 = verdict_span_f1(&canvas->arena, verdict, lineup->reference);
    if (verdict == lineup->reference)
        canvas_text_right(canvas, place, "reference", STYLE_DIM);
    else if (f1.is_set)
        canvas_text_right(canvas, place, arena_printf(&canvas->arena, "F1 %.2f", f1.value), STYLE_PLAIN);
    else
        canvas_text_right(canvas, place, "no spans", STYLE_DIM);
}

static const char *describe_time(Arena *arena, Score seconds) {
    return !seconds.is_set     ? NULL
           : seconds.value < 1 ? arena_printf(arena, "%.0f ms", ceil(seconds.value * 1000))
                               : arena_printf(arena, "%.1f s", seconds.value);
}

static void draw_spans(const Pane *output, const ShownRaters *lineup, const RaterLine *rater, Canvas *canvas,
                       Rect line) {
    const Range chosen = pane_selection(output);
    const Span *span = verdict_mark_at(rater->verdict, chosen);
    const Score support = verdict_support(rater->exact ? rater->exact : rater->verdict, chosen);
    draw_f1(lineup, rater->verdict, canvas, rect_cut_right(&line, F1_COLS));
    const Rect figure = rect_cut_right(&line, SUPPORT_COLS), label = rect_cut_right(&line, LABEL_COLS);
    if (support.is_set)
        canvas_text(canvas, figure, arena_printf(&canvas->arena, "%.2f", support.value),
                    rater->exact ? STYLE_BOLD : STYLE_PLAIN);
    if (rater->exact) {
        span = verdict_mark_at(rater->exact, chosen);
        canvas_text(canvas, label, span ? "exact ◆" : "exact",
                    span ? style_of_span_ink(span->label) : STYLE_ACCENT);
    } else if (span) {
        canvas_text(canvas, label, string_or(span->label, "marked"), style_of_span_ink(span->label));
    } else if (support.is_set) {
        canvas_text(canvas, label, "support", STYLE_DIM);
    }
    rect_cut_right(&line, 2);
    draw_miniature(output, rater->verdict, canvas, line);
}

static const char *describe_threshold(Arena *arena, const RaterLine *rater) {
    return rater->step == CURVE_OWN ? "" : arena_printf(arena, " <%.2f", (double)rater->step / CURVE_STEPS);
}

static void draw_name(const RaterLine *rater, Canvas *canvas, Rect place, Style style) {
    const char *threshold = describe_threshold(&canvas->arena, rater);
    Rect room = place;
    rect_cut_right(&room, text_width_col(threshold));
    rect_cut_left(&place,
                  canvas_text(canvas, room, text_fit_name(&canvas->arena, rater->name, room.cols), style));
    canvas_text(canvas, place, threshold, STYLE_ACCENT);
}

void inspect_draw_strip(Inspector *inspector, const ShownRaters *lineup, Canvas *canvas, Rect rect) {
    const RaterLines *lines = &lineup->lines;
    const size_t rows = (size_t)MAX(rect.rows, 1), chosen = lineup->chosen_line;
    int name_col = NAME_COLS;
    int time_col = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const RaterLine *rater = &lines->items[i];
        const int needed_col =
            text_width_col(rater->name) + text_width_col(describe_threshold(&canvas->arena, rater));
        name_col = MAX(name_col, MIN(needed_col, rect.cols / 4));
        time_col = rater->is_live && rect.cols >= TIMED_COLS ? TIME_COLS : time_col;
    }
    inspector->strip = rect;
    inspector->strip_top = chosen < lines->count && chosen >= rows ? chosen - rows + 1 : 0;
    if (lines->count == 0)
        canvas_text(canvas, rect_inset(rect, 0, 1), "Nobody has judged this item.", STYLE_DIM);
    for (size_t i = inspector->strip_top; i < MIN(lines->count, inspector->strip_top + rows); i++) {
        const RaterLine *rater = &lines->items[i];
        Rect line = rect_row(rect, (int)(i - inspector->strip_top));
        rect_cut_right(&line, 1);
        canvas_text(canvas, rect_cut_left(&line, 1), i == chosen ? "▸" : NULL, STYLE_ACCENT);
        canvas_text(canvas, rect_cut_left(&line, 2),
                    i < NUMBERED_LINES ? arena_printf(&canvas->arena, "%zu", i + 1) : NULL, STYLE_DIM);
        draw_name(rater, canvas, rect_cut_left(&line, name_col), i == chosen ? STYLE_BOLD : STYLE_PLAIN);
        rect_cut_left(&line, 2);
        if (!rater->verdict) {
            canvas_text(canvas, line, rater->summary, rater->summary_style);
            continue;
        }
        canvas_text_right(canvas, rect_cut_right(&line, time_col),
                          describe_time(&canvas->arena, rater->seconds), STYLE_DIM);
        draw_spans(&inspector->panes.output, lineup, rater, canvas, line);
    }
    canvas_scroll_bar(canvas, rect, (int64_t)inspector->strip_top, (int64_t)lines->count);
}
