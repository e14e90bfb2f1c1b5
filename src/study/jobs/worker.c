/* Pairs a worker's replies with its jobs, and deals with every way in which it can go wrong. */
#include "assay/study/jobs/worker.h"

#include "assay/base/progress.h"
#include "assay/base/strings.h"
#include "assay/net/llm_tally.h"
#include "assay/scorers/protocol.h"
#include "assay/study/corpus/evidence.h"
#include "assay/tasks/tasks.h"
#include "process.h"
#include "worker_held.h"

#include <stdlib.h>
#include <string.h>

enum { TICK_MS = 250, DYING_TICK_MS = 5, QUOTED_SIZE = 60 };
/* A longer gap between two looks means that the parent was suspended, which is not the worker's fault. */
#define LONGEST_GAP_SECONDS 2.0
/* How long a silent program has, once its input is ended, to give up what it has buffered. */
#define FLUSH_SECONDS 0.5

struct Worker {
    const Scorer *scorer;
    double timeout_seconds;
    Process process;
    const Progress *listener;
    bool is_low_priority;
    bool has_replied; /* this process, at least once */
    bool is_buffered; /* it replies only when its input ends, so each process gets one batch */
    Job *first, *last;
    size_t backlog;
    double busy_seconds, looked_seconds;
    int faults; /* in a row */
    bool cannot_load;
    Error last_fault;
    bool checks_count;
    size_t owed; /* once its input is ended: the requests that it got and has not answered */
    HeldJobs held;
};

Job *job_new(const Scorer *scorer, const Item *item) {
    Job *job = memory_new(1, sizeof *job);
    job->item = scorer_blind(&job->arena, item);
    job->item.prompt = scorer->reads_prompt ? arena_string(&job->arena, item->prompt) : NULL;
    job->row = item->row;
    job->uid = item->uid;
    if (!(scorer->kinds & 1U << item->kind))
        job->scoring =
            (Scoring){.state = SCORING_DECLINED,
                      .reason = arena_printf(&job->arena, "the kind is %s", item_kind_name(item->kind))};
    return job;
}

void job_free(Job *job) {
    if (job)
        arena_free(&job->arena);
    free(job);
}

Worker *worker_open(const Scorer *scorer, double timeout_seconds) {
    Worker *worker = memory_new(1, sizeof *worker);
    worker->scorer = scorer;
    worker->is_buffered = scorer->is_buffered;
    worker->timeout_seconds = timeout_seconds > 0 ? timeout_seconds : scorer->type->item_seconds;
    return worker;
}

void worker_lower_priority(Worker *worker) {
    worker->is_low_priority = true;
}

void worker_listen(Worker *worker, const Progress *listener) {
    worker->listener = listener;
}

void worker_check_count(Worker *worker) {
    worker->checks_count = worker->scorer->type->serve != NULL;
}

void worker_settle(Worker *worker) {
    worker->held.is_due |= held_is_waiting(&worker->held);
}

bool worker_is_settling(const Worker *worker) {
    return worker->held.is_due;
}

size_t worker_held(const Worker *worker) {
    return worker->held.count;
}

static void restart_clock(Worker *worker) {
    worker->busy_seconds = 0;
    worker->looked_seconds = clock_seconds();
}

static Job *take_first(Worker *worker) {
    Job *job = worker->first;
    worker->first = job->next;
    worker->backlog--;
    worker->owed -= worker->owed > 0;
    job->next = NULL;
    job->scoring.seconds = worker->busy_seconds;
    worker->busy_seconds = 0;
    return job;
}

void worker_cancel(Worker *worker) {
    if (worker->is_low_priority)
        process_abandon(&worker->process);
    process_stop(&worker->process, 0);
    while (worker->first)
        job_free(take_first(worker));
    held_free(&worker->held);
}

void worker_forgive(Worker *worker) {
    worker->faults = 0;
    worker->cannot_load = false;
}

void worker_close(Worker *worker, double grace_seconds) {
    if (!worker->first && grace_seconds > 0)
        process_stop(&worker->process, grace_seconds);
    worker_cancel(worker);
    free(worker);
}

static void send_job(Worker *worker, Job *job) {
    const size_t before = worker->process.requests.size;
    protocol_write_request(&worker->process.requests, &job->item);
    job->size = worker->process.requests.size - before;
}

static StringList list_arguments(Arena *arena, const ScorerSpec *spec) {
    StringList words = {0};
    LIST_PUSH(arena, &words, "worker");
    LIST_PUSH(arena, &words, spec->name);
    for (size_t i = 0; i < spec->options.count; i++)
        LIST_PUSH(
            arena, &words,
            arena_printf(arena, "--option=%s=%s", spec->options.items[i].key, spec->options.items[i].value));
    if (llm_is_dry_run())
        LIST_PUSH(arena, &words, "--dry-run");
    if (spec->weights_path)
        LIST_PUSH(arena, &words, arena_printf(arena, "--weights=%s", spec->weights_path));
    if (spec->scope.passage_count) {
        LIST_PUSH(arena, &words, arena_printf(arena, "--corpus=%s", spec->scope.study));
        LIST_PUSH(arena, &words,
                  arena_printf(arena, "--passages=%lld", (long long)spec->scope.passage_count));
    }
    if (spec->threads)
        LIST_PUSH(arena, &words, arena_printf(arena, "--threads=%zu", spec->threads));
    return words;
}

static bool start(Worker *worker, Error *error) {
    Arena arena = {0};
    const ProcessMain program = {.words = list_arguments(&arena, &worker->scorer->spec)};
    const bool ok = process_start(&worker->process, &program, error);
    arena_free(&arena);
    if (!ok)
        return false;
    if (worker->is_low_priority)
        process_lower_priority(&worker->process);
    worker->has_replied = false;
    worker->owed = 0;
    restart_clock(worker);
    for (Job *job = worker->first; job; job = job->next)
        send_job(worker, job);
    return true;
}

/* What a worker does while it has no job is no job's fault: it is simply replaced. */
static void check_idle(Worker *worker) {
    Process *process = &worker->process;
    if (!process->id || held_is_waiting(&worker->held))
        return;
    process_exchange(process);
    if (process_find_reply(process, worker->listener) || process->replies.size ||
        process->pipes[PIPE_REPLIES] < 0)
        process_stop(process, 0);
}

void worker_submit(Worker *worker, Job *job) {
    if (!worker->first) {
        check_idle(worker);
        restart_clock(worker);
    }
    *(worker->first ? &worker->last->next : &worker->first) = job;
    worker->last = job;
    worker->backlog++;
    if (worker->process.id)
        send_job(worker, job);
}

static Job *fail_first(Worker *worker, const char *reason) {
    Job *job = take_first(worker);
    job->scoring = (Scoring){.state = SCORING_FAILED,
                             .reason = arena_string(&job->arena, reason),
                             .seconds = job->scoring.seconds};
    return job;
}

/* After a fault nothing says which reply is whose, so the other jobs go to a new process. */
static Job *fault(Worker *worker, const char *what) {
    const char *words = process_last_words(&worker->process, &worker->first->arena);
    error_format(&worker->last_fault, ERROR_FAILURE, "%s%s%s", what, *words ? "; its last message: " : "",
                 words);
    worker->faults++;
    process_stop(&worker->process, 0);
    held_release(&worker->held, worker->held.has_bad_reply ? worker->last_fault.message : NULL);
    return fail_first(worker, worker->last_fault.message);
}

/* What keeps one of our own scorers from loading would do so for every item. */
static Job *fail_to_load(Worker *worker) {
    error_format(&worker->last_fault, ERROR_FAILURE, "%s",
                 process_last_words(&worker->process, &worker->first->arena));
    worker->faults = WORKER_FAULT_LIMIT;
    worker->cannot_load = true;
    process_stop(&worker->process, 0);
    return fail_first(worker, worker->last_fault.message);
}

static Job *miscount(Worker *worker, const char *how) {
    error_format(
        &worker->last_fault, ERROR_FAILURE,
        "the scorer wrote %s replies than it had requests, so they may be on the wrong items and were not "
        "kept; write one for each request, and repeat its \"id\" in it",
        how);
    worker->faults = WORKER_FAULT_LIMIT;
    worker->cannot_load = true;
    process_stop(&worker->process, 0);
    held_release(&worker->held, worker->last_fault.message);
    return held_take(&worker->held);
}

static bool check_verdict(const Scorer *scorer, Job *job, Error *error) {
    Verdict *verdict = &job->scoring.verdict;
    verdict->rater = scorer->spec.name;
    verdict->type = string_or(job->item.kind == ITEM_QUESTION ? scorer->question_task : NULL, scorer->task);
    verdict->task = string_or(scorer->task_name, verdict->type);
    verdict->origin = ORIGIN_MACHINE;
    verdict->run = scorer->run;
    return task_validate(verdict, &job->item, error);
}

static bool understand(const Worker *worker, Job *job, const char *line, size_t size, Error *error) {
    return protocol_read_reply(&job->arena, line, size, &job->item, &job->scoring, error) &&
           (job->scoring.state != SCORING_READY || check_verdict(worker->scorer, job, error));
}

static Job *read_reply(Worker *worker, size_t size) {
    Job *job = worker->first;
    const char *line = worker->process.replies.data, *id = NULL, *complaint = NULL;
    const bool is_counted = worker->checks_count && protocol_peek_reply(&job->arena, line, size, &id);
    Error error = {0};
    if (!understand(worker, job, line, size, &error)) {
        const size_t shown = strcspn(line, "\r\n");
        complaint =
            arena_printf(&job->arena, "the scorer's reply `%.*s%s` is bad: %s", (int)MIN(shown, QUOTED_SIZE),
                         line, shown > QUOTED_SIZE ? "..." : "", error.message);
        /* It may be a good reply to another item, so the count goes on. */
        if (!is_counted || !held_is_waiting(&worker->held) || worker->faults + 1 == WORKER_FAULT_LIMIT)
            return fault(worker, complaint);
    }
    process_drop_reply(&worker->process, size);
    worker->has_replied = true;
    worker->is_buffered |= worker->process.pipes[PIPE_REQUESTS] < 0;
    worker->faults = complaint ? worker->faults + 1 : 0;
    job->size += size;
    job = complaint ? fail_first(worker, complaint) : take_first(worker);
    if (!is_counted)
        return job;
    held_add(&worker->held, job, complaint != NULL);
    if (id && !complaint)
        held_release(&worker->held, NULL);
    return held_take(&worker->held);
}

/* With every request answered, whatever else could be the last one's reply is one too many. */
static Job *look_for_surplus(Worker *worker) {
    Process *process = &worker->process;
    if (worker->held.is_due && process_end_input(process))
        restart_clock(worker);
    Arena arena = {0};
    const bool has_ended = process_ending(process, &arena, &(bool){false}) != NULL;
    arena_free(&arena);
    process_exchange(process);
    for (size_t size = 0; (size = process_find_reply(process, worker->listener));
         process_drop_reply(process, size)) {
        Job *again = job_new(worker->scorer, &worker->held.last->item);
        const bool is_reply = understand(worker, again, process->replies.data, size, &(Error){0});
        job_free(again);
        if (is_reply)
            return miscount(worker, "more");
    }
    const bool lingers = process->pipes[PIPE_REQUESTS] < 0 &&
                         clock_seconds() - worker->looked_seconds > worker->timeout_seconds;
    if (has_ended || lingers || process->replies.size > (size_t)WORKER_REPLY_MEGABYTES << 20) {
        process_stop(process, 0);
        held_release(&worker->held, NULL);
    }
    return held_take(&worker->held);
}

static Job *look(Worker *worker) {
    Process *process = &worker->process;
    Arena *arena = &worker->first->arena;
    const double now = clock_seconds();
    worker->busy_seconds += MIN(now - worker->looked_seconds, LONGEST_GAP_SECONDS);
    worker->looked_seconds = now;

    size_t size = process_find_reply(process, worker->listener);
    if (size)
        return read_reply(worker, size);
    /* In this order, all that a dead worker wrote has been read. */
    bool is_clean = false;
    const char *ending = process_ending(process, arena, &is_clean);
    process_exchange(process);
    size = process_find_reply(process, worker->listener);
    if (MAX(size, process->scanned_byte) > (size_t)WORKER_REPLY_MEGABYTES << 20)
        return fault(worker,
                     arena_printf(arena, "the scorer's reply is longer than %d MB", WORKER_REPLY_MEGABYTES));
    if (size)
        return read_reply(worker, size);
    if (ending && is_clean && held_is_waiting(&worker->held) && worker->owed)
        return miscount(worker, "fewer");
    if (ending && is_clean && worker->has_replied) {
        process_stop(process, 0); /* it serves a number of items and leaves */
        held_release(&worker->held, NULL);
        return held_take(&worker->held);
    }
    if (ending && !worker->has_replied && !worker->scorer->type->serve && process_has_failed(process))
        return fail_to_load(worker);
    if (ending)
        return fault(worker, arena_printf(arena, "the scorer %s without replying", ending));
    const double limit =
        worker->timeout_seconds + (worker->has_replied ? 0 : worker->scorer->type->load_seconds);
    const bool may_buffer = worker->scorer->type->serve && !worker->is_buffered;
    const bool is_late = worker->busy_seconds > limit;
    if ((worker->is_buffered || (may_buffer && is_late)) && process_end_input(process)) {
        worker->owed = worker->backlog;
        worker->busy_seconds = MIN(worker->busy_seconds, limit);
        return NULL;
    }
    if (worker->busy_seconds > limit + (may_buffer ? FLUSH_SECONDS : 0))
        return fault(worker, arena_printf(arena, "the scorer gave no reply in %g seconds", limit));
    return NULL;
}

Job *worker_collect(Worker *worker) {
    Job *released = held_take(&worker->held);
    if (released)
        return released;
    const bool expects_reply =
        worker->process.pipes[PIPE_REQUESTS] < 0 ? worker->owed > 0 : worker->first != NULL;
    if (!expects_reply && held_is_waiting(&worker->held))
        return look_for_surplus(worker);
    if (!worker->first) {
        check_idle(worker);
        return NULL;
    }
    if (worker->cannot_load)
        return fail_first(worker, worker->last_fault.message);
    if (worker_is_broken(worker))
        return fail_first(worker, arena_printf(&worker->first->arena, "given up after %d errors in a row: %s",
                                               WORKER_FAULT_LIMIT, worker->last_fault.message));
    Error error = {0};
    if (!worker->process.id && !start(worker, &error))
        return fault(worker, error.message);
    return look(worker);
}

size_t worker_backlog(const Worker *worker) {
    return worker->backlog;
}

double worker_busy_seconds(const Worker *worker) {
    return worker->busy_seconds;
}

bool worker_is_broken(const Worker *worker) {
    return worker->faults >= WORKER_FAULT_LIMIT;
}

const char *worker_load_failure(const Worker *worker) {
    return worker->cannot_load ? worker->last_fault.message : NULL;
}

size_t worker_descriptors(const Worker *worker, struct pollfd descriptors[WORKER_DESCRIPTORS]) {
    return process_descriptors(&worker->process, descriptors);
}

int worker_timeout_ms(const Worker *worker) {
    if (!worker->first && !worker->held.count)
        return -1;
    if (worker->held.released_count || !worker->process.id ||
        worker->process.replies.size > worker->process.scanned_byte)
        return 0;
    return worker->process.pipes[PIPE_REPLIES] < 0 ? DYING_TICK_MS : TICK_MS;
}

bool worker_serve(const ScorerSpec *spec, Error *error) {
    process_become_worker();
    Arena arena = {0};
    Scorer scorer;
    Store *store = spec->scope.passage_count ? store_open(spec->scope.study, STORE_READ, error) : NULL;
    const bool ok =
        (store || !spec->scope.passage_count) && scorer_configure(&arena, spec, &scorer, error) &&
        evidence_attach(store, &arena, &scorer, error) &&
        (scorer.type->serve ? scorer.type->serve(&arena, &scorer, error) : protocol_serve(&scorer, error));
    arena_free(&arena);
    store_close(store);
    return ok;
}
