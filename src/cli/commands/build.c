/* `assay build`. */
#include "assay/study/exchange/build.h"

#include "assay/base/strings.h"
#include "assay/cli/console.h"
#include "assay/formats/format.h"
#include "import.h"

static void details(Buffer *text) {
    buffer_add_string(text, "A FILE may be gzipped, and - is standard input.\n");
}

static OptionGroups list_options(Arena *arena) {
    OptionGroups groups = {0};
    for (const Recipe *const *recipe = recipe_table; *recipe; recipe++)
        LIST_PUSH(arena, &groups,
                  (OptionGroup){
                      .name = (*recipe)->name, .summary = (*recipe)->summary, .table = (*recipe)->options});
    LIST_PUSH(arena, &groups, (OptionGroup){.summary = "every recipe", .table = format_file_options});
    return groups;
}

static void print_summary(const Invocation *invocation, const BuildSummary *summary, bool dry_run) {
    Arena *arena = invocation->arena;
    for (size_t i = 0; i < summary->remarks.count; i++)
        console_print("%s", summary->remarks.items[i]);
    for (size_t i = 0; dry_run && i < summary->first_items.count; i++)
        console_print("  %s", summary->first_items.items[i]);
    console_print("%s: %s %s", dry_run ? "Nothing was written" : invocation->operands.items[0],
                  string_counted(arena, summary->items_added, "item"), dry_run ? "found to add" : "added");
    for (size_t i = 0; i < summary->passed_over.count; i++)
        console_print("  skipped %s: %s", string_count(arena, summary->passed_over.items[i].count),
                      summary->passed_over.items[i].what);
}

static bool run(Invocation *invocation, Error *error) {
    BuildRequest request = {
        .recipe = invocation->operands.items[1],
        .paths = {.items = invocation->operands.items + 2, .count = invocation->operands.count - 2},
        .set = invocation_flag(invocation, "set", NULL),
        .lang = invocation_flag(invocation, "lang", NULL),
        .models = invocation_values(invocation, "model"),
        .where = invocation_selection(invocation).where,
        .ref = invocation_flag(invocation, "ref", NULL),
        .options = invocation->options,
        .skip_bad = invocation_has(invocation, "skip-bad"),
        .dry_run = invocation_has(invocation, "dry-run"),
    };
    BuildSummary summary;
    interrupt_catch();
    if (!invocation_pairs(invocation, "meta", &request.meta, error) ||
        !invocation_seed(invocation, &request.seed, error) ||
        !import_open_study(invocation, request.dry_run, error))
        return false;
    if (!build_items(invocation->store, invocation->arena, &request, invocation->progress, &summary, error)) {
        const bool has_saved = summary.items_added && !request.dry_run;
        if (has_saved)
            print_summary(invocation, &summary, false);
        if (error->kind == ERROR_INTERRUPTED)
            error_format(error, ERROR_INTERRUPTED, "interrupted; %s",
                         has_saved ? "run it again to resume" : "nothing was added");
        return false;
    }
    print_summary(invocation, &summary, request.dry_run);
    return request.dry_run || !summary.is_fruitless ||
           error_set(error, "no item was made, for the reasons above");
}

const Command command_build = {
    .name = "build",
    .operands = "STUDY RECIPE [FILE|DIR...]",
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .flags = "model where view ref set lang meta seed option skip-bad dry-run",
    .summary = "make new items by a recipe",
    .details = details,
    .options = list_options,
    .group_title = "Recipes",
    .run = run,
};
