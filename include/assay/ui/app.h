/* The application: a stack of views, the event loop, and the header, message line and key bar. */
#pragma once

#include "assay/ui/canvas.h"
#include "assay/ui/event.h"

typedef struct App App;
struct Workbench;

/* One row gives the keys, the key bar, the help, the palette entry and the manual's line. Name the handler,
 * so that the fields after it may be left out:
 *     {"rank-tie", "= F6", "tie", "Tie with the previous choice", .run = tie_candidate}, */
typedef struct {
    const char *name;
    const char *keys;  /* key_parse's names with spaces between; one at least must be no letter */
    const char *label; /* in the key bar, which drops the later rows first; NULL keeps it out */
    const char *help;
    void (*run)(App *app, void *state);
    bool (*available)(const void *state); /* NULL means always; else its keys go to later rows */
    int argument;                         /* for a handler that serves several rows: see app_argument */
    const char *cap; /* shown in the key bar in place of the first key: "←→", "0-3" */
} Action;

/* Any callback but `draw` may be NULL. Queued keys are handled with no frame between them, so `draw` must
 * not be where the state moves on. A view is drawn once before its first event. */
typedef struct {
    const char *title;     /* heads its keys in the help */
    const Action *actions; /* ended by {0}; they come before the common actions */
    /* `area` is all between the header and the key bar. */
    void (*draw)(App *app, void *state, Canvas *canvas, Rect area);
    /* Sees each event before the actions do; true if it took it. A paste never reaches an action. */
    bool (*event)(App *app, void *state, const Event *event);
    /* A few milliseconds of work while no key waits; true if more is left. Called for the top screen and its
     * pop-ups after each event, watched descriptor and app_wake, and followed by a frame. */
    bool (*idle)(App *app, void *state);
    /* The screens above it have closed (pop-ups do not count). */
    void (*resumed)(App *app, void *state);
    /* Frees the state, after the handler that closed the view has returned. */
    void (*close)(App *app, void *state);
    /* Drawn over the view below. Of the common actions it has only Esc, Ctrl-C, Ctrl-L and Ctrl-Z. */
    bool is_popup;
} ViewType;

/* Touches no terminal. The workbench is only carried for the screens, and may be NULL. */
App *app_new(struct Workbench *workbench);
/* Closes the views that are left, the top one first. */
void app_free(App *app);
struct Workbench *app_workbench(const App *app);
/* Whether standard input and output are a terminal. */
bool app_has_terminal(void);
/* Runs until the last view closes, and gives the terminal back. Fails if the terminal is unusable, and with
 * ERROR_INTERRUPTED if a signal ended it or the terminal went away. */
bool app_run(App *app, Error *error);

/* The app owns the state from here on, and hands it to `close`. */
void app_push(App *app, const ViewType *type, void *state);
/* Closes the top view. */
void app_pop(App *app);
/* The same as an action's handler. */
void app_leave(App *app, void *state);
/* Closes the views above the one with that state, which must be open. */
void app_return_to(App *app, const void *state);
void app_quit(App *app);

/* Within a handler: its row's argument, and the key that ran it. From the palette or the key bar that is the
 * row's first key, so give each grade a row of its own. */
int app_argument(const App *app);
Key app_key(const App *app);
/* Cleared before each event and each frame. */
Arena *app_scratch(App *app);

/* Call it in `draw`. Parts may be NULL. Short of room, they are cut, and then the middle goes. */
void app_header(App *app, const char *left, const char *middle, const char *right);
/* A line above the key bar. A notice goes after a few seconds, and any message at the next key. */
void app_notice(App *app, const char *format, ...) PRINTF_LIKE(2, 3);
void app_warn(App *app, const char *format, ...) PRINTF_LIKE(2, 3);
void app_error(App *app, const Error *error);

/* Calls `ready` whenever the descriptor is readable or closed, until app_unwatch; a frame follows. */
void app_watch(App *app, int descriptor, void (*ready)(App *app, void *context), void *context);
void app_unwatch(App *app, int descriptor);
/* Has `idle` called and a frame drawn after that long, or sooner. */
void app_wake(App *app, double seconds);

/* Something that follows the user from screen to screen, as the tour does. */
typedef struct {
    /* Cuts its own place off the area before the views get it. `screen` is the top screen's title. */
    void (*draw)(void *context, const char *screen, Canvas *canvas, Rect *area);
    /* Sees each event before any view does; true if it took it. */
    bool (*event)(App *app, void *context, const Event *event);
    /* Hears the name of each action that is run, and all else that is announced. */
    void (*observe)(void *context, const char *name);
    void *context;
} Guide;
/* Copies the guide; (Guide){0} removes it. */
void app_set_guide(App *app, Guide guide);
void app_announce(App *app, const char *name);

/* What every screen has: help, the palette, back, quit, suspend and redraw. Ended by {0}. */
extern const Action app_common_actions[];
/* An action's keys as the help and the manual show them: "↓ j". Needs no terminal. */
const char *action_keys(Arena *arena, const Action *action);
/* Fails on a key that does not exist, a row with letters only, a key that an earlier row always takes, or a
 * missing name, help or handler. app_push asserts it. */
bool actions_check(const Action *actions, Error *error);
