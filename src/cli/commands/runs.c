/* Describes scorers and probes, reads --shard, and says what became of a run's items. */
#include "runs.h"

#include "assay/base/extension.h"
#include "assay/base/strings.h"
#include "assay/cli/console.h"

#include <string.h>

enum { REASONS_SHOWN = 10 };

OptionGroups run_scorer_options(Arena *arena, bool only_trained) {
    OptionGroups groups = {0};
    StringList searchers = {0};
    for (const ScorerType *const *type = scorer_types; *type; type++) {
        if (only_trained && !(*type)->trainer)
            continue;
        LIST_PUSH(
            arena, &groups,
            (OptionGroup){.name = (*type)->name, .summary = (*type)->summary, .table = (*type)->options});
        if ((*type)->searches)
            LIST_PUSH(arena, &searchers, (*type)->name);
    }
    LIST_PUSH(arena, &groups,
              (OptionGroup){.summary = strings_join(arena, &searchers, ", "),
                            .table = search_options,
                            .sharers = searchers});
    return groups;
}

bool run_read_selection(const Invocation *invocation, RunSelection *selection, Error *error) {
    const Selection query = invocation_selection(invocation);
    int64_t sample = 0;
    const bool ok = invocation_integer(invocation, "sample", 1, INT32_MAX, &sample, error);
    *selection = (RunSelection){.where = query.where, .ref = query.ref, .sample = (size_t)sample};
    return ok && invocation_seed(invocation, &selection->seed, error);
}

bool run_open_study(Invocation *invocation, Shard **shard, Error *error) {
    const char *part = invocation_flag(invocation, "shard", NULL);
    const char *path = invocation_flag(invocation, "output", NULL);
    *shard = NULL;
    if (!part && !path)
        return invocation_open(invocation, STORE_WRITE, error);
    if (!part || !path)
        return error_usage(error, "--shard I/N and -o PACK go together");
    if (invocation_has(invocation, "dry-run"))
        return error_usage(error, "--dry-run describes the whole run; leave out --shard and -o");
    *shard = ARENA_NEW(invocation->arena, Shard, 1);
    (*shard)->path = path;
    return extension_check(path, EXTENSIONS_OF_STUDY, "a shard's pack", error) &&
           shard_parse(invocation->arena, part, *shard, error) &&
           invocation_open(invocation, STORE_READ, error);
}

bool run_open_shard(const Invocation *invocation, Shard *shard, IntList *rows, Error *error) {
    if (!shard)
        return true;
    const bool ok =
        shard_open(shard, invocation->store, invocation->arena, rows, invocation->progress, error);
    *rows = shard->rows;
    return ok;
}

void run_print_summary(Arena *arena, const char *opening, const ScoreSummary *summary) {
    const struct {
        int64_t count;
        const char *what;
    } counts[] = {{summary->known, "scored before"},
                  {summary->declined, "declined"},
                  {summary->failed, "failed"},
                  {summary->left, "left"}};
    const int indent = 2 + (int)strspn(opening, " ");
    Buffer line = {0};
    buffer_printf(&line, "%s%s scored", opening, string_counted(arena, summary->scored, "item"));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i].count)
            buffer_printf(&line, ", %s %s", string_count(arena, counts[i].count), counts[i].what);
    console_print("%s", buffer_finish(&line, arena));
    if (summary->caveat.count)
        console_print("  %s scored without grounds: %s", string_count(arena, summary->caveat.count),
                      summary->caveat.reason);
    for (size_t i = 0; i < MIN(summary->declines.count, REASONS_SHOWN); i++)
        console_print("%*s%s declined: %s", indent, "", string_count(arena, summary->declines.items[i].count),
                      summary->declines.items[i].reason);
    if (summary->declines.count > REASONS_SHOWN)
        console_print(
            "%*sand %s", indent, "",
            string_counted(arena, (int64_t)summary->declines.count - REASONS_SHOWN, "other reason"));
    if (!summary->is_published && summary->scored + summary->known)
        console_print("These verdicts are kept, and become current when the run is finished.");
}

bool run_announce(const Invocation *invocation, const ScoreSummary *summary, bool ok, Error *error) {
    Arena *arena = invocation->arena;
    const int64_t reached = summary->scored + summary->known + summary->declined + summary->failed;
    const int64_t total = reached + summary->left;
    if (ok && invocation_has(invocation, "dry-run"))
        console_print("Nothing was sent or written. %s lacks a verdict on %s of %s.", summary->rater,
                      string_count(arena, total - summary->known), string_counted(arena, total, "item"));
    else if (!invocation_has(invocation, "dry-run") && (ok || reached > 0))
        run_print_summary(arena, arena_printf(arena, "%s: ", summary->rater), summary);
    if (ok && invocation_has(invocation, "shard"))
        console_print("Shard %s is in %s; `assay merge` brings it into the study.",
                      invocation_flag(invocation, "shard", NULL),
                      invocation_flag(invocation, "output", NULL));
    if (!ok && error->kind == ERROR_INTERRUPTED)
        error_format(error, ERROR_INTERRUPTED, "interrupted; run the same command again to resume");
    /* A shard may well get only items that are not for the scorer. */
    if (ok && summary->declined && summary->declined == total && !invocation_has(invocation, "dry-run") &&
        !invocation_has(invocation, "shard"))
        return error_set(error, "every item was declined, so %s has no verdict on them", summary->rater);
    return ok && (summary->failed == 0 || error_set(error, "%s failed; the same command tries again",
                                                    string_counted(arena, summary->failed, "item")));
}
