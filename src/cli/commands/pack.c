/* `assay pack`. */
#include "assay/study/packs/pack.h"

#include "assay/base/extension.h"
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/study/page_packs/page_pack.h"

static bool run(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const PackRequest request = {.person = invocation_flag(invocation, "for", NULL),
                                 .path = invocation_flag(invocation, "output", NULL),
                                 .task = invocation_flag(invocation, "task", NULL),
                                 .selection = invocation_selection(invocation)};
    if (!request.person || !request.path || string_equal(request.path, "-"))
        return error_usage(error, "pack needs a person and a file, as in --for a1 -o a1.html or -o a1.assay");
    const bool is_page = page_pack_is_named(request.path);
    if (!is_page && !extension_check(request.path, EXTENSIONS_OF_STUDY, "a pack", error))
        return false;
    interrupt_catch();
    PackSummary summary;
    if (!invocation_open(invocation, STORE_READ, error) ||
        !(is_page ? page_pack_make : pack_make)(invocation->store, arena, &request, invocation->progress,
                                                &summary, error))
        return false;
    console_print("Packed %s for %s%s%s.%s", string_counted(arena, summary.items, "item"), request.person,
                  summary.own_verdicts ? ", with their " : "",
                  summary.own_verdicts ? string_counted(arena, summary.own_verdicts, "earlier verdict") : "",
                  is_page ? "" : " They start with:");
    if (is_page)
        console_print("They open %s in any web browser, do %s, and press \"Send back\". Then:\n"
                      "  assay merge %s THE-FILE-THEY-SEND.json",
                      request.path, strings_join(arena, &summary.tasks, ", "), invocation->operands.items[0]);
    for (size_t i = 0; !is_page && i < summary.tasks.count; i++)
        console_print("  assay open %s --as %s --task %s", request.path, request.person,
                      summary.tasks.items[i]);
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text,
        "It holds the person's share of every plan, or of the one for --task. A task that has no\n"
        "plan gets all the selected items. A file named NAME.html is a page for any web browser, and\n"
        "NAME.assay a study for the terminal. `assay merge` brings the work back. See `assay help packs`.\n");
}

const Command command_pack = {
    .name = "pack",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "for output task where",
    .summary = "make a blind study or web page of one person's work",
    .details = details,
    .run = run,
};
