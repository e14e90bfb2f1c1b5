/* The inside of the app, for the files that make it up. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/ui/app.h"

typedef struct {
    const ViewType *type;
    void *state;
    bool covered; /* by a screen, so `resumed` is due when that closes */
    int docked_rows;
} View;

typedef struct {
    int descriptor;
    void (*ready)(App *app, void *context);
    void *context;
} Watch;

/* A place in the key bar. */
typedef struct {
    Rect rect;
    const Action *action;
} Button;

typedef struct {
    const char *name;
    StringList lines;
} History;

typedef LIST(const Action *) ActionList;

struct App {
    struct Workbench *workbench;
    Arena arena, scratch;
    LIST(View) views, closing;
    LIST(Watch) watches;
    LIST(History) histories;
    Guide guide;
    struct Terminal *terminal; /* while it runs */
    Canvas canvas;
    LIST(Button) buttons; /* in the canvas's arena */
    bool needs_layout;    /* the top view has not been drawn at this size */
    bool needs_frame, has_idle_work;
    double wake_at; /* 0 for never */
    int argument;
    Key key;
    struct {
        Buffer text;
        const char *sign;
        Style style;
        double until; /* 0 for the next key */
    } message;
};

/* app.c. There must be a view. */
View *app_top(const App *app);
/* The index of the topmost view that is no pop-up. */
size_t app_screen_index(const App *app);
/* Puts back a view that the running handler has popped. */
void app_unpop(App *app, const void *state);
/* Closes the popped views, and tells a screen that it is on top again. */
void app_settle(App *app);

/* actions.c. What the top view can do now: its own actions, then the common ones. */
ActionList actions_available(Arena *arena, const App *app);
/* The action that the key runs, or NULL. */
const Action *actions_find(Arena *arena, const ActionList *actions, Key key);
bool action_is_common(const Action *action);
/* The action's keys that no earlier one of the list takes. */
IntList action_own_keys(Arena *arena, const ActionList *actions, const Action *action);
/* With key 0, as by its first key. */
void action_run(App *app, const Action *action, Key key);

/* chrome.c. Draws the whole frame on the canvas. */
void chrome_draw(App *app, int rows, int cols);

/* prompt.c. The lines that were typed under that name, oldest first. */
StringList *app_history(App *app, const char *name);

/* advice.c. What to say if the frame has a script that this terminal draws wrong, and the view can write a
 * web page; else NULL. A user hears of each view's key once. *is_settled is set when this session need not
 * ask again. */
const char *advice_on_scripts(App *app, bool *is_settled);

/* help.c */
void help_open(App *app, void *state);
void palette_open(App *app, void *state);
