/* `assay merge`. */
#include "assay/study/packs/merge.h"

#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"

#include <inttypes.h>

static void print_file(Arena *arena, const MergedFile *file) {
    StringList parts = {0};
    if (file->items)
        LIST_PUSH(arena, &parts, string_counted(arena, file->items, "new item"));
    const char *where = file->judged_items < file->verdicts
                            ? arena_printf(arena, " on %s", string_counted(arena, file->judged_items, "item"))
                            : "";
    LIST_PUSH(arena, &parts,
              arena_printf(arena, "%s%s%s%s", string_counted(arena, file->verdicts, "new verdict"),
                           file->raters.count ? " by " : "", strings_join(arena, &file->raters, " and "),
                           where));
    if (file->additions)
        LIST_PUSH(arena, &parts, string_counted(arena, file->additions, "added item"));
    if (file->withdrawals)
        LIST_PUSH(arena, &parts, string_counted(arena, file->withdrawals, "withdrawn addition"));
    if (file->passages)
        LIST_PUSH(arena, &parts, string_counted(arena, file->passages, "new passage"));
    if (file->known_verdicts)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s known already", string_count(arena, file->known_verdicts)));
    console_print("%s, %s: %s", file->path,
                  file->person  ? arena_printf(arena, "the pack of %s", file->person)
                  : file->shard ? arena_printf(arena, "shard %s%s", file->shard,
                                               file->is_unfinished ? ", unfinished" : "")
                                : "a whole copy",
                  strings_join(arena, &parts, ", "));
    if (file->records.count)
        console_print("  new records: %s", strings_join(arena, &file->records, ", "));
}

/* As "2,5-7", which is how `sbatch --array` takes them. */
static const char *list_ranges(Arena *arena, const IntList *numbers) {
    Buffer text = {0};
    for (size_t i = 0; i < numbers->count; i++) {
        const int64_t number = numbers->items[i];
        const bool follows = i > 0 && numbers->items[i - 1] == number - 1;
        if (!follows || i + 1 == numbers->count || numbers->items[i + 1] != number + 1)
            buffer_printf(&text, "%s%" PRId64, follows ? "-" : i ? "," : "", number);
    }
    return buffer_finish(&text, arena);
}

static void print_run(Arena *arena, const ShardedRun *run) {
    if (run->missing.count)
        console_print("%s is incomplete: %" PRId64 " of %s merged; missing or unfinished: %s", run->name,
                      run->count - (int64_t)run->missing.count, string_counted(arena, run->count, "shard"),
                      list_ranges(arena, &run->missing));
    else
        console_print("%s is complete: %s merged", run->name, string_counted(arena, run->count, "shard"));
    if (run->failed)
        console_print("  %s failed; running the shards again retries what failed",
                      string_counted(arena, run->failed, "item"));
    if (!run->is_published && run->missing.count)
        console_print("  Its verdicts are kept, and become current when the last shard is merged.");
    else if (!run->is_published && !run->has_news)
        console_print("  It is not the current run; its command without --shard makes it so.");
}

static bool run(Invocation *invocation, Error *error) {
    const StringList paths = {.items = invocation->operands.items + 1,
                              .count = invocation->operands.count - 1};
    const bool is_dry_run = invocation_has(invocation, "dry-run");
    MergeSummary summary;
    interrupt_catch();
    if (!invocation_open(invocation, STORE_WRITE, error))
        return false;
    if (!merge_files(invocation->store, invocation->arena, &paths, is_dry_run, invocation->progress, &summary,
                     error))
        return error_prefix(error, "nothing was merged");
    for (size_t i = 0; i < summary.files.count; i++)
        print_file(invocation->arena, &summary.files.items[i]);
    for (size_t i = 0; i < summary.runs.count; i++)
        print_run(invocation->arena, &summary.runs.items[i]);
    if (summary.conflicts.count)
        console_print("%s. Every answer is kept, and none counts until its rater answers again:",
                      string_counted(invocation->arena, (int64_t)summary.conflicts.count, "conflict"));
    for (size_t i = 0; i < summary.conflicts.count; i++)
        console_print("  %s", summary.conflicts.items[i]);
    if (is_dry_run)
        console_print("This was a dry run: nothing was changed.");
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text, "From a pack, or the file that a page sent back, it takes that person's own verdicts; from a\n"
              "shard's pack, the verdicts of its run; from a whole copy of the study, all that is new. The\n"
              "order does not matter, and merging again changes nothing.\nSee `assay help packs` and `assay "
              "help clusters`.\n");
}

const Command command_merge = {
    .name = "merge",
    .operands = "STUDY PACK...",
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .flags = "dry-run",
    .summary = "bring in work from packs, shards or copies",
    .details = details,
    .run = run,
};
