/* The `score` command, and the hidden `worker` command that does its scoring. */
#include "assay/study/runs/score.h"

#include "assay/study/jobs/worker.h"
#include "runs.h"

enum { MOST_THREADS = 4096, LONGEST_TIMEOUT_SECONDS = 7 * 24 * 3600 };

static OptionGroups list_options(Arena *arena) {
    return run_scorer_options(arena, false);
}

static ScorerSpec read_spec(const Invocation *invocation, const char *name) {
    return (ScorerSpec){.name = name,
                        .options = invocation->options,
                        .has_study = true,
                        .weights_path = invocation_flag(invocation, "weights", NULL)};
}

static bool run_score(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const ScorerSpec spec = read_spec(invocation, invocation->operands.items[1]);
    const Selection selection = invocation_selection(invocation);
    int64_t jobs = 0, timeout_seconds = 0;
    IntList rows = {0};
    Shard *shard = NULL;
    RunSelection chosen;
    if (!invocation_integer(invocation, "jobs", 1, MOST_JOBS, &jobs, error) ||
        !invocation_integer(invocation, "timeout", 1, LONGEST_TIMEOUT_SECONDS, &timeout_seconds, error) ||
        !run_read_selection(invocation, &chosen, error) ||
        !scorer_configure(arena, &spec, &(Scorer){0}, error) || !run_open_study(invocation, &shard, error) ||
        !selection_rows(invocation->store, arena, &selection, &rows, error))
        return false;
    rows = run_draw_sample(arena, &chosen, &rows);
    if (!run_open_shard(invocation, shard, &rows, error))
        return false;
    const ScoreRequest request = {.scorer = spec,
                                  .selection = chosen,
                                  .rater = invocation_flag(invocation, "as", NULL),
                                  .jobs = (size_t)jobs,
                                  .timeout_seconds = (double)timeout_seconds,
                                  .shard = shard};
    ScoreSummary summary;
    interrupt_catch();
    const bool ok =
        score_rows(invocation->store, arena, &request, &rows, invocation->progress, &summary, error);
    return run_announce(invocation, &summary, ok, error);
}

static bool run_worker(Invocation *invocation, Error *error) {
    ScorerSpec spec = read_spec(invocation, invocation->operands.items[0]);
    int64_t threads = 0;
    if (!invocation_integer(invocation, "threads", 1, MOST_THREADS, &threads, error))
        return false;
    spec.threads = (size_t)threads;
    spec.scope.study = invocation_flag(invocation, "corpus", NULL);
    if (spec.scope.study &&
        !invocation_integer(invocation, "passages", 1, INT32_MAX, &spec.scope.passage_count, error))
        return false;
    return worker_serve(&spec, error);
}

const Command command_score = {
    .name = "score",
    .operands = "STUDY SCORER",
    .least_operands = 2,
    .most_operands = 2,
    .flags = "as weights where view sample seed ref jobs timeout shard output dry-run option",
    .summary = "have a scorer judge the items",
    .options = list_options,
    .group_title = "Scorers",
    .run = run_score,
};

const Command command_worker = {
    .name = "worker",
    .operands = "SCORER",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "corpus passages option dry-run weights threads",
    .run = run_worker,
};
