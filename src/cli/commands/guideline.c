/* `assay guideline`: prints a task's guideline, or makes a file its next version. */
#include "assay/study/plan/guideline.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/study/plan/plan.h"

#include <string.h>

static bool revise(const Invocation *invocation, const Plan *plan, const char *path, Error *error) {
    Buffer text = {0};
    const bool ok = file_read(string_equal(path, "-") ? "/dev/stdin" : path, &text, error) &&
                    (guideline_revise(invocation->store, plan, buffer_string(&text), text.size, error) ||
                     error_prefix(error, "%s", path));
    buffer_free(&text);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    const char *path = invocation->operands.count > 2 ? invocation->operands.items[2] : NULL;
    Plan plan;
    Guideline guideline;
    if (!invocation_open(invocation, path ? STORE_WRITE : STORE_READ, error) ||
        !plan_load(invocation->store, invocation->arena, invocation->operands.items[1], PLAN_SETTINGS, &plan,
                   error) ||
        (path && !revise(invocation, &plan, path, error)) ||
        !guideline_get(invocation->store, invocation->arena, &plan, &guideline, error))
        return false;
    if (path)
        console_print("The guideline of %s is at version %d.", plan.task, guideline.version);
    else
        console_print("%.*s", (int)strlen(guideline.text) - string_ends(guideline.text, "\n"),
                      guideline.text);
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text,
        "To edit one, print it into a file, change that, and give the file back. Every version is kept,\n"
        "and each verdict records the one in force; version 0 is the built-in text.\n");
}

const Command command_guideline = {
    .name = "guideline",
    .operands = "STUDY TASK [FILE]",
    .least_operands = 2,
    .most_operands = 3,
    .flags = "",
    .summary = "print a task's guideline, or replace it",
    .details = details,
    .run = run,
};
