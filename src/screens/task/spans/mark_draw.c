/* Draws the `spans` screen: the item, the list of its spans, and the evidence for the span in hand. */
#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "mark.h"

#include <string.h>

enum { BESIDE_COLS = 130, BESIDE_ROWS = 7, TALL_ROWS = 30, LABEL_COLS = 10, HINT_COLS = 38 };

static const struct {
    const char *key, *mark;
} place_keys[OFFERED_PLACES] = {{"3", "³"}, {"4", "⁴"}, {"5", "⁵"}};

typedef struct {
    const char *key, *meaning;
} Hint;

static const Hint first_steps[] = {
    {"1", "conflict: the input says otherwise"},
    {"2", "baseless: the input does not say"},
    {"0", "clean: there is nothing to mark"},
    {"s", "skip: you cannot tell"},
    {"v", "select more than a word"},
    {"V", "select the sentence"},
    {"u", "undo"},
    {"S", "show or hide suggestions"},
};

static const Hint span_steps[] = {{"[ ]", "grow"}, {"{ }", "shrink"}, {"a", "note"},
                                  {"x", "delete"}, {"*", "find"},     {"Tab", "other evidence"}};

static const char *quote(Arena *arena, const Pane *pane, Range range) {
    char *text = arena_string(arena, text_slice(arena, pane->text, range));
    for (char *gap = text; (gap = strpbrk(gap, "\t\r\n"));)
        *gap = ' ';
    return text;
}

static bool is_suggestion(const MarkingFocus *scene, const Span *row) {
    return marks_find(&scene->marks, row->range, row->range) == scene->marks.spans.count;
}

static bool is_same(const Span *span, const Span *row) {
    return span && range_equal(span->range, row->range);
}

static void draw_remarks(const Marking *marking, Canvas *canvas, Rect line, const Span *span) {
    for (size_t i = 0; i < span->evidence.count; i++) {
        Rect room = line;
        room.cols =
            MIN(line.cols, MAX(line.cols / (int)(span->evidence.count - i + (span->note != NULL)), 8));
        const int start_col = room.col;
        canvas_put(canvas, &room, "→ ", STYLE_DIM);
        canvas_put(canvas, &room, quote(&canvas->arena, &marking->panes.input, span->evidence.items[i].range),
                   STYLE_EVIDENCE_INK);
        rect_cut_left(&line, room.col - start_col + 2);
    }
    canvas_put(canvas, &line, span->note ? "note: " : NULL, STYLE_DIM);
    canvas_put(canvas, &line, span->note, STYLE_ITALIC);
}

static void draw_row(const Marking *marking, const MarkingFocus *scene, Canvas *canvas, Rect line,
                     const Span *row, int text_col) {
    const bool is_suggested = is_suggestion(scene, row);
    const bool is_in_hand = is_same(is_suggested ? scene->suggestion : scene->span, row);
    const Style weight = is_in_hand ? STYLE_BOLD : STYLE_PLAIN;
    canvas_text(canvas, rect_cut_left(&line, 2),
                is_suggested ? "?"
                : is_in_hand ? "▸"
                             : NULL,
                STYLE_BOLD | (is_suggested ? STYLE_OTHER_INK : STYLE_ACCENT));
    canvas_text(canvas, rect_cut_left(&line, LABEL_COLS - 1), string_or(row->label, "no label"),
                weight | (is_suggested ? STYLE_OTHER_INK : style_of_span_ink(row->label)));
    rect_cut_left(&line, 1);
    canvas_text(canvas, rect_cut_left(&line, text_col),
                quote(&canvas->arena, &marking->panes.output, row->range), weight);
    rect_cut_left(&line, 2);
    if (!is_suggested) {
        draw_remarks(marking, canvas, line, row);
        return;
    }
    if (is_in_hand) {
        canvas_put(canvas, &line, "y", STYLE_KEY);
        canvas_put(canvas, &line, " accept ", STYLE_PLAIN);
        canvas_put(canvas, &line, "r", STYLE_KEY);
        canvas_put(canvas, &line, " reject  ", STYLE_PLAIN);
    }
    canvas_put(canvas, &line, row->reason, STYLE_DIM);
}

static const char *describe_suggestions(Arena *arena, const Marking *marking, const MarkingFocus *scene) {
    const char *name = string_or(marking->suggester, marking->live_name);
    if (marking->has_suggestions)
        return arena_printf(arena, "%s suggests %s%s", name,
                            scene->pending.count ? string_count(arena, (int64_t)scene->pending.count)
                                                 : "nothing",
                            scene->pending.count < marking->suggestions.count ? " more" : "");
    const bool waits =
        !marking->scoring || (!marking->suggester && marking->scoring->state == SCORING_PENDING);
    return arena_printf(arena, "%s %s", name, waits ? "is scoring…" : "has not scored this");
}

static void scroll_list(Marking *marking, const MarkingFocus *scene) {
    const size_t rows = (size_t)MAX(marking->list.rows, 1), count = scene->rows.count;
    /* The suggestion comes last, since y and r must not decide on what cannot be seen. */
    const Span *wanted[] = {scene->span, scene->suggestion};
    for (size_t k = 0; k < COUNT_OF(wanted); k++)
        for (size_t i = 0; i < count; i++)
            if (is_same(wanted[k], &scene->rows.items[i]))
                marking->list_top = CLAMP(marking->list_top, i + 1 > rows ? i + 1 - rows : 0, i);
    marking->list_top = MIN(marking->list_top, count > rows ? count - rows : 0);
}

static void draw_list(Marking *marking, const MarkingFocus *scene, Canvas *canvas, Rect place) {
    Arena *arena = &canvas->arena;
    const Verdict *mine = task_frame_unit(&marking->frame)->mine;
    const size_t count = scene->marks.spans.count;
    const bool is_draft = count && mine->status == STATUS_UNJUDGED;
    const Rect inside = canvas_frame(
        canvas, place, is_draft ? arena_printf(arena, "Spans · %zu so far", count) : "Spans", false);
    if (marking->is_suggesting)
        canvas_frame_note(canvas, inside, describe_suggestions(arena, marking, scene), STYLE_OTHER_INK);
    marking->list = rect_inset(inside, 0, 1);
    if (mine && (mine->status != STATUS_UNJUDGED || mine->flagged || mine->note))
        task_frame_draw_mine(&marking->frame, canvas,
                             scene->rows.count ? rect_cut_bottom(&marking->list, 1) : marking->list);
    else if (scene->rows.count == 0)
        canvas_text(canvas, marking->list, "Nothing is marked yet.", STYLE_DIM);
    scroll_list(marking, scene);
    int text_col = 0;
    for (size_t i = 0; i < scene->rows.count; i++)
        text_col =
            MAX(text_col, text_width_col(quote(arena, &marking->panes.output, scene->rows.items[i].range)));
    text_col = MIN(text_col, marking->list.cols * 2 / 5);
    for (int i = 0; i < marking->list.rows && marking->list_top + (size_t)i < scene->rows.count; i++)
        draw_row(marking, scene, canvas, rect_row(marking->list, i),
                 &scene->rows.items[marking->list_top + (size_t)i], text_col);
    canvas_scroll_bar(canvas, (Rect){inside.row, inside.col, marking->list.rows, inside.cols},
                      (int64_t)marking->list_top, (int64_t)scene->rows.count);
}

static void draw_hint(Canvas *canvas, Rect *line, const Hint *hint) {
    canvas_put(canvas, line, hint->key, STYLE_KEY);
    rect_cut_left(line, 1);
    canvas_put(canvas, line, hint->meaning, STYLE_PLAIN);
    rect_cut_left(line, 3);
}

static void draw_first_steps(Canvas *canvas, Rect place) {
    const Rect framed = canvas_frame(canvas, place, "Mark the word or the selection", false);
    const Rect inside = rect_inset(framed, 0, 1);
    canvas_frame_note(canvas, framed, "* finds it in the texts", STYLE_DIM);
    const int rows = COUNT_OF(first_steps) / 2;
    for (int i = 0; i < (int)COUNT_OF(first_steps); i++) {
        Rect line = rect_row(inside, i % rows);
        rect_cut_left(&line, i / rows * (HINT_COLS + 2));
        if (i < rows || line.cols >= HINT_COLS / 2)
            draw_hint(canvas, &line, &first_steps[i]);
    }
}

static const char *why_no_places(Arena *arena, const Marking *marking) {
    if (!marking->panes.has_input)
        return "This item has no input to link to.";
    if (!marking->scoring || marking->scoring->state == SCORING_PENDING)
        return "Looking for likely places…";
    if (marking->scoring->state == SCORING_READY)
        return "No likely place was found.";
    return arena_printf(arena, "The scorer offers no places: %s", marking->scoring->reason);
}

static void draw_places(Marking *marking, const MarkingFocus *scene, Canvas *canvas, Rect place) {
    Rect inside = rect_inset(canvas_frame(canvas, place, "Link the span to its evidence", false), 0, 1);
    Rect steps = rect_cut_bottom(&inside, 1);
    for (size_t i = 0; i < COUNT_OF(span_steps) - !marking->panes.has_input; i++)
        draw_hint(canvas, &steps, &span_steps[i]);
    if (scene->places.count == 0)
        canvas_text(canvas, inside, why_no_places(&canvas->arena, marking), STYLE_DIM);
    for (size_t i = 0; i < MIN(scene->places.count, OFFERED_PLACES); i++) {
        const Range range = scene->places.items[i].range;
        const bool is_linked = marks_is_linked(scene->span, range);
        Rect line = rect_row(inside, (int)i);
        canvas_text(canvas, rect_cut_left(&line, 2), place_keys[i].key, STYLE_KEY);
        canvas_text(canvas, rect_cut_left(&line, 2), is_linked ? "✓" : NULL, STYLE_SUCCESS | STYLE_BOLD);
        item_panes_quote(&marking->panes, canvas, line, range,
                         is_linked ? STYLE_EVIDENCE_1 : STYLE_EVIDENCE_3);
    }
}

static void highlight_output(Pane *output, const MarkingFocus *scene) {
    pane_clear_highlights(output);
    for (size_t i = 0; i < scene->marks.spans.count; i++)
        pane_highlight(output, scene->marks.spans.items[i].range,
                       style_of_span(scene->marks.spans.items[i].label));
    if (scene->span)
        pane_highlight(output, scene->span->range, style_of_span_wash(scene->span->label));
    for (size_t i = 0; i < scene->pending.count; i++) {
        pane_highlight(output, scene->pending.items[i].range, STYLE_OTHER_WASH);
        pane_mark(output, scene->pending.items[i].range, "?", STYLE_OTHER_INK | STYLE_BOLD);
    }
}

static void highlight_input(Marking *marking, const MarkingFocus *scene) {
    Pane *input = &marking->panes.input;
    const EvidenceList links = scene->span ? scene->span->evidence : (EvidenceList){0};
    pane_clear_highlights(input);
    for (size_t i = 0; i < links.count; i++) {
        pane_highlight(input, links.items[i].range, STYLE_EVIDENCE_1);
        pane_mark(input, links.items[i].range, "→", STYLE_EVIDENCE_INK | STYLE_BOLD);
    }
    for (size_t i = 0; i < MIN(scene->places.count, OFFERED_PLACES); i++) {
        const Range range = scene->places.items[i].range;
        if (marks_is_linked(scene->span, range))
            continue;
        pane_highlight(input, range, STYLE_EVIDENCE_3);
        pane_mark(input, range, place_keys[i].mark, STYLE_EVIDENCE_INK | STYLE_BOLD);
    }
    /* Only the view follows: the input's cursor must not depend on when the scorer replied. */
    const Range best = links.count           ? links.items[links.count - 1].range
                       : scene->places.count ? scene->places.items[0].range
                                             : (Range){0};
    if (best.end_char && !range_equal(best, marking->followed) && !marking->panes.input_has_focus)
        pane_show(input, best);
    marking->followed = best;
}

void mark_draw(void *state, Canvas *canvas, Rect area) {
    Marking *marking = state;
    ItemPanes *panes = &marking->panes;
    const MarkingFocus scene = mark_scene(&canvas->arena, marking);
    Rect list, help;
    if (area.cols >= BESIDE_COLS) {
        help = rect_share_bottom(&area, (area.rows >= TALL_ROWS ? BESIDE_ROWS : OFFERED_PLACES + 1) + 2);
        list = rect_share_left(&help, help.cols / 2);
    } else {
        help = rect_share_bottom(&area, OFFERED_PLACES + 3);
        list = rect_share_bottom(&area, area.rows >= TALL_ROWS ? BESIDE_ROWS : 5);
    }
    if (scene.span)
        draw_places(marking, &scene, canvas, help);
    else
        draw_first_steps(canvas, help);
    draw_list(marking, &scene, canvas, list);
    highlight_output(&panes->output, &scene);
    highlight_input(marking, &scene);
    panes->output.cursor_style = panes->input_has_focus ? STYLE_CURSOR_IDLE : STYLE_CURSOR;
    panes->input.cursor_style = panes->input_has_focus ? STYLE_CURSOR : STYLE_PLAIN;
    item_panes_draw(panes, canvas, area, NULL);
}
