/* Moves the compared rater's threshold, and draws its precision against its recall. */
#include "inspect.h"

#include "assay/base/strings.h"

#include <stdlib.h>

enum { FIGURE_COLS = 16, AXIS_COLS = 2, TITLED_COLS = 30, DOT_COLS = 2, DOT_ROWS = 4 };

void compare_toggle_curve(App *app, void *state) {
    (void)app;
    ScorerComparison *comparison = ((Inspector *)state)->comparison;
    comparison->shows_curve = !comparison->shows_curve;
}

/* Why the line has no threshold, or NULL. */
static const char *lack_of_threshold(Arena *arena, const ScorerComparison *comparison,
                                     const RaterLine *line) {
    if (!line || string_equal(line->name, comparison->ref))
        return "Choose a scorer to compare with c";
    if (!line->own)
        return arena_printf(arena, "%s has no result yet", line->name);
    return curve_has_supports(line->own)
               ? NULL
               : arena_printf(arena, "%s gives no support for each word, so it has no threshold", line->name);
}

static Threshold *threshold_of(Workbench *bench, const char *rater) {
    ScorerComparison *comparison = &bench->comparison;
    for (size_t i = 0; i < comparison->thresholds.count; i++)
        if (string_equal(comparison->thresholds.items[i].rater, rater))
            return &comparison->thresholds.items[i];
    LIST_PUSH(&bench->arena, &comparison->thresholds,
              (Threshold){.rater = arena_string(&bench->arena, rater)});
    return &comparison->thresholds.items[comparison->thresholds.count - 1];
}

void compare_move_threshold(App *app, void *state) {
    Inspector *inspector = state;
    const ShownRaters lineup = inspect_line_up(app_scratch(app), inspector);
    const RaterLine *line = lineup_chosen(&lineup);
    const char *lack = lack_of_threshold(app_scratch(app), inspector->comparison, line);
    if (!line || lack) {
        app_notice(app, "%s", lack);
        return;
    }
    const int change = app_argument(app),
              step = (line->step == CURVE_OWN ? curve_own_step(line->own) : line->step) + change;
    threshold_of(inspector->bench, line->name)->step = change ? CLAMP(step, 0, CURVE_STEPS) : CURVE_OWN;
    inspector->comparison->shows_curve |= change != 0;
}

void compare_forget_survey(Inspector *inspector) {
    arena_free(&inspector->survey.arena);
    inspector->survey = (CurveProgress){0};
}

bool compare_gather(App *app, Inspector *inspector) {
    CurveProgress *survey = &inspector->survey;
    if (!inspector->comparison->shows_curve || compare_is_edited(inspector))
        return false;
    const ShownRaters lineup = inspect_line_up(app_scratch(app), inspector);
    const RaterLine *line = lineup_chosen(&lineup);
    if (!line || string_equal(line->name, inspector->comparison->ref))
        return false;
    if (!string_equal(survey->rater, line->name)) {
        compare_forget_survey(inspector);
        survey->rater = arena_string(&survey->arena, line->name);
        survey->ref = inspector->comparison->ref;
    }
    survey->live_scorers = &inspector->comparison->live_scorers;
    survey_add(survey, inspector->item.row, line->own, lineup.reference);
    Error error;
    if (!survey_step(survey, inspector->bench->store, &inspector->listed->rows, &error)) {
        survey->read = inspector->listed->rows.count;
        app_error(app, &error);
    }
    return survey->read < inspector->listed->rows.count;
}

/* A grid of Braille dots, with recall to the right and precision upwards. */
typedef struct {
    Rect rect;
    uint8_t *cells; /* [rows][cols], a bit for each dot */
} Plot;

typedef struct {
    int row, col;
} Dot;

static bool locate(const Plot *plot, CurvePoint point, Dot *dot) {
    *dot = (Dot){(int)lround((1 - point.precision.value) * (plot->rect.rows * DOT_ROWS - 1)),
                 (int)lround(point.recall.value * (plot->rect.cols * DOT_COLS - 1))};
    return point.precision.is_set && point.recall.is_set;
}

static void join(Plot *plot, Dot from, Dot to) {
    static const uint8_t bits[DOT_ROWS][DOT_COLS] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    const int count = MAX(MAX(abs(to.row - from.row), abs(to.col - from.col)), 1);
    for (int i = 0; i <= count; i++) {
        const int row = from.row + (to.row - from.row) * i / count,
                  col = from.col + (to.col - from.col) * i / count;
        plot->cells[row / DOT_ROWS * plot->rect.cols + col / DOT_COLS] |=
            bits[row % DOT_ROWS][col % DOT_COLS];
    }
}

static void put_cell(Canvas *canvas, const Plot *plot, int row, int col, const char *glyph, Style style) {
    const Rect cell = {plot->rect.row + row, plot->rect.col + col, 1, 1};
    canvas_fill(canvas, cell, STYLE_PLAIN);
    canvas_text(canvas, cell, glyph, style);
}

static void draw_axes(Canvas *canvas, Rect *rect) {
    Rect under = rect_cut_bottom(rect, 1);
    const Rect side = rect_cut_left(rect, AXIS_COLS);
    for (int row = 0; row < side.rows; row++)
        canvas_text(canvas, rect_row(side, row), row ? " ╎" : "1╎", STYLE_BORDER);
    canvas_put(canvas, &under, "0", STYLE_BORDER);
    canvas_text(canvas, rect_cut_right(&under, 1), "1", STYLE_BORDER);
    for (int col = 0; col < under.cols; col++)
        canvas_text(canvas, (Rect){under.row, under.col + col, 1, 1}, "╌", STYLE_BORDER);
    canvas_text_centre(canvas, under, under.cols >= TITLED_COLS ? " ↑ precision, → recall " : " recall ",
                       STYLE_DIM);
}

static void draw_plot(const Curve *curve, int chosen_step, Canvas *canvas, Rect rect) {
    if (rect.rows < 3 || rect.cols < 4 * AXIS_COLS)
        return;
    draw_axes(canvas, &rect);
    Plot plot = {rect, ARENA_NEW(&canvas->arena, uint8_t, (size_t)rect.rows * (size_t)rect.cols)};
    Dot last = {-1, -1}, dot;
    for (int step = 0; step <= CURVE_STEPS; step++)
        if (locate(&plot, curve_point(curve, step), &dot)) {
            join(&plot, last.row < 0 ? dot : last, dot);
            last = dot;
        }
    for (int i = 0; i < rect.rows * rect.cols; i++) {
        /* U+2800 and the dots, in UTF-8. */
        const char glyph[] = {'\xE2', (char)(0xA0 | plot.cells[i] >> 6),
                              (char)(0x80 | (plot.cells[i] & 0x3F)), 0};
        if (plot.cells[i])
            put_cell(canvas, &plot, i / rect.cols, i % rect.cols, glyph, STYLE_ACCENT);
    }
    if (locate(&plot, curve_point(curve, chosen_step), &dot))
        put_cell(canvas, &plot, dot.row / DOT_ROWS, dot.col / DOT_COLS, "◆", STYLE_WARNING | STYLE_BOLD);
}

static void draw_figure(Canvas *canvas, Rect *rect, const char *name, Score figure) {
    const Rect line = rect_cut_top(rect, 1);
    canvas_text(canvas, line, name, STYLE_DIM);
    canvas_text_right(canvas, line, figure.is_set ? arena_printf(&canvas->arena, "%.2f", figure.value) : "–",
                      STYLE_PLAIN);
}

static void draw_curve(const Curve *curve, int step, Canvas *canvas, Rect rect) {
    Rect figures = rect_cut_right(&rect, FIGURE_COLS);
    rect_cut_left(&figures, 2);
    const CurvePoint point = curve_point(curve, step);
    const int best = curve_best_step(curve);
    if (step == CURVE_OWN)
        canvas_text(canvas, rect_cut_top(&figures, 1), "◆ own spans", STYLE_WARNING);
    else
        canvas_text(canvas, rect_cut_top(&figures, 1),
                    arena_printf(&canvas->arena, "◆ below %.2f", (double)step / CURVE_STEPS), STYLE_WARNING);
    draw_figure(canvas, &figures, "precision", point.precision);
    draw_figure(canvas, &figures, "recall", point.recall);
    draw_figure(canvas, &figures, "F1", point.f1);
    if (!curve->reference_char) {
        canvas_paragraph(canvas, rect, "The reference marks nothing.", NULL, STYLE_DIM);
        return;
    }
    rect_cut_top(&figures, figures.rows > 2);
    draw_figure(canvas, &figures, "best F1", curve_point(curve, best).f1);
    draw_figure(canvas, &figures, "  below", score_of((double)best / CURVE_STEPS));
    draw_plot(curve, step, canvas, rect);
}

static const char *lack_of_item_curve(Arena *arena, const Inspector *inspector, const ShownRaters *lineup) {
    const char *lack = lack_of_threshold(arena, inspector->comparison, lineup_chosen(lineup));
    if (lack || lineup->reference)
        return lack;
    return compare_is_edited(inspector)
               ? "A scratch copy has no reference"
               : arena_printf(arena, "%s has not judged this item; R chooses another reference",
                              inspector->comparison->ref);
}

void compare_draw_curves(const Inspector *inspector, const ShownRaters *lineup, Canvas *canvas, Rect rect) {
    Arena *arena = &canvas->arena;
    const CurveProgress *survey = &inspector->survey;
    const RaterLine *line = lineup_chosen(lineup);
    const Rect left = canvas_frame(canvas, rect_share_left(&rect, rect.cols / 2), "This item", false),
               right = canvas_frame(canvas, rect, "The list", false);
    const char *lack = lack_of_item_curve(arena, inspector, lineup);
    if (!line || lack) {
        canvas_paragraph(canvas, rect_inset(left, 0, 1), lack, NULL, STYLE_DIM);
    } else {
        Curve curve = {0};
        curve_add(&curve, line->own, lineup->reference);
        draw_curve(&curve, line->step, canvas, rect_inset(left, 0, 1));
    }
    if (!line || !string_equal(survey->rater, line->name))
        return;
    const bool is_gathering = survey->read < inspector->listed->rows.count || !inspector->listed->is_complete;
    canvas_frame_note(canvas, right,
                      arena_printf(arena, "%s%s", string_counted(arena, survey->curve.items, "item"),
                                   is_gathering ? " so far" : ""),
                      STYLE_DIM);
    if (survey->curve.items)
        draw_curve(&survey->curve, line->step, canvas, rect_inset(right, 0, 1));
    else if (!is_gathering)
        canvas_paragraph(canvas, rect_inset(right, 0, 1),
                         arena_printf(arena, "No item has both spans by %s and supports by %s", survey->ref,
                                      survey->rater),
                         NULL, STYLE_DIM);
}
