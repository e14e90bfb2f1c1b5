/* Feeds a study's items to workers, stores their verdicts in short transactions, and publishes the run. */
#include "assay/study/score.h"

#include "assay/base/map.h"
#include "assay/base/parallel.h"
#include "assay/base/strings.h"
#include "assay/net/llm.h"
#include "assay/net/llm_tally.h"
#include "assay/study/select.h"
#include "assay/study/worker.h"
#include "score_inputs.h"

#include <errno.h>
#include <string.h>

enum {
    DEFAULT_JOBS_LIMIT = 8,
    DEFAULT_THREADS = 8, /* for each worker of a threaded scorer, since each holds a model in memory */
    JOBS_IN_FLIGHT = 8,  /* for each worker */
    WARNED_FAILURES = 10,
    /* Verdicts are written together, since each commit waits for the disk. */
    UNSAVED_VERDICTS = 256,
    UNSAVED_BYTES = 2 << 20
};
#define UNSAVED_SECONDS 0.5

typedef struct {
    Store *store;
    Arena *arena;
    const Progress *progress;
    ScoreSummary *summary;
    Scorer scorer;
    bool is_blocked; /* it was to continue a run that has other weights or another version */
    bool has_warned; /* of a language */
    const char *activity;
    IntList todo;
    size_t next, finished; /* of todo */
    LIST(Worker *) workers;
    struct pollfd *descriptors;
    LIST(Job *) unsaved;
    size_t unsaved_size;
    double saved_seconds;
    Map reasons; /* numbers the summary's declines */
} Run;

bool score_is_builtin(const char *name) {
    return scorer_type_find(name) != NULL;
}

bool score_check_rater(Store *store, const char *name, Error *error) {
    const char *owner = string_equal(name, RATER_GOLD)          ? "the gold labels"
                        : string_equal(name, RATER_ADJUDICATED) ? "the adjudicated labels"
                                                                : NULL;
    Arena arena = {0};
    RaterList raters = {0};
    const bool ok = store_list_raters(store, &arena, &raters, error);
    for (size_t i = 0; i < raters.count && !owner; i++)
        if (string_equal(raters.items[i].name, name) && !uid_is_set(raters.items[i].run))
            owner = raters.items[i].origin == ORIGIN_PERSON ? "a person" : "imported verdicts";
    arena_free(&arena);
    return ok &&
           (!owner || error_set(error, "the name \"%s\" belongs to %s; give the scorer another with --as",
                                name, owner));
}

static bool configure(Run *run, const ScoreRequest *request, Error *error) {
    if (!score_configure(run->store, run->arena, &request->scorer, NULL, &run->scorer, error))
        return false;
    if (!request->continues_run)
        return true;
    Record latest = {0};
    if (!store_get_record(run->store, run->arena, RECORD_RUN, run->summary->rater, &latest, error))
        return false;
    run->is_blocked = latest.body != NULL;
    if (!string_equal(json_get_string(latest.body, "scorer"), run->scorer.type->name))
        return true;
    const ScorerSpec spec = {.name = request->scorer.name,
                             .options = scorer_run_options(run->arena, latest.body)};
    Scorer continued;
    if (score_configure(run->store, run->arena, &spec, NULL, &continued, &(Error){0}) &&
        string_equal(json_get_string(latest.body, "run"), uid_text(continued.run).text)) {
        run->scorer = continued;
        run->is_blocked = false;
    }
    return true;
}

bool score_configure_latest(Store *store, Arena *arena, const char *name, Scorer *scorer, Error *error) {
    Run run = {.store = store, .arena = arena, .summary = &(ScoreSummary){.rater = name}};
    const bool ok = configure(&run, &(ScoreRequest){.scorer = {.name = name}, .continues_run = true}, error);
    *scorer = run.scorer;
    return ok;
}

static bool has_verdict(const Run *run, int64_t row, Uid id, bool *has, Error *error) {
    return store_has_run_verdict(run->store, row, run->summary->rater, id, has, error);
}

/* The gaps before the last item that the run has are earlier failures, as a rule. They come last, or a few
 * of them would have the scorer given up on before it reached anything new. */
static bool list_todo(Run *run, const IntList *rows, Error *error) {
    IntList missing = {0};
    size_t gaps = 0;
    bool ok = true;
    store_begin_snapshot(run->store);
    for (size_t i = 0; ok && i < rows->count; i++) {
        bool has = false;
        ok = progress_advance(run->progress, "Checking", (int64_t)i, (int64_t)rows->count, error) &&
             has_verdict(run, rows->items[i], run->scorer.run, &has, error);
        if (has)
            gaps = missing.count;
        else
            LIST_PUSH(run->arena, &missing, rows->items[i]);
        run->summary->known += has;
    }
    store_end_snapshot(run->store);
    for (size_t i = 0; i < missing.count; i++)
        LIST_PUSH(run->arena, &run->todo, missing.items[(gaps + i) % missing.count]);
    return ok;
}

static bool save(Run *run, Error *error) {
    bool ok = true;
    if (run->unsaved.count && !llm_is_dry_run() && (ok = store_begin(run->store, error))) {
        for (size_t i = 0; ok && i < run->unsaved.count; i++) {
            /* The same run may be going on in another process, and a scorer need not repeat itself. */
            const Job *job = run->unsaved.items[i];
            bool has = false;
            ok = has_verdict(run, job->row, run->scorer.run, &has, error) &&
                 (has || store_add_verdict(run->store, job->row, &job->scoring.verdict, NULL, error));
        }
        ok = store_end(run->store, ok, error);
    }
    run->summary->scored += ok ? (int64_t)run->unsaved.count : 0;
    while (run->unsaved.count)
        job_free(run->unsaved.items[--run->unsaved.count]);
    run->unsaved_size = 0;
    run->saved_seconds = clock_seconds();
    return ok;
}

static void count_decline(Run *run, const char *reason) {
    ScoreSummary *summary = run->summary;
    const size_t index = map_number(run->arena, &run->reasons, reason, strlen(reason));
    if (index == summary->declines.count)
        LIST_PUSH(run->arena, &summary->declines, (DeclineCount){arena_string(run->arena, reason), 0});
    summary->declines.items[index].count++;
    summary->declined++;
}

static bool finish_job(Run *run, Job *job, Error *error) {
    run->finished++;
    if (job->scoring.state == SCORING_READY) {
        job->scoring.verdict.rater = run->summary->rater;
        verdict_identify(&job->scoring.verdict, job->uid);
        LIST_PUSH(run->arena, &run->unsaved, job);
        run->unsaved_size += job->size;
        return (run->unsaved.count < UNSAVED_VERDICTS && run->unsaved_size < UNSAVED_BYTES) ||
               save(run, error);
    }
    if (job->scoring.state == SCORING_DECLINED)
        count_decline(run, job->scoring.reason);
    else if (++run->summary->failed <= WARNED_FAILURES)
        progress_warn(run->progress, "%s failed on %s: %s", run->scorer.spec.name, job->item.id,
                      job->scoring.reason);
    job_free(job);
    return true;
}

static bool submit_next(Run *run, Worker *worker, Error *error) {
    Arena arena = {0};
    Item item;
    const bool ok =
        store_get_item(run->store, &arena, run->todo.items[run->next++], ITEM_WHOLE, &item, error);
    Job *job = ok ? job_new(&run->scorer, &item) : NULL;
    const char *warning = job && job->scoring.state == SCORING_PENDING && !run->has_warned
                              ? scorer_language_warning(&arena, &run->scorer, &item)
                              : NULL;
    if (warning)
        progress_warn(run->progress, "%s", warning);
    run->has_warned |= warning != NULL;
    arena_free(&arena);
    if (job && !score_supply_job(run->store, &run->scorer, job, false, error)) {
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
    return left && worker_backlog(worker) < CLAMP(left / (2 * run->workers.count), 1, JOBS_IN_FLIGHT);
}

static bool tend(Run *run, Worker *worker, Error *error) {
    for (size_t i = 0; i < UNSAVED_VERDICTS && has_room(run, worker); i++)
        if (!submit_next(run, worker, error))
            return false;
    for (Job *job = NULL; (job = worker_collect(worker));) {
        if (worker_load_failure(worker)) {
            job_free(job);
            return error_set(error, "%s", worker_load_failure(worker));
        }
        if (!finish_job(run, job, error))
            return false;
        if (worker_is_broken(worker) && run->finished < run->todo.count)
            return error_set(error,
                             "gave up on %s after %d faults in a row; mend it, or leave those items out with "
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
    const bool is_threaded = run->scorer.type->is_threaded;
    const size_t processors = parallel_processors();
    const size_t usual = is_threaded ? (processors + DEFAULT_THREADS - 1) / DEFAULT_THREADS : processors;
    const size_t jobs = request->jobs ? request->jobs : MIN(usual, (size_t)DEFAULT_JOBS_LIMIT);
    const size_t count = MIN(jobs, run->todo.count);
    for (size_t i = 0; i < count; i++) {
        Scorer *scorer = arena_copy(run->arena, &run->scorer, sizeof *scorer);
        scorer->spec.threads = is_threaded ? MAX((processors + i) / count, 1) : 0;
        LIST_PUSH(run->arena, &run->workers, worker_open(scorer, request->timeout_seconds));
    }
    run->descriptors = ARENA_NEW(run->arena, struct pollfd, jobs * WORKER_DESCRIPTORS);
}

static bool work(Run *run, const ScoreRequest *request, Error *error) {
    open_workers(run, request);
    run->saved_seconds = clock_seconds();
    bool ok = true;
    while (ok && run->finished < run->todo.count) {
        for (size_t i = 0; ok && i < run->workers.count; i++)
            ok = tend(run, run->workers.items[i], error);
        ok = ok && (clock_seconds() - run->saved_seconds < UNSAVED_SECONDS || save(run, error)) &&
             wait_for_workers(run, error) &&
             progress_advance(run->progress, run->activity, (int64_t)run->finished, (int64_t)run->todo.count,
                              error);
    }
    ok = save(run, error) && ok;
    for (size_t i = 0; i < run->workers.count; i++)
        worker_close(run->workers.items[i], ok ? 1 : 0);
    return ok;
}

/* How many items would lose their current verdict by the rater. */
static bool count_displaced(const Run *run, int64_t *count, Error *error) {
    const Selection selection = {
        .where = arena_printf(run->arena, "rater:%s", query_quote(run->arena, run->summary->rater))};
    IntList rows = {0};
    bool ok = selection_rows(run->store, run->arena, &selection, &rows, error);
    for (size_t i = 0; ok && i < rows.count; i++) {
        bool has = false;
        ok = has_verdict(run, rows.items[i], run->scorer.run, &has, error);
        *count += !has;
    }
    return ok;
}

static bool publish(Run *run, bool may_displace, Error *error) {
    ScoreSummary *summary = run->summary;
    Record latest = {0};
    if (!store_get_record(run->store, run->arena, RECORD_RUN, summary->rater, &latest, error))
        return false;
    summary->is_published = string_equal(json_get_string(latest.body, "run"), uid_text(summary->run).text);
    if (summary->is_published || summary->scored + summary->known == 0 || (latest.body && !may_displace))
        return true;
    int64_t displaced = 0;
    if ((latest.body && !count_displaced(run, &displaced, error)) || !store_begin(run->store, error))
        return false;
    /* Someone may have taken the name meanwhile. */
    const bool ok = score_check_rater(run->store, summary->rater, error) &&
                    store_revise_record(run->store, RECORD_RUN, summary->rater,
                                        scorer_run_body(run->arena, &run->scorer), error);
    summary->is_published = store_end(run->store, ok, error);
    if (summary->is_published && displaced)
        progress_warn(run->progress,
                      "%s now means this run, which lacks %s that the run before had; score the rest, or "
                      "repeat the earlier command to have that run back",
                      summary->rater, string_counted(run->arena, displaced, "item"));
    return summary->is_published;
}

bool score_rows(Store *store, Arena *arena, const ScoreRequest *request, const IntList *rows,
                const Progress *progress, ScoreSummary *summary, Error *error) {
    *summary = (ScoreSummary){.rater = arena_string(arena, string_or(request->rater, request->scorer.name)),
                              .left = (int64_t)rows->count};
    Run run = {.store = store,
               .arena = arena,
               .progress = progress,
               .summary = summary,
               .activity = arena_printf(arena, "Scoring with %s", request->scorer.name)};
    if (!configure(&run, request, error) || !score_check_rater(store, summary->rater, error))
        return false;
    if (run.is_blocked)
        return true;
    summary->run = run.scorer.run;
    /* A dry run starts only a scorer that asks an endpoint, to hear what it would send. */
    const bool works = !llm_is_dry_run() || run.scorer.prompts || llm_is_endpoint(run.scorer.model);
    const bool is_complete =
        list_todo(&run, rows, error) &&
        (!works || (score_inputs(store, &run.scorer, request, &run.todo, progress, error) &&
                    work(&run, request, error)));
    summary->left -= summary->scored + summary->known + summary->declined + summary->failed;
    LIST_SORT(&summary->declines, string_compare);
    if (summary->failed > WARNED_FAILURES)
        progress_warn(progress, "%s failed on %s more", request->scorer.name,
                      string_count(arena, summary->failed - WARNED_FAILURES));
    /* The first failure is the one to report. */
    return (llm_is_dry_run() ||
            publish(&run, is_complete && !request->is_input, is_complete ? error : &(Error){0})) &&
           is_complete;
}
