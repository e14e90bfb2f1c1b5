/* `assay merge`. */
#include "assay/study/merge.h"

#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"

static void print_file(Arena *arena, const MergedFile *file) {
    StringList parts = {0};
    if (file->items)
        LIST_PUSH(arena, &parts, string_counted(arena, file->items, "new item"));
    LIST_PUSH(arena, &parts,
              arena_printf(arena, "%s%s%s", string_counted(arena, file->verdicts, "new verdict"),
                           file->raters.count ? " by " : "", strings_join(arena, &file->raters, " and ")));
    if (file->passages)
        LIST_PUSH(arena, &parts, string_counted(arena, file->passages, "new passage"));
    if (file->known_verdicts)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s known already", string_count(arena, file->known_verdicts)));
    console_print("%s, %s: %s", file->path,
                  file->person ? arena_printf(arena, "the pack of %s", file->person) : "a whole copy",
                  strings_join(arena, &parts, ", "));
    if (file->records.count)
        console_print("  new records: %s", strings_join(arena, &file->records, ", "));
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
        text, "From a pack it takes that person's own verdicts; from a whole copy of the study, all that is\n"
              "new. The order does not matter, and merging again changes nothing. See `assay help packs`.\n");
}

const Command command_merge = {
    .name = "merge",
    .operands = "STUDY PACK...",
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .flags = "dry-run",
    .summary = "bring in the work from packs, or from copies of the study",
    .details = details,
    .run = run,
};
