/* The `score` command, and the hidden `worker` command that does its scoring. */
#include "assay/study/score.h"

#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/study/worker.h"

enum { MOST_JOBS = 128, MOST_THREADS = 4096, LONGEST_TIMEOUT_SECONDS = 7 * 24 * 3600, REASONS_SHOWN = 10 };

static void details(Buffer *text) {
    Arena arena = {0};
    buffer_add_string(text, "Scorers and their options (more in `assay help scorers`):\n");
    for (const ScorerType *const *type = scorer_types; *type; type++) {
        buffer_printf(text, "  %-10s %s\n", (*type)->name, (*type)->summary);
        const StringList lines = strings_split(&arena, (*type)->options_help, '\n');
        for (size_t i = 0; i < lines.count; i++)
            buffer_printf(text, "  %-10s %s\n", "", lines.items[i]);
    }
    arena_free(&arena);
}

static void print_summary(Arena *arena, const ScoreSummary *summary) {
    const struct {
        int64_t count;
        const char *what;
    } counts[] = {{summary->known, "scored before"},
                  {summary->declined, "declined"},
                  {summary->failed, "failed"},
                  {summary->left, "left"}};
    Buffer line = {0};
    buffer_printf(&line, "%s: %s scored", summary->rater, string_counted(arena, summary->scored, "item"));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i].count)
            buffer_printf(&line, ", %s %s", string_count(arena, counts[i].count), counts[i].what);
    console_print("%s", buffer_finish(&line, arena));
    for (size_t i = 0; i < MIN(summary->declines.count, REASONS_SHOWN); i++)
        console_print("  %s declined: %s", string_count(arena, summary->declines.items[i].count),
                      summary->declines.items[i].reason);
    if (summary->declines.count > REASONS_SHOWN)
        console_print("  and %s", string_counted(arena, (int64_t)summary->declines.count - REASONS_SHOWN,
                                                 "other reason"));
    if (!summary->is_published && summary->scored + summary->known)
        console_print("These verdicts are kept, and become current when the run is finished.");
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
    if (!invocation_integer(invocation, "jobs", 1, MOST_JOBS, &jobs, error) ||
        !invocation_integer(invocation, "timeout", 1, LONGEST_TIMEOUT_SECONDS, &timeout_seconds, error) ||
        !scorer_configure(arena, &spec, &(Scorer){0}, error) ||
        !invocation_open(invocation, STORE_WRITE, error) ||
        !selection_rows(invocation->store, arena, &selection, &rows, error))
        return false;
    const ScoreRequest request = {.scorer = spec,
                                  .rater = invocation_flag(invocation, "as", NULL),
                                  .jobs = (size_t)jobs,
                                  .timeout_seconds = (double)timeout_seconds};
    ScoreSummary summary;
    interrupt_catch();
    const bool ok =
        score_rows(invocation->store, arena, &request, &rows, invocation->progress, &summary, error);
    if (ok && invocation_has(invocation, "dry-run"))
        console_print("Nothing was sent or written. %s lacks a verdict on %s of %s.", summary.rater,
                      string_count(arena, (int64_t)rows.count - summary.known),
                      string_counted(arena, (int64_t)rows.count, "item"));
    else if (!invocation_has(invocation, "dry-run") && (ok || summary.left < (int64_t)rows.count))
        print_summary(arena, &summary);
    if (!ok && error->kind == ERROR_INTERRUPTED)
        error_format(error, ERROR_INTERRUPTED, "interrupted; run the same command again to go on");
    return ok && (summary.failed == 0 || error_set(error, "%s failed; the same command tries again",
                                                   string_counted(arena, summary.failed, "item")));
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
    .flags = "as weights where ref jobs timeout dry-run option",
    .summary = "have a scorer judge the items",
    .details = details,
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
