/* Chooses the word that an item opens on. */
#include "inspect.h"

#include "assay/text/normalize.h"

#include <string.h>

/* Of the marker's spans that `other`, which may be NULL, does not touch. */
static const Span *first_span(const Verdict *marker, const Verdict *other) {
    const Span *first = NULL;
    for (size_t i = 0; marker && i < marker->spans.count; i++) {
        const Span *span = &marker->spans.items[i];
        if (!span_is_citation(span) && !(other && verdict_span_at(other, span->range)) &&
            (!first || span->range.start_char < first->range.start_char))
            first = span;
    }
    return first;
}

/* Under a filter for misses or false alarms, it is the first of those. */
static const Span *choose_span(Arena *arena, const Inspector *inspector) {
    const char *label = inspector->listed->label ? inspector->listed->label : "";
    const ShownRaters lineup = inspect_line_up(arena, inspector);
    const Span *span = strstr(label, "missed:")     ? first_span(lineup.reference, lineup.chosen)
                       : strstr(label, "spurious:") ? first_span(lineup.chosen, lineup.reference)
                                                    : NULL;
    const Verdict *const markers[] = {lineup.reference, lineup.chosen, lineup.live};
    for (size_t i = 0; !span && i < COUNT_OF(markers); i++)
        span = first_span(markers[i], NULL);
    return span;
}

/* "The" and a list's "1" have no evidence to show. The range's first word stands in if it has no other. */
static void go_to_content(Arena *arena, Pane *pane, Range range) {
    const SegmentList *words = pane_words(pane);
    int32_t start_char = range.start_char;
    for (size_t i = segments_find(words, start_char);
         i < words->count && words->items[i].range.start_char < range.end_char; i++) {
        const Segment *word = &words->items[i];
        const char *text = pane->text + word->start_byte;
        const size_t size = (size_t)(word->end_byte - word->start_byte);
        const bool is_numbering = size == 1 && (text[1] == '.' || text[1] == ')');
        if (!is_numbering && !text_is_stop_word(text_fold(arena, text, size), pane->lang)) {
            start_char = word->range.start_char;
            break;
        }
    }
    pane_go_to(pane, start_char);
}

void inspect_seek_span(Arena *arena, Inspector *inspector) {
    const Span *span = inspector->awaits_span ? choose_span(arena, inspector) : NULL;
    if (!span)
        return;
    inspector->awaits_span = false;
    inspector->opening_word = (Range){0};
    go_to_content(arena, &inspector->panes.output, span->range);
    pane_show(&inspector->panes.output, span->range);
}

void inspect_go_to_start(Arena *arena, Inspector *inspector) {
    Pane *output = &inspector->panes.output;
    inspector->awaits_span = true;
    inspect_seek_span(arena, inspector);
    if (!inspector->awaits_span)
        return;
    if (inspector->item.kind == ITEM_OUTPUT)
        go_to_content(arena, output, (Range){output->cursor.start_char, INT32_MAX});
    inspector->opening_word = output->cursor;
}
