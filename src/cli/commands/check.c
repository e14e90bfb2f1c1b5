/* `assay check`. */
#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/store/file/safety.h"
#include "assay/tasks/tasks.h"

static void advise(const char *study, const Checkup *checkup) {
    if (!checkup->only_indexes_differ) {
        console_print(
            "Stop work in it, and keep it with any -wal or -journal file beside it. Continue from a backup\n"
            "that passes the check, and merge any packs into that again. For the work since the backup,\n"
            "see `assay help damage`.");
        return;
    }
    console_print("Every item and verdict can be read, but filters and searches may be wrong.\n"
                  "Make a study with new indexes, and continue in that:\n"
                  "  assay export %s -o whole.jsonl\n"
                  "  assay import repaired.assay whole.jsonl",
                  study);
    if (checkup->passages)
        console_print("  assay merge repaired.assay %s    # brings the corpus along", study);
}

static bool run(Invocation *invocation, Error *error) {
    Arena *arena = invocation->arena;
    const char *study = invocation->operands.items[0];
    Checkup checkup;
    interrupt_catch();
    if (!invocation_open(invocation, STORE_READ, error) ||
        !store_check(invocation->store, arena, task_validate, invocation->progress, &checkup, error))
        return false;
    for (size_t i = 0; i < checkup.faults.count; i++)
        console_print("%s", checkup.faults.items[i]);
    if (checkup.fault_count > (int64_t)checkup.faults.count)
        console_print("and %s more",
                      string_count(arena, checkup.fault_count - (int64_t)checkup.faults.count));
    if (checkup.fault_count) {
        console_print("%s", "");
        advise(study, &checkup);
        return error_set(error, "%s is damaged: %s", study,
                         string_counted(arena, checkup.fault_count, "error"));
    }
    console_print("%s is sound: %s, %s, %s and %s.", study, string_counted(arena, checkup.items, "item"),
                  string_counted(arena, checkup.verdicts, "verdict"),
                  string_counted(arena, checkup.records, "record"),
                  string_counted(arena, checkup.passages, "passage"));
    if (checkup.has_hidden_work)
        console_print(
            "An import or merge is running or was cut short; what it wrote is hidden, and does no harm.");
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text, "It reads the whole study, changes nothing, and can run while others work. It exits with 1\n"
              "if there is damage. See `assay help damage`.\n");
}

const Command command_check = {
    .name = "check",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "",
    .summary = "look for damage, and say what to do about it",
    .details = details,
    .run = run,
};
