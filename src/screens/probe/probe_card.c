/* Draws a probe's item with the models' answers, and scrolls it. */
#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "assay/text/display.h"
#include "probe.h"

enum { WIDEST_TEXT_COL = 100, BAR_COL = 30, REMARK_COL = 15 };

/* One pass over the card. Rows outside the rectangle are only counted. */
typedef struct {
    Canvas *canvas;
    ProbeCard *shown;
    const Card *card;
    Rect rect;
    int row; /* from the rectangle's top */
} Pen;

Style probe_model_ink(size_t number) {
    static const Style inks[] = {STYLE_ACCENT, STYLE_BASELESS_INK, STYLE_OTHER_INK, STYLE_SUCCESS,
                                 STYLE_CONFLICT_INK};
    return inks[number % COUNT_OF(inks)];
}

bool probe_card_load(ProbeCard *card, Store *store, int64_t row, Error *error) {
    ProbeCard fresh = {.top = row == card->item.row ? card->top : 0, .rect = card->rect};
    if (!store_get_item(store, &fresh.arena, row, ITEM_WHOLE, &fresh.item, error) ||
        !store_get_verdicts(store, &fresh.arena, row, (VerdictRequest){0}, &fresh.verdicts, error)) {
        arena_free(&fresh.arena);
        return false;
    }
    fresh.card = card_make(&fresh.arena, &fresh.item, &fresh.verdicts);
    arena_free(&card->arena);
    *card = fresh;
    return true;
}

static Rect next_row(Pen *pen) {
    return rect_row(pen->rect, pen->row++);
}

static bool is_picked(const CardLine *line, const Cluster *cluster) {
    for (size_t i = 0; i < line->picked.count; i++)
        if (range_holds(line->picked.items[i], cluster->range.start_char))
            return true;
    return false;
}

/* The first pass counts rows from the card's top, so it knows where to scroll. */
static void follow_match(const Pen *pen, const CardLine *line, Range range) {
    ProbeCard *shown = pen->shown;
    if (shown->to_show.line != line || !range_holds(range, shown->to_show.offset_char))
        return;
    if (pen->row < shown->top || pen->row >= shown->top + shown->rect.rows)
        shown->top = pen->row - shown->rect.rows / 3;
    shown->to_show.line = NULL;
}

static void draw_text(Pen *pen, const CardLine *line, Style style) {
    Canvas *canvas = pen->canvas;
    const Layout layout =
        text_layout(&canvas->arena, line->text, line->kind == CARD_TEXT ? pen->card->lang : "en",
                    CLAMP(pen->rect.cols - CARD_MARGIN_COL, 1, WIDEST_TEXT_COL), canvas_layout(canvas));
    for (size_t i = 0; i < layout.count; i++) {
        const LayoutLine *laid_out = &layout.items[i];
        follow_match(pen, line, laid_out->range);
        Rect row = next_row(pen);
        if (row.rows <= 0)
            continue;
        canvas_text(canvas, rect_cut_left(&row, CARD_MARGIN_COL), i ? NULL : line->label,
                    (style ? style : STYLE_ACCENT) | STYLE_BOLD);
        LIST_PUSH(&canvas->arena, &pen->shown->rows,
                  (FindRow){(size_t)(line - pen->card->lines.items), row, laid_out});
        for (size_t j = 0; j < laid_out->count; j++)
            canvas_cluster(canvas, row, &laid_out->clusters[j],
                           is_picked(line, &laid_out->clusters[j]) ? STYLE_EVIDENCE_1 : style);
    }
}

static void draw_bar(Pen *pen, const CardLine *line) {
    Canvas *canvas = pen->canvas;
    const Style ink = probe_model_ink(line->ink);
    Rect row = next_row(pen);
    if (row.rows <= 0)
        return;
    rect_cut_left(&row, CARD_MARGIN_COL);
    const Rect label = rect_cut_left(&row, MIN(pen->card->label_col, row.cols / 3));
    canvas_text(canvas, label, text_fit_name(&canvas->arena, line->label, label.cols), ink);
    if (!isnan(line->share)) {
        rect_cut_left(&row, CARD_GAP_COL);
        canvas_meter(canvas,
                     rect_cut_left(&row, MIN(BAR_COL, MAX(row.cols - pen->card->figure_col - REMARK_COL, 0))),
                     line->share, ink);
        canvas_text_right(canvas, rect_cut_left(&row, CARD_GAP_COL + pen->card->figure_col), line->figure,
                          line->is_chosen ? STYLE_BOLD : STYLE_PLAIN);
    }
    rect_cut_left(&row, CARD_GAP_COL);
    canvas_text(canvas, row, line->text, line->is_chosen ? ink | STYLE_BOLD : STYLE_DIM);
}

/* Returns the rows of the whole card. */
static int draw_lines(ProbeCard *shown, Canvas *canvas, Rect rect, int top) {
    static const Style styles[] = {[CARD_REMARK] = STYLE_DIM, [CARD_WARNING] = STYLE_WARNING};
    const Card *card = &shown->card;
    Pen pen = {canvas, shown, card, rect, -top};
    for (size_t i = 0; i < card->lines.count; i++) {
        const CardLine *line = &card->lines.items[i];
        if (line->kind == CARD_BAR)
            draw_bar(&pen, line);
        else if (line->kind == CARD_BLANK || line->kind == CARD_HEADING)
            canvas_text(canvas, next_row(&pen), line->text, STYLE_BOLD);
        else
            draw_text(&pen, line, styles[line->kind]);
    }
    return pen.row + top;
}

void probe_card_draw(ProbeCard *card, Canvas *canvas, Rect place, bool focused) {
    const Item *item = &card->item;
    const Rect inside = canvas_frame(canvas, place, item->id, focused), rect = rect_inset(inside, 0, 1);
    StringList tags = {0};
    static const char *const keys[] = {PROBE_META_CATEGORY, PROBE_META_GROUP, "type", "condition",
                                       "polarity"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_get_string(item->meta, keys[i]))
            strings_add_unique(&canvas->arena, &tags, json_get_string(item->meta, keys[i]));
    if (tags.count)
        canvas_frame_note(canvas, inside, strings_join(&canvas->arena, &tags, " · "), STYLE_DIM);
    card->rect = inside;
    card->rows = (FindRows){0};
    const int total = draw_lines(card, canvas, (Rect){.cols = rect.cols}, 0);
    card->top = MAX(MIN(card->top, total - rect.rows), 0);
    draw_lines(card, canvas, rect, card->top);
    canvas_scroll_bar(canvas, inside, card->top, total);
}

void probe_card_move(ProbeCard *card, Motion motion) {
    enum { FAR_ROWS = 1 << 24 };
    const int page = MAX(card->rect.rows - 1, 1);
    const int steps[] = {[MOTION_UP] = -1,          [MOTION_DOWN] = 1,          [MOTION_PAGE_UP] = -page,
                         [MOTION_PAGE_DOWN] = page, [MOTION_FIRST] = -FAR_ROWS, [MOTION_LAST] = FAR_ROWS};
    card->top = CLAMP(card->top + steps[motion], 0, FAR_ROWS);
}

static void show_match(void *context, size_t id, Range match) {
    ProbeCard *card = context;
    card->to_show.line = &card->card.lines.items[id];
    card->to_show.offset_char = match.start_char;
}

void probe_card_list_texts(ProbeCard *card, FindScope *scope) {
    scope->focus = show_match;
    scope->context = card;
    scope->rows = card->rows;
    find_keep(scope, &card->top, sizeof card->top);
    find_keep(scope, &card->to_show, sizeof card->to_show);
    for (size_t i = 0; i < card->card.lines.count; i++) {
        const CardLine *line = &card->card.lines.items[i];
        if (line->kind != CARD_BAR && line->kind != CARD_BLANK && line->kind != CARD_HEADING)
            find_add(scope, (FindText){"the item", .text = line->text, .id = i});
    }
}

bool probe_card_mouse(ProbeCard *card, const Event *event) {
    if (event->kind != EVENT_WHEEL || !rect_holds(card->rect, event->row, event->col))
        return false;
    card->top = MAX(card->top + event->wheel_rows, 0);
    return true;
}
