/* `assay backup`. */
#include "assay/base/extension.h"
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/store/file/safety.h"

static bool run(Invocation *invocation, Error *error) {
    const char *study = invocation->operands.items[0], *path = invocation->operands.items[1];
    if (string_empty(path) || string_equal(path, "-"))
        return error_usage(error, "a backup needs a file's name, as in `assay backup %s monday.assay`",
                           study);
    interrupt_catch();
    if (!extension_check(path, EXTENSIONS_OF_STUDY, "a study", error) ||
        !invocation_open(invocation, STORE_READ, error) ||
        !store_backup(invocation->store, path, invocation->progress, error))
        return false;
    console_print("Copied %s to %s, which opens like any study.", study, path);
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text, "The copy has all that was saved when it began. FILE must be new, and appears whole or not at\n"
              "all. See `assay help backups`.\n");
}

const Command command_backup = {
    .name = "backup",
    .operands = "STUDY FILE",
    .least_operands = 2,
    .most_operands = 2,
    .flags = "",
    .summary = "copy a study, even while others work in it",
    .details = details,
    .run = run,
};
