/* The menus that choose whom to compare: raters, scorers to start, models to get, and the reference. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/models/hub/hub.h"
#include "assay/scorers/detector.h"
#include "assay/tasks/tasks.h"
#include "assay/ui/popup.h"

#include <string.h>

typedef enum { CHOICE_LINE, CHOICE_HIDDEN, CHOICE_SCORER, CHOICE_OTHER } ChoiceKind;

/* It lives in the item's arena, which no key can clear while a menu is open. */
typedef struct {
    Inspector *inspector;
    LIST(MenuItem) items;
    IntList kinds;
    const char *scorer, *model; /* of the download that is being offered */
} Chooser;

static Chooser *new_chooser(Inspector *inspector) {
    Chooser *chooser = ARENA_NEW(&inspector->arena, Chooser, 1);
    chooser->inspector = inspector;
    return chooser;
}

static void add_choice(Chooser *chooser, ChoiceKind kind, MenuItem item) {
    LIST_PUSH(&chooser->inspector->arena, &chooser->items, item);
    LIST_PUSH(&chooser->inspector->arena, &chooser->kinds, kind);
}

static void refresh(App *app, Inspector *inspector) {
    inspect_list_stored(inspector);
    inspect_ask_live(app, inspector);
}

static void show(App *app, Inspector *inspector, const char *name) {
    StringList *hidden = &inspector->comparison->hidden;
    for (size_t i = 0; i < hidden->count; i++)
        if (string_equal(hidden->items[i], name))
            hidden->items[i] = hidden->items[--hidden->count];
    inspect_choose(inspector, name);
    refresh(app, inspector);
}

static void on_download_chosen(App *app, void *context, size_t index, const char *label) {
    (void)label;
    const Chooser *chooser = context;
    Error error;
    if (index > 0)
        return;
    if (live_scorers_download(&chooser->inspector->comparison->live_scorers, chooser->scorer, chooser->model,
                              &error))
        show(app, chooser->inspector, chooser->scorer);
    else
        app_error(app, &error);
}

static void offer_download(App *app, Inspector *inspector, const char *scorer, const char *model) {
    Chooser *chooser = new_chooser(inspector);
    chooser->scorer = arena_string(&inspector->arena, scorer);
    chooser->model = model;
    const MenuItem items[] = {{"Download", model, "from Hugging Face"}, {"Not now", NULL, NULL}};
    const char *title = arena_printf(&inspector->arena, "%.*s needs a model that is not on this computer",
                                     (int)strcspn(scorer, ":"), scorer);
    popup_menu(app, &(Menu){title, items, COUNT_OF(items), 0, on_download_chosen, chooser});
}

static bool start_scorer(App *app, void *state, const char *name, Error *error) {
    Inspector *inspector = state;
    const char *missing = NULL;
    if (live_scorers_add(&inspector->comparison->live_scorers, &(ScorerSpec){.name = name}, &missing, error))
        show(app, inspector, name);
    else if (missing)
        offer_download(app, inspector, name, missing);
    else
        return false;
    return true;
}

static StringList complete_scorer(void *context, Arena *arena, const char *word) {
    StringList names = {0};
    ScorerOffers offers;
    ModelList models = {0};
    (void)live_scorers_list_offers(arena, ((const Inspector *)context)->item.kind, &offers, &(Error){0});
    (void)hub_list(arena, &models, &(Error){0});
    for (size_t i = 0; i < offers.count; i++) {
        const char *name = offers.items[i].name, *start = arena_printf(arena, "%s:", name);
        LIST_PUSH(arena, &names, name);
        for (size_t j = 0; string_starts(word, start) && j < models.count; j++)
            LIST_PUSH(arena, &names, arena_printf(arena, "%s%s", start, models.items[j].name));
    }
    return names;
}

static void ask_scorer(App *app, Inspector *inspector, const char *text, const char *hint) {
    popup_prompt(app, &(LinePrompt){.title = "Start a scorer",
                                    .text = text,
                                    .hint = hint,
                                    .history = "scorer",
                                    .accept = start_scorer,
                                    .complete = complete_scorer,
                                    .context = inspector});
}

static void on_chosen(App *app, void *context, size_t index, const char *label) {
    const Chooser *chooser = context;
    Inspector *inspector = chooser->inspector;
    const ChoiceKind kind = (ChoiceKind)chooser->kinds.items[index];
    Error error;
    if (kind == CHOICE_LINE)
        inspect_choose(inspector, label);
    else if (kind == CHOICE_HIDDEN)
        show(app, inspector, label);
    else if (kind == CHOICE_OTHER)
        ask_scorer(app, inspector, NULL,
                   "KIND:MODEL, with a Hugging Face name or a directory, or exec:COMMAND");
    else if (!start_scorer(app, inspector, label, &error))
        ask_scorer(app, inspector, label, error.message);
}

static void add_line(Arena *arena, Chooser *chooser, const RaterLine *line) {
    const bool is_reference = string_equal(line->name, chooser->inspector->comparison->ref);
    const char *detail =
        arena_printf(arena, "%s%s", detector_is_recommended(line->name) ? "recommended: " : "",
                     line->is_live ? "running" : "stored");
    add_choice(chooser, CHOICE_LINE,
               (MenuItem){line->name, is_reference ? "the reference alone" : detail,
                          line->verdict ? verdict_describe_findings(arena, line->verdict) : NULL});
}

/* A scorer with a stored verdict here is listed twice, so its second line says what starting it is for. */
static void add_offer(Chooser *chooser, ScorerOffer offer) {
    Inspector *inspector = chooser->inspector;
    const bool is_stored = verdicts_find(&inspector->verdicts, task_spans.name, offer.name) != NULL;
    const char *summary = is_stored ? "for scratch edits, and items that it has not judged" : offer.summary;
    if (!live_scorers_find(&inspector->comparison->live_scorers, offer.name))
        add_choice(chooser, CHOICE_SCORER, (MenuItem){offer.name, summary, "start"});
}

void compare_ask_rater(App *app, void *state) {
    Inspector *inspector = state;
    ScorerComparison *comparison = inspector->comparison;
    Arena *arena = app_scratch(app);
    const ShownRaters lineup = inspect_line_up(arena, inspector);
    Chooser *chooser = new_chooser(inspector);
    size_t selected = 0;
    for (size_t i = 0; i < lineup.lines.count; i++) {
        selected = i == lineup.chosen_line ? chooser->items.count : selected;
        if (lineup.lines.items[i].verdict || lineup.lines.items[i].ranking || lineup.lines.items[i].is_live)
            add_line(arena, chooser, &lineup.lines.items[i]);
    }
    for (size_t i = 0; i < comparison->hidden.count; i++)
        add_choice(chooser, CHOICE_HIDDEN,
                   (MenuItem){comparison->hidden.items[i], "stored, and hidden", "show"});
    const bool can_score = inspector->item.kind == ITEM_OUTPUT || inspect_has_question(inspector);
    ScorerOffers offers = {0};
    Error error;
    if (can_score && !live_scorers_list_offers(arena, inspector->item.kind, &offers, &error))
        app_error(app, &error);
    for (size_t i = 0; i < offers.count; i++)
        add_offer(chooser, offers.items[i]);
    if (can_score)
        add_choice(chooser, CHOICE_OTHER, (MenuItem){"another…", "any model, or your own program", "start"});
    if (chooser->items.count)
        popup_menu(app, &(Menu){"Compare", chooser->items.items, chooser->items.count, selected, on_chosen,
                                chooser});
    else
        app_notice(app, "No rater has spans here");
}

static void on_reference_chosen(App *app, void *context, size_t index, const char *label) {
    (void)index;
    Inspector *inspector = context;
    inspector->comparison->ref = arena_string(&inspector->bench->arena, label);
    compare_forget_survey(inspector);
    refresh(app, inspector);
}

void compare_ask_reference(App *app, void *state) {
    Inspector *inspector = state;
    Arena *arena = app_scratch(app);
    RaterList raters;
    Error error;
    if (!store_list_raters(inspector->bench->store, arena, &raters, &error)) {
        app_error(app, &error);
        return;
    }
    const StringList names = raters_names(arena, &raters, task_spans.name);
    MenuItem *items = ARENA_NEW(arena, MenuItem, names.count);
    size_t selected = 0;
    for (size_t i = 0; i < names.count; i++) {
        const bool is_here = verdicts_find(&inspector->verdicts, task_spans.name, names.items[i]) != NULL;
        items[i] = (MenuItem){names.items[i], is_here ? NULL : "has not judged this item", NULL};
        selected = string_equal(names.items[i], inspector->comparison->ref) ? i : selected;
    }
    if (names.count)
        popup_menu(app,
                   &(Menu){"Score against", items, names.count, selected, on_reference_chosen, inspector});
    else
        app_notice(app, "The study has no stored spans to score against");
}

void compare_remove(App *app, void *state) {
    Inspector *inspector = state;
    ScorerComparison *comparison = inspector->comparison;
    const ShownRaters lineup = inspect_line_up(app_scratch(app), inspector);
    const RaterLine *line = lineup_chosen(&lineup);
    if (!line || string_equal(line->name, comparison->ref)) {
        app_notice(app, "Choose a rater other than the reference first");
        return;
    }
    app_notice(app, "%s is %s; c brings it back", line->name, line->is_live ? "stopped" : "hidden");
    if (!line->is_live)
        strings_add_unique(&inspector->bench->arena, &comparison->hidden, line->name);
    inspect_unwatch(inspector);
    live_scorers_remove(&comparison->live_scorers, line->name);
    refresh(app, inspector);
}

bool compare_has_failed(const void *state) {
    const Inspector *inspector = state;
    const LiveScorers *live_scorers = &inspector->comparison->live_scorers;
    for (size_t i = 0; i < live_scorers->count; i++) {
        const Scoring *scoring = inspector->asked[i].item;
        if ((scoring && scoring->state == SCORING_FAILED) ||
            (!live_scorers->entries[i].live && !live_scorers->entries[i].download))
            return true;
    }
    return false;
}

void compare_retry(App *app, void *state) {
    Inspector *inspector = state;
    LiveScorers *live_scorers = &inspector->comparison->live_scorers;
    for (LiveScorer *entry = live_scorers->entries; entry < live_scorers->entries + live_scorers->count;
         entry++) {
        Error error;
        if (entry->live)
            live_retry(entry->live);
        else if (entry->missing && !live_scorers_download(live_scorers, entry->name, entry->missing, &error))
            app_error(app, &error);
    }
    inspect_ask_live(app, inspector);
}
