/* Both ends of a command that runs in the background. Its arguments are its one request, and its reply is
 * {"output": TEXT} or {"error": MESSAGE}. */
#include "assay/study/jobs/background.h"

#include "assay/base/files.h"
#include "assay/base/json.h"
#include "assay/base/strings.h"
#include "notices.h"
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* --- The parent --- */

struct Background {
    const char *name;
    Process process;
    int descriptor; /* readable whenever one of the process's pipes is */
    Arena arena, status_arena, warnings_arena;
    ProgressStatus status;
    StringList warnings;
    const char *output, *problem;
    bool is_interrupted;
};

static bool watch_pipes(Background *background) {
    background->descriptor = epoll_create1(EPOLL_CLOEXEC);
    bool ok = background->descriptor >= 0;
    for (int i = PIPE_REPLIES; ok && i <= PIPE_LOG; i++)
        ok = epoll_ctl(background->descriptor, EPOLL_CTL_ADD, background->process.pipes[i],
                       &(struct epoll_event){.events = EPOLLIN}) == 0;
    return ok;
}

Background *background_start(const char *name, const char *const *words, Error *error) {
    Background *background = memory_new(1, sizeof *background);
    *background = (Background){.name = name, .descriptor = -1};
    ProcessMain program = {0};
    LIST_PUSH(&background->arena, &program.words, BACKGROUND_FLAG);
    for (; *words; words++)
        LIST_PUSH(&background->arena, &program.words, *words);
    if (!process_start(&background->process, &program, error) ||
        !(watch_pipes(background) || error_set(error, "cannot watch %s: %s", name, strerror(errno)))) {
        background_close(background);
        return NULL;
    }
    process_lower_priority(&background->process);
    (void)process_end_input(&background->process);
    return background;
}

int background_descriptor(const Background *background) {
    return background->descriptor;
}

static void keep_warning(void *context, const char *message) {
    Background *background = context;
    Arena *arena = &background->warnings_arena;
    LIST_PUSH(arena, &background->warnings, arena_string(arena, message));
}

static void keep_status(void *context, const ProgressStatus *status) {
    Background *background = context;
    Arena *arena = &background->status_arena;
    arena_clear(arena);
    background->status = (ProgressStatus){arena_string(arena, status->activity), status->done, status->total,
                                          arena_string(arena, status->note)};
}

bool background_read(Background *background, Error *error) {
    Process *process = &background->process;
    Arena *arena = &background->arena;
    arena_clear(&background->warnings_arena);
    background->warnings = (StringList){0};
    if (!process->id)
        return true;
    process_exchange(process);
    const Progress listener = {.warn = keep_warning, .advance = keep_status, .context = background};
    for (size_t size = 0; (size = process_find_reply(process, &listener));
         process_drop_reply(process, size)) {
        const cJSON *reply = json_parse(arena, process->replies.data, size, NULL, &(Error){0});
        background->output = json_get_string(reply, "output");
        background->problem = json_get_string(reply, "error");
    }
    if (process->pipes[PIPE_REPLIES] >= 0)
        return true;
    if (!background->output && !background->problem) {
        const char *words = process_last_words(process, arena);
        background->problem = *words ? words : "its process was ended";
    }
    /* It may still be closing the study. */
    process_stop(process, INFINITY);
    return !background->problem || error_set(error, "%s stopped: %s", background->name, background->problem);
}

bool background_is_done(const Background *background) {
    return background->process.id == 0;
}

ProgressStatus background_status(const Background *background) {
    return background->status;
}

StringList background_warnings(const Background *background) {
    return background->warnings;
}

const char *background_output(const Background *background) {
    return background->output;
}

const char *background_problem(const Background *background) {
    return background->problem;
}

/* A second signal would end it before it has saved its work. */
void background_interrupt(Background *background) {
    if (background->process.id && !background->is_interrupted)
        (void)kill(background->process.id, SIGTERM);
    background->is_interrupted = true;
}

void background_close(Background *background) {
    if (!background)
        return;
    background_interrupt(background);
    /* Read to the end, so that the child's last words cannot block it. */
    while (background->process.id) {
        struct pollfd descriptors[PIPE_COUNT];
        (void)poll(descriptors, process_descriptors(&background->process, descriptors), -1);
        (void)background_read(background, &(Error){0});
    }
    if (background->descriptor >= 0)
        close(background->descriptor);
    arena_free(&background->arena);
    arena_free(&background->status_arena);
    arena_free(&background->warnings_arena);
    free(background);
}

/* --- The child --- */

static NoticeWriter to_parent;

/* What the command prints goes to a file in memory, so that it cannot pass for a line of the protocol. */
const Progress *background_enter(Error *error) {
    static Progress progress;
    (void)signal(SIGPIPE, SIG_IGN);
    (void)prctl(PR_SET_PDEATHSIG, SIGTERM);
    to_parent.descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    const int output = memfd_create("output", MFD_CLOEXEC);
    if (to_parent.descriptor < 0 || output < 0 || dup2(output, STDOUT_FILENO) < 0) {
        error_format(error, ERROR_FAILURE, "cannot keep the output: %s", strerror(errno));
        return NULL;
    }
    close(output);
    progress = notice_writer_progress(&to_parent);
    return &progress;
}

void background_reply(const Error *failure) {
    Buffer output = {0}, reply = {0};
    Error unread;
    if (!failure && !file_read("/proc/self/fd/1", &output, &unread))
        failure = &unread;
    buffer_add_byte(&reply, '{');
    notice_write_text(&reply, failure ? "error" : "output",
                      failure ? failure->message : buffer_string(&output));
    buffer_add_string(&reply, "}\n");
    (void)file_write_all(to_parent.descriptor, reply.data, reply.size);
    buffer_free(&output);
    buffer_free(&reply);
}
