/* `assay rename`: gives something a new name by a record, or takes that back. */
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/study/tags/tags.h"

/* What can be renamed. Each subject is also the flag that gives the old name. */
typedef struct {
    const char *subject;
    bool (*rename)(Store *store, const char *from, const char *to, bool *merged, Error *error);
    bool (*undo)(Store *store, Arena *arena, const char *from, const char **to, Error *error);
} Renameable;

static const Renameable renameables[] = {
    {RENAME_TAG, tags_rename, tags_undo_rename},
};

static bool run(Invocation *invocation, Error *error) {
    const Renameable *what = NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(renameables); i++) {
        count += invocation_values(invocation, renameables[i].subject).count;
        what = invocation_has(invocation, renameables[i].subject) ? &renameables[i] : what;
    }
    const char *to = invocation_flag(invocation, "to", NULL);
    if (!what || count != 1 || (to != NULL) == invocation_has(invocation, "undo"))
        return error_usage(error, "rename needs one --tag OLD, and either --to NEW or --undo");
    const char *from = invocation_flag(invocation, what->subject, NULL), *undone = NULL;
    bool merged = false;
    if (!invocation_open(invocation, STORE_WRITE, error) ||
        !(to ? what->rename(invocation->store, from, to, &merged, error)
             : what->undo(invocation->store, invocation->arena, from, &undone, error)))
        return false;
    if (to)
        console_print("%s the %s \"%s\" %s \"%s\".", merged ? "Merged" : "Renamed", what->subject, from,
                      merged ? "into" : "to", to);
    else
        console_print("The %s \"%s\" is no longer called \"%s\".", what->subject, from, undone);
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text,
        "Renaming onto a name in use merges the two. A rename is a record: nothing is overwritten, and what\n"
        "an old copy brings under the old name follows it. --undo in place of --to takes it back.\n");
}

const Command command_rename = {
    .name = "rename",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "tag to undo",
    .summary = "rename a tag, or merge it into another",
    .details = details,
    .run = run,
};
