/* `assay remove`: takes a set, a rater or a selection out of a study by a record, or takes that back. */
#include "amending.h"

static bool run(Invocation *invocation, Error *error) {
    AmendRequest request;
    if (invocation_has(invocation, "list"))
        return amending_list(invocation, error);
    if (!amending_read_request(invocation, &request, error))
        return false;
    if (request.task && !request.rater)
        return error_usage(error, "--task narrows the removal of a rater's verdicts, so it needs --rater");
    if (!request.set && !request.rater && !request.where && !invocation_has(invocation, "undo"))
        return error_usage(error, "remove needs --set S, --rater R or --where QUERY; or --list, or --undo");
    return amending_run(invocation, &request, true, error);
}

static void details(Buffer *text) {
    buffer_add_string(
        text, "--set and --where remove items, with their verdicts; one that is also in another set stays\n"
              "there. --rater removes a rater, or with --set, --where or --task only those verdicts.\n"
              "A removal is a record: nothing is overwritten, and an old copy or pack does not bring it\n"
              "back. --undo takes back the one with the same flags, or alone the latest.\n"
              "`assay export --publish` leaves removed things out for good. See `assay help teams`.\n");
}

const Command command_remove = {
    .name = "remove",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "set rater where task ref dry-run undo list",
    .summary = "remove a set, a rater or a selection, undoably",
    .details = details,
    .run = run,
};
