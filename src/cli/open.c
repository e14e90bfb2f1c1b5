/* `assay open`. */
#include "assay/cli/command.h"
#include "assay/ui/workbench.h"

static bool run_open(Invocation *invocation, Error *error) {
    const Selection selection = invocation_selection(invocation);
    const WorkbenchRequest request = {.person = invocation_flag(invocation, "as", NULL),
                                      .task = invocation_flag(invocation, "task", NULL),
                                      .where = selection.where,
                                      .ref = selection.ref};
    if (!app_has_terminal())
        return error_set(error, "open needs a terminal; without one, use list, show or report");
    return invocation_open(invocation, STORE_WRITE, error) && workbench_run(invocation->store, &request, error);
}

const Command command_open = {
    .name = "open",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "as task where ref sort",
    .summary = "browse a study, or work on a task",
    .run = run_open,
};
