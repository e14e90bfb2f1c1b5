/* Draws the inspector: the header, the highlights that follow the cursor, and what is said about it. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/core/verdict_fields.h"
#include "assay/text/display.h"

enum { HEADER_VALUES = 3, HEADER_VALUE_COLS = 24, HEADER_GAPS_COL = 4, TALL_ROWS = 36, SHORT_ROWS = 16 };
enum { CURVE_ROWS = 8, TALL_CURVE_ROWS = 12 };
enum { BESIDE_EXCERPT_COLS = 11 /* a gap, a mark, a score and an arrow */ };

/* What the cursor is tied to in the other pane. */
typedef struct {
    EvidenceList evidence; /* from the output */
    RangeList leaning;     /* from the input */
    const Verdict *whose;
    size_t strong_count; /* of the evidence; the rest is weak */
} Links;

/* With as many short metadata values as fit. */
static const char *describe_item(Arena *arena, const Inspector *inspector, int cols) {
    const char *text = arena_printf(arena, "%s · %s", inspector->bench->name, inspector->item.id);
    int count = 0;
    JSON_EACH(member, inspector->item.meta) {
        const char *value = cJSON_GetStringValue(member);
        if (string_empty(value) || text_width_col(value) > HEADER_VALUE_COLS || count == HEADER_VALUES)
            continue;
        const char *longer = arena_printf(arena, "%s · %s", text, value);
        if (text_width_col(longer) <= cols) {
            text = longer;
            count++;
        }
    }
    return text;
}

static void draw_header(App *app, const Inspector *inspector, Canvas *canvas) {
    Arena *arena = &canvas->arena;
    const ListedItems *listed = inspector->listed;
    const char *position = arena_printf(
        arena, "%s of %s%s%s%s", string_count(arena, (int64_t)MIN(listed->index + 1, listed->rows.count)),
        string_count(arena, (int64_t)listed->rows.count), listed->is_complete ? "" : "+",
        string_empty(listed->label) ? "" : " · ", string_or(listed->label, ""));
    const int room_col = MAX(canvas->cols - text_width_col(position), canvas->cols / 2) - HEADER_GAPS_COL;
    app_header(app, describe_item(arena, inspector, room_col), NULL, position);
}

/* The reference lies behind the text, in bold, and the compared rater's spans are underlined. */
static void highlight_spans(Pane *output, const ShownRaters *lineup) {
    const Verdict *reference = lineup->reference, *chosen = lineup->chosen;
    for (size_t i = 0; reference && i < reference->spans.count; i++)
        pane_highlight(output, reference->spans.items[i].range,
                       style_of_span_wash(reference->spans.items[i].label));
    for (size_t i = 0; chosen && i < chosen->spans.count; i++) {
        const Span *span = &chosen->spans.items[i];
        const Style slant = string_equal(span->label, LABEL_BASELESS) ? STYLE_ITALIC : STYLE_PLAIN;
        pane_highlight(output, span->range,
                       reference && !span_is_citation(span)
                           ? style_of_span_ink(span->label) | STYLE_UNDERLINE | slant
                           : style_of_span(span->label));
    }
}

/* Only a change scrolls, so that the wheel can still move the other pane. */
static void follow(Inspector *inspector, Range cursor, Pane *other, Range place) {
    if (!range_equal(cursor, inspector->followed_cursor) || !range_equal(place, inspector->followed_place))
        pane_show(other, place);
    inspector->followed_cursor = cursor;
    inspector->followed_place = place;
}

/* The question heads the input, and stays in view until the cursor has moved. */
static bool is_reading_question(const Inspector *inspector) {
    return inspector->item.question && inspector->followed_cursor.end_char == 0 &&
           range_equal(inspector->panes.output.cursor, inspector->opening_word);
}

static Links link_panes(Arena *arena, Inspector *inspector, const ShownRaters *lineup) {
    ItemPanes *panes = &inspector->panes;
    const Range chosen = pane_selection(item_panes_focused(panes));
    Links links = {0};
    if (panes->input_has_focus) {
        links.leaning = inspect_leaning(arena, lineup, chosen, &links.whose);
        for (size_t i = 0; i < links.leaning.count; i++) {
            pane_highlight(&panes->output, links.leaning.items[i], STYLE_EVIDENCE_1);
            pane_mark(&panes->output, links.leaning.items[i], "›", STYLE_EVIDENCE_INK | STYLE_BOLD);
        }
        if (links.leaning.count)
            follow(inspector, chosen, &panes->output, links.leaning.items[0]);
    } else {
        links.evidence = inspect_evidence(arena, lineup, chosen, &links.whose);
        links.strong_count = item_panes_weigh_evidence(panes, links.whose, chosen, &links.evidence);
        if (links.evidence.count && !is_reading_question(inspector))
            follow(inspector, chosen, &panes->input, links.evidence.items[0].range);
    }
    return links;
}

static void put_excerpt(Canvas *canvas, Rect *line, const Pane *pane, Range range, int most_col,
                        Style style) {
    Rect room = *line;
    room.cols = MIN(room.cols, most_col);
    rect_cut_left(line, canvas_text(canvas, room, text_slice(&canvas->arena, pane->text, range), style));
}

static void draw_links(Inspector *inspector, const Links *links, Canvas *canvas, Rect line) {
    ItemPanes *panes = &inspector->panes;
    const int most_col = line.cols / 4;
    const Pane *focused = item_panes_focused(panes);
    put_excerpt(canvas, &line, focused, pane_selection(focused), most_col, STYLE_BOLD);
    for (size_t i = 0; i < links->evidence.count; i++) {
        const Evidence place = links->evidence.items[i];
        const int side = pane_locate(&panes->input, place.range);
        /* Whole sentences share what is left, so that the last keeps its score. */
        const int share_col = line.cols / (int)(links->evidence.count - i) - BESIDE_EXCERPT_COLS;
        rect_cut_left(&line, 3);
        const Style style = i < links->strong_count ? STYLE_EVIDENCE_INK : STYLE_DIM;
        canvas_put(canvas, &line, i < links->strong_count ? evidence_mark(i) : NULL, style);
        canvas_put(canvas, &line, i == links->strong_count ? "weak: " : NULL, style);
        put_excerpt(canvas, &line, &panes->input, place.range, MAX(share_col, 1), style);
        if (place.score.is_set)
            canvas_put(canvas, &line, arena_printf(&canvas->arena, " %.2f", place.score.value), STYLE_DIM);
        canvas_put(canvas, &line, side < 0 ? " ↑" : side > 0 ? " ↓" : NULL, STYLE_DIM);
    }
    for (size_t i = 0; i < links->leaning.count && line.cols > 0; i++) {
        canvas_put(canvas, &line, i ? ", " : "   is evidence for ", STYLE_DIM);
        put_excerpt(canvas, &line, &panes->output, links->leaning.items[i], most_col, STYLE_EVIDENCE_INK);
    }
    if (!links->whose && panes->has_input)
        canvas_put(canvas, &line, panes->input_has_focus ? "   no word relies on this" : "   no evidence",
                   STYLE_DIM);
}

static const char *explain(Arena *arena, const Span *span) {
    const char *const given[] = {span->fine_label, span->reason, span->note};
    StringList parts = {0};
    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (!string_empty(given[i]))
            LIST_PUSH(arena, &parts, text_sanitize_line(arena, given[i]));
    return strings_join(arena, &parts, " · ");
}

/* The span there, or else one that stands for a word with a reason of its own, such as a sum; or NULL. */
static const Span *find_explained(Arena *arena, const Verdict *verdict, Range chosen) {
    const Span *span = verdict_mark_at(verdict, chosen);
    for (size_t i = 0; !span && i < verdict->words.count; i++) {
        const Word *word = &verdict->words.items[i];
        const char *reason = range_overlaps(word->range, chosen) ? word_reason(word) : NULL;
        if (reason)
            span = arena_copy(arena, &(Span){.range = word->range, .reason = reason}, sizeof *span);
    }
    return span;
}

/* A line for each of the two raters that explains a span under the cursor; the last may take all the rest. */
static void draw_reasons(const Inspector *inspector, const ShownRaters *lineup, Canvas *canvas, Rect rect) {
    const Verdict *const shown[] = {lineup->reference,
                                    lineup->chosen == lineup->reference ? NULL : lineup->chosen};
    const Span *spans[COUNT_OF(shown)] = {0};
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        const Span *span =
            shown[i] ? find_explained(&canvas->arena, shown[i], pane_selection(&inspector->panes.output))
                     : NULL;
        spans[i] = span && *explain(&canvas->arena, span) ? span : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        if (!spans[i])
            continue;
        Rect place = rect_cut_top(&rect, i == 0 && spans[1] ? MAX(rect.rows - 1, 1) : rect.rows);
        const char *text = explain(&canvas->arena, spans[i]);
        rect_cut_left(&place,
                      2 + canvas_text(canvas, place, shown[i]->rater, style_of_span_ink(spans[i]->label)));
        if (place.rows == 1)
            canvas_text(canvas, place, text, STYLE_PLAIN);
        else
            canvas_paragraph(canvas, place, text, NULL, STYLE_PLAIN);
    }
}

/* On the output's border, each name in the manner of its spans. */
static void draw_legend(const Pane *output, const ShownRaters *lineup, Canvas *canvas) {
    enum { TITLE_COLS = 11 };
    const Verdict *const shown[] = {lineup->chosen == lineup->reference ? NULL : lineup->chosen,
                                    lineup->reference};
    const Style styles[] = {STYLE_UNDERLINE, STYLE_CONFLICT_WASH};
    Rect line = {output->rect.row - 1, output->rect.col + TITLE_COLS, 1, output->rect.cols - TITLE_COLS - 1};
    for (size_t i = 0; i < COUNT_OF(shown) && output->rect.rows > 0; i++) {
        if (!shown[i] || line.cols < 4)
            continue;
        const int room_col = i == 0 && shown[1] ? line.cols * 2 / 3 : line.cols;
        const Rect place = rect_cut_right(&line, MIN(text_width_col(shown[i]->rater) + 2, room_col));
        canvas_fill(canvas, place, STYLE_PLAIN);
        canvas_text(canvas, rect_inset(place, 0, 1),
                    text_fit_name(&canvas->arena, shown[i]->rater, place.cols - 2), styles[i]);
    }
}

void inspect_draw(App *app, void *state, Canvas *canvas, Rect area) {
    Inspector *inspector = state;
    ItemPanes *panes = &inspector->panes;
    Arena *arena = &canvas->arena;
    const ShownRaters lineup = inspect_line_up(arena, inspector);
    const bool has_detail = panes->shows_target && (inspector->item.output || lineup.chosen);
    const int strip_rows = CLAMP((int)lineup.lines.count, 1, area.rows / 4);
    if (inspector->comparison->shows_curve && area.rows >= SHORT_ROWS)
        compare_draw_curves(inspector, &lineup, canvas,
                            rect_share_bottom(&area, area.rows >= TALL_ROWS ? TALL_CURVE_ROWS : CURVE_ROWS));
    inspect_draw_tags(inspector, canvas, &area);
    const int detail_rows = !has_detail ? 0 : area.rows >= TALL_ROWS ? 4 : area.rows >= SHORT_ROWS ? 3 : 1;
    const bool is_apart = has_detail && area.rows >= TALL_ROWS;
    Rect bottom = rect_share_bottom(&area, strip_rows + detail_rows + 2 + is_apart), detail = {0};
    if (is_apart)
        detail = canvas_frame(canvas, rect_share_bottom(&bottom, detail_rows + 2), "At the cursor", false);
    Rect inside = canvas_frame(canvas, bottom, "Raters", false);
    if (compare_is_edited(inspector))
        canvas_frame_note(canvas, inside, "scratch copy, not stored", STYLE_WARNING);
    else if (inspect_offers_verifier(inspector))
        canvas_frame_note(canvas, inside, "d gets verifier, which is more accurate (380 MB)", STYLE_ACCENT);

    draw_header(app, inspector, canvas);
    pane_clear_highlights(&panes->output);
    const char *explainer = inspect_follow_trail(arena, inspector);
    if (!explainer)
        pane_clear_highlights(&panes->input);
    panes->output.cursor_style = panes->input_has_focus ? STYLE_CURSOR_IDLE : STYLE_CURSOR;
    panes->input.cursor_style = panes->input_has_focus ? STYLE_CURSOR : STYLE_PLAIN;
    Links links = {0};
    if (panes->shows_target) {
        highlight_spans(&panes->output, &lineup);
        inspect_mark_tags(arena, inspector);
        links = link_panes(arena, inspector, &lineup);
    }
    item_panes_draw(panes, canvas, area,
                    links.whose ? arena_printf(arena, "evidence: %s", links.whose->rater) : explainer);
    draw_legend(&panes->output, &lineup, canvas);
    inspect_draw_strip(inspector, &lineup, canvas, rect_cut_top(&inside, strip_rows));
    inside = rect_inset(is_apart ? detail : inside, 0, 1);
    /* The cause of a failure often comes last, where its line is cut off. */
    const RaterLine *line = lineup_chosen(&lineup);
    if (line && !line->verdict && line->summary_style == STYLE_ERROR && inside.rows > 1) {
        canvas_paragraph(canvas, inside, text_sanitize_line(arena, line->summary), NULL, STYLE_PLAIN);
        return;
    }
    draw_links(inspector, &links, canvas, rect_cut_top(&inside, 1));
    draw_reasons(inspector, &lineup, canvas, inside);
}
