/* Follows the citation marker at the cursor: scrolls to its passage, marks it, and names it. */
#include "assay/ui/find/citing.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "pane_rows.h"

#include <stdlib.h>
#include <string.h>

enum { TITLE_COLS = 12 /* of the input's frame, which the note must leave alone */ };

void citing_set(Citing *citing, const Item *item) {
    arena_free(&citing->arena);
    *citing = (Citing){0};
    citing->citations = item_citations(&citing->arena, item);
}

void citing_aim(Citing *citing) {
    citing->at = (CitingPlace){.is_aimed = true};
}

/* A selection asks about all of its words. */
static const OutputCitation *citation_at(const Citing *citing, const Pane *output) {
    if (output->selecting || !(pane_has_cursor(output) || citing->at.is_aimed))
        return NULL;
    for (size_t i = 0; i < citing->citations.count; i++)
        if (range_holds(citing->citations.items[i].marker, output->cursor.start_char))
            return &citing->citations.items[i];
    return NULL;
}

/* That of the number under the cursor, as in "[1, 3]"; else the first. Empty if there is none. */
static Range place_at(const OutputCitation *citation, const Pane *output) {
    const char *at = output->text + text_byte_of_char(output->text, output->cursor.start_char);
    const long number = *at >= '0' && *at <= '9' ? strtol(at, NULL, 10) : CITED_BY_NAME;
    Range place = {0};
    for (size_t i = 0; i < citation->passages.count; i++) {
        const CitedPassage *cited = &citation->passages.items[i];
        if (cited->place.end_char && cited->number == number)
            return cited->place;
        place = place.end_char ? place : cited->place;
    }
    return place;
}

bool citing_step(Citing *citing, Pane *output) {
    const OutputCitations *all = &citing->citations;
    if (all->count == 0)
        return false;
    const int32_t from_char = pane_has_cursor(output) || citing->at.is_aimed ? output->cursor.start_char : -1;
    size_t next = 0;
    while (next < all->count && all->items[next].marker.start_char <= from_char)
        next++;
    output->selecting = false;
    pane_set_cursor(output, all->items[next < all->count ? next : 0].marker);
    citing_aim(citing);
    return true;
}

/* A cursor that is in the passage already stays, so that Tab and Tab lose no place. */
bool citing_land(const Citing *citing, const Pane *output, Pane *input) {
    const OutputCitation *citation = citation_at(citing, output);
    const Range place = citation ? place_at(citation, output) : (Range){0};
    if (place.end_char && pane_has_cursor(output) &&
        (!range_overlaps(place, input->cursor) || pane_locate(input, input->cursor)))
        pane_go_to(input, place.start_char);
    return place.end_char > 0;
}

/* Only a change scrolls, so that the wheel can still move the input. Where the screen has just asked to
 * show evidence, a cursor's marker comes first, and an earlier click is over. */
void citing_follow(Citing *citing, const Pane *output, Pane *input) {
    const OutputCitation *citation = citation_at(citing, output);
    const Range marker = citation ? citation->marker : (Range){0},
                place = citation ? place_at(citation, output) : (Range){0};
    const bool is_new = !range_equal(marker, citing->at.marker) || !range_equal(place, citing->at.place);
    citing->at.marker = marker;
    citing->at.place = place;
    if (!is_new && input->must_show && !pane_has_cursor(output))
        citing->at.is_aimed = false;
    else if (place.end_char && (is_new || input->must_show))
        pane_show(input, place);
}

static void mark_passage(const Pane *input, Range place, Canvas *canvas) {
    const PaneRow *row;
    for (int i = 0; (row = pane_row_in_view(input, i)); i++) {
        const Rect gutter = {input->rect.row + i, input->rect.col, 1, 1};
        const CanvasCell *cell = canvas_cell(canvas, gutter.row, gutter.col);
        if (!row->heading && range_overlaps(row->line->range, place) && cell && string_equal(cell->text, " "))
            canvas_text(canvas, gutter, "▌", STYLE_ACCENT);
    }
}

static void mark_marker(const Pane *output, Range marker, Canvas *canvas) {
    const PaneRow *row;
    for (int i = 0; (row = pane_row_in_view(output, i)); i++) {
        if (row->heading || !range_overlaps(row->line->range, marker))
            continue;
        const LayoutLine letters = pane_row_letters(&canvas->arena, output, row);
        const Rect line = pane_row_place(output, i);
        for (size_t j = 0; j < letters.count; j++) {
            const Cluster *cluster = &letters.clusters[j];
            if (range_overlaps(cluster->range, marker))
                canvas_tint(canvas, (Rect){line.row, line.col + cluster->start_col, 1, cluster->width_col},
                            STYLE_KEY);
        }
    }
}

/* What is missing comes first, since the end may be cut off. */
static const char *describe(Arena *arena, const OutputCitation *citation, bool *lacks) {
    StringList numbers = {0}, titles = {0}, missing = {0}, parts = {0};
    for (size_t i = 0; i < citation->passages.count; i++) {
        const CitedPassage *cited = &citation->passages.items[i];
        if (cited->title)
            strings_add_unique(arena, &titles, cited->title);
        else if (cited->number != CITED_BY_NAME)
            strings_add_unique(arena, cited->place.end_char ? &numbers : &missing,
                               arena_printf(arena, "%d", cited->number));
    }
    if (missing.count)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%sno passage %s", numbers.count ? "" : "there is ",
                               strings_join(arena, &missing, ", ")));
    if (numbers.count)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "cites passage%s %s", numbers.count > 1 ? "s" : "",
                               strings_join(arena, &numbers, ", ")));
    if (titles.count)
        LIST_PUSH(arena, &parts, arena_printf(arena, "cites %s", strings_join(arena, &titles, ", ")));
    *lacks = missing.count || !parts.count;
    return parts.count ? strings_join(arena, &parts, " · ") : "no passage has this name";
}

bool citing_draw(const Citing *citing, const Pane *output, const Pane *input, Canvas *canvas) {
    const OutputCitation *citation = citation_at(citing, output);
    if (!citation)
        return false;
    mark_marker(output, citation->marker, canvas);
    for (size_t i = 0; i < citation->passages.count; i++)
        mark_passage(input, citation->passages.items[i].place, canvas);
    bool lacks;
    const char *note = describe(&canvas->arena, citation, &lacks);
    if (input->rect.rows > 0)
        canvas_frame_note(canvas, input->rect,
                          text_fit(&canvas->arena, note, MAX(input->rect.cols - TITLE_COLS, 1)),
                          lacks ? STYLE_WARNING | STYLE_BOLD : STYLE_KEY);
    return true;
}
