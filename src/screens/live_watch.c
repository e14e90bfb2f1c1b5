/* Keeps the app's watches and its timer in step with the live scorer. */
#include "live_watch.h"

/* The app wakes only for descriptors that can be read, so a long request is written on a timer. */
static const double WRITE_AGAIN_SECONDS = 0.002;

void live_watch_stop(LiveWatch *watch) {
    while (watch->count)
        app_unwatch(watch->app, watch->descriptors[--watch->count]);
}

static void on_ready(App *app, void *context) {
    LiveWatch *watch = context;
    live_pump(watch->live);
    live_watch(watch, app, watch->live);
}

void live_watch(LiveWatch *watch, App *app, Live *live) {
    live_watch_stop(watch);
    watch->app = app;
    watch->live = live;
    struct pollfd descriptors[LIVE_DESCRIPTORS];
    const size_t count = live_descriptors(live, descriptors);
    for (size_t i = 0; i < count; i++) {
        if (descriptors[i].events & POLLOUT)
            app_wake(app, WRITE_AGAIN_SECONDS);
        if (descriptors[i].events & POLLIN) {
            app_watch(app, descriptors[i].fd, on_ready, watch);
            watch->descriptors[watch->count++] = descriptors[i].fd;
        }
    }
    const int timeout_ms = live_timeout_ms(live);
    if (timeout_ms >= 0)
        app_wake(app, timeout_ms / 1000.0);
}
