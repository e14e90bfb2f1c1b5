/* The stack of views, and what they may ask of the app. */
#include "app_state.h"

#include "assay/base/progress.h"
#include "assay/ui/dock.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double NOTICE_SECONDS = 4;

App *app_new(struct Workbench *workbench) {
    App *app = memory_new(1, sizeof *app);
    app->workbench = workbench;
    return app;
}

void app_free(App *app) {
    if (!app)
        return;
    app_quit(app);
    app_settle(app);
    buffer_free(&app->message.text);
    arena_free(&app->canvas.arena);
    arena_free(&app->scratch);
    arena_free(&app->arena);
    free(app);
}

struct Workbench *app_workbench(const App *app) {
    return app->workbench;
}

View *app_top(const App *app) {
    return &app->views.items[app->views.count - 1];
}

size_t app_screen_index(const App *app) {
    size_t index = app->views.count - 1;
    while (index > 0 && app->views.items[index].type->is_popup)
        index--;
    return index;
}

static void stack_changed(App *app) {
    app->needs_layout = app->needs_frame = app->has_idle_work = true;
}

void app_push(App *app, const ViewType *type, void *state) {
    Error error;
    const bool sound = actions_check(type->actions, &error);
    if (!sound)
        fprintf(stderr, "%s\n", error.message);
    assert(sound);
    if (app->views.count && !type->is_popup)
        app->views.items[app_screen_index(app)].covered = true;
    LIST_PUSH(&app->arena, &app->views, (View){.type = type, .state = state});
    stack_changed(app);
}

void app_dock(App *app, int rows) {
    app_top(app)->docked_rows = rows;
}

void app_pop(App *app) {
    if (!app->views.count)
        return;
    LIST_PUSH(&app->arena, &app->closing, *app_top(app));
    app->views.count--;
    stack_changed(app);
}

void app_return_to(App *app, const void *state) {
    while (app->views.count && app_top(app)->state != state)
        app_pop(app);
}

void app_unpop(App *app, const void *state) {
    for (size_t i = 0; i < app->closing.count; i++) {
        View *view = &app->closing.items[i];
        if (view->type && view->state == state) {
            LIST_PUSH(&app->arena, &app->views, *view);
            view->type = NULL;
        }
    }
}

void app_quit(App *app) {
    while (app->views.count)
        app_pop(app);
}

void app_settle(App *app) {
    do {
        for (size_t i = 0; i < app->closing.count; i++) {
            const View view = app->closing.items[i];
            if (view.type && view.type->close)
                view.type->close(app, view.state);
        }
        app->closing.count = 0;
        View *screen = app->views.count ? &app->views.items[app_screen_index(app)] : NULL;
        if (screen && screen->covered) {
            screen->covered = false;
            if (screen->type->resumed)
                screen->type->resumed(app, screen->state);
        }
    } while (app->closing.count);
}

int app_argument(const App *app) {
    return app->argument;
}

Key app_key(const App *app) {
    return app->key;
}

Arena *app_scratch(App *app) {
    return &app->scratch;
}

static void show_message(App *app, const char *text, const char *sign, Style style, double until) {
    buffer_free(&app->message.text);
    buffer_add_string(&app->message.text, text);
    app->message.sign = sign;
    app->message.style = style;
    app->message.until = until;
    app->needs_frame = true;
}

void app_notice(App *app, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    show_message(app, text, "•", STYLE_SUCCESS, clock_seconds() + NOTICE_SECONDS);
}

void app_warn(App *app, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    show_message(app, text, "!", STYLE_WARNING, 0);
}

void app_error(App *app, const Error *error) {
    show_message(app, error->message, "✗", STYLE_ERROR, 0);
}

void app_watch(App *app, int descriptor, void (*ready)(App *app, void *context), void *context) {
    app_unwatch(app, descriptor);
    LIST_PUSH(&app->arena, &app->watches, (Watch){descriptor, ready, context});
}

void app_unwatch(App *app, int descriptor) {
    for (size_t i = 0; i < app->watches.count; i++)
        if (app->watches.items[i].descriptor == descriptor)
            app->watches.items[i] = app->watches.items[--app->watches.count];
}

void app_set_guide(App *app, Guide guide) {
    app->guide = guide;
    app->needs_layout = app->needs_frame = true;
}

void app_announce(App *app, const char *name) {
    if (app->guide.observe)
        app->guide.observe(app->guide.context, name);
}

void app_wake(App *app, double seconds) {
    const double at = clock_seconds() + seconds;
    app->wake_at = app->wake_at > 0 ? MIN(app->wake_at, at) : at;
}

void app_leave(App *app, void *state) {
    (void)state;
    app_pop(app);
}
