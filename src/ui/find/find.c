/* The line that asks what to find, its keys, and the way back to where the user was. */
#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "assay/ui/editor.h"
#include "finder.h"
#include "pane_rows.h"
#include "ui/app_state.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_PHRASE_COLS = 16, MOST_NAMES_WITH_NONE = 3 };

#define NO_HIT SIZE_MAX
#define HISTORY "find"

typedef struct {
    Range cursor, anchor, to_show;
    bool selecting, must_show, is_unfolded;
    int top;
} PanePlace;

typedef struct {
    FindLister *list;
    void *screen;
    Arena arena;
    FindScope scope; /* in the app's scratch arena: catch_up comes first in every handler */
    Finder finder;
    Editor editor;
    bool is_offered;  /* the phrase was not typed, so typing replaces it */
    bool whole_words; /* as for what was at the cursor: "Ann" is not in "planned" */
    size_t current;   /* of the hits, or NO_HIT */
    bool stays;

    /* Where the user was. */
    LIST(PanePlace) places;
    LIST(const void *) values;
    size_t owner;
    int32_t offset_char;
} Finding;

static int32_t reading_offset(const Pane *pane) {
    if (pane_has_cursor(pane))
        return pane_selection(pane).start_char;
    const PaneRow *row = pane_row_in_view(pane, 0);
    return !row ? 0 : row->heading ? row->heading->offset_char : row->line->range.start_char;
}

static void remember(Finding *finding) {
    const FindScope *scope = &finding->scope;
    finding->places.count = finding->values.count = 0;
    for (size_t i = 0; i < scope->texts.count; i++) {
        const Pane *pane = scope->texts.items[i].pane;
        LIST_PUSH(&finding->arena, &finding->places,
                  pane ? (PanePlace){pane->cursor, pane->anchor, pane->to_show, pane->selecting,
                                     pane->must_show, pane->is_unfolded, pane->top}
                       : (PanePlace){0});
        if (scope->texts.items[i].has_focus) {
            finding->owner = i;
            finding->offset_char = pane ? reading_offset(pane) : 0;
        }
    }
    for (size_t i = 0; i < scope->kept.count; i++)
        LIST_PUSH(&finding->arena, &finding->values,
                  arena_copy(&finding->arena, scope->kept.items[i].place, scope->kept.items[i].size));
}

/* Without `scrolls`, the panes keep what they show. */
static void go_back(const Finding *finding, bool scrolls) {
    const FindScope *scope = &finding->scope;
    for (size_t i = 0; i < scope->texts.count; i++) {
        Pane *pane = scope->texts.items[i].pane;
        const PanePlace *place = &finding->places.items[i];
        if (!pane)
            continue;
        pane->cursor = place->cursor;
        pane->anchor = place->anchor;
        pane->selecting = place->selecting;
        if (!scrolls)
            continue;
        pane->is_stale |= pane->is_unfolded != place->is_unfolded;
        pane->is_unfolded = place->is_unfolded;
        pane_lay_out(pane);
        pane_scroll(pane, place->top - pane->top);
        if (place->must_show)
            pane_show(pane, place->to_show);
    }
    for (size_t i = 0; scrolls && i < scope->kept.count; i++)
        memcpy(scope->kept.items[i].place, finding->values.items[i], scope->kept.items[i].size);
}

static void search(Finding *finding) {
    finder_search(&finding->finder, buffer_string(&finding->editor.text), finding->whole_words);
    finding->current = NO_HIT;
}

/* A scorer's reply may change the screen's texts at any time. */
static void catch_up(App *app, Finding *finding) {
    finding->scope = (FindScope){.arena = app_scratch(app), .context = finding->screen};
    finding->list(finding->screen, &finding->scope);
    if (finder_read(&finding->finder, &finding->scope) ||
        finding->values.count != finding->scope.kept.count) {
        remember(finding);
        search(finding);
    }
}

/* The other panes' cursors go back, so that a match in the input is linked to the span that was in hand. */
static void visit(Finding *finding, size_t index) {
    const FindScope *scope = &finding->scope;
    const FinderHit *hit = &finding->finder.hits.items[index];
    const FindText *text = &scope->texts.items[hit->part->owner];
    finding->current = index;
    go_back(finding, false);
    if (scope->item && (text->pane == &scope->item->output || text->pane == &scope->item->input))
        scope->item->input_has_focus = text->pane == &scope->item->input;
    if (scope->focus)
        scope->focus(scope->context, text->id, hit->match->range);
    if (text->pane)
        finder_show(hit, text->pane);
}

static void step(App *app, void *state) {
    Finding *finding = state;
    catch_up(app, finding);
    const size_t count = finding->finder.hits.count;
    if (count == 0)
        return;
    const bool forward = app_argument(app) > 0;
    if (finding->current != NO_HIT)
        visit(finding, (finding->current + (forward ? 1 : count - 1)) % count);
    else if (forward && finding->whole_words) /* the question is whether the other texts have it */
        visit(finding, finder_next(&finding->finder, finding->owner + 1, 0));
    else
        visit(finding, (finder_next(&finding->finder, finding->owner, finding->offset_char) +
                        (forward ? 0 : count - 1)) %
                           count);
}

static void stay(App *app, void *state) {
    Finding *finding = state;
    if (finding->current == NO_HIT)
        step(app, state);
    finding->stays = true;
    app_pop(app);
}

static bool handle(App *app, void *state, const Event *event) {
    Finding *finding = state;
    catch_up(app, finding);
    for (size_t i = 0; event->kind == EVENT_WHEEL && i < finding->scope.texts.count; i++)
        if (finding->scope.texts.items[i].pane && pane_mouse(finding->scope.texts.items[i].pane, event))
            return true;
    const char *before = arena_string(app_scratch(app), buffer_string(&finding->editor.text));
    if (finding->is_offered && event->text)
        editor_set(&finding->editor, NULL);
    if (!editor_event(&finding->editor, event))
        return false;
    const bool was_offered = finding->is_offered;
    finding->is_offered = false;
    if (!(was_offered && event->text) && string_equal(before, buffer_string(&finding->editor.text)))
        return true;
    finding->whole_words = false;
    search(finding);
    go_back(finding, true);
    if (finding->finder.hits.count)
        visit(finding, finder_next(&finding->finder, finding->owner, finding->offset_char));
    return true;
}

/* "Output 1 · Input 0". Of many texts, only those with a match are named. */
static const char *count_by_name(Arena *arena, const Finding *finding) {
    StringList names = {0}, counts = {0};
    const Finder *finder = &finding->finder;
    for (size_t i = 0; i < finder->parts.count; i++) {
        const FinderPart *part = &finder->parts.items[i];
        if (part->matches.count ||
            (part->heading == NO_HEADING && finding->scope.texts.count <= MOST_NAMES_WITH_NONE))
            strings_add_unique(arena, &names, part->name);
    }
    for (size_t i = 0; names.count > 1 && i < names.count; i++) {
        size_t count = 0;
        for (size_t j = 0; j < finder->parts.count; j++)
            if (string_equal(finder->parts.items[j].name, names.items[i]))
                count += finder->parts.items[j].matches.count;
        LIST_PUSH(arena, &counts,
                  arena_printf(arena, "%s %s", names.items[i], string_count(arena, (int64_t)count)));
    }
    return strings_join(arena, &counts, " · ");
}

static const char *describe(Arena *arena, const Finding *finding) {
    const size_t count = finding->finder.hits.count;
    if (count == 0)
        return finding->editor.text.size ? "no match" : "";
    const char *total = string_count(arena, (int64_t)count);
    if (finding->current == NO_HIT)
        return arena_printf(arena, "%s match%s", total, count > 1 ? "es" : "");
    return arena_printf(arena, "%s of %s in %s", string_count(arena, (int64_t)finding->current + 1), total,
                        finding->finder.hits.items[finding->current].part->name);
}

/* On the screen's bottom border, where it hides no match. */
static void draw(App *app, void *state, Canvas *canvas, Rect area) {
    Finding *finding = state;
    catch_up(app, finding);
    const Finder *finder = &finding->finder;
    finder_mark(finder, &finding->scope,
                finding->current == NO_HIT ? NULL : &finder->hits.items[finding->current], canvas);
    const Rect bar = rect_cut_bottom(&area, 1);
    canvas_fill(canvas, bar, STYLE_HEADER);
    Rect line = rect_inset(bar, 0, 1);
    canvas_put(canvas, &line, "Find › ", STYLE_KEY);
    const char *position = describe(&canvas->arena, finding);
    canvas_text(canvas, rect_cut_right(&line, MIN(text_width_col(position), line.cols * 2 / 3)), position,
                STYLE_BOLD | (finder->hits.count ? STYLE_PLAIN : STYLE_WARNING));
    const char *counts = finder->hits.count ? count_by_name(&canvas->arena, finding) : "";
    if (*counts && text_width_col(counts) + 4 + LEAST_PHRASE_COLS <= line.cols)
        canvas_text(canvas, rect_cut_right(&line, text_width_col(counts) + 3), counts, STYLE_PLAIN);
    rect_cut_right(&line, 1);
    editor_draw(&finding->editor, canvas, line);
    if (finding->is_offered)
        canvas_tint(canvas, rect_cut_left(&line, text_width_col(buffer_string(&finding->editor.text))),
                    STYLE_UNDERLINE | STYLE_ITALIC);
}

static void release(App *app, void *state) {
    Finding *finding = state;
    catch_up(app, finding);
    if (!finding->stays)
        go_back(finding, true);
    if (finding->editor.text.size)
        LIST_PUSH(&app->arena, app_history(app, HISTORY),
                  arena_string(&app->arena, finding->editor.text.data));
    finder_free(&finding->finder);
    buffer_free(&finding->editor.text);
    arena_free(&finding->arena);
    free(finding);
}

/* Enter does not close the line: an input method may pass on the Enter that ends a word, and the next one
 * would then save an answer. */
static const Action find_actions[] = {
    {"next-match", "Enter Down Ctrl-G", "next", "Go to the next match", .run = step, .argument = 1},
    {"previous-match", "Up Shift-Tab", "previous", "Go to the previous match", .run = step, .argument = -1},
    {"stay", "Tab", "stay at the match", "Close the line, and stay at the match", .run = stay, .argument = 1},
    {"cancel", "Esc", "go back", "Close the line, and go back to where you were", .run = app_leave},
    {0},
};

const ViewType find_view = {"Finding", find_actions, draw, handle, .close = release, .is_popup = true};

static const char *at_cursor(Arena *arena, const FindScope *scope) {
    for (size_t i = 0; !scope->offer && i < scope->texts.count; i++) {
        const Pane *pane = scope->texts.items[i].pane;
        if (scope->texts.items[i].has_focus && pane && pane_has_cursor(pane))
            return text_slice(arena, pane->text, pane_selection(pane));
    }
    return scope->offer;
}

void find_in_texts(App *app, FindLister *list, void *state) {
    Finding *finding = memory_new(1, sizeof *finding);
    finding->list = list;
    finding->screen = state;
    catch_up(app, finding);
    const char *offer = at_cursor(app_scratch(app), &finding->scope);
    const StringList *earlier = app_history(app, HISTORY);
    finding->whole_words = !string_empty(offer);
    editor_set(&finding->editor,
               finding->whole_words || !earlier->count ? offer : earlier->items[earlier->count - 1]);
    finding->is_offered = true;
    search(finding);
    app_push(app, &find_view, finding);
}
