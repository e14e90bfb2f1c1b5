/* Ties an output's citation markers to the passages of its source. */
#include "assay/core/citations.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/find.h"
#include "assay/text/markers.h"
#include "assay/text/slicer.h"

#include <string.h>

enum { MOST_TITLES = 256 };

typedef LIST(CitedPassage) NumberedPassages;

/* None unless every passage has a label, in its title or at its start. */
static NumberedPassages number_by_labels(Arena *arena, const Item *item) {
    NumberedPassages numbered = {0};
    Slicer source = {.text = item->source};
    for (size_t i = 0; i < item->passages.count; i++) {
        const SourcePassage *passage = &item->passages.items[i];
        int32_t number = markers_read_label(string_or(passage->title, ""));
        number = number < 0 ? markers_read_label(slicer_cut(&source, arena, passage->range)) : number;
        if (number < 0)
            return (NumberedPassages){0};
        LIST_PUSH(arena, &numbered, (CitedPassage){number, .place = passage->range});
    }
    return numbered;
}

/* A source that came as one text: each passage runs from a line with a label to the next. */
static NumberedPassages number_by_lines(Arena *arena, const char *source) {
    NumberedPassages numbered = {0};
    int32_t at_char = 0;
    bool starts_line = true;
    for (const char *at = source; *at; at_char++) {
        const int32_t number = starts_line ? markers_read_label(at) : -1;
        if (number >= 0)
            LIST_PUSH(arena, &numbered, (CitedPassage){number, .place = {at_char, at_char}});
        starts_line = utf8_next(&at) == '\n';
        if (numbered.count && !starts_line)
            numbered.items[numbered.count - 1].place.end_char = at_char + 1;
    }
    return numbered;
}

static bool cites_zero(const CitationMarkers *markers) {
    for (size_t i = 0; i < markers->count; i++)
        for (size_t j = 0; j < markers->items[i].passages.count; j++)
            if (markers->items[i].passages.items[j] == 0)
                return true;
    return false;
}

static NumberedPassages number_passages(Arena *arena, const Item *item, const CitationMarkers *markers) {
    NumberedPassages numbered =
        item->passages.count > 1 ? number_by_labels(arena, item) : number_by_lines(arena, item->source);
    if (numbered.count)
        return numbered;
    const int32_t first = cites_zero(markers) ? 0 : 1;
    for (size_t i = 0; i < item->passages.count; i++)
        LIST_PUSH(arena, &numbered,
                  (CitedPassage){first + (int32_t)i, .place = item->passages.items[i].range});
    if (numbered.count == 0)
        LIST_PUSH(arena, &numbered, (CitedPassage){first, .place = {0, text_length_char(item->source)}});
    return numbered;
}

static OutputCitation resolve(Arena *arena, const CitationMarker *marker, const NumberedPassages *numbered) {
    OutputCitation citation = {.marker = marker->range};
    for (size_t i = 0; i < marker->passages.count; i++) {
        CitedPassage cited = {.number = marker->passages.items[i]};
        for (size_t j = 0; j < numbered->count && !cited.place.end_char; j++)
            if (numbered->items[j].number == cited.number)
                cited = numbered->items[j];
        LIST_PUSH(arena, &citation.passages, cited);
    }
    if (citation.passages.count == 0)
        LIST_PUSH(arena, &citation.passages, (CitedPassage){.number = CITED_BY_NAME});
    return citation;
}

/* A title in the running text is what the answer is about, and no citation. */
static bool is_set_off(Arena *arena, Slicer *output, Range title) {
    static const char *const leads[] = {"[", "(", "【", "《", "ource: ", "ources: "};
    enum { LEAD_CHARS = 8 };
    const char *before =
        slicer_cut(output, arena, (Range){MAX(title.start_char - LEAD_CHARS, 0), title.start_char});
    const char *after = slicer_cut(output, arena, (Range){title.end_char, title.end_char + 1});
    for (size_t i = 0; i < COUNT_OF(leads); i++)
        if (string_ends(before, leads[i]))
            return strstr("])】》,;.\n", after) != NULL;
    return false;
}

/* A title says more than a number in it, and the longer of two titles more than the shorter. */
static void cite_by_title(Arena *arena, OutputCitation *citation, const SourcePassage *passage) {
    const CitedPassage cited = {CITED_BY_NAME, arena_string(arena, passage->title), passage->range};
    const char *had = citation->passages.count ? citation->passages.items[0].title : NULL;
    if (had && strstr(had, passage->title))
        return;
    if (!had || strstr(passage->title, had))
        citation->passages.count = 0;
    LIST_PUSH(arena, &citation->passages, cited);
}

static OutputCitation *citation_over(const OutputCitations *citations, Range range) {
    for (size_t i = 0; i < citations->count; i++)
        if (range_overlaps(citations->items[i].marker, range))
            return &citations->items[i];
    return NULL;
}

static void add_titles(Arena *arena, const Item *item, OutputCitations *citations) {
    Arena scratch = {0};
    const FoldedText *output = NULL;
    for (size_t i = 0; i < MIN(item->passages.count, MOST_TITLES); i++) {
        const SourcePassage *passage = &item->passages.items[i];
        const char *title = string_or(passage->title, "");
        if (!title[strspn(title, "0123456789")] || markers_read_label(title) >= 0)
            continue;
        output = output ? output : text_prepare_find(&scratch, item->output);
        const TextMatches matches = text_find(&scratch, output, text_prepare_find(&scratch, title), true);
        Slicer slicer = {.text = item->output};
        for (size_t j = 0; j < matches.count; j++) {
            const Range range = matches.items[j].range;
            OutputCitation *citation = citation_over(citations, range);
            if (!citation && is_set_off(&scratch, &slicer, range)) {
                LIST_PUSH(arena, citations, (OutputCitation){.marker = range});
                citation = &citations->items[citations->count - 1];
            }
            if (citation)
                cite_by_title(arena, citation, passage);
        }
    }
    arena_free(&scratch);
}

static int compare_markers(const void *a, const void *b) {
    const int32_t first = ((const OutputCitation *)a)->marker.start_char,
                  second = ((const OutputCitation *)b)->marker.start_char;
    return (first > second) - (first < second);
}

static void add_prose(Arena *arena, const char *output, CitationMarkers *markers) {
    const CitationMarkers prose = markers_find_in_prose(arena, output);
    const size_t count = markers->count;
    for (size_t i = 0, next = 0; i < prose.count; i++) {
        while (next < count && markers->items[next].range.end_char <= prose.items[i].range.start_char)
            next++;
        if (next == count || !range_overlaps(markers->items[next].range, prose.items[i].range))
            LIST_PUSH(arena, markers, prose.items[i]);
    }
}

OutputCitations item_citations(Arena *arena, const Item *item) {
    OutputCitations citations = {0};
    if (string_empty(item->source) || string_empty(item->output))
        return citations;
    CitationMarkers markers = markers_find(arena, item->output);
    const size_t bracketed = markers.count;
    add_prose(arena, item->output, &markers);
    const NumberedPassages numbered =
        markers.count ? number_passages(arena, item, &markers) : (NumberedPassages){0};
    /* With one passage, "document 12" is something that the text speaks of. */
    for (size_t i = 0; i < (numbered.count > 1 ? markers.count : bracketed); i++)
        LIST_PUSH(arena, &citations, resolve(arena, &markers.items[i], &numbered));
    add_titles(arena, item, &citations);
    LIST_SORT(&citations, compare_markers);
    return citations;
}
