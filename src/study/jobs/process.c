/* Starts a child process, and moves lines to and from it without blocking. */
#include "process.h"

#include "assay/base/strings.h"
#include "notices.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024, READS_AT_ONCE = 16, PIPE_SIZE = 256 * 1024, LOG_SIZE = 4096, WORDS_SIZE = 800 };
enum { BACKGROUND_NICENESS = 10 };

/* These two return 0 or an errno. */
static int start_program(pid_t *id, const StringList *words, const int far_ends[PIPE_COUNT]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < PIPE_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, far_ends[i], i);
    posix_spawn_file_actions_addclosefrom_np(&actions, PIPE_COUNT);

    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    Arena arena = {0};
    char **arguments = ARENA_NEW(&arena, char *, words->count + 2);
    arguments[0] = arena_string(&arena, "assay");
    for (size_t i = 0; i < words->count; i++)
        arguments[1 + i] = arena_string(&arena, words->items[i]);
    /* This path is the running program even after the file has been replaced by a newer one. */
    const int failure = posix_spawn(id, "/proc/self/exe", &actions, &attributes, arguments, environ);
    arena_free(&arena);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static int start_function(pid_t *id, const ProcessMain *program, const int far_ends[PIPE_COUNT]) {
    *id = fork();
    if (*id != 0)
        return *id < 0 ? errno : 0;
    (void)setsid();
    for (int i = 0; i < PIPE_COUNT; i++)
        (void)dup2(far_ends[i], i);
    closefrom(PIPE_COUNT);
    program->function(program->context);
    _exit(0);
}

static void close_end(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void release(Process *process) {
    for (int i = 0; i < PIPE_COUNT; i++)
        close_end(&process->pipes[i]);
    close_end(&process->request_reader);
    buffer_free(&process->requests);
    buffer_free(&process->replies);
    buffer_free(&process->log);
    *process = (Process){0};
}

bool process_start(Process *process, const ProcessMain *program, Error *error) {
    *process = (Process){.pipes = {-1, -1, -1}};
    int far_ends[PIPE_COUNT] = {-1, -1, -1}, failure = 0;
    for (int i = 0; i < PIPE_COUNT; i++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) {
            failure = errno;
            break;
        }
        process->pipes[i] = ends[i == PIPE_REQUESTS];
        far_ends[i] = ends[i != PIPE_REQUESTS];
        (void)fcntl(process->pipes[i], F_SETFL, O_NONBLOCK);
    }
    if (!failure) {
        /* Room for several replies keeps the worker busy while the parent writes to the study. */
        (void)fcntl(process->pipes[PIPE_REPLIES], F_SETPIPE_SZ, PIPE_SIZE);
        failure = program->function ? start_function(&process->id, program, far_ends)
                                    : start_program(&process->id, &program->words, far_ends);
    }
    process->request_reader = far_ends[PIPE_REQUESTS];
    close_end(&far_ends[PIPE_REPLIES]);
    close_end(&far_ends[PIPE_LOG]);
    if (!failure)
        return true;
    release(process);
    return error_set(error, "cannot start a worker: %s", strerror(failure));
}

void process_become_worker(void) {
    /* If the parent is gone already, the end of the input stops the worker instead. */
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void)prctl(PR_SET_NAME, "assay-worker");
}

void process_lower_priority(const Process *process) {
    (void)setpriority(PRIO_PGRP, (id_t)process->id, getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
}

void process_send(Process *process) {
    Buffer *requests = &process->requests;
    if (process->sent_byte == requests->size || process->pipes[PIPE_REQUESTS] < 0)
        return;
    const ssize_t size = write(process->pipes[PIPE_REQUESTS], requests->data + process->sent_byte,
                               requests->size - process->sent_byte);
    process->sent_byte += (size_t)MAX(size, 0);
    if (process->sent_byte > requests->size / 2) {
        buffer_consume(requests, process->sent_byte);
        process->sent_byte = 0;
    }
}

/* Reads a bounded amount, so that a worker that never stops writing cannot hold the caller. */
static void receive(int *descriptor, Buffer *buffer) {
    for (int i = 0; i < READS_AT_ONCE && *descriptor >= 0; i++) {
        const ssize_t size = read(*descriptor, buffer_reserve(buffer, READ_SIZE), READ_SIZE);
        if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
            close_end(descriptor);
        buffer_set_size(buffer, buffer->size + (size_t)MAX(size, 0));
        if (size <= 0)
            break;
    }
}

void process_exchange(Process *process) {
    process_send(process);
    receive(&process->pipes[PIPE_REPLIES], &process->replies);
    receive(&process->pipes[PIPE_LOG], &process->log);
    if (process->log.size > LOG_SIZE)
        buffer_consume(&process->log, process->log.size - LOG_SIZE);
}

/* The size of the line that starts there, or 0. The last may lack its break. */
static size_t measure_line(const Process *process, size_t start_byte) {
    const Buffer *replies = &process->replies;
    const char *text = buffer_string(replies);
    const size_t from_byte = MAX(start_byte, process->scanned_byte);
    const char *end = memchr(text + from_byte, '\n', replies->size - from_byte);
    if (end)
        return (size_t)(end - text) + 1 - start_byte;
    return process->pipes[PIPE_REPLIES] < 0 && string_ends(text + start_byte, "}")
               ? replies->size - start_byte
               : 0;
}

size_t process_find_reply(Process *process, const Progress *listener) {
    const char *text = buffer_string(&process->replies);
    size_t start_byte = 0, size = 0;
    do {
        start_byte += size;
        start_byte += strspn(text + start_byte, " \t\r\n");
        size = measure_line(process, start_byte);
    } while (size && notice_read(text + start_byte, size, listener));
    if (start_byte)
        buffer_consume(&process->replies, start_byte);
    process->scanned_byte = size ? 0 : process->replies.size;
    return size;
}

void process_drop_reply(Process *process, size_t size) {
    buffer_consume(&process->replies, size);
}

bool process_end_input(Process *process) {
    if (process->pipes[PIPE_REQUESTS] < 0 || process->sent_byte < process->requests.size)
        return false;
    close_end(&process->pipes[PIPE_REQUESTS]);
    return true;
}

size_t process_descriptors(const Process *process, struct pollfd descriptors[PIPE_COUNT]) {
    size_t count = 0;
    for (int i = 0; process->id && i < PIPE_COUNT; i++)
        if (process->pipes[i] >= 0 && (i != PIPE_REQUESTS || process->sent_byte < process->requests.size))
            descriptors[count++] =
                (struct pollfd){.fd = process->pipes[i], .events = i == PIPE_REQUESTS ? POLLOUT : POLLIN};
    return count;
}

/* The process is left unreaped, so that its id stays ours until process_stop has signalled its group. */
static bool has_ended(const Process *process, siginfo_t *status) {
    *status = (siginfo_t){0};
    return waitid(P_PID, (id_t)process->id, status, WEXITED | WNOHANG | WNOWAIT) != 0 || status->si_pid != 0;
}

const char *process_ending(const Process *process, Arena *arena, bool *is_clean) {
    siginfo_t status;
    if (!has_ended(process, &status))
        return NULL;
    *is_clean = status.si_code == CLD_EXITED && status.si_status == 0;
    if (status.si_code == CLD_KILLED || status.si_code == CLD_DUMPED)
        return arena_printf(arena, "died of signal %d (%s)", status.si_status, strsignal(status.si_status));
    return arena_printf(arena, "exited with status %d", status.si_status);
}

bool process_has_failed(const Process *process) {
    siginfo_t status;
    return has_ended(process, &status) && status.si_code == CLD_EXITED && status.si_status == 1;
}

const char *process_last_words(const Process *process, Arena *arena) {
    const char *log = buffer_string(&process->log), *end = log + process->log.size;
    while (end > log && isspace((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > log && start[-1] != '\n' && start[-1] != '\r')
        start--;
    static const char name[] = "assay: ";
    const char *line = arena_copy(arena, start, MIN((size_t)(end - start), WORDS_SIZE));
    return string_starts(line, name) ? line + strlen(name) : line;
}

/* A copy of this process may not have made its group yet. */
static void kill_group(pid_t id) {
    (void)kill(id, SIGKILL);
    (void)kill(-id, SIGKILL);
}

static void reap(pid_t id) {
    while (waitpid(id, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static void *reap_and_free(void *id) {
    reap(*(const pid_t *)id);
    free(id);
    return NULL;
}

void process_abandon(Process *process) {
    if (!process->id)
        return;
    kill_group(process->id);
    pid_t *id = memory_new(1, sizeof *id);
    *id = process->id;
    pthread_t thread;
    if (pthread_create(&thread, NULL, reap_and_free, id) == 0)
        pthread_detach(thread);
    else
        reap_and_free(id);
    release(process);
}

void process_stop(Process *process, double grace_seconds) {
    if (!process->id)
        return;
    close_end(&process->pipes[PIPE_REQUESTS]);
    siginfo_t status;
    for (const double end = clock_seconds() + grace_seconds;
         clock_seconds() < end && !has_ended(process, &status);)
        clock_sleep(0.001);
    kill_group(process->id);
    reap(process->id);
    release(process);
}
