/* Has a scorer judge a plan's words one by one, and stores each call as it comes. */
#include "exact.h"

#include "assay/base/strings.h"
#include "assay/study/jobs/worker.h"
#include "assay/study/runs/score.h"
#include "study/plan/judged.h"

typedef struct {
    Store *store;
    const Progress *progress;
    Scorer scorer;
    Worker *worker;
    const char *activity;
    int64_t done, total; /* of the plan's entries */
    bool has_warned;
} Refining;

bool exact_is_offered(const char *name) {
    const ScorerType *type = scorer_type_find(name);
    return type && type->takes_focus;
}

const Verdict *exact_find(const VerdictList *verdicts, const Verdict *whole, const char *part) {
    for (size_t i = 0; part && uid_is_set(whole->run) && i < verdicts->count; i++) {
        const Verdict *verdict = &verdicts->items[i];
        if (string_equal(verdict->part, part) && string_equal(verdict->rater, whole->rater) &&
            uid_equal(verdict->run, whole->run))
            return verdict;
    }
    return NULL;
}

/* NULL after Ctrl-C. */
static Job *wait_for_job(const Refining *refining, Error *error) {
    Job *job = NULL;
    while (progress_advance(refining->progress, refining->activity, refining->done, refining->total, error) &&
           !(job = worker_collect(refining->worker))) {
        struct pollfd descriptors[WORKER_DESCRIPTORS];
        (void)poll(descriptors, worker_descriptors(refining->worker, descriptors),
                   worker_timeout_ms(refining->worker));
    }
    return job;
}

static bool make_call(const Refining *refining, Item item, Unit *unit, Error *error) {
    Range word;
    if (!part_to_range(unit->part.name, &word))
        return true;
    item.focus = (RangeList){.items = &word, .count = 1};
    worker_submit(refining->worker, job_new(&refining->scorer, &item));
    Job *job = wait_for_job(refining, error);
    bool ok = job && (job->scoring.state == SCORING_READY ||
                      error_set(error, "%s failed on %s: %s", refining->scorer.spec.name, item.id,
                                job->scoring.reason));
    if (ok) {
        Verdict *verdict = &job->scoring.verdict;
        verdict->part = unit->part.name;
        verdict->score = (Score){0}; /* that would be taken for the whole output's */
        verdict_identify(verdict, item.uid);
        unit->of = verdict->uid;
        ok = store_begin(refining->store, error) &&
             store_end(refining->store, store_add_verdict(refining->store, item.row, verdict, NULL, error),
                       error);
    }
    job_free(job);
    return ok;
}

static bool refine_entry(Refining *refining, Arena *arena, PlanEntry *entry, Error *error) {
    const char *name = refining->scorer.spec.name;
    Item item;
    VerdictList verdicts;
    if (!store_get_item(refining->store, arena, entry->row, ITEM_WHOLE, &item, error) ||
        !store_get_verdicts(refining->store, arena, entry->row,
                            (VerdictRequest){.task = JUDGED_TASK, .rater = name}, &verdicts, error))
        return false;
    const Verdict *whole = verdicts_find(&verdicts, JUDGED_TASK, name);
    if (whole && !uid_equal(whole->run, refining->scorer.run)) {
        if (!refining->has_warned)
            progress_warn(
                refining->progress,
                "%s was run with other weights or another version, so its stored predictions are graded; "
                "for exact ones, score it again with --option mode=exact",
                name);
        refining->has_warned = true;
        return true;
    }
    for (size_t i = 0; whole && i < entry->units.count; i++)
        if (uid_equal(entry->units.items[i].of, whole->uid) &&
            !make_call(refining, item, &entry->units.items[i], error))
            return false;
    return true;
}

bool exact_refine(Store *store, Plan *plan, const char *name, const Progress *progress, Error *error) {
    Arena arena = {0}, scratch = {0};
    Refining refining = {.store = store,
                         .progress = progress,
                         .activity = arena_printf(&arena, "Exact predictions by %s", name),
                         .total = (int64_t)plan->entries.count};
    bool ok = score_configure_latest(store, &arena, name, &refining.scorer, error);
    if (ok && !string_equal(options_get(&refining.scorer.settings, "mode", NULL), "exact")) {
        refining.worker = worker_open(&refining.scorer, 0);
        for (; ok && refining.done < refining.total; refining.done++) {
            /* A hidden repeat shares its original's units, and a keyed entry's must stay as the key has them.
             */
            PlanEntry *entry = &plan->entries.items[refining.done];
            ok = !entry->row || entry->repeat || entry->is_check ||
                 refine_entry(&refining, &scratch, entry, error);
            arena_clear(&scratch);
        }
        worker_close(refining.worker, 0);
    }
    arena_free(&scratch);
    arena_free(&arena);
    return ok;
}
