/* Finds and runs the actions of a view, and holds those that all views have. */
#include "app_state.h"
#include "terminal.h"

#include "assay/base/strings.h"

#include <ctype.h>

enum { ALSO_IN_POPUPS = 1 };

static void go_back(App *app, void *state) {
    (void)state;
    /* Esc is pressed by habit, and must not end the program. */
    if (app->views.count == 1 && app_key(app) == PRESS_ESCAPE)
        app_notice(app, "Press q or F10 to quit");
    else
        app_pop(app);
}

static void quit(App *app, void *state) {
    (void)state;
    if (app_top(app)->type->is_popup)
        app_pop(app);
    else
        app_quit(app);
}

static void suspend(App *app, void *state) {
    (void)state;
    terminal_suspend();
    app->needs_layout = true;
}

static void redraw(App *app, void *state) {
    (void)app, (void)state;
    paint_forget();
}

static void switch_spacing(App *app, void *state) {
    (void)state;
    TerminalSettings *settings = &app->terminal->settings;
    settings->chosen[SETTING_SPACING] = !settings->chosen[SETTING_SPACING];
    app->needs_layout = true;
    app_notice(app, "Indic letters have %s spacing", settings_value(settings, SETTING_SPACING));
}

static void switch_raw(App *app, void *state) {
    (void)state;
    CanvasReading *reading = &app->canvas.reading;
    reading->is_raw = !reading->is_raw;
    app->needs_layout = true;
    app_notice(app, reading->is_raw ? "Texts are shown raw" : "Markdown is styled");
}

static void switch_folds(App *app, void *state) {
    (void)state;
    CanvasReading *reading = &app->canvas.reading;
    reading->unfolds = !reading->unfolds && !reading->has_unfolded;
    reading->fold_presses++;
    app->needs_layout = true;
    app_notice(app, "Thinking is %s%s", reading->unfolds ? "unfolded" : "folded",
               reading->is_raw ? " once ` ends the raw form" : "");
}

const Action app_common_actions[] = {
    {"help", "? F1", "help", "List the keys", .run = help_open},
    {"palette", ": Ctrl-P", NULL, "Find a command by its name", .run = palette_open},
    {"back", "q Esc F10", "back", "Go back; q on the first screen quits", .run = go_back},
    {"raw", "`", NULL, "Show texts raw, or with their Markdown styled", .run = switch_raw},
    {"thinking", "~", NULL, "Unfold or fold a model's thinking", .run = switch_folds},
    {"spacing", "F12", NULL, "Space Indic letters widely, or normally", .run = switch_spacing},
    {"quit", "Ctrl-C", NULL, "Quit", .run = quit, .argument = ALSO_IN_POPUPS},
    {"suspend", "Ctrl-Z", NULL, "Suspend, until fg in the shell", .run = suspend, .argument = ALSO_IN_POPUPS},
    {"redraw", "Ctrl-L", NULL, "Draw the screen again", .run = redraw, .argument = ALSO_IN_POPUPS},
    {0},
};

static const Action close_popup = {"close", "Esc", "close", "Close this", .run = go_back};

bool action_is_common(const Action *action) {
    for (const Action *common = app_common_actions; common->name; common++)
        if (action == common)
            return true;
    return action == &close_popup;
}

static IntList parse_keys(Arena *arena, const Action *action) {
    const StringList names = strings_split(arena, string_or(action->keys, ""), ' ');
    IntList keys = {0};
    for (size_t i = 0; i < names.count; i++)
        LIST_PUSH(arena, &keys, key_parse(names.items[i]));
    return keys;
}

const char *action_keys(Arena *arena, const Action *action) {
    const IntList keys = parse_keys(arena, action);
    StringList labels = {0};
    for (size_t i = 0; i < keys.count; i++)
        LIST_PUSH(arena, &labels, key_label(arena, (Key)keys.items[i]));
    return strings_join(arena, &labels, " ");
}

ActionList actions_available(Arena *arena, const App *app) {
    ActionList actions = {0};
    if (!app->views.count)
        return actions;
    const View *view = app_top(app);
    for (const Action *action = view->type->actions; action && action->name; action++)
        if (!action->available || action->available(view->state))
            LIST_PUSH(arena, &actions, action);
    if (view->type->is_popup)
        LIST_PUSH(arena, &actions, &close_popup);
    for (const Action *action = app_common_actions; action->name; action++)
        if (!view->type->is_popup || action->argument == ALSO_IN_POPUPS)
            LIST_PUSH(arena, &actions, action);
    return actions;
}

const Action *actions_find(Arena *arena, const ActionList *actions, Key key) {
    for (size_t i = 0; i < actions->count; i++) {
        const IntList keys = parse_keys(arena, actions->items[i]);
        for (size_t j = 0; j < keys.count; j++)
            if (keys.items[j] == key)
                return actions->items[i];
    }
    return NULL;
}

IntList action_own_keys(Arena *arena, const ActionList *actions, const Action *action) {
    const IntList keys = parse_keys(arena, action);
    IntList own = {0};
    for (size_t i = 0; i < keys.count; i++)
        if (actions_find(arena, actions, (Key)keys.items[i]) == action)
            LIST_PUSH(arena, &own, keys.items[i]);
    return own;
}

void action_run(App *app, const Action *action, Key key) {
    const IntList keys = parse_keys(&app->scratch, action);
    app->key = key || !keys.count ? key : (Key)keys.items[0];
    app->argument = action->argument;
    app_announce(app, action->name);
    action->run(app, app_top(app)->state);
}

static bool check_action(Arena *arena, const ActionList *earlier, const Action *action, Error *error) {
    if (!action->help || !action->run)
        return error_set(error, "it needs its help and a handler");
    const IntList keys = parse_keys(arena, action);
    bool has_other_key = false;
    for (size_t i = 0; i < keys.count; i++) {
        const Key key = (Key)keys.items[i];
        if (!key)
            return error_set(error, "\"%s\" names a key that does not exist", action->keys);
        const Action *taker = actions_find(arena, earlier, key);
        if (taker)
            return error_set(error, "%s always runs %s", key_label(arena, key), taker->name);
        has_other_key |= key >= 0x80 || !isalpha((int)key);
    }
    return has_other_key || error_set(error, "it needs a key that is no letter, for other keyboard layouts");
}

bool actions_check(const Action *actions, Error *error) {
    Arena arena = {0};
    ActionList always = {0};
    bool ok = true;
    for (const Action *action = actions; ok && action && action->name; action++) {
        ok = check_action(&arena, &always, action, error) || error_prefix(error, "action %s", action->name);
        if (!action->available)
            LIST_PUSH(&arena, &always, action);
    }
    arena_free(&arena);
    return ok;
}
