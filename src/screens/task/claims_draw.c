/* Draws the `claims` screen: the fact in its output, its evidence beside it, and the list of facts. */
#include "claims.h"

#include "assay/base/strings.h"

enum { LABEL_COLS = 13, FACT_ROWS = 2, LEAST_LIST_ROWS = 3 };

static const struct {
    const char *text;
    Style style;
} looks[CLAIM_LABEL_COUNT] = {
    [CLAIM_OPEN] = {"·", STYLE_DIM},
    [CLAIM_SUPPORTED] = {"✓ supported", STYLE_SUCCESS},
    [CLAIM_INTRINSIC] = {"✗ intrinsic", STYLE_CONFLICT_INK},
    [CLAIM_EXTRINSIC] = {"? extrinsic", STYLE_BASELESS_INK},
    [CLAIM_IRRELEVANT] = {"– irrelevant", STYLE_DIM},
    [CLAIM_UNSUPPORTED] = {"✗ unsupported", STYLE_OTHER_INK},
};

const char *fact_label_text(ClaimLabel label) {
    return looks[label].text;
}

Style fact_label_style(ClaimLabel label) {
    return looks[label].style;
}

/* What was offered with the fact; for one that has been mended, with the facts at its place. */
static GroundList offered_evidence(Arena *arena, const FactSheet *sheet, const Claim *fact) {
    GroundList nearby = {0};
    for (size_t i = 0; i < sheet->start.count; i++) {
        const Claim *offered = &sheet->start.items[i];
        if (string_equal(offered->text, fact->text))
            return offered->evidence;
        for (size_t j = 0; range_overlaps(offered->range, fact->range) && j < offered->evidence.count; j++)
            LIST_PUSH(arena, &nearby, offered->evidence.items[j]);
    }
    return nearby;
}

/* An item without a source gets the quotations for one. */
static void show_quotations(FactSheet *sheet, Arena *arena, const GroundList *evidence) {
    Item item = work_current(sheet->frame.work)->item;
    StringList texts = {0}, titles = {0};
    for (size_t i = 0; i < evidence->count; i++)
        if (evidence->items[i].text && !strings_contain(&texts, evidence->items[i].text)) {
            LIST_PUSH(arena, &texts, evidence->items[i].text);
            LIST_PUSH(arena, &titles, evidence->items[i].title);
        }
    if (texts.count)
        item_join_passages(arena, &item, &texts, &titles);
    item_panes_set(&sheet->panes, &item);
    sheet->remark = texts.count ? "found by search" : NULL;
}

void sheet_show_fact(FactSheet *sheet) {
    const Item *item = &work_current(sheet->frame.work)->item;
    ItemPanes *panes = &sheet->panes;
    Arena arena = {0};
    Claim fact = sheet->facts.count ? sheet->facts.items[sheet->listing.selected] : (Claim){0};
    Error error;
    sheet->remark = NULL;
    fact.evidence = fact.text ? offered_evidence(&arena, sheet, &fact) : (GroundList){0};
    const bool ok =
        !fact.text || fact.evidence.count || work_find_evidence(sheet->frame.work, &arena, &fact, &error);
    if (string_empty(item->source))
        show_quotations(sheet, &arena, &fact.evidence);
    sheet->remark = ok ? sheet->remark : arena_string(&sheet->item_arena, error.message);
    pane_clear_highlights(&panes->output);
    pane_clear_highlights(&panes->input);
    const SpanList spans = claims_spans(&arena, &sheet->facts);
    for (size_t i = 0; i < spans.count; i++)
        pane_highlight(&panes->output, spans.items[i].range, style_of_span(spans.items[i].label));
    if (fact.range.end_char) {
        pane_highlight(&panes->output, fact.range, STYLE_CURSOR | STYLE_ACCENT);
        pane_show(&panes->output, fact.range);
    }
    const EvidenceList places = claim_places(&arena, &fact);
    item_panes_mark_evidence(panes, &places);
    if (places.count)
        pane_show(&panes->input, places.items[0].range);
    arena_free(&arena);
}

static void fill_row(void *context, Arena *arena, int64_t index, ListingCell *cells) {
    const Claim *fact = &((const FactSheet *)context)->facts.items[index];
    cells[0] = (ListingCell){arena_printf(arena, "%d", (int)index + 1), STYLE_DIM};
    cells[1] = (ListingCell){fact_label_text(fact->label), fact_label_style(fact->label)};
    cells[2] = (ListingCell){fact->text, STYLE_PLAIN};
}

static void draw_keys(Canvas *canvas, Rect line, ClaimLabel given) {
    for (ClaimLabel label = CLAIM_SUPPORTED; label <= CLAIM_IRRELEVANT; label++) {
        canvas_put(canvas, &line, arena_printf(&canvas->arena, "%d ", (int)label), STYLE_KEY);
        canvas_put(canvas, &line, claim_label_name(label),
                   label == given ? fact_label_style(label) | STYLE_BOLD | STYLE_UNDERLINE : STYLE_PLAIN);
        canvas_put(canvas, &line, "   ", STYLE_PLAIN);
    }
}

static void draw_fact(const FactSheet *sheet, Canvas *canvas, Rect *area) {
    const Claim *fact = &sheet->facts.items[sheet->listing.selected];
    const char *lang = work_current(sheet->frame.work)->item.lang;
    const int needed_rows = canvas_paragraph(canvas, (Rect){.cols = area->cols - 4}, fact->text, lang, 0);
    const int rows = CLAMP(needed_rows, FACT_ROWS, MAX(area->rows / 3, FACT_ROWS));
    const char *title =
        arena_printf(&canvas->arena, "Fact %d of %zu", (int)sheet->listing.selected + 1, sheet->facts.count);
    Rect inside = rect_inset(canvas_frame(canvas, rect_share_bottom(area, rows + 3), title, true), 0, 1);
    draw_keys(canvas, rect_cut_bottom(&inside, 1), fact->label);
    canvas_paragraph(canvas, inside, fact->text, lang, STYLE_BOLD);
}

void sheet_draw(void *state, Canvas *canvas, Rect area) {
    static const ListingColumn columns[] = {
        {.width_col = 3, .align_right = true}, {.width_col = LABEL_COLS}, {.width_col = 10, .grows = true}};
    FactSheet *sheet = state;
    const Verdict *mine = task_frame_unit(&sheet->frame)->mine;
    const size_t judged = claims_count(&sheet->facts).judged;
    const bool is_due = sheet->facts.count && judged == sheet->facts.count && !unit_is_done(mine);
    if (mine && (mine->status != STATUS_UNJUDGED || mine->flagged || mine->note))
        task_frame_draw_mine(state, canvas, rect_inset(rect_cut_bottom(&area, 1), 0, 1));
    const int rows = CLAMP((int)sheet->facts.count, 1, MAX(area.rows / 4 - 1, LEAST_LIST_ROWS));
    const Rect list = canvas_frame(canvas, rect_share_bottom(&area, rows + 2), "Facts", false);
    if (sheet->facts.count)
        draw_fact(sheet, canvas, &area);
    item_panes_draw(&sheet->panes, canvas, area, sheet->remark);
    canvas_frame_note(canvas, list,
                      arena_printf(&canvas->arena, "%zu of %zu labelled%s", judged, sheet->facts.count,
                                   is_due ? " · Enter finishes" : ""),
                      is_due ? STYLE_ACCENT : STYLE_DIM);
    listing_draw(
        &sheet->listing, canvas, list,
        &(ListingSource){
            columns, COUNT_OF(columns), fill_row, sheet,
            .empty = string_or(sheet->failure, "No facts. Enter says that it has none, and a adds one.")});
}
