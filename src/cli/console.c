/* Messages and the progress bar on standard error, and what standard output can show. */
#include "assay/cli/console.h"

#include "assay/base/strings.h"
#include "assay/text/display.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Quick work shows no bar at all. */
static const double BAR_DELAY_SECONDS = 0.3, BAR_INTERVAL_SECONDS = 0.1;

static struct {
    bool is_shown;
    char activity[128];
    double started_seconds, drawn_seconds;
    int64_t first_done;
} bar;

static bool is_capable_terminal(int descriptor) {
    return isatty(descriptor) && !string_equal(getenv("TERM"), "dumb");
}

static int32_t width_col_of(int descriptor) {
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

bool console_has_color(void) {
    return is_capable_terminal(STDOUT_FILENO) && string_empty(getenv("NO_COLOR"));
}

int32_t console_width_col(void) {
    return width_col_of(STDOUT_FILENO);
}

void console_clear(void) {
    if (bar.is_shown)
        (void)fputs("\r\033[K", stderr);
    bar.is_shown = false;
}

PRINTF_LIKE(2, 0) static void write_line(FILE *stream, const char *format, va_list arguments) {
    Arena arena = {0};
    char *line = NULL;
    console_clear();
    if (stream == stderr)
        (void)fflush(stdout);
    if (vasprintf(&line, format, arguments) >= 0) {
        (void)fprintf(stream, "%s\n", text_sanitize(&arena, line));
        free(line);
    }
    arena_free(&arena);
}

void console_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(stderr, format, arguments);
    va_end(arguments);
}

void console_print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(stdout, format, arguments);
    va_end(arguments);
}

static void warn(void *context, const char *message) {
    (void)context;
    console_note("warning: %s", message);
}

static void tell(void *context, const char *message) {
    (void)context;
    console_note("%s", message);
}

static const char *describe_progress(Arena *arena, int64_t done, int64_t total, double elapsed_seconds) {
    enum { BAR_COL = 24 };
    if (total <= 0)
        return done ? string_count(arena, done) : "";
    const double share = CLAMP((double)done / (double)total, 0.0, 1.0);
    Buffer text = {0};
    for (int i = 0; i < BAR_COL; i++)
        buffer_add_string(&text, i < share * BAR_COL ? "━" : "·");
    buffer_printf(&text, " %3.0f%%", 100 * share);
    if (done > bar.first_done && done < total) {
        const int64_t left =
            (int64_t)(elapsed_seconds * (double)(total - done) / (double)(done - bar.first_done)) + 1;
        buffer_printf(&text, "  %d:%02d left", (int)(left / 60), (int)(left % 60));
    }
    return buffer_finish(&text, arena);
}

static void advance(void *context, const ProgressStatus *status) {
    (void)context;
    const double now = clock_seconds();
    if (now - bar.drawn_seconds < BAR_INTERVAL_SECONDS)
        return;
    bar.drawn_seconds = now;
    if (!*bar.activity || !string_starts(status->activity, bar.activity) || status->done < bar.first_done) {
        (void)snprintf(bar.activity, sizeof bar.activity, "%s", status->activity);
        bar.started_seconds = now;
        bar.first_done = status->done;
    }
    if (now - bar.started_seconds < BAR_DELAY_SECONDS)
        return;
    Arena arena = {0};
    const char *share = describe_progress(&arena, status->done, status->total, now - bar.started_seconds);
    const char *line =
        arena_printf(&arena, "%s  %s%s%s", status->activity, share,
                     *share && !string_empty(status->note) ? "  " : "", string_or(status->note, ""));
    (void)fprintf(stderr, "\r%s\033[K", text_fit(&arena, line, width_col_of(STDERR_FILENO) - 1));
    bar.is_shown = true;
    arena_free(&arena);
}

const Progress *console_progress(void) {
    static const Progress with_bar = {.warn = warn, .advance = advance, .tell = tell},
                          without_bar = {.warn = warn, .tell = tell};
    return is_capable_terminal(STDERR_FILENO) ? &with_bar : &without_bar;
}
