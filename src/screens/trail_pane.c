/* Writes out a scorer's trails: each answer's queries, evidence and conclusion, and the passages read. */
#include "trail_pane.h"

#include "assay/base/map.h"
#include "assay/base/strings.h"
#include "assay/scorers/trail.h"
#include "assay/text/display.h"

#include <string.h>

enum { MOST_CITED = 3 };

typedef struct {
    Arena *arena;
    Buffer text;
    int32_t length_char;
    LIST(PaneHighlight) highlights;
    Map numbers;
    LIST(TrailPassage) passages; /* in the order of their numbers */
} Writer;

static void put(Writer *writer, const char *text, Style style) {
    const Range range = {writer->length_char, writer->length_char + text_length_char(text)};
    buffer_add_string(&writer->text, text);
    writer->length_char = range.end_char;
    if (style != STYLE_PLAIN)
        LIST_PUSH(writer->arena, &writer->highlights, (PaneHighlight){range, style, NULL});
}

/* On a line of its own, if there is any text. */
static void put_line(Writer *writer, const char *label, const char *text, Style style) {
    if (string_empty(text))
        return;
    put(writer, arena_printf(writer->arena, "\n%s", label), STYLE_DIM);
    put(writer, text_sanitize_line(writer->arena, text), style);
}

/* From 1. The answers' searches overlap, so they share one numbering. */
static size_t number_passage(Writer *writer, const TrailPassage *passage) {
    const size_t number = map_number(writer->arena, &writer->numbers, passage->text, strlen(passage->text));
    if (number == writer->passages.count)
        LIST_PUSH(writer->arena, &writer->passages, *passage);
    return number + 1;
}

static void cite(Writer *writer, const Trail *trail, int64_t index) {
    put(writer, arena_printf(writer->arena, " [%zu]", number_passage(writer, &trail->passages.items[index])),
        STYLE_EVIDENCE_INK);
}

static void put_step(Writer *writer, const Trail *trail, const TrailStep *step) {
    put_line(writer, "Thought: ", step->thought, STYLE_ITALIC);
    put_line(writer, "Searched: ", step->query, STYLE_ACCENT);
    if (string_empty(step->query) && step->found.count)
        put(writer, "\nRead:", STYLE_DIM);
    for (size_t i = 0; i < MIN(step->found.count, (size_t)MOST_CITED); i++)
        cite(writer, trail, step->found.items[i]);
    if (step->found.count > MOST_CITED)
        put(writer, arena_printf(writer->arena, " +%zu", step->found.count - MOST_CITED), STYLE_DIM);
}

/* What was found comes before how, since a small pane shows only the start. */
static void put_trail(Writer *writer, const Trail *trail) {
    put_line(writer, "Concluded: ", trail->reasoning, STYLE_ITALIC);
    for (size_t i = 0; i < trail->evidence.count; i++) {
        put_line(writer, "• ", trail->evidence.items[i].text, STYLE_PLAIN);
        if (trail->evidence.items[i].passage >= 0)
            cite(writer, trail, trail->evidence.items[i].passage);
    }
    if (trail->evidence.count == 0)
        put(writer, "\nNo evidence.", STYLE_DIM);
    for (size_t i = 0; i < trail->steps.count; i++)
        put_step(writer, trail, &trail->steps.items[i]);
}

static void number_all_passages(Writer *writer, const TrailList *trails) {
    for (size_t i = 0; i < trails->count; i++)
        for (size_t j = 0; j < trails->items[i].passages.count; j++)
            number_passage(writer, &trails->items[i].passages.items[j]);
}

RangeList trail_pane_set_parted(Pane *pane, Arena *arena, const Item *item, const Verdict *verdict,
                                const Showing *showing) {
    Writer writer = {.arena = arena};
    const TrailList trails = trails_read(arena, verdict);
    for (size_t i = 0; i < (showing ? (size_t)showing->count : item->candidates.count); i++) {
        const size_t index = showing ? (size_t)showing->candidate[i] : i;
        if (index >= trails.count)
            continue;
        const Trail *trail = &trails.items[index];
        put(&writer, arena_printf(arena, "%sAnswer %zu", writer.length_char ? "\n\n" : "", i + 1),
            STYLE_BOLD);
        if (trail->score.is_set)
            put(&writer, arena_printf(arena, " · %.2f", trail->score.value), STYLE_BOLD | STYLE_ACCENT);
        put_trail(&writer, trail);
    }
    number_all_passages(&writer, &trails);
    for (size_t i = 0; i < writer.passages.count; i++) {
        const TrailPassage *passage = &writer.passages.items[i];
        put(&writer, arena_printf(arena, "\n\n[%zu] ", i + 1), STYLE_EVIDENCE_INK);
        put(&writer, text_sanitize_line(arena, string_or(passage->title, "")), STYLE_BOLD);
        put_line(&writer, "", passage->url, STYLE_DIM);
        put(&writer, arena_printf(arena, "%s%s", passage->title || passage->url ? "\n" : "", passage->text),
            STYLE_PLAIN);
    }
    pane_set_text(pane, buffer_finish(&writer.text, arena), item->lang);
    RangeList styled = {0};
    for (size_t i = 0; i < writer.highlights.count; i++) {
        pane_highlight(pane, writer.highlights.items[i].range, writer.highlights.items[i].style);
        LIST_PUSH(arena, &styled, writer.highlights.items[i].range);
    }
    return styled;
}

void trail_pane_set(Pane *pane, const Item *item, const Verdict *verdict, const Showing *showing) {
    Arena arena = {0};
    trail_pane_set_parted(pane, &arena, item, verdict, showing);
    arena_free(&arena);
}

void trail_pane_lend_passages(Arena *arena, Item *item, const Verdict *verdict) {
    Writer writer = {.arena = arena};
    const TrailList trails = trails_read(arena, verdict);
    StringList texts = {0}, titles = {0};
    number_all_passages(&writer, &trails);
    for (size_t i = 0; i < writer.passages.count; i++) {
        LIST_PUSH(arena, &texts, writer.passages.items[i].text);
        LIST_PUSH(arena, &titles, writer.passages.items[i].title);
    }
    item->source = "Nothing was found.";
    item->passages = (PassageList){0};
    if (texts.count)
        item_join_passages(arena, item, &texts, &titles);
}
