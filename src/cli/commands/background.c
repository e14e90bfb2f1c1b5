/* The hidden commands that only screens run, in the background. */
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/study/runs/ordering.h"
#include "assay/study/runs/score.h"
#include "assay/study/select.h"

#include <signal.h>
#include <stdio.h>

/* Unlike `score`, it never displaces the scorer's latest run. */
static bool run_continue(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const char *scorer = invocation->operands.items[1];
    const ScoreRequest request = {.scorer.name = scorer, .continues_run = true};
    IntList rows;
    ScoreSummary summary;
    interrupt_catch();
    if (!invocation_open(invocation, STORE_WRITE, error) ||
        !selection_rows(invocation->store, arena, &(Selection){0}, &rows, error) ||
        !score_rows(invocation->store, arena, &request, &rows, invocation->progress, &summary, error))
        return false;
    if (summary.failed)
        return error_set(error, "%s failed; `assay score` says why",
                         string_counted(arena, summary.failed, "item"));
    return summary.scored + summary.known > 0 ||
           error_set(error, "%s could score no item: %s", scorer,
                     summary.declines.count ? summary.declines.items[0].reason : "there is none");
}

static bool run_ordering(Invocation *invocation, Error *error) {
    if (!invocation_open(invocation, STORE_READ, error))
        return false;
    /* It writes nothing to the study, so it can end at once, and the screen that stops it need not wait. */
    (void)signal(SIGTERM, SIG_DFL);
    const char *line =
        ordering_compute(invocation->store, invocation->arena, invocation->operands.items[1], error);
    if (line)
        (void)puts(line);
    return line != NULL;
}

const Command command_continue = {
    .name = "continue-scoring",
    .operands = "STUDY SCORER",
    .least_operands = 2,
    .most_operands = 2,
    .flags = "",
    .run = run_continue,
};

const Command command_ordering = {
    .name = "ordering",
    .operands = "STUDY REQUEST",
    .least_operands = 2,
    .most_operands = 2,
    .flags = "",
    .run = run_ordering,
};
