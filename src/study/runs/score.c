/* Feeds a study's items to workers, stores their verdicts in short transactions, and publishes the run. */
#include "assay/study/runs/score.h"

#include "assay/base/parallel.h"
#include "assay/base/strings.h"
#include "assay/net/llm.h"
#include "assay/net/llm_tally.h"
#include "assay/study/jobs/worker.h"
#include "score_inputs.h"
#include "study/packs/shard_parts.h"

#include <errno.h>
#include <string.h>

enum {
    DEFAULT_JOBS_LIMIT = 8,
    DEFAULT_THREADS = 8, /* for each worker of a threaded scorer, since each holds a model in memory */
    JOBS_IN_FLIGHT = 8,  /* for each worker */
    RESCUE_SECONDS = 5,
    UNSAVED_VERDICTS = 256,
    UNSAVED_BYTES = 2 << 20
};

typedef struct {
    RunBook book;
    Scorer scorer;
    bool is_blocked; /* it was to continue a run that has other weights or another version */
    bool has_warned; /* of a language */
    const char *activity;
    IntList todo;
    size_t next, finished; /* of todo */
    LIST(Worker *) workers;
    Progress listener;
    struct pollfd *descriptors;
    LIST(Job *) unsaved;
    size_t unsaved_size;
    double saved_seconds;
} Run;

bool score_is_builtin(const char *name) {
    return scorer_type_find(name) != NULL;
}

bool score_check_rater(Store *store, const char *name, Error *error) {
    return run_check_rater(&(RunBook){.store = store, .summary = &(ScoreSummary){.rater = name}}, error);
}

/* With the latest run's options, if they give that very run. A scorer may not work without them. */
static bool continue_latest(Run *run, const char *name, const cJSON *latest) {
    const ScorerSpec spec = {.name = name, .options = scorer_run_options(run->book.arena, latest)};
    return score_configure(run->book.store, run->book.arena, &spec, NULL, &run->scorer, &(Error){0}) &&
           string_equal(json_get_string(latest, "scorer"), run->scorer.type->name) &&
           string_equal(json_get_string(latest, "run"), uid_text(run->scorer.run).text);
}

static bool configure(Run *run, const ScoreRequest *request, Error *error) {
    Record latest = {0};
    if (request->continues_run && !store_get_record(run->book.store, run->book.arena, RECORD_RUN,
                                                    run->book.summary->rater, &latest, error))
        return false;
    if (latest.body && continue_latest(run, request->scorer.name, latest.body))
        return true;
    run->is_blocked = latest.body != NULL;
    return score_configure(run->book.store, run->book.arena, &request->scorer, NULL, &run->scorer, error);
}

bool score_configure_latest(Store *store, Arena *arena, const char *name, Scorer *scorer, Error *error) {
    Run run = {.book = {.store = store, .arena = arena, .summary = &(ScoreSummary){.rater = name}}};
    const bool ok = configure(&run, &(ScoreRequest){.scorer = {.name = name}, .continues_run = true}, error);
    *scorer = run.scorer;
    return ok;
}

static bool save(Run *run, Error *error) {
    bool ok = true;
    if (run->unsaved.count && !llm_is_dry_run() && (ok = store_begin(run->book.store, error))) {
        for (size_t i = 0; ok && i < run->unsaved.count; i++) {
            const Job *job = run->unsaved.items[i];
            ok = run_keep(&run->book, job->row, &job->scoring.verdict, 1, error);
        }
        ok = store_end(run->book.store, ok, error);
    }
    run->book.summary->scored += ok ? (int64_t)run->unsaved.count : 0;
    while (run->unsaved.count)
        job_free(run->unsaved.items[--run->unsaved.count]);
    run->unsaved_size = 0;
    run->saved_seconds = clock_seconds();
    return ok;
}

static bool finish_job(Run *run, Job *job, Error *error) {
    run->finished++;
    if (job->scoring.state == SCORING_READY) {
        const char *caveat = json_get_string(job->scoring.verdict.fields, CAVEAT);
        if (caveat && run->book.summary->caveat.count++ == 0)
            run->book.summary->caveat.reason = arena_string(run->book.arena, caveat);
        job->scoring.verdict.rater = run->book.summary->rater;
        verdict_identify(&job->scoring.verdict, job->uid);
        LIST_PUSH(run->book.arena, &run->unsaved, job);
        run->unsaved_size += job->size;
        return (run->unsaved.count < UNSAVED_VERDICTS && run->unsaved_size < UNSAVED_BYTES) ||
               save(run, error);
    }
    if (job->scoring.state == SCORING_DECLINED)
        run_count_decline(&run->book, job->scoring.reason);
    else
        run_count_failure(&run->book, job->item.id, job->scoring.reason);
    job_free(job);
    return true;
}

static bool submit_next(Run *run, Worker *worker, Error *error) {
    Arena arena = {0};
    Item item;
    const bool ok =
        store_get_item(run->book.store, &arena, run->todo.items[run->next++], ITEM_WHOLE, &item, error);
    Job *job = ok ? job_new(&run->scorer, &item) : NULL;
    const char *warning = job && job->scoring.state == SCORING_PENDING && !run->has_warned
                              ? scorer_language_warning(&arena, &run->scorer, &item)
                              : NULL;
    if (warning)
        progress_warn(run->book.progress, "%s", warning);
    run->has_warned |= warning != NULL;
    arena_free(&arena);
    if (job && !score_supply_job(run->book.store, &run->scorer, job, false, error)) {
        job_free(job);
        return false;
    }
    if (job && job->scoring.state != SCORING_PENDING)
        return finish_job(run, job, error);
    if (job)
        worker_submit(worker, job);
    return ok;
}

/* Towards the end the queues get shorter, so that no worker idles while another has several jobs left. */
static bool has_room(const Run *run, const Worker *worker) {
    const size_t left = run->todo.count - run->next;
    return left && !worker_is_settling(worker) &&
           worker_backlog(worker) < CLAMP(left / (2 * run->workers.count), 1, JOBS_IN_FLIGHT);
}

static bool tend(Run *run, Worker *worker, Error *error) {
    for (size_t i = 0; i < UNSAVED_VERDICTS && has_room(run, worker); i++)
        if (!submit_next(run, worker, error))
            return false;
    if (run->next == run->todo.count)
        worker_settle(worker);
    for (Job *job = NULL; (job = worker_collect(worker));) {
        if (worker_load_failure(worker)) {
            job_free(job);
            return error_set(error, "%s", worker_load_failure(worker));
        }
        if (!finish_job(run, job, error))
            return false;
        if (worker_is_broken(worker) && run->finished < run->todo.count)
            return error_set(error,
                             "gave up on %s after %d errors in a row; fix it, or leave those items out with "
                             "--where, and run the command again",
                             run->scorer.spec.name, WORKER_FAULT_LIMIT);
    }
    return true;
}

static bool wait_for_workers(const Run *run, Error *error) {
    size_t count = 0;
    int timeout_ms = -1;
    for (size_t i = 0; i < run->workers.count; i++) {
        const Worker *worker = run->workers.items[i];
        const int limit_ms = has_room(run, worker) ? 0 : worker_timeout_ms(worker);
        timeout_ms = timeout_ms < 0 || (limit_ms >= 0 && limit_ms < timeout_ms) ? limit_ms : timeout_ms;
        count += worker_descriptors(worker, run->descriptors + count);
    }
    return timeout_ms <= 0 || poll(run->descriptors, count, timeout_ms) >= 0 || errno == EINTR ||
           error_set(error, "cannot wait for the workers: %s", strerror(errno));
}

/* A threaded scorer's workers share out the processors, so that even one item has them all. */
static void open_workers(Run *run, const ScoreRequest *request) {
    const bool is_threaded = run->scorer.is_threaded;
    const size_t processors = parallel_processors();
    const size_t usual = is_threaded ? (processors + DEFAULT_THREADS - 1) / DEFAULT_THREADS : processors;
    const size_t jobs = request->jobs ? request->jobs : MIN(usual, (size_t)DEFAULT_JOBS_LIMIT);
    const size_t count = MIN(jobs, run->todo.count);
    for (size_t i = 0; i < count; i++) {
        Scorer *scorer = arena_copy(run->book.arena, &run->scorer, sizeof *scorer);
        scorer->spec.threads = is_threaded ? MAX((processors + i) / count, 1) : 0;
        LIST_PUSH(run->book.arena, &run->workers, worker_open(scorer, request->timeout_seconds));
        worker_check_count(run->workers.items[i]);
        worker_listen(run->workers.items[i], &run->listener);
    }
    run->descriptors = ARENA_NEW(run->book.arena, struct pollfd, jobs * WORKER_DESCRIPTORS);
}

static size_t count_held(const Run *run) {
    size_t count = 0;
    for (size_t i = 0; i < run->workers.count; i++)
        count += worker_held(run->workers.items[i]);
    return count;
}

/* After Ctrl-C, the workers get a moment to finish, so that the replies which are held back can be kept. */
static void rescue_held(Run *run) {
    Error ignored;
    bool ok = true;
    run->next = run->todo.count;
    for (const double end = clock_seconds() + RESCUE_SECONDS;
         ok && count_held(run) && clock_seconds() < end;) {
        for (size_t i = 0; ok && i < run->workers.count; i++)
            ok = tend(run, run->workers.items[i], &ignored);
        ok = ok && wait_for_workers(run, &ignored);
    }
}

static bool work(Run *run, const ScoreRequest *request, Error *error) {
    run->listener = run_listener(&run->book);
    open_workers(run, request);
    run->saved_seconds = clock_seconds();
    bool ok = true;
    while (ok && run->finished < run->todo.count) {
        for (size_t i = 0; ok && i < run->workers.count; i++)
            ok = tend(run, run->workers.items[i], error);
        ok = ok && (clock_seconds() - run->saved_seconds < UNSAVED_SECONDS || save(run, error)) &&
             wait_for_workers(run, error) &&
             run_advance(&run->book, run->activity, run->finished + count_held(run), run->todo.count, error);
    }
    if (!ok && error->kind == ERROR_INTERRUPTED)
        rescue_held(run);
    ok = save(run, error) && ok;
    for (size_t i = 0; i < run->workers.count; i++)
        worker_close(run->workers.items[i], ok ? 1 : 0);
    return ok;
}

/* The scorer was set up from the whole study, which decides its run. All else happens in the pack. */
static bool enter_shard(Run *run, const ScoreRequest *request, Error *error) {
    bool ok = shard_enter(request->shard, &run->book, error) &&
              (request->is_input || shard_note_run(&run->book, false, error));
    for (size_t i = 0; ok && i < run->scorer.inputs.count; i++) {
        const ScorerInput *input = &run->scorer.inputs.items[i];
        ok = shard_borrow(request->shard, input->name, score_input_run(input), run->book.progress, error);
    }
    return ok;
}

bool score_rows(Store *store, Arena *arena, const ScoreRequest *request, const IntList *rows,
                const Progress *progress, ScoreSummary *summary, Error *error) {
    *summary = (ScoreSummary){.rater = arena_string(arena, string_or(request->rater, request->scorer.name)),
                              .left = (int64_t)rows->count};
    Run run = {.book = {.store = store,
                        .arena = arena,
                        .progress = progress,
                        .summary = summary,
                        .name = request->scorer.name},
               .activity = arena_printf(arena, "Scoring with %s", request->scorer.name)};
    if (!configure(&run, request, error) || !score_check_rater(store, summary->rater, error))
        return false;
    if (run.is_blocked)
        return true;
    summary->run = run.scorer.run;
    run.book.body = run_add_selection(arena, scorer_run_body(arena, &run.scorer), &request->selection);
    if (request->shard && !enter_shard(&run, request, error))
        return false;
    /* A dry run starts only a scorer that asks an endpoint, to hear what it would send. */
    const bool works = !llm_is_dry_run() || run.scorer.prompts || llm_is_endpoint(run.scorer.model);
    const bool is_complete =
        run_list_todo(&run.book, rows, &run.todo, error) &&
        (!works || (score_inputs(store, &run.scorer, request, &run.todo, progress, error) &&
                    work(&run, request, error)));
    return run_conclude(&run.book, is_complete, !request->is_input, error) &&
           (!request->shard || request->is_input || shard_note_run(&run.book, true, error));
}
