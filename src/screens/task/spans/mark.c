/* The keys of the `spans` screen, and moving and selecting in its two panes. */
#include "mark.h"

#include "assay/base/strings.h"
#include "assay/ui/find/find.h"

static void catch_up(void *state, TaskChange change) {
    Marking *marking = state;
    ItemPanes *panes = &marking->panes;
    panes->input_has_focus = panes->output.selecting = panes->input.selecting = false;
    if (change != TASK_NEW_ITEM)
        return;
    item_panes_set(panes, &work_current(marking->frame.work)->item);
    panes->output.selectable = panes->input.selectable = true;
    panes->output.cursor_style = STYLE_CURSOR;
    arena_clear(&marking->arena);
    marking->scoring = NULL;
    marking->has_suggestions = false;
    marking->suggestions = (SpanList){0};
    marking->chosen = marking->followed = (Range){0};
    const Marks marks = marks_read(&marking->arena, task_frame_unit(&marking->frame)->mine);
    if (marks.spans.count)
        mark_choose(marking, marks.spans.items[marks.spans.count - 1].range);
}

static bool is_in_input(const void *state) {
    return task_frame_is_open(state) && ((const Marking *)state)->panes.input_has_focus;
}

static bool is_in_output(const void *state) {
    return task_frame_is_open(state) && !is_in_input(state);
}

static bool has_input(const void *state) {
    return task_frame_is_open(state) && ((const Marking *)state)->panes.has_input;
}

static bool is_selecting(const void *state) {
    const ItemPanes *panes = &((const Marking *)state)->panes;
    return task_frame_is_open(state) && (panes->input_has_focus ? &panes->input : &panes->output)->selecting;
}

static bool is_suggesting(const void *state) {
    return task_frame_is_open(state) && ((const Marking *)state)->is_suggesting;
}

static void move(App *app, void *state) {
    Pane *pane = item_panes_focused(&((Marking *)state)->panes);
    pane->cursor_style = STYLE_CURSOR;
    pane_move(pane, (Motion)app_argument(app));
}

static void toggle_selection(App *app, void *state) {
    (void)app;
    Pane *pane = item_panes_focused(&((Marking *)state)->panes);
    if (pane->selecting)
        pane->selecting = false;
    else
        pane_select(pane);
}

/* A selection that is whole sentences already takes in the next one. */
static void select_sentence(App *app, void *state) {
    Pane *pane = item_panes_focused(&((Marking *)state)->panes);
    const char *text = string_or(pane->text, "");
    const SegmentList sentences = text_sentences(app_scratch(app), text, pane->lang);
    const Range now = pane_selection(pane);
    const size_t first = segments_find(&sentences, now.start_char);
    if (first == sentences.count)
        return;
    size_t last = segments_find(&sentences, MAX(now.end_char - 1, now.start_char));
    const int32_t start_char = sentences.items[first].range.start_char;
    last += pane->selecting && last < sentences.count &&
            range_equal(now, (Range){start_char, sentences.items[last].range.end_char});
    const SegmentList letters = text_clusters(app_scratch(app), text);
    const int32_t end_char = sentences.items[MIN(last, sentences.count - 1)].range.end_char;
    pane->selecting = true;
    pane->anchor = letters.items[segments_find(&letters, start_char)].range;
    pane_set_cursor(pane, letters.items[segments_find(&letters, end_char - 1)].range);
}

static void switch_pane(App *app, void *state) {
    (void)app;
    ItemPanes *panes = &((Marking *)state)->panes;
    const Range followed = ((Marking *)state)->followed;
    panes->input.selecting = false;
    if (item_panes_switch(panes))
        return;
    /* The input may have been scrolled to a place, and the cursor comes along. */
    if (panes->input_has_focus && followed.end_char && pane_locate(&panes->input, panes->input.cursor))
        pane_go_to(&panes->input, followed.start_char);
}

static void step_span(App *app, void *state) {
    Marking *marking = state;
    const MarkingFocus scene = mark_scene(app_scratch(app), marking);
    const Range cursor = marking->panes.output.cursor;
    const size_t count = scene.rows.count;
    if (count == 0) {
        app_notice(app, "Nothing is marked yet");
        return;
    }
    size_t before = 0, here = count;
    for (size_t i = 0; i < count; i++) {
        const Range range = scene.rows.items[i].range;
        before += range.start_char < cursor.start_char;
        if (scene.span ? range_equal(range, scene.span->range) : range_overlaps(range, cursor))
            here = i;
    }
    const size_t next = here < count ? here + 1 : before,
                 previous = (here < count ? here : before) + count - 1;
    mark_choose(marking, scene.rows.items[(app_argument(app) > 0 ? next : previous) % count].range);
}

static void toggle_grain(App *app, void *state) {
    Marking *marking = state;
    marking->resizes_by_letter = !marking->resizes_by_letter;
    app_notice(app, "[ ] { } now move an end by a %s", marking->resizes_by_letter ? "letter" : "word");
}

static void toggle_suggestions(App *app, void *state) {
    Marking *marking = state;
    marking->is_suggesting = !marking->is_suggesting;
    mark_tend(app, marking);
}

static bool handle(void *state, const Event *event) {
    Marking *marking = state;
    if (event->kind != EVENT_CLICK || !rect_holds(marking->list, event->row, event->col))
        return item_panes_mouse(&marking->panes, event);
    Arena arena = {0};
    const MarkingFocus scene = mark_scene(&arena, marking);
    const size_t row = marking->list_top + (size_t)(event->row - marking->list.row);
    if (row < scene.rows.count)
        mark_choose(marking, scene.rows.items[row].range);
    arena_free(&arena);
    return true;
}

static void list_texts(void *state, FindScope *scope) {
    Marking *marking = state;
    find_add_item(scope, &marking->panes);
    find_keep(scope, &marking->followed, sizeof marking->followed);
}

static void release(void *state) {
    Marking *marking = state;
    live_watch_stop(&marking->watch);
    item_panes_free(&marking->panes);
    arena_free(&marking->arena);
}

static const Action mark_actions[] = {
    {"unselect", "Esc", NULL, "Drop the selection", .run = toggle_selection, .available = is_selecting},
    {"link", "Enter", "link", "In the input: link the selection or the word to the span",
     .run = mark_link_selection, .available = is_in_input},
    {"unlink-here", "x Delete Backspace", "unlink", "In the input: remove the link under the cursor",
     .run = mark_unlink, .available = is_in_input},
    {"to-output", "Tab Esc", "output", "Go back to the output", .run = switch_pane, .available = is_in_input},
    {"conflict", "1 c", "conflict", "Mark or relabel as a conflict: the input says otherwise",
     .run = mark_label},
    {"baseless", "2 b", "baseless", "Mark or relabel as baseless: the input does not say", .run = mark_label,
     .argument = 1},
    {"select", "v Space", "select", "Start or drop a selection", .run = toggle_selection},
    {"clean", "0", "clean", "Say that the output has no spans, and move on", .run = mark_clean},
    {"finish", "Enter", "done", "Finish the item with these spans, and move on", .run = mark_finish,
     .available = is_in_output},
    {"accept", "y +", "accept", "Accept the suggestion", .run = mark_decide, .available = is_suggesting,
     .argument = true},
    {"reject", "r -", "reject", "Reject the suggestion", .run = mark_decide, .available = is_suggesting},
    {"sentence", "V $", "sentence", "Select the sentence; again, the next one too", .run = select_sentence},
    {"to-input", "Tab", "input", "Go to the input, to select evidence", .run = switch_pane,
     .available = has_input},
    {"place-1", "3", NULL, "Link or unlink the likeliest place", .run = mark_link_place,
     .available = has_input},
    {"place-2", "4", NULL, "Link or unlink the second place", .run = mark_link_place, .available = has_input,
     .argument = 1},
    {"place-3", "5", NULL, "Link or unlink the third place", .run = mark_link_place, .available = has_input,
     .argument = 2},
    {"unlink", "X _", NULL, "Remove the span's latest link", .run = mark_unlink, .available = is_in_output},
    {"grow-start", "[", NULL, "Grow the span at its start", .run = mark_resize, .available = is_in_output,
     .argument = EDGE_GROW_START},
    {"grow-end", "]", NULL, "Grow the span at its end", .run = mark_resize, .available = is_in_output,
     .argument = EDGE_GROW_END},
    {"shrink-start", "{", NULL, "Shrink the span at its start", .run = mark_resize, .available = is_in_output,
     .argument = EDGE_SHRINK_START},
    {"shrink-end", "}", NULL, "Shrink the span at its end", .run = mark_resize, .available = is_in_output,
     .argument = EDGE_SHRINK_END},
    {"grain", "=", NULL, "Resize by letters, or by words again", .run = toggle_grain,
     .available = is_in_output},
    {"delete", "x Delete Backspace", NULL, "Delete the span", .run = mark_delete, .available = is_in_output},
    {"span-note", "a F6", NULL, "Write a note on the span", .run = mark_ask_note},
    {"next-span", "t )", "span", "Go to the next span or suggestion", .run = step_span, .argument = 1},
    {"previous-span", "T (", NULL, "Go to the previous span or suggestion", .run = step_span, .argument = -1},
    {"suggest", "S F4", "suggest", "Show or hide a scorer's suggestions; seeing them is recorded",
     .run = toggle_suggestions},
    TEXT_ACTIONS(move, NULL),
    {0},
};

const TaskScreen mark_screen = {
    .type = "spans",
    .title = "Marking spans",
    .unit_noun = "output",
    .state_size = sizeof(Marking),
    .actions = mark_actions,
    .changed = catch_up,
    .draw = mark_draw,
    .event = handle,
    .release = release,
    .texts = list_texts,
    .options = "suggest",
    .configure = mark_configure,
    .idle = mark_tend,
};
