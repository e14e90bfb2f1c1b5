/* Choosing the systems and the rater, and taking the comparison elsewhere: a view, the report, a page. */
#include "assay/base/strings.h"
#include "assay/study/present/page.h"
#include "assay/ui/popup.h"
#include "pairs.h"

#include <string.h>

typedef LIST(MenuItem) MenuItems;

/* --- Names from outside --- */

static bool has_value(Store *store, Arena *arena, const char *field, const char *value) {
    const char *where = arena_printf(arena, "%s:%s", query_quote(arena, field), query_quote(arena, value));
    IntList rows;
    return selection_rows(store, arena, &(Selection){.where = where}, &rows, &(Error){0}) && rows.count;
}

bool pairs_parse(Store *store, Arena *arena, const char *text, PairChoice *choice, Error *error) {
    const char *equals = strchr(text, '='), *comma = equals ? strchr(equals, ',') : NULL;
    choice->field = equals ? arena_copy(arena, text, (size_t)(equals - text)) : text;
    if (!*choice->field || (equals && !comma))
        return error_usage(error, "--compare takes a field and two of its values, as in model=old,new");
    /* A value may have commas of its own. */
    for (; comma; comma = strchr(comma + 1, ',')) {
        choice->values[0] = string_trim(arena, arena_copy(arena, equals + 1, (size_t)(comma - equals - 1)));
        choice->values[1] = string_trim(arena, comma + 1);
        if (!strchr(comma + 1, ',') || has_value(store, arena, choice->field, choice->values[0]))
            break;
    }
    return true;
}

/* --- Menus --- */

static void choose_field(App *app, void *context, size_t index, const char *label) {
    (void)app, (void)index;
    PairScreen *screen = context;
    pairs_restart(screen);
    screen->choice.field = arena_string(&screen->arena, label);
}

static void choose_value(App *app, void *context, size_t index, const char *label) {
    (void)index;
    PairScreen *screen = context;
    const size_t side = screen->choice.values[0] != NULL;
    screen->choice.values[side] = arena_string(&screen->arena, label);
    if (side == 0)
        pairs_ask_missing(app, screen);
    else
        pairs_restart(screen);
}

void pairs_ask_missing(App *app, PairScreen *screen) {
    Arena *arena = app_scratch(app);
    const PairChoice *choice = &screen->choice;
    const PairingFields *fields = &screen->pairing.candidates;
    const StringList *values = &screen->pairing.systems.scan.values;
    MenuItems items = {0};
    for (size_t i = 0; !choice->field && i < fields->count; i++)
        LIST_PUSH(
            arena, &items,
            (MenuItem){fields->items[i].name, strings_join(arena, &fields->items[i].values, ", "), NULL});
    for (size_t i = 0; choice->field && i < values->count; i++)
        if (!string_equal(values->items[i], choice->values[0]))
            LIST_PUSH(arena, &items, (MenuItem){.label = values->items[i]});
    const char *title = !choice->field      ? "Which field names the systems?"
                        : choice->values[0] ? arena_printf(arena, "Compare with %s", choice->values[0])
                                            : arena_printf(arena, "Which %s is the baseline?", choice->field);
    popup_menu(app, &(Menu){title, items.items, items.count, 0, choice->field ? choose_value : choose_field,
                            screen});
}

void pairs_ask_systems(App *app, void *state) {
    PairScreen *screen = state;
    PairChoice *choice = &screen->choice;
    (void)app;
    pairs_restart(screen);
    choice->field = choice->values[0] = choice->values[1] = NULL;
}

static void choose_rater(App *app, void *context, size_t index, const char *label) {
    PairScreen *screen = context;
    const Workbench *bench = screen->browse->bench;
    /* The list of raters may have been made anew while the menu was open. */
    (void)index;
    if (!string_equal(label, scorer_lexical.name) || strings_contain(&screen->pairing.raters, label)) {
        pairs_restart(screen);
        screen->choice.rater = arena_string(&screen->arena, label);
        return;
    }
    if (!bench->background)
        browse_score(app, screen->browse);
    screen->awaits_scores = bench->background != NULL;
    screen->choice.rater = screen->awaits_scores ? scorer_lexical.name : screen->choice.rater;
}

static const char *describe_tally(Arena *arena, const Pairing *pairing, const RaterTally *tally) {
    if (tally->judged_count == 0)
        return "has judged no pair";
    return arena_printf(arena, "%s worse, %s better%s%s", string_count(arena, tally->worse_count),
                        string_count(arena, tally->better_count), tally->goes_by_score ? " by score" : "",
                        tally->judged_count < (int64_t)pairing->paired.pairs.count
                            ? arena_printf(arena, ", of %s", string_count(arena, tally->judged_count))
                            : "");
}

void pairs_ask_rater(App *app, void *state) {
    PairScreen *screen = state;
    Pairing *pairing = &screen->pairing;
    Arena *arena = app_scratch(app);
    MenuItems items = {0};
    size_t selected = 0;
    Error error;
    if (!pairs_tally(pairing, &error)) {
        app_error(app, &error);
        return;
    }
    for (size_t i = 0; i < pairing->raters.count; i++) {
        const char *name = pairing->raters.items[i];
        const bool is_current = string_equal(name, pairing->rater.name);
        selected = is_current ? i : selected;
        LIST_PUSH(arena, &items,
                  (MenuItem){name, describe_tally(arena, pairing, &pairing->tallies.items[i]),
                             is_current ? "✓" : NULL});
    }
    if (!strings_contain(&pairing->raters, scorer_lexical.name))
        LIST_PUSH(arena, &items, (MenuItem){scorer_lexical.name, "scores the study first", NULL});
    popup_menu(app, &(Menu){"Judge by", items.items, items.count, selected, choose_rater, screen});
}

void pairs_swap(App *app, void *state) {
    (void)app;
    PairScreen *screen = state;
    const char **values = screen->choice.values, *baseline = values[0];
    pairs_restart(screen);
    values[0] = values[1];
    values[1] = baseline;
}

void pairs_flip_pairing(App *app, void *state) {
    PairScreen *screen = state;
    Options *options = &screen->choice.options;
    const bool was_by_question = option_is(systems_options, options, OPTION_PAIR, PAIR_BY_QUESTION);
    pairs_restart(screen);
    LIST_PUSH(&screen->arena, options, (Option){OPTION_PAIR, was_by_question ? "input" : PAIR_BY_QUESTION});
    app_notice(app, "Pairing by %s", was_by_question ? "input" : "question alone");
}

/* --- Elsewhere --- */

SavedView pairs_present_view(const PairScreen *screen) {
    SavedView view = browse_present_view(screen->browse);
    view.field = screen->choice.field;
    view.baseline = screen->choice.values[0];
    view.other = screen->choice.values[1];
    view.rater = screen->pairing.rater.name;
    view.options = screen->choice.options;
    return view;
}

void pairs_ask_views(App *app, void *state) {
    const PairScreen *screen = state;
    const SavedView view = pairs_present_view(screen);
    browse_ask_views_of(app, screen->browse, &view);
}

static ReportRequest request_report(const PairScreen *screen, Arena *arena) {
    const PairChoice *choice = &screen->choice;
    ReportRequest request = {.name = REPORT_COMPARE,
                             .by = choice->field,
                             .filter = screen->browse->search.filter,
                             .options = {.items = choice->options.items, .count = choice->options.count},
                             .seed = 1,
                             .is_for_people = true};
    LIST_PUSH(arena, &request.options, (Option){OPTION_BASELINE, choice->values[0]});
    return request;
}

void pairs_open_report(App *app, void *state) {
    const PairScreen *screen = state;
    const ReportRequest request = request_report(screen, app_scratch(app));
    report_open_grouped(app, screen->browse, &request);
}

void pairs_write_page(App *app, void *state) {
    PairScreen *screen = state;
    const Browse *browse = screen->browse;
    Store *store = browse->bench->store;
    Arena *arena = app_scratch(app);
    ReportRequest request = request_report(screen, arena);
    LIST_PUSH(arena, &request.options, (Option){OPTION_OTHER, screen->choice.values[1]});
    LIST_PUSH(arena, &request.raters, screen->pairing.rater.name);
    const char *path = browse_name_page(arena, store, "-compare");
    Error error;
    const bool is_tallied = pairs_tally(&screen->pairing, &error);
    for (size_t i = 0; i < screen->pairing.tallies.count; i++)
        if (screen->pairing.tallies.items[i].judged_count)
            strings_add_unique(arena, &request.raters, screen->pairing.tallies.items[i].name);
    if (is_tallied &&
        page_save(store, &(Selection){.where = browse->where}, &browse->search.found, &request, path, &error))
        app_notice(app, "Wrote the comparison to ./%s; open it in a browser", path);
    else
        app_error(app, &error);
}
