/* `assay pack`. */
#include "assay/study/packs/pack.h"

#include "assay/base/extension.h"
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"

static bool run(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const PackRequest request = {.person = invocation_flag(invocation, "for", NULL),
                                 .path = invocation_flag(invocation, "output", NULL),
                                 .task = invocation_flag(invocation, "task", NULL),
                                 .selection = invocation_selection(invocation)};
    if (!request.person || !request.path || string_equal(request.path, "-"))
        return error_usage(error, "pack needs a person and a file, as in --for a1 -o a1.assay");
    if (!extension_check(request.path, EXTENSIONS_OF_STUDY, "a pack", error))
        return false;
    interrupt_catch();
    PackSummary summary;
    if (!invocation_open(invocation, STORE_READ, error) ||
        !pack_make(invocation->store, arena, &request, invocation->progress, &summary, error))
        return false;
    console_print("Packed %s for %s%s%s. They start with:", string_counted(arena, summary.items, "item"),
                  request.person, summary.own_verdicts ? ", with their " : "",
                  summary.own_verdicts ? string_counted(arena, summary.own_verdicts, "earlier verdict") : "");
    for (size_t i = 0; i < summary.tasks.count; i++)
        console_print("  assay open %s --as %s --task %s", request.path, request.person,
                      summary.tasks.items[i]);
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text,
        "It holds the person's share of every plan, or of the one for --task. A task that has no\n"
        "plan gets all the selected items. `assay merge` brings the work back. See `assay help packs`.\n");
}

const Command command_pack = {
    .name = "pack",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "for output task where",
    .summary = "make a blind study of one person's work",
    .details = details,
    .run = run,
};
