/* Starts this program again for long work. The child writes lines of "DONE TOTAL"; its result is a
 * line with a JSON object, and any other is a message. */
#include "assay/study/jobs/background.h"

#include "assay/base/buffer.h"
#include "assay/base/strings.h"
#include "assay/models/hub/hub.h"
#include "assay/study/runs/ordering.h"
#include "assay/study/runs/score.h"
#include "assay/study/select.h"
#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static const double TELL_SECONDS = 0.1;
enum { DOWNLOAD_STEPS = 200 };

struct Background {
    pid_t child; /* 0 once it has ended */
    int descriptor;
    const char *activity;
    Buffer unread, message, result;
    BackgroundTally tally;
};

/* The child has a session of its own, so Ctrl-Z cannot stop it while it holds the write lock. */
static Background *start(const char *activity, const char **words, size_t count, Error *error) {
    int ends[2] = {-1, -1};
    pid_t child = 0;
    const int failure = pipe2(ends, O_CLOEXEC) != 0 ? errno
                                                    : child_start(&child, &(StringList){words, count, 0},
                                                                  (const int[]){-1, ends[1], ends[1]});
    if (ends[1] >= 0)
        close(ends[1]);
    if (failure) {
        if (ends[0] >= 0)
            close(ends[0]);
        error_format(error, ERROR_FAILURE, "cannot start %s: %s", activity, strerror(failure));
        return NULL;
    }
    (void)fcntl(ends[0], F_SETFL, O_NONBLOCK);
    Background *background = memory_new(1, sizeof *background);
    *background = (Background){.child = child, .descriptor = ends[0], .activity = activity};
    return background;
}

Background *background_start(const Store *store, const char *scorer, Error *error) {
    const char *words[] = {"background", "--", store_path(store), scorer};
    return start("scoring", words, COUNT_OF(words), error);
}

Background *background_download(const char *model, Error *error) {
    const char *words[] = {"download", "--", model};
    return start("the download", words, COUNT_OF(words), error);
}

Background *background_order(const Store *store, const char *word, Error *error) {
    const char *words[] = {"ordering", "--", store_path(store), word};
    return start("ordering", words, COUNT_OF(words), error);
}

const char *background_result(const Background *background) {
    return buffer_string(&background->result);
}

const char *background_problem(const Background *background) {
    return background->message.size ? background->message.data : "its process was ended";
}

int background_descriptor(const Background *background) {
    return background->descriptor;
}

static void take_line(Background *background, const char *line) {
    Arena arena = {0};
    const StringList words = strings_split(&arena, line, ' ');
    BackgroundTally tally;
    if (words.count == 2 && string_to_integer(words.items[0], &tally.done) &&
        string_to_integer(words.items[1], &tally.total)) {
        background->tally = tally;
    } else if (*line == '{') {
        buffer_add_string(&background->result, line);
    } else {
        buffer_free(&background->message);
        buffer_add_string(&background->message, child_message(line));
    }
    arena_free(&arena);
}

bool background_read(Background *background, Error *error) {
    char bytes[4096];
    const ssize_t size = background->child ? read(background->descriptor, bytes, sizeof bytes) : -1;
    if (size == 0) {
        const bool ok = child_wait(background->child);
        background->child = 0;
        return ok || error_set(error, "%s stopped: %s", background->activity, background_problem(background));
    }
    for (ssize_t i = 0; i < size; i++) {
        if (bytes[i] != '\n') {
            buffer_add_byte(&background->unread, bytes[i]);
            continue;
        }
        take_line(background, buffer_string(&background->unread));
        buffer_free(&background->unread);
    }
    return true;
}

bool background_is_done(const Background *background) {
    return background->child == 0;
}

BackgroundTally background_tally(const Background *background) {
    return background->tally;
}

void background_close(Background *background) {
    if (!background)
        return;
    if (background->child)
        kill(background->child, SIGTERM);
    /* Read to the end, so that the child's last words cannot block it. */
    (void)fcntl(background->descriptor, F_SETFL, 0);
    Error ignored;
    while (background->child)
        (void)background_read(background, &ignored);
    close(background->descriptor);
    buffer_free(&background->unread);
    buffer_free(&background->message);
    buffer_free(&background->result);
    free(background);
}

static void tell(void *context, const char *activity, int64_t done, int64_t total) {
    (void)activity;
    double *told_seconds = context;
    if (clock_seconds() < *told_seconds + TELL_SECONDS)
        return;
    *told_seconds = clock_seconds();
    (void)dprintf(STDOUT_FILENO, "%" PRId64 " %" PRId64 "\n", done, total);
}

static void become_child(void) {
    interrupt_catch();
    (void)signal(SIGPIPE, SIG_IGN);
    (void)prctl(PR_SET_PDEATHSIG, SIGTERM);
    /* The screen comes first. */
    const int niceness = nice(CHILD_NICENESS);
    (void)niceness;
}

/* Few enough lines for the pipe to hold them while no screen reads it. */
static void tell_bytes(void *context, const char *activity, int64_t done, int64_t total) {
    (void)activity;
    int64_t *told_step = context;
    const int64_t step = total > 0 ? done * DOWNLOAD_STEPS / total : *told_step;
    if (step != *told_step)
        (void)dprintf(STDOUT_FILENO, "%" PRId64 " %" PRId64 "\n", done, total);
    *told_step = step;
}

bool background_serve_download(const char *model, Error *error) {
    become_child();
    Arena arena = {0};
    ModelFiles files;
    int64_t told_step = -1;
    const bool ok =
        hub_get(&arena, model, &(Progress){.advance = tell_bytes, .context = &told_step}, &files, error);
    arena_free(&arena);
    return ok;
}

bool background_serve_order(Store *store, const char *word, Error *error) {
    become_child();
    /* It writes nothing to the study, so it can end at once, and the screen that stops it need not wait. */
    (void)signal(SIGTERM, SIG_DFL);
    Arena arena = {0};
    const char *line = ordering_compute(store, &arena, word, error);
    if (line)
        (void)dprintf(STDOUT_FILENO, "%s\n", line);
    arena_free(&arena);
    return line != NULL;
}

bool background_serve(Store *store, const char *scorer, Error *error) {
    become_child();
    Arena arena = {0};
    IntList rows;
    ScoreSummary summary;
    double told_seconds = 0;
    const ScoreRequest request = {.scorer.name = scorer, .continues_run = true};
    const bool ok = selection_rows(store, &arena, &(Selection){0}, &rows, error) &&
                    score_rows(store, &arena, &request, &rows,
                               &(Progress){.advance = tell, .context = &told_seconds}, &summary, error) &&
                    (summary.failed == 0 || error_set(error, "%s failed; `assay score` says why",
                                                      string_counted(&arena, summary.failed, "item"))) &&
                    (summary.scored + summary.known > 0 ||
                     error_set(error, "%s could score no item: %s", scorer,
                               summary.declines.count ? summary.declines.items[0].reason : "there is none"));
    arena_free(&arena);
    return ok;
}
