/* `assay rename`: gives something a new name by a record, or takes that back. */
#include "amending.h"
#include "assay/cli/console.h"
#include "assay/study/tags/tags.h"

static bool rename_tag(Invocation *invocation, const AmendRequest *request, Error *error) {
    const char *from = invocation_flag(invocation, "tag", NULL), *to = request->to, *undone = NULL;
    bool merged = false;
    if (!invocation_open(invocation, STORE_WRITE, error) || !store_begin(invocation->store, error))
        return false;
    const bool ok = to ? tags_rename(invocation->store, from, to, &merged, error)
                       : tags_undo_rename(invocation->store, invocation->arena, from, &undone, error);
    if (!store_end(invocation->store, ok && !request->is_dry_run, error) && !(ok && request->is_dry_run))
        return false;
    if (to)
        console_print("%s the tag \"%s\" %s \"%s\".", merged ? "Merged" : "Renamed", from,
                      merged ? "into" : "to", to);
    else
        console_print("The tag \"%s\" is no longer called \"%s\".", from, undone);
    if (request->is_dry_run)
        console_print("This was a dry run: nothing was changed.");
    return true;
}

static bool run(Invocation *invocation, Error *error) {
    AmendRequest request;
    if (invocation_has(invocation, "list"))
        return amending_list(invocation, error);
    if (!amending_read_request(invocation, &request, error))
        return false;
    const size_t tags = invocation_values(invocation, "tag").count,
                 count = tags + (request.rater != NULL) + (request.set != NULL) + (request.label != NULL);
    const bool undoes = invocation_has(invocation, "undo");
    if (count > 1 || (count == 0 && !undoes) || (request.to != NULL) == undoes)
        return error_usage(
            error, "rename needs one --rater, --set, --label or --tag OLD, and either --to NEW or --undo");
    if (request.task && !request.label)
        return error_usage(error, "--task narrows the rename of a label, so it needs --label");
    return tags ? rename_tag(invocation, &request, error) : amending_run(invocation, &request, false, error);
}

static void details(Buffer *text) {
    buffer_add_string(
        text,
        "Renaming onto a name in use merges the two. A rename is a record: nothing is overwritten, and what\n"
        "an old copy or pack brings under the old name follows it. --undo in place of --to takes it back.\n"
        "A label is renamed in every task, or in --task, spans' labels included. See `assay help teams`.\n");
}

const Command command_rename = {
    .name = "rename",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "rater set label task tag to dry-run undo list",
    .summary = "rename or merge a rater, set, label or tag",
    .details = details,
    .run = run,
};
