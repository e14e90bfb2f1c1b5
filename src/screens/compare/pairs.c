/* The keys of the screen that compares two systems: moving through pairs, panes and spans. */
#include "pairs.h"

#include "assay/base/strings.h"
#include "assay/ui/find/find.h"
#include "screens/tags/tag_prompt.h"

#include <stdlib.h>

enum { MOST_CHECKED_VALUES = 1000 };

static bool has_pair(const void *state) {
    return ((const PairScreen *)state)->has_pair;
}

static bool has_systems(const void *state) {
    const PairScreen *screen = state;
    return screen->is_ready && screen->choice.values[1];
}

static bool has_rater(const void *state) {
    return has_pair(state) && ((const PairScreen *)state)->pairing.rater.name;
}

static bool has_views(const void *state) {
    return has_systems(state) && browse_has_views(((const PairScreen *)state)->browse);
}

static Pane *focused_pane(PairScreen *screen) {
    return screen->input_has_focus ? &pairs_input(screen)->input : &screen->sides[screen->side].panes.output;
}

static void focus(PairScreen *screen, size_t side, bool on_input) {
    screen->side = side;
    screen->input_has_focus = on_input;
}

/* --- Moving --- */

static void move_pair(App *app, void *state) {
    PairScreen *screen = state;
    const size_t index = screen->index + (size_t)app_argument(app);
    if (index < screen->pairing.order.count)
        pairs_load(app, screen, index);
    else
        app_notice(app, "This is the %s pair", app_argument(app) > 0 ? "last" : "first");
}

/* Goes round the ends. */
static void move_group(App *app, void *state) {
    PairScreen *screen = state;
    int change = (int)pairs_in_hand(screen)->change;
    do
        change = (change + app_argument(app) + PAIR_CHANGE_COUNT) % PAIR_CHANGE_COUNT;
    while (!screen->pairing.paired.counts[change]);
    pairs_load(app, screen, pairs_first_with(screen, (PairChange)change));
}

static void move_cursor(App *app, void *state) {
    if (has_pair(state))
        pane_move(focused_pane(state), (Motion)app_argument(app));
}

/* From the second output to the baseline's, and then to the input, or each one's. */
static void switch_pane(App *app, void *state) {
    (void)app;
    PairScreen *screen = state;
    ItemPanes *own = &screen->sides[screen->side].panes;
    if (!screen->input_has_focus && citing_land(&own->citing, &own->output, &pairs_input(screen)->input)) {
        focus(screen, screen->side, true);
        return;
    }
    const bool goes_to_input = !screen->input_has_focus && screen->side == 0;
    if (screen->input_has_focus && screen->side == 1 && !screen->shares_source)
        focus(screen, 0, true);
    else
        focus(screen, screen->input_has_focus || goes_to_input, goes_to_input);
    Pane *pane = focused_pane(screen);
    pane_show(pane, pane->cursor);
}

/* Through both outputs' spans, and round the ends. */
static void move_span(App *app, void *state) {
    PairScreen *screen = state;
    const int64_t here =
        (int64_t)screen->side << 32 | screen->sides[screen->side].panes.output.cursor.start_char;
    uint64_t least = UINT64_MAX;
    size_t nearest_side = 0;
    const Range *nearest = NULL;
    for (size_t side = 0; side < 2; side++) {
        const Verdict *verdict = screen->sides[side].verdict;
        const SegmentList *words = pane_words(&screen->sides[side].panes.output);
        for (size_t i = 0; verdict && words->count && i < verdict->spans.count; i++) {
            const size_t word = segments_find(words, verdict->spans.items[i].range.start_char);
            const Range *stop = &words->items[MIN(word, words->count - 1)].range;
            /* Unsigned, so that what lies behind the cursor is farthest. */
            const uint64_t distance =
                (uint64_t)((((int64_t)side << 32 | stop->start_char) - here) * app_argument(app) - 1);
            if (distance <= least) {
                least = distance;
                nearest = stop;
                nearest_side = side;
            }
        }
    }
    if (!nearest) {
        app_notice(app, "No span is highlighted here");
        return;
    }
    focus(screen, nearest_side, false);
    pane_set_cursor(focused_pane(screen), *nearest);
}

/* --- Tags, finding and the inspector --- */

static void tag(App *app, void *state) {
    PairScreen *screen = state;
    const ShownSide *side = &screen->sides[screen->side];
    const Span *span = side->verdict ? verdict_mark_at(side->verdict, side->panes.output.cursor) : NULL;
    tag_prompt_open(app, &(TagPrompt){.rows = &side->item.row,
                                      .count = 1,
                                      .name = arena_printf(app_scratch(app), "%s's output",
                                                           screen->choice.values[screen->side]),
                                      .span = span ? span->range : (Range){0},
                                      .highlight = &screen->tagged_span});
}

static void undo_tagging(App *app, void *state) {
    (void)state;
    (void)tag_undo(app);
}

enum { INPUT_TEXT = 2 /* after the two outputs; plus its side */ };

static void focus_text(void *state, size_t id, Range match) {
    (void)match;
    PairScreen *screen = state;
    focus(screen, id >= INPUT_TEXT && screen->shares_source ? screen->side : id % 2, id >= INPUT_TEXT);
}

static void list_texts(void *state, FindScope *scope) {
    PairScreen *screen = state;
    for (size_t side = 0; side < 2; side++)
        find_add(scope, (FindText){screen->choice.values[side], &screen->sides[side].panes.output, .id = side,
                                   .has_focus = side == screen->side && !screen->input_has_focus});
    for (size_t side = screen->shares_source; side < 2; side++)
        find_add(scope, (FindText){"Input", &screen->sides[side].panes.input, .id = INPUT_TEXT + side,
                                   .has_focus = screen->input_has_focus &&
                                                (screen->shares_source || side == screen->side)});
    find_keep(scope, &screen->side, sizeof screen->side);
    find_keep(scope, &screen->input_has_focus, sizeof screen->input_has_focus);
    find_keep(scope, &screen->followed, sizeof screen->followed);
    scope->focus = focus_text;
}

static void find(App *app, void *state) {
    find_in_texts(app, list_texts, state);
}

static void next_citation(App *app, void *state) {
    PairScreen *screen = state;
    if (item_panes_next_citation(&screen->sides[screen->side].panes))
        focus(screen, screen->side, false);
    else
        app_notice(app, "This output cites nothing");
}

static void inspect(App *app, void *state) {
    PairScreen *screen = state;
    for (size_t side = 0; side < 2; side++)
        screen->inspected_rows[side] = screen->sides[side].item.row;
    screen->inspected = (ListedItems){.rows = {.items = screen->inspected_rows, .count = 2},
                                      .filter = screen->browse->search.filter,
                                      .is_complete = true,
                                      .index = screen->side,
                                      .label = "this pair",
                                      .rater = screen->pairing.rater.name};
    live_watch_stop(&screen->watch);
    inspect_open(app, &screen->inspected);
}

static bool handle(App *app, void *state, const Event *event) {
    (void)app;
    PairScreen *screen = state;
    if (!screen->has_pair)
        return false;
    for (size_t side = 0; side < 2; side++) {
        ItemPanes *panes = &screen->sides[side].panes;
        const bool on_input = (side == 1 || !screen->shares_source) && pane_mouse(&panes->input, event);
        if (!on_input && !pane_mouse(&panes->output, event))
            continue;
        if (event->kind == EVENT_CLICK)
            focus(screen, on_input && screen->shares_source ? screen->side : side, on_input);
        return true;
    }
    return false;
}

/* --- Life --- */

static void ask_for_evidence(App *app, PairScreen *screen) {
    const ShownSide *side = &screen->sides[screen->side];
    if (screen->scored_side != screen->side)
        screen->scoring = NULL;
    screen->scored_side = screen->side;
    if (!screen->scoring && !string_empty(side->item.source) &&
        !(side->verdict && side->verdict->words.count)) {
        if (!screen->live)
            screen->live = live_open(NULL, &(ScorerSpec){.name = scorer_lexical.name}, &(Error){0});
        screen->scoring = screen->live ? live_ask(screen->live, &side->item) : NULL;
    }
    if (screen->live) {
        live_pump(screen->live);
        live_watch(&screen->watch, app, screen->live);
    }
}

static bool idle(App *app, void *state) {
    PairScreen *screen = state;
    const bool has_more = pairs_work(app, screen);
    if (screen->has_pair)
        ask_for_evidence(app, screen);
    return has_more;
}

static void release(App *app, void *state) {
    (void)app;
    PairScreen *screen = state;
    Browse *browse = screen->browse;
    const SavedView view = pairs_present_view(screen);
    browse->comparison = view_read(&browse->arena, view_write(&browse->arena, &view));
    browse->compared_row = screen->has_pair ? screen->sides[1].item.row : 0;
    pairs_restart(screen);
    live_watch_stop(&screen->watch);
    live_close(screen->live);
    for (size_t side = 0; side < 2; side++)
        item_panes_free(&screen->sides[side].panes);
    arena_free(&screen->pair_arena);
    arena_free(&screen->arena);
    free(screen);
}

static const Action pair_actions[] = {
    {"next", "n >", "next", "Go to the next pair", .run = move_pair, .available = has_pair, .argument = 1},
    {"previous", "p <", NULL, "Go to the previous pair", .run = move_pair, .available = has_pair,
     .argument = -1},
    {"next-span", "] Space", "span", "Go to the next span", .run = move_span, .available = has_pair,
     .argument = 1, .cap = "[]"},
    {"previous-span", "[ Backspace", NULL, "Go to the previous span", .run = move_span, .available = has_pair,
     .argument = -1},
    {"tag", "#", "tag", "Tag the output that has the cursor, or its span, and add a note", .run = tag,
     .available = has_pair},
    {"other-pane", "Tab", "pane", "Go to the next pane", .run = switch_pane, .available = has_pair},
    {"rater", "c F6", "rater", "Choose the rater who judges both", .run = pairs_ask_rater,
     .available = has_systems},
    {"web-page", "w F9", "page", "Write the table and the regressions as a web page", .run = pairs_write_page,
     .available = has_rater},
    {"next-group", "N }", "group", "Go to the next group: worse, better, still faulty, the rest",
     .run = move_group, .available = has_pair, .argument = 1},
    {"previous-group", "P {", NULL, "Go to the previous group", .run = move_group, .available = has_pair,
     .argument = -1},
    {"report", "r F3", "report", "Measure the difference, with its interval", .run = pairs_open_report,
     .available = has_rater},
    {"views", "v ' F4", "views", "Save this comparison under a name, or open a saved view",
     .run = pairs_ask_views, .available = has_views},
    {"systems", "=", "systems", "Choose other systems", .run = pairs_ask_systems},
    {CITATION_KEYS, .run = next_citation, .available = has_pair},
    {FIND_KEYS, .run = find, .available = has_pair},
    {"undo-tags", "U u Ctrl-U", NULL, "Take back your last tagging, from any session", .run = undo_tagging},
    {"swap", "x Ctrl-X", NULL, "Make the other system the baseline", .run = pairs_swap,
     .available = has_systems},
    {"pair-by", "o F7", NULL, "Pair by question alone, or by question and source again",
     .run = pairs_flip_pairing},
    {"inspect", "Enter", "inspect", "Open the output with all its raters", .run = inspect,
     .available = has_pair},
    TEXT_ACTIONS(move_cursor, NULL),
    {0},
};

const ViewType pairs_view = {"Comparing systems", pair_actions, pairs_draw, handle, idle, .close = release};

static bool check_value(Store *store, Arena *arena, const char *field, const char *value, Error *error) {
    StringList values;
    if (!store_list_values(store, arena, field, MOST_CHECKED_VALUES, &values, error))
        return false;
    for (size_t i = 0; i < values.count; i++)
        if (string_equal(field_value_key(arena, field, values.items[i]),
                         field_value_key(arena, field, value)))
            return true;
    return values.count == MOST_CHECKED_VALUES || strings_unknown(error, ERROR_INPUT, field, value, &values);
}

static bool check_choice(Store *store, Arena *arena, const PairChoice *choice, Error *error) {
    RaterList known;
    if (!options_check(systems_options, &choice->options, error) ||
        !store_list_raters(store, arena, &known, error) ||
        (choice->field && !store_check_field(store, choice->field, error)))
        return false;
    for (size_t side = 0; side < 2; side++)
        if (choice->values[side] && !check_value(store, arena, choice->field, choice->values[side], error))
            return false;
    if (choice->values[1] && string_equal(field_value_key(arena, choice->field, choice->values[0]),
                                          field_value_key(arena, choice->field, choice->values[1])))
        return error_usage(error, "both systems are %s; name two different values", choice->values[0]);
    const StringList raters = systems_list_raters(arena, &known, NULL, NULL);
    return !choice->rater || strings_contain(&raters, choice->rater) ||
           strings_unknown(error, ERROR_INPUT, "rater of outputs", choice->rater, &raters);
}

bool pairs_open(App *app, Browse *browse, const PairChoice *choice, Error *error) {
    if (!check_choice(browse->bench->store, app_scratch(app), choice, error))
        return false;
    PairScreen *screen = memory_new(1, sizeof *screen);
    Arena *arena = &screen->arena;
    screen->browse = browse;
    screen->choice =
        (PairChoice){arena_string(arena, choice->field),
                     {arena_string(arena, choice->values[0]), arena_string(arena, choice->values[1])},
                     .rater = arena_string(arena, choice->rater),
                     .first_row = choice->first_row};
    screen->has_scored = choice->is_recalled;
    for (size_t i = 0; i < choice->options.count; i++) {
        const Option option = choice->options.items[i];
        if (!string_equal(option.key, OPTION_BASELINE) && !string_equal(option.key, OPTION_OTHER))
            LIST_PUSH(arena, &screen->choice.options,
                      (Option){arena_string(arena, option.key), arena_string(arena, option.value)});
    }
    app_push(app, &pairs_view, screen);
    return true;
}

void pairs_open_from_list(App *app, void *state) {
    Error error;
    if (!pairs_open(app, state, &(PairChoice){0}, &error))
        app_error(app, &error);
}
