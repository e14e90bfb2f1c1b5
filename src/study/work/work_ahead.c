/* Without a plan, has the built-in scorer give the verdicts that a grader is about to need. */
#include "assay/study/runs/score.h"
#include "study/plan/judged.h"
#include "study/runs/score_inputs.h"
#include "work_state.h"

enum { SCORED_AHEAD = 16 };

bool work_score_now(Work *work, size_t number, Error *error) {
    if (number < work->scored_rows)
        return true;
    /* Once an item is in hand a key is waiting, so no more is scored than it needs. */
    work->scored_rows = MIN(number + (work->current.units.count ? 1 : SCORED_AHEAD), work->rows.count);
    const IntList rows = {.items = work->rows.items + number, .count = work->scored_rows - number};
    return judged_score(work->store, &work->raters, &work->plan.judged, NULL, &rows, NULL, error);
}

static const char *scorer_to_run(const Work *work) {
    for (size_t i = 0; !work->plan.exists && i < work->plan.judged.count; i++)
        if (judged_can_score(&work->raters, work->plan.judged.items[i], NULL))
            return work->plan.judged.items[i];
    return NULL;
}

static bool is_scored(const Work *work, int64_t row, bool *has, Error *error) {
    return store_has_run_verdict(work->store, row, work->scorer.spec.name, work->scorer.run, has, error);
}

/* The item may have been scored meanwhile, here or in another process. */
static bool keep(const Work *work, Job *job, Error *error) {
    Verdict *verdict = &job->scoring.verdict;
    verdict_identify(verdict, job->uid);
    bool has = false;
    return store_begin(work->store, error) &&
           store_end(work->store,
                     is_scored(work, job->row, &has, error) &&
                         (has || store_add_verdict(work->store, job->row, verdict, NULL, error)),
                     error);
}

static bool finish(Work *work, Job *job, Error *error) {
    const bool ok = job->scoring.state != SCORING_READY || keep(work, job, error);
    if (ok)
        work->scored_rows = MAX(work->scored_rows, work->scoring_number + 1);
    job_free(job);
    return ok;
}

static bool submit_next(Work *work, Error *error) {
    work->scoring_number = work->scored_rows;
    const int64_t row = work->rows.items[work->scoring_number];
    bool has = false;
    if (!is_scored(work, row, &has, error))
        return false;
    work->scored_rows += has;
    if (has)
        return true;
    Arena arena = {0};
    Item item;
    Job *job = store_get_item(work->store, &arena, row, ITEM_WHOLE, &item, error)
                   ? job_new(&work->scorer, &item)
                   : NULL;
    arena_free(&arena);
    if (job && !score_supply_job(work->store, &work->scorer, job, true, error)) {
        job_free(job);
        return false;
    }
    if (job && job->scoring.state != SCORING_PENDING)
        return finish(work, job, error);
    if (job)
        worker_submit(work->worker, job);
    return job != NULL;
}

bool work_score_more(Work *work, bool *is_busy, Error *error) {
    const char *name = scorer_to_run(work);
    *is_busy = false;
    if (!name)
        return true;
    if (!work->worker) {
        if (!score_configure_latest(work->store, &work->arena, name, &work->scorer, error))
            return false;
        work->worker = worker_open(&work->scorer, 0);
    }
    Job *job = worker_collect(work->worker);
    if (job && !finish(work, job, error))
        return false;
    const size_t end = MIN(work->current.number + SCORED_AHEAD, work->rows.count);
    while (!worker_backlog(work->worker) && !worker_is_broken(work->worker) && work->scored_rows < end)
        if (!submit_next(work, error))
            return false;
    *is_busy = worker_backlog(work->worker) > 0;
    return true;
}
