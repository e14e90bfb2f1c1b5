/* The inspector's keys: moving through items, words and spans, and choosing whom to compare. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/ui/find/find.h"
#include "assay/ui/pictures/typeset.h"
#include "assay/ui/popup.h"

#include <stdlib.h>
#include <string.h>

/* On failure the item in hand stays. */
static bool load(App *app, Inspector *inspector, size_t index) {
    Store *store = inspector->bench->store;
    const int64_t row = inspector->listed->rows.items[index];
    Arena arena = {0};
    Item item;
    VerdictList verdicts;
    Error error;
    if (!filter_get_item(store, inspector->listed->filter, &arena, row, ITEM_WHOLE, &item, &error) ||
        !store_get_verdicts(store, &arena, row, (VerdictRequest){.with_words = true}, &verdicts, &error)) {
        arena_free(&arena);
        app_error(app, &error);
        return false;
    }
    arena_free(&inspector->arena);
    inspector->arena = arena;
    inspector->item = item;
    inspector->verdicts = verdicts;
    inspector->earlier.items = NULL;
    inspector->earlier.count = inspector->earlier.capacity = 0;
    inspect_list_stored(inspector);
    inspector->listed->index = index;
    inspector->panes.input_has_focus = false;
    item_panes_set(&inspector->panes, &item);
    inspector->followed_cursor = inspector->followed_place = (Range){0};
    inspect_ask_live(app, inspector);
    inspect_go_to_start(app_scratch(app), inspector);
    return true;
}

static bool grow_trail(App *app, ListedItems *listed) {
    Error error;
    const bool ok = listed->grow(listed->list, &error);
    if (!ok)
        app_error(app, &error);
    return ok;
}

static void move_item(App *app, void *state) {
    Inspector *inspector = state;
    ListedItems *listed = inspector->listed;
    const int direction = app_argument(app);
    const size_t index = listed->index + (size_t)direction;
    /* A live result that has only just arrived counts in the curve before it is left behind. */
    (void)compare_gather(app, inspector);
    if (direction > 0 && index >= listed->rows.count && !listed->is_complete && !grow_trail(app, listed))
        return;
    if (index < listed->rows.count)
        load(app, inspector, index);
    else if (direction > 0 && !listed->is_complete)
        app_notice(app, "Still looking for more items");
    else
        app_notice(app, "This is the %s item", direction > 0 ? "last" : "first");
}

static void on_new_filter(App *app, void *context) {
    Inspector *inspector = context;
    compare_forget_survey(inspector);
    load(app, inspector, inspector->listed->index);
}

static bool can_filter(const void *state) {
    return ((const Inspector *)state)->listed->refilter != NULL;
}

static void ask_filter(App *app, void *state) {
    const ListedItems *listed = ((Inspector *)state)->listed;
    listed->refilter(app, listed->list, on_new_filter, state);
}

static void move_cursor(App *app, void *state) {
    pane_move(item_panes_focused(&((Inspector *)state)->panes), (Motion)app_argument(app));
}

static bool has_input(const void *state) {
    return ((const Inspector *)state)->panes.has_input;
}

/* The input's cursor starts on the best evidence, or else on what is in view. */
static void switch_pane(App *app, void *state) {
    Inspector *inspector = state;
    ItemPanes *panes = &inspector->panes;
    Pane *input = &panes->input;
    input->selecting = false;
    if (item_panes_switch(panes))
        return;
    if (!panes->input_has_focus) {
        pane_show(&panes->output, panes->output.cursor);
        return;
    }
    const ShownRaters lineup = inspect_line_up(app_scratch(app), inspector);
    const Verdict *whose = NULL;
    const EvidenceList evidence =
        inspect_evidence(app_scratch(app), &lineup, pane_selection(&panes->output), &whose);
    Range first_in_view;
    panes->output.selecting = false;
    if (evidence.count)
        pane_go_to(input, evidence.items[0].range.start_char);
    else if (pane_locate(input, input->cursor) &&
             pane_hit(input, input->rect.row, input->rect.col, &first_in_view))
        pane_go_to(input, first_in_view.start_char);
}

static bool is_selecting(const void *state) {
    const ItemPanes *panes = &((const Inspector *)state)->panes;
    return panes->input_has_focus ? panes->input.selecting : panes->output.selecting;
}

static void toggle_selection(App *app, void *state) {
    (void)app;
    Pane *pane = item_panes_focused(&((Inspector *)state)->panes);
    if (pane->selecting)
        pane->selecting = false;
    else
        pane_select(pane);
}

/* Where the cursor stops for the spans of the two raters that are highlighted. */
static RangeList span_stops(Arena *arena, Inspector *inspector) {
    const ShownRaters lineup = inspect_line_up(arena, inspector);
    const Verdict *const shown[] = {lineup.reference, lineup.chosen};
    const SegmentList *words = pane_words(&inspector->panes.output);
    RangeList stops = {0};
    for (size_t i = 0; i < COUNT_OF(shown) && words->count; i++)
        for (size_t j = 0; shown[i] && j < shown[i]->spans.count; j++) {
            const size_t word = segments_find(words, shown[i]->spans.items[j].range.start_char);
            LIST_PUSH(arena, &stops, words->items[MIN(word, words->count - 1)].range);
        }
    return stops;
}

/* Goes round the ends. */
static void move_span(App *app, void *state) {
    Inspector *inspector = state;
    Pane *output = &inspector->panes.output;
    const RangeList stops = span_stops(app_scratch(app), inspector);
    const Range *nearest = NULL;
    uint32_t least_char = 0;
    for (size_t i = 0; i < stops.count; i++) {
        /* Unsigned, so that what lies behind the cursor is farthest. */
        const uint32_t distance_char =
            (uint32_t)((stops.items[i].start_char - output->cursor.start_char) * app_argument(app) - 1);
        if (!nearest || distance_char < least_char) {
            nearest = &stops.items[i];
            least_char = distance_char;
        }
    }
    if (!nearest) {
        app_notice(app, "No span is highlighted here");
        return;
    }
    inspector->panes.input_has_focus = output->selecting = false;
    pane_set_cursor(output, *nearest);
}

static void choose_line(App *app, Inspector *inspector, size_t index) {
    const RaterLines lines = inspect_line_up(app_scratch(app), inspector).lines;
    if (index < lines.count &&
        (lines.items[index].verdict || lines.items[index].ranking || lines.items[index].is_live))
        inspect_choose(inspector, lines.items[index].name);
    else if (index < lines.count)
        app_notice(app, "%s has no spans here", lines.items[index].name);
}

static void choose_by_number(App *app, void *state) {
    choose_line(app, state, app_key(app) - '1');
}

static void choose_next(App *app, void *state) {
    const ShownRaters lineup = inspect_line_up(app_scratch(app), state);
    for (size_t i = 1; i <= lineup.lines.count; i++) {
        const RaterLine *line = &lineup.lines.items[(lineup.chosen_line + i) % lineup.lines.count];
        if (line->verdict || line->ranking) {
            inspect_choose(state, line->name);
            return;
        }
    }
}

static bool handle(App *app, void *state, const Event *event) {
    Inspector *inspector = state;
    /* A key may come between a scorer's answer and the next idle moment. */
    inspect_seek_span(app_scratch(app), inspector);
    inspector->awaits_span &= event->kind != EVENT_KEY && !event_is_mouse(event);
    if (event->kind != EVENT_CLICK || !rect_holds(inspector->strip, event->row, event->col))
        return item_panes_mouse(&inspector->panes, event);
    choose_line(app, inspector, inspector->strip_top + (size_t)(event->row - inspector->strip.row));
    return true;
}

static bool idle(App *app, void *state) {
    Inspector *inspector = state;
    const bool has_grown = !inspector->listed->is_complete && grow_trail(app, inspector->listed);
    const bool has_more = inspect_tend_live(app, inspector);
    inspect_seek_span(app_scratch(app), inspector);
    return compare_gather(app, inspector) || has_more || has_grown;
}

static void release(App *app, void *state) {
    Inspector *inspector = state;
    (void)app;
    if (inspector->wanted)
        inspector->listed->rater = arena_string(&inspector->bench->arena, inspector->wanted);
    inspect_unwatch(inspector);
    compare_forget_survey(inspector);
    item_panes_free(&inspector->panes);
    arena_free(&inspector->arena);
    free(inspector->wanted);
    free(inspector);
}

static void typeset_sentence(App *app, void *state) {
    Inspector *inspector = state;
    const Pane *pane = item_panes_focused(&inspector->panes);
    const Range sentence = inspect_sentence(app_scratch(app), pane);
    if (sentence.start_char == sentence.end_char)
        return;
    const Range word = {pane->cursor.start_char - sentence.start_char,
                        pane->cursor.end_char - sentence.start_char};
    typeset_popup(app, "Sentence",
                  &(Typeset){.text = text_slice(app_scratch(app), pane->text, sentence),
                             .lang = pane->lang,
                             .highlight = word,
                             .highlight_style = STYLE_SELECTION});
}

static void list_texts(void *state, FindScope *scope) {
    Inspector *inspector = state;
    find_add_item(scope, &inspector->panes);
    find_keep(scope, &inspector->followed_cursor, sizeof inspector->followed_cursor);
    find_keep(scope, &inspector->followed_place, sizeof inspector->followed_place);
}

static void find(App *app, void *state) {
    find_in_texts(app, list_texts, state);
}

static void next_citation(App *app, void *state) {
    if (!item_panes_next_citation(&((Inspector *)state)->panes))
        app_notice(app, "This output cites nothing");
}

static bool shows_curve(const void *state) {
    return ((const Inspector *)state)->comparison->shows_curve;
}

static bool lacks_question(const void *state) {
    return !inspect_has_question(state);
}

static bool hides_curve(const void *state) {
    return !shows_curve(state);
}

static const Action inspect_actions[] = {
    {"retry", "r F5", "retry", "Ask the scorer again", .run = compare_retry, .available = compare_has_failed},
    {"get-verifier", "d F5", NULL, "Download the model of verifier, the more accurate scorer",
     .run = inspect_get_verifier, .available = inspect_offers_verifier},
    {"undo-edit", "u F8", "undo", "Take back the last edit of the scratch copy", .run = compare_undo_edit,
     .available = compare_is_edited},
    {"raise-threshold", "+", "threshold", "Raise the compared rater's threshold by 0.05, to flag more",
     .run = compare_move_threshold, .argument = 5, .cap = "-+", .available = shows_curve},
    {"trail", "t F7", "trail", "On a question, show or hide the compared rater's trail or reasons",
     .run = inspect_toggle_trail, .available = inspect_has_question},
    {"unselect", "Esc", "unselect", "Drop the selection", .run = toggle_selection, .available = is_selecting},
    TEXT_ACTIONS(move_cursor, "word"),
    {"next-span", "] Space", "span", "Go to the next span", .run = move_span, .available = lacks_question,
     .argument = 1, .cap = "[]"},
    {"previous-span", "[ Backspace", NULL, "Go to the previous span", .run = move_span, .argument = -1},
    {CITATION_KEYS, .run = next_citation},
    {"other-pane", "Tab", "pane", "Go to the other pane", .run = switch_pane, .available = has_input},
    {"compare", "c F6", "compare", "Choose the rater to compare, or start another scorer",
     .run = compare_ask_rater},
    {"next-rater", "C =", NULL, "Compare the next rater", .run = choose_next},
    {"rater", "1 2 3 4 5 6 7 8 9", NULL, "Compare the rater with that number", .run = choose_by_number},
    {"next", "n >", "next", "Go to the next item", .run = move_item, .argument = 1},
    {"previous", "p <", NULL, "Go to the previous item", .run = move_item, .argument = -1},
    {"tag", "#", "tag", "Tag the item, or the span or selection at the cursor, and add a note",
     .run = inspect_tag},
    {"undo-tags", "U Ctrl-U", NULL, "Take back your last tagging, from any session",
     .run = inspect_undo_tags},
    {"filter", "/", "filter", "Filter the items", .run = ask_filter, .available = can_filter},
    FIND_ACTION(find),
    {"select", "v F3", "select", "Select a phrase, to see the evidence for all of it",
     .run = toggle_selection},
    {"curve", "t F7", "curve", "Show or hide the precision-recall curves", .run = compare_toggle_curve,
     .available = lacks_question},
    {"edit", "e F4", "edit", "Change the word or selection in a scratch copy", .run = compare_edit,
     .available = compare_can_edit, .argument = EDIT_WORD},
    {"details", "i Enter", "details", "Show the item's metadata and all its verdicts",
     .run = inspect_show_details},
    {"edit-sentence", "E Ctrl-E", NULL, "Change the sentence in a scratch copy", .run = compare_edit,
     .available = compare_can_edit, .argument = EDIT_SENTENCE},
    {"start-threshold", "+", NULL, "Raise the compared rater's threshold by 0.05, and show the curves",
     .run = compare_move_threshold, .argument = 5, .available = hides_curve},
    {"lower-threshold", "-", NULL, "Lower the threshold by 0.05, to flag less", .run = compare_move_threshold,
     .argument = -5},
    {"nudge-up", "}", NULL, "Raise the threshold by 0.01", .run = compare_move_threshold, .argument = 1},
    {"nudge-down", "{", NULL, "Lower the threshold by 0.01", .run = compare_move_threshold, .argument = -1},
    {"own-threshold", "0", NULL, "Go back to the rater's own spans", .run = compare_move_threshold},
    {"reference", "R F2", NULL, "Choose the reference: gold, or any person", .run = compare_ask_reference},
    {"remove", "x Delete", NULL, "Stop the compared scorer, or hide the compared rater",
     .run = compare_remove},
    {"queue", "Q F9", "queue", "Queue the items on which the scorers disagree most",
     .run = compare_ask_queue},
    {"typeset", "T Ctrl-T", NULL, "Show the sentence typeset, if the terminal can", .run = typeset_sentence},
    {0},
};

const ViewType inspect_view = {"Inspecting", inspect_actions, inspect_draw, handle, idle, .close = release};

void inspect_open(App *app, ListedItems *listed) {
    Inspector *inspector = memory_new(1, sizeof *inspector);
    inspector->bench = app_workbench(app);
    inspector->comparison = &inspector->bench->comparison;
    inspector->listed = listed;
    const char *rater = string_or(listed->rater, inspector->comparison->favourite);
    if (rater)
        inspect_choose(inspector, rater);
    inspector->panes.output = inspector->panes.input =
        (Pane){.selectable = true, .cursor_style = STYLE_CURSOR};
    if (listed->index < listed->rows.count && load(app, inspector, listed->index))
        app_push(app, &inspect_view, inspector);
    else
        release(app, inspector);
}
