/* Tags in the inspector: what `#` is aimed at, and the lines that show them. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "screens/tags/tag_prompt.h"

enum { MOST_ROWS = 2, MOST_TALL_ROWS = 4, TALL_ROWS = 36, SHORT_ROWS = 18, QUOTE_COL = 24 };

static Taggings load(Arena *arena, const Inspector *inspector) {
    Taggings taggings = {0};
    (void)taggings_load(inspector->bench->store, arena, inspector->item.row, &taggings, &(Error){0});
    return taggings;
}

/* In a scratch copy, offsets are no longer those of the stored text. */
static bool shows_spans(const Inspector *inspector) {
    return inspector->panes.shows_target && !compare_is_edited(inspector);
}

/* The selection, or else what lies at the cursor: a tagged span, a highlighted one, or the word. */
static Range span_at_cursor(Arena *arena, const Inspector *inspector) {
    const Pane *output = &inspector->panes.output;
    if (!shows_spans(inspector) || inspector->panes.input_has_focus)
        return (Range){0};
    if (output->selecting)
        return pane_selection(output);
    const Taggings taggings = load(arena, inspector);
    for (size_t i = 0; i < taggings.count; i++)
        if (range_overlaps(taggings.items[i].span, output->cursor))
            return taggings.items[i].span;
    const ShownRaters lineup = inspect_line_up(arena, inspector);
    const Span *span = lineup.reference ? verdict_mark_at(lineup.reference, output->cursor) : NULL;
    span = span || !lineup.chosen ? span : verdict_mark_at(lineup.chosen, output->cursor);
    return span ? span->range : output->cursor;
}

static void drop_selection(App *app, void *state) {
    (void)app;
    ((Inspector *)state)->panes.output.selecting = false;
}

void inspect_tag(App *app, void *state) {
    Inspector *inspector = state;
    tag_prompt_open(app, &(TagPrompt){.rows = &inspector->item.row,
                                      .count = 1,
                                      .span = span_at_cursor(app_scratch(app), inspector),
                                      .starts_on_span = inspector->panes.output.selecting,
                                      .highlight = &inspector->tagging,
                                      .changed = drop_selection,
                                      .context = inspector});
    pane_show(&inspector->panes.output, inspector->panes.output.cursor);
}

void inspect_undo_tags(App *app, void *state) {
    (void)state;
    tag_undo(app);
}

static const char *describe(Arena *arena, const Inspector *inspector, const Tagging *tagging) {
    const Item *stored = inspector->earlier.count ? &inspector->earlier.items[0] : &inspector->item;
    const char *text = tagging_describe(arena, tagging);
    if (tagging->span.end_char > 0)
        text = arena_printf(arena, "“%s” %s",
                            text_fit(arena, text_slice(arena, item_target(stored), tagging->span), QUOTE_COL),
                            text);
    if (!string_equal(tagging->person, inspector->bench->person))
        text = arena_printf(arena, "%s (%s)", text, tagging->person);
    return text_sanitize_line(arena, text);
}

void inspect_draw_tags(const Inspector *inspector, Canvas *canvas, Rect *area) {
    Arena *arena = &canvas->arena;
    const Taggings taggings = load(arena, inspector);
    if (taggings.count == 0 || area->rows < SHORT_ROWS)
        return;
    const int most_rows = area->rows >= TALL_ROWS ? MOST_TALL_ROWS : MOST_ROWS;
    const bool has_line_each = taggings.count <= (size_t)most_rows;
    StringList parts = {0};
    for (int is_here = 1; is_here >= 0; is_here--)
        for (size_t i = 0; i < taggings.count; i++)
            if ((!has_line_each && range_overlaps(taggings.items[i].span, inspector->panes.output.cursor)) ==
                is_here)
                LIST_PUSH(arena, &parts, describe(arena, inspector, &taggings.items[i]));
    const char *text = strings_join(arena, &parts, has_line_each ? "\n" : "  │  ");
    const int rows = canvas_paragraph(canvas, (Rect){.cols = area->cols - 4}, text, "en", STYLE_PLAIN);
    const Rect inside =
        canvas_frame(canvas, rect_share_bottom(area, MIN(rows, most_rows) + 2), "Tags", false);
    if (rows > most_rows)
        canvas_frame_note(canvas, inside, "Enter shows all", STYLE_DIM);
    canvas_paragraph(canvas, rect_inset(inside, 0, 1), text, "en", STYLE_ACCENT);
}

void inspect_mark_tags(Arena *arena, Inspector *inspector) {
    const Taggings taggings = shows_spans(inspector) ? load(arena, inspector) : (Taggings){0};
    for (size_t i = 0; i < taggings.count; i++)
        if (taggings.items[i].span.end_char > 0)
            pane_highlight(&inspector->panes.output, taggings.items[i].span, STYLE_ACCENT | STYLE_ITALIC);
    if (inspector->tagging.end_char > 0)
        pane_highlight(&inspector->panes.output, inspector->tagging, STYLE_SELECTION);
}
