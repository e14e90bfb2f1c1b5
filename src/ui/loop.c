/* The event loop: keys first, then a frame, then idle work, and otherwise sleep in poll. */
#include "app_state.h"
#include "terminal.h"
#include "ui/pictures/picture.h"

#include "assay/base/progress.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

/* While idle work goes on, frames come no oftener than this; under a flood of keys, no more rarely. */
static const double FRAME_SECONDS = 0.04, FLOOD_SECONDS = 0.2;

typedef struct {
    App *app;
    Terminal terminal;
    double painted_at;
    bool idle_frame_is_due, ended, has_advised;
} Loop;

bool app_has_terminal(void) {
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

static void draw(App *app) {
    int rows, cols;
    terminal_size(&rows, &cols);
    app->canvas.bidi = app->terminal->reorders ? BIDI_BY_TERMINAL : BIDI_BY_APP;
    app->canvas.wide_spacing = settings_say(&app->terminal->settings, SETTING_SPACING, "wide");
    app->canvas.has_graphics = app->terminal->graphics != GRAPHICS_NONE;
    app->canvas.reading.lacks_colour = app->terminal->theme == THEME_MONO;
    chrome_draw(app, rows, cols);
    app->needs_layout = false;
}

static const Action *clicked_action(const App *app, const Event *event) {
    for (size_t i = 0; i < app->buttons.count && event->kind == EVENT_CLICK; i++)
        if (rect_holds(app->buttons.items[i].rect, event->row, event->col))
            return app->buttons.items[i].action;
    return NULL;
}

static void dispatch(App *app, const Event *event) {
    /* A click is aimed at the state that the keys before it led to. */
    if (app->needs_layout || (app->needs_frame && event->kind == EVENT_CLICK))
        draw(app);
    arena_clear(&app->scratch);
    if (event->kind == EVENT_KEY || event->kind == EVENT_CLICK)
        buffer_free(&app->message.text);
    const View view = *app_top(app);
    const Action *action = clicked_action(app, event);
    if (action) {
        action_run(app, action, 0);
    } else if (!(app->guide.event && app->guide.event(app, app->guide.context, event)) &&
               !(view.type->event && view.type->event(app, view.state, event))) {
        const ActionList actions = actions_available(&app->scratch, app);
        if (event->kind == EVENT_PASTE)
            app_warn(app, "Nothing here takes pasted text");
        else if (event->kind == EVENT_KEY && (action = actions_find(&app->scratch, &actions, event->key)))
            action_run(app, action, event->key);
    }
    app_settle(app);
    app->needs_frame = app->has_idle_work = true;
}

/* True if it stopped for a frame while more may be waiting. */
static bool handle_input(Loop *loop) {
    const double until = clock_seconds() + FLOOD_SECONDS;
    Event event;
    while (loop->app->views.count && input_next(&loop->terminal, &event)) {
        if (event_is_mouse(&event))
            event.col = paint_col_of_letter(event.row, event.col);
        dispatch(loop->app, &event);
        if (clock_seconds() > until)
            return true;
    }
    loop->app->needs_frame |= loop->terminal.has_news;
    loop->terminal.has_news = false;
    return false;
}

static void handle_signals(Loop *loop) {
    const int signals = terminal_take_signals();
    if (signals & SIGNALLED_END) {
        loop->ended = true;
        return;
    }
    if (signals & SIGNALLED_SUSPEND)
        terminal_suspend();
    if (signals) {
        terminal_resized(&loop->terminal);
        paint_forget();
        loop->app->needs_layout = loop->app->needs_frame = true;
    }
}

static void handle_time(App *app) {
    const double now = clock_seconds();
    if (app->wake_at > 0 && now >= app->wake_at) {
        app->wake_at = 0;
        app->needs_frame = app->has_idle_work = true;
    }
    if (app->message.text.size && app->message.until > 0 && now >= app->message.until) {
        buffer_free(&app->message.text);
        app->needs_frame = true;
    }
}

static void show_frame(Loop *loop) {
    App *app = loop->app;
    const bool idle_frame = loop->idle_frame_is_due &&
                            (!app->has_idle_work || clock_seconds() > loop->painted_at + FRAME_SECONDS);
    if (!app->needs_frame && !idle_frame)
        return;
    draw(app);
    const char *news = pictures_lack();
    if (!news && !loop->has_advised)
        news = advice_on_scripts(app, &loop->has_advised);
    if (news) {
        app_warn(app, "%s", news);
        draw(app);
    }
    app->needs_frame = loop->idle_frame_is_due = false;
    const PlacedPictures pictures = pictures_place(&loop->terminal, &app->canvas);
    paint_canvas(&loop->terminal, &app->canvas, &pictures);
    loop->painted_at = clock_seconds();
}

static void run_idle_slice(Loop *loop) {
    App *app = loop->app;
    app->has_idle_work = false;
    arena_clear(&app->scratch);
    for (size_t i = app_screen_index(app); i < app->views.count; i++) {
        const View view = app->views.items[i];
        if (view.type->idle) {
            const bool more = view.type->idle(app, view.state);
            app->has_idle_work |= more;
            loop->idle_frame_is_due = true;
        }
    }
    app_settle(app);
}

/* -1 is for ever. */
static int wait_ms(const App *app) {
    double until = app->wake_at;
    if (app->message.text.size && app->message.until > 0 && (until <= 0 || app->message.until < until))
        until = app->message.until;
    return until > 0 ? (int)ceil(CLAMP(until - clock_seconds(), 0, 3600) * 1000) : -1;
}

/* An earlier callback may have ended the watch, so it is looked up again. */
static void notify_watch(App *app, int descriptor) {
    for (size_t i = 0; i < app->watches.count; i++) {
        const Watch watch = app->watches.items[i];
        if (watch.descriptor == descriptor) {
            watch.ready(app, watch.context);
            app_settle(app);
            return;
        }
    }
}

/* True if input is waiting. */
static bool wait_for_work(Loop *loop, bool busy) {
    enum { INPUT, SIGNALS, PICTURES, OWN_COUNT };
    App *app = loop->app;
    const size_t count = OWN_COUNT + app->watches.count;
    arena_clear(&app->scratch);
    struct pollfd *polled = ARENA_NEW(&app->scratch, struct pollfd, count);
    polled[INPUT] = (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
    polled[SIGNALS] = (struct pollfd){.fd = terminal_signal_descriptor(), .events = POLLIN};
    polled[PICTURES] = (struct pollfd){.fd = pictures_descriptor(), .events = POLLIN};
    for (size_t i = OWN_COUNT; i < count; i++)
        polled[i] = (struct pollfd){.fd = app->watches.items[i - OWN_COUNT].descriptor, .events = POLLIN};
    if (poll(polled, count, busy ? 0 : wait_ms(app)) <= 0)
        return false;
    loop->ended |= (polled[INPUT].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
    if (polled[PICTURES].revents) {
        pictures_collect();
        app->needs_frame = true;
    }
    for (size_t i = OWN_COUNT; i < count; i++) {
        if (polled[i].revents & POLLNVAL) {
            app_unwatch(app, polled[i].fd);
        } else if (polled[i].revents) {
            notify_watch(app, polled[i].fd);
            loop->idle_frame_is_due = app->has_idle_work = true;
        }
    }
    return polled[INPUT].revents != 0;
}

bool app_run(App *app, Error *error) {
    Loop loop = {.app = app};
    if (!settings_load(&loop.terminal.settings, error))
        app_warn(app, "Ignored: %s", error->message);
    if (!terminal_start(&loop.terminal, error))
        return false;
    app->terminal = &loop.terminal;
    app_settle(app);
    while (!loop.ended) {
        handle_signals(&loop);
        const bool flooded = !loop.ended && handle_input(&loop);
        if (!app->views.count || loop.ended)
            break;
        handle_time(app);
        show_frame(&loop);
        const bool input_waits = wait_for_work(&loop, flooded || app->has_idle_work) || flooded;
        if (!input_waits && app->has_idle_work && app->views.count)
            run_idle_slice(&loop);
    }
    terminal_stop(&loop.terminal);
    pictures_stop();
    app->terminal = NULL;
    if (loop.ended)
        error_format(error, ERROR_INTERRUPTED, "interrupted");
    return !loop.ended;
}
