/* Fills, arranges and quotes the two panes of an item. */
#include "assay/ui/item_panes.h"

#include "assay/base/strings.h"
#include "assay/core/membership.h"
#include "assay/text/display.h"

#include <string.h>

enum { QUOTED_WORDS = 12 };
/* Below this, `lexical` has a word that merely stands in a like place, and `verifier` has no favourite. */
static const double STRONG_SCORE = 0.33, STRONG_SCORE_IN_DOUBT = 0.6, STRONG_SCORE_IN_CONFLICT = 0.25;

static const char *const kind_titles[ITEM_KIND_COUNT] = {
    [ITEM_OUTPUT] = "Output",   [ITEM_QUESTION] = "Candidates", [ITEM_ENTITY] = "Entity",
    [ITEM_CONTEXT] = "Context", [ITEM_PROBE] = "Probe",         [ITEM_UNIT] = "Unit"};

/* Each is a heading of its own, since a tag on the same line would set a right-to-left text's direction. */
static void add_preamble(Pane *pane, const char *tag, const char *text, Style style) {
    if (string_empty(text))
        return;
    pane_add_heading(pane, 0, tag, STYLE_DIM);
    pane_add_heading(pane, 0, text, style);
    pane_add_heading(pane, 0, " ", STYLE_PLAIN);
}

static void add_question(Pane *pane, const Item *item) {
    for (size_t i = 0; i < item->earlier_turns.count; i++) {
        const EarlierTurn *turn = &item->earlier_turns.items[i];
        add_preamble(pane, string_equal(turn->role, "user") ? "Earlier, the user" : "Earlier, the assistant",
                     turn->text, STYLE_PLAIN);
    }
    add_preamble(pane, "Question", item->question, STYLE_ACCENT);
    for (size_t i = 0; i < item->references.count; i++)
        add_preamble(pane, "Reference answer", item->references.items[i], STYLE_PLAIN);
    add_preamble(pane, "In English", item->english, STYLE_PLAIN);
}

const char *item_panes_candidate_name(const ItemPanes *panes, Arena *arena, size_t index) {
    return panes->letters_candidates && index <= 'Z' - 'A' ? arena_printf(arena, "%c", (char)('A' + index))
                                                           : arena_printf(arena, "%zu", index + 1);
}

static void add_meta(Pane *pane, Arena *arena, const Item *item) {
    JSON_EACH(member, item->meta) {
        add_preamble(pane, member->string,
                     item_field(arena, item, arena_printf(arena, "meta.%s", member->string)), STYLE_PLAIN);
    }
}

static void set_candidates(ItemPanes *panes, Arena *arena, const Item *item) {
    Pane *pane = &panes->output;
    const StringList texts = item_candidate_texts(arena, item);
    Item joined = {0};
    item_join_passages(arena, &joined, &texts, NULL);
    pane_set_text(pane, joined.source, item->lang);
    if (panes->shows_meta)
        add_meta(pane, arena, item);
    add_question(pane, item);
    for (size_t i = 0; i < joined.passages.count; i++) {
        const char *model = json_get_string(item->candidates.items[i].meta, "model");
        pane_add_heading(pane, joined.passages.items[i].range.start_char,
                         arena_printf(arena, "Answer %s%s%s", item_panes_candidate_name(panes, arena, i),
                                      model ? " · " : "", string_or(model, "")),
                         STYLE_DIM);
    }
}

static void set_input(Pane *pane, Arena *arena, const Item *item) {
    pane_set_text(pane, item->source, item->lang);
    if (item->candidates.count == 0)
        add_question(pane, item);
    for (size_t i = 0; i < item->passages.count; i++) {
        const SourcePassage *passage = &item->passages.items[i];
        if (passage->title || item->passages.count > 1)
            pane_add_heading(pane, passage->range.start_char,
                             string_or(passage->title, arena_printf(arena, "Passage %zu", i + 1)), STYLE_DIM);
    }
}

PaneForm item_panes_form(const Item *item) {
    return item->kind == ITEM_OUTPUT ? PANE_ANSWER : PANE_PLAIN;
}

void item_panes_set(ItemPanes *panes, const Item *item) {
    Arena arena = {0};
    panes->title = kind_titles[item->kind];
    panes->input_title = "Input";
    panes->has_input = !string_empty(item->source);
    panes->input_has_focus &= panes->has_input;
    panes->shows_target = item->candidates.count == 0;
    citing_set(&panes->citing, panes->shows_target ? item : &(Item){0});
    set_input(&panes->input, &arena, item);
    pane_read_as(&panes->input,
                 item->kind == ITEM_OUTPUT || item->candidates.count ? PANE_SOURCE : PANE_PLAIN);
    if (panes->shows_target) {
        pane_set_text(&panes->output, item_target(item), item->lang);
        if (panes->shows_meta)
            add_meta(&panes->output, &arena, item);
        if (!panes->has_input)
            add_question(&panes->output, item);
        if (string_empty(item_target(item)))
            pane_add_heading(&panes->output, 0, "(no text)", STYLE_DIM);
    } else {
        set_candidates(panes, &arena, item);
    }
    pane_read_as(&panes->output, panes->shows_target ? item_panes_form(item) : PANE_ANSWER);
    arena_free(&arena);
}

void item_panes_free(ItemPanes *panes) {
    pane_free(&panes->output);
    pane_free(&panes->input);
    arena_free(&panes->citing.arena);
}

void item_panes_draw(ItemPanes *panes, Canvas *canvas, Rect area, const char *remark) {
    if (!panes->has_input) {
        panes->input.rect = (Rect){0};
        pane_draw(&panes->output, canvas, canvas_frame(canvas, area, panes->title, !panes->lacks_focus));
        return;
    }
    Rect first;
    if (area.cols >= ITEM_PANES_BESIDE_COLS) {
        first = rect_share_left(&area, area.cols / 2);
    } else {
        const int needed_rows = pane_measure(&panes->output, canvas, area.cols - 2) + 2;
        first = rect_share_top(&area, MIN(needed_rows, (area.rows + 1) / 2));
    }
    const Rect output =
        canvas_frame(canvas, first, panes->title, !panes->lacks_focus && !panes->input_has_focus);
    const Rect input =
        canvas_frame(canvas, area, panes->input_title, !panes->lacks_focus && panes->input_has_focus);
    if (!panes->input_has_focus || !panes->output.cursor_style)
        citing_follow(&panes->citing, &panes->output, &panes->input);
    pane_draw(&panes->output, canvas, output);
    pane_draw(&panes->input, canvas, input);
    if (!citing_draw(&panes->citing, &panes->output, &panes->input, canvas) && remark)
        canvas_frame_note(canvas, input, remark, STYLE_EVIDENCE_INK);
}

Pane *item_panes_focused(ItemPanes *panes) {
    return panes->input_has_focus ? &panes->input : &panes->output;
}

bool item_panes_switch(ItemPanes *panes) {
    panes->input_has_focus = panes->has_input && !panes->input_has_focus;
    return panes->input_has_focus && citing_land(&panes->citing, &panes->output, &panes->input);
}

bool item_panes_next_citation(ItemPanes *panes) {
    if (!citing_step(&panes->citing, &panes->output))
        return false;
    panes->input_has_focus = false;
    return true;
}

bool item_panes_mouse(ItemPanes *panes, const Event *event) {
    const bool on_output = pane_mouse(&panes->output, event);
    const bool on_input = panes->has_input && pane_mouse(&panes->input, event);
    if (event->kind == EVENT_CLICK && (on_output || on_input))
        panes->input_has_focus = on_input;
    if (event->kind == EVENT_CLICK && on_output)
        citing_aim(&panes->citing);
    return on_output || on_input;
}

const char *evidence_mark(size_t index) {
    static const char *const marks[EVIDENCE_MARKS] = {"¹", "²", "³"};
    return marks[MIN(index, EVIDENCE_MARKS - 1)];
}

void item_panes_mark_evidence(ItemPanes *panes, const EvidenceList *evidence) {
    for (size_t i = 0; i < MIN(evidence->count, EVIDENCE_MARKS); i++) {
        pane_highlight(&panes->input, evidence->items[i].range, style_of_evidence((int)i + 1));
        pane_mark(&panes->input, evidence->items[i].range, evidence_mark(i), STYLE_EVIDENCE_INK | STYLE_BOLD);
    }
}

/* A word that the source does not bear out still has a best place in it, which then proves little, unless
 * it is what the word is in conflict with. */
static double least_strong_score(const Verdict *verdict, Range range) {
    const Span *span = verdict_span_at(verdict, range);
    if (span && string_equal(span->label, LABEL_CONFLICT))
        return STRONG_SCORE_IN_CONFLICT;
    bool is_doubted = span != NULL;
    for (size_t i = 0; i < verdict->words.count; i++) {
        const Word *word = &verdict->words.items[i];
        is_doubted |= range_overlaps(word->range, range) && word->support.is_set && word->support.value < 0.5;
    }
    return is_doubted ? STRONG_SCORE_IN_DOUBT : STRONG_SCORE;
}

bool evidence_is_weak(const Verdict *verdict, Range range, Evidence place) {
    return place.score.is_set && place.score.value < least_strong_score(verdict, range);
}

size_t item_panes_weigh_evidence(ItemPanes *panes, const Verdict *verdict, Range range,
                                 const EvidenceList *evidence) {
    EvidenceList strong = {.items = evidence->items};
    for (size_t i = 0; i < MIN(evidence->count, EVIDENCE_MARKS); i++) {
        if (strong.count == i && !evidence_is_weak(verdict, range, evidence->items[i]))
            strong.count++;
        else
            pane_highlight(&panes->input, evidence->items[i].range, STYLE_DIM | STYLE_UNDERLINE);
    }
    item_panes_mark_evidence(panes, &strong);
    return strong.count;
}

/* The words from `first` to `last`, both included. */
static const char *words_text(Arena *arena, const Pane *pane, size_t first, size_t last) {
    const Segment *words = pane->words.items;
    return arena_copy(arena, pane->text + words[first].start_byte,
                      (size_t)(words[last].end_byte - words[first].start_byte));
}

/* A quotation stays within its paragraph, so that it never joins two passages. */
static bool can_quote(Arena *arena, const Pane *pane, size_t first, size_t last, int width_col) {
    const char *text = words_text(arena, pane, first, last);
    return !strstr(text, "\n\n") && text_width_col(text) <= width_col;
}

static Range with_context(Arena *arena, Pane *pane, Range place, int width_col) {
    const SegmentList *words = pane_words(pane);
    size_t first = segments_find(words, place.start_char), last = segments_find(words, place.end_char - 1);
    if (first == words->count)
        return place;
    last = MIN(last, words->count - 1);
    for (int i = 0; i < QUOTED_WORDS; i++) {
        last += last + 1 < words->count && can_quote(arena, pane, first, last + 1, width_col);
        first -= first > 0 && can_quote(arena, pane, first - 1, last, width_col);
    }
    return (Range){MIN(place.start_char, words->items[first].range.start_char),
                   MAX(place.end_char, words->items[last].range.end_char)};
}

/* It is laid out as one text, since pieces drawn in turn would reverse right-to-left words. */
void item_panes_quote(ItemPanes *panes, Canvas *canvas, Rect line, Range place, Style style) {
    if (line.rows < 1 || line.cols < 3)
        return;
    Arena *arena = &canvas->arena;
    Pane *input = &panes->input;
    const Range quoted = with_context(arena, input, place, line.cols - 2);
    const char *lead = quoted.start_char ? "…" : "";
    char *text = arena_printf(arena, "%s%s…", lead, text_slice(arena, input->text, quoted));
    for (char *gap = text; (gap = strpbrk(gap, "\t\r\n"));)
        *gap = ' ';
    const int32_t shift_char = text_length_char(lead) - quoted.start_char;
    const Range marked = {place.start_char + shift_char, place.end_char + shift_char};
    const Layout layout = text_layout(arena, text, input->lang, CLAMP(text_width_col(text), 2, line.cols),
                                      (LayoutOptions){.bidi = canvas->bidi});
    for (size_t i = 0; i < layout.items[0].count; i++) {
        const Cluster *cluster = &layout.items[0].clusters[i];
        canvas_cluster(canvas, line, cluster, range_overlaps(cluster->range, marked) ? style : STYLE_PLAIN);
    }
}
