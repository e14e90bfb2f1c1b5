/* Searches a screen's texts, scrolls to a match, and marks the matches in view. */
#include "finder.h"

#include "assay/base/strings.h"
#include "pane_rows.h"

#include <string.h>

/* Reversed, as no span or evidence is. */
static const Style MATCH = STYLE_CURSOR | STYLE_WARNING,
                   CURRENT_MATCH = STYLE_CURSOR | STYLE_BOLD | STYLE_UNDERLINE;

void find_add(FindScope *scope, FindText text) {
    LIST_PUSH(scope->arena, &scope->texts, text);
}

void find_keep(FindScope *scope, void *place, size_t size) {
    LIST_PUSH(scope->arena, &scope->kept, (FindKept){place, size});
}

void find_add_item(FindScope *scope, ItemPanes *panes) {
    scope->item = panes;
    find_keep(scope, &panes->input_has_focus, sizeof panes->input_has_focus);
    find_keep(scope, &panes->citing.at, sizeof panes->citing.at);
    find_add(scope, (FindText){panes->title, &panes->output,
                               .has_focus = !panes->lacks_focus && !panes->input_has_focus});
    if (panes->has_input)
        find_add(scope, (FindText){panes->input_title, &panes->input, .id = 1,
                                   .has_focus = !panes->lacks_focus && panes->input_has_focus});
}

/* A dim heading such as "Question" names the one below it, and is no text of the item's. */
static bool is_tag(const Pane *pane, size_t index) {
    const PaneHeading *heading = &pane->headings.items[index];
    return index + 1 < pane->headings.count && heading->style == STYLE_DIM && heading[1].style != STYLE_DIM &&
           heading[1].offset_char == heading->offset_char;
}

static void list_parts(Finder *finder, Arena *arena, const FindScope *scope) {
    for (size_t i = 0; i < scope->texts.count; i++) {
        const FindText *text = &scope->texts.items[i];
        const Pane *pane = text->pane;
        for (size_t j = 0; pane && j < pane->headings.count; j++) {
            const PaneHeading *heading = &pane->headings.items[j];
            if (!is_tag(pane, j))
                LIST_PUSH(arena, &finder->parts,
                          (FinderPart){i, j, heading->offset_char,
                                       j && is_tag(pane, j - 1) ? heading[-1].text : text->name,
                                       .text = heading->text});
        }
        LIST_PUSH(arena, &finder->parts,
                  (FinderPart){i, NO_HEADING, 0, text->name, .text = pane ? pane->text : text->text});
    }
}

bool finder_read(Finder *finder, const FindScope *scope) {
    Finder now = {0};
    list_parts(&now, scope->arena, scope);
    bool is_same = now.parts.count == finder->parts.count;
    for (size_t i = 0; is_same && i < now.parts.count; i++) {
        const FinderPart *had = &finder->parts.items[i], *part = &now.parts.items[i];
        is_same = had->owner == part->owner && had->heading == part->heading &&
                  string_equal(had->text, string_or(part->text, ""));
    }
    if (is_same)
        return false;
    finder_free(finder);
    Arena *arena = &finder->part_arena;
    for (size_t i = 0; i < now.parts.count; i++) {
        FinderPart part = now.parts.items[i];
        part.name = arena_string(arena, part.name);
        part.text = arena_string(arena, string_or(part.text, ""));
        part.folded = text_prepare_find(arena, part.text);
        LIST_PUSH(arena, &finder->parts, part);
    }
    return true;
}

/* In the pane's own text, where a heading stands before the text at its offset. */
static int32_t offset_of(const FinderHit *hit) {
    return hit->part->heading == NO_HEADING ? hit->match->range.start_char : hit->part->offset_char;
}

static int compare_hits(const void *a, const void *b) {
    const FinderHit *first = a, *second = b;
    if (first->part->owner != second->part->owner)
        return first->part->owner < second->part->owner ? -1 : 1;
    if (offset_of(first) != offset_of(second))
        return offset_of(first) < offset_of(second) ? -1 : 1;
    if (first->part != second->part)
        return first->part < second->part ? -1 : 1;
    return (first->match > second->match) - (first->match < second->match);
}

void finder_search(Finder *finder, const char *phrase, bool whole_words) {
    Arena *arena = &finder->hit_arena;
    arena_clear(arena);
    memset(&finder->hits, 0, sizeof finder->hits);
    const FoldedText *folded = text_prepare_find(arena, phrase);
    for (size_t i = 0; i < finder->parts.count; i++) {
        FinderPart *part = &finder->parts.items[i];
        part->matches = text_find(arena, part->folded, folded, whole_words);
        for (size_t j = 0; j < part->matches.count; j++)
            LIST_PUSH(arena, &finder->hits, (FinderHit){part, &part->matches.items[j]});
    }
    LIST_SORT(&finder->hits, compare_hits);
}

size_t finder_next(const Finder *finder, size_t owner, int32_t offset_char) {
    for (size_t i = 0; i < finder->hits.count; i++) {
        const FinderHit *hit = &finder->hits.items[i];
        if (hit->part->owner > owner || (hit->part->owner == owner && offset_of(hit) >= offset_char))
            return i;
    }
    return 0;
}

static void show_heading(Pane *pane, const PaneHeading *heading, Range range) {
    pane_scroll(pane, 0);
    for (int i = 0; i < (int)pane->rows.count; i++) {
        const PaneRow *row = &pane->rows.items[i];
        if (row->heading == heading && range_holds(row->line->range, range.start_char) &&
            (i < pane->top || i >= pane->top + pane->rect.rows))
            pane_scroll(pane, i - pane->top - pane->rect.rows / 3);
    }
}

void finder_show(const FinderHit *hit, Pane *pane) {
    pane->selecting = false;
    if (hit->part->heading == NO_HEADING) {
        pane_set_cursor(pane, hit->match->words);
        pane_show(pane, hit->match->range);
    } else {
        pane_go_to(pane, hit->part->offset_char);
        show_heading(pane, &pane->headings.items[hit->part->heading], hit->match->range);
    }
}

static const TextMatch *match_over(const TextMatches *matches, Range range) {
    size_t low = 0, high = matches->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (matches->items[middle].range.end_char <= range.start_char)
            low = middle + 1;
        else
            high = middle;
    }
    return low < matches->count && range_overlaps(matches->items[low].range, range) ? &matches->items[low]
                                                                                    : NULL;
}

static void mark_line(const FinderPart *part, const FinderHit *current, Canvas *canvas, Rect place,
                      LayoutLine line) {
    for (size_t i = 0; i < line.count; i++) {
        const Cluster *cluster = &line.clusters[i];
        const TextMatch *match = match_over(&part->matches, cluster->range);
        const int end_col = cluster->start_col + cluster->width_col;
        for (int col = cluster->start_col; match && col < end_col; col++) {
            CanvasCell *cell = canvas_cell(canvas, place.row, place.col + col);
            if (cell)
                cell->style = current && match == current->match ? CURRENT_MATCH : MATCH;
        }
    }
}

void finder_mark(const Finder *finder, const FindScope *scope, const FinderHit *current, Canvas *canvas) {
    for (size_t i = 0; i < finder->parts.count; i++) {
        const FinderPart *part = &finder->parts.items[i];
        const FindText *text = &scope->texts.items[part->owner];
        const Pane *pane = text->pane;
        const PaneRow *row;
        for (int j = 0; pane && part->matches.count && (row = pane_row_in_view(pane, j)); j++)
            if (row->heading == (part->heading == NO_HEADING ? NULL : &pane->headings.items[part->heading]))
                mark_line(part, current, canvas, pane_row_place(pane, j),
                          pane_row_letters(&canvas->arena, pane, row));
        for (size_t j = 0; !pane && j < scope->rows.count; j++)
            if (scope->rows.items[j].id == text->id)
                mark_line(part, current, canvas, scope->rows.items[j].place, *scope->rows.items[j].line);
    }
}

void finder_free(Finder *finder) {
    arena_free(&finder->part_arena);
    arena_free(&finder->hit_arena);
    *finder = (Finder){0};
}
