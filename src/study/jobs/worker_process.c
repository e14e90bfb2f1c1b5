/* Starts a worker, and moves bytes to and from it without blocking. */
#include "worker_process.h"

#include "assay/base/progress.h"
#include "assay/net/llm_tally.h"
#include "child.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_SIZE = 64 * 1024, READS_AT_ONCE = 16, PIPE_SIZE = 256 * 1024, LOG_SIZE = 4096, WORDS_SIZE = 800 };

/* Returns 0 or an errno. */
static int spawn(pid_t *id, const ScorerSpec *spec, const int far_ends[PIPE_COUNT]) {
    Arena arena = {0};
    StringList words = {0};
    LIST_PUSH(&arena, &words, "worker");
    LIST_PUSH(&arena, &words, spec->name);
    for (size_t i = 0; i < spec->options.count; i++)
        LIST_PUSH(
            &arena, &words,
            arena_printf(&arena, "--option=%s=%s", spec->options.items[i].key, spec->options.items[i].value));
    if (llm_is_dry_run())
        LIST_PUSH(&arena, &words, "--dry-run");
    if (spec->weights_path)
        LIST_PUSH(&arena, &words, arena_printf(&arena, "--weights=%s", spec->weights_path));
    if (spec->scope.passage_count) {
        LIST_PUSH(&arena, &words, arena_printf(&arena, "--corpus=%s", spec->scope.study));
        LIST_PUSH(&arena, &words,
                  arena_printf(&arena, "--passages=%lld", (long long)spec->scope.passage_count));
    }
    if (spec->threads)
        LIST_PUSH(&arena, &words, arena_printf(&arena, "--threads=%zu", spec->threads));
    const int failure = child_start(id, &words, far_ends);
    arena_free(&arena);
    return failure;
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

bool process_start(Process *process, const Scorer *scorer, Error *error) {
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
        failure = spawn(&process->id, &scorer->spec, far_ends);
    }
    process->request_reader = far_ends[PIPE_REQUESTS];
    close_end(&far_ends[PIPE_REPLIES]);
    close_end(&far_ends[PIPE_LOG]);
    if (!failure)
        return true;
    release(process);
    return error_set(error, "cannot start a worker: %s", strerror(failure));
}

void process_give_way(const Process *process) {
    (void)setpriority(PRIO_PGRP, (id_t)process->id, getpriority(PRIO_PROCESS, 0) + CHILD_NICENESS);
}

static void send_requests(Process *process) {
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
    send_requests(process);
    receive(&process->pipes[PIPE_REPLIES], &process->replies);
    receive(&process->pipes[PIPE_LOG], &process->log);
    if (process->log.size > LOG_SIZE)
        buffer_consume(&process->log, process->log.size - LOG_SIZE);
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
    return child_message(arena_copy(arena, start, MIN((size_t)(end - start), WORDS_SIZE)));
}

static void *reap_and_free(void *id) {
    child_wait(*(const pid_t *)id);
    free(id);
    return NULL;
}

void process_abandon(Process *process) {
    if (!process->id)
        return;
    (void)kill(-process->id, SIGKILL);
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
    (void)kill(-process->id, SIGKILL);
    child_wait(process->id);
    release(process);
}
