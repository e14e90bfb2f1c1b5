/* The table of commands. Each is defined in the file that has its name. */
#include "assay/cli/command.h"

#include "assay/base/strings.h"

extern const Command command_score, command_probe, command_worker;
extern const Command command_import, command_build, command_export;
extern const Command command_open, command_file, command_demo, command_continue;
extern const Command command_guideline, command_help, command_train;
extern const Command command_plan, command_list, command_show;
extern const Command command_pack, command_merge;
extern const Command command_check, command_backup;
extern const Command command_report;
extern const Command command_tag, command_remove, command_rename;
extern const Command command_corpus;
extern const Command command_ordering, command_ending;
extern const Command command_doctor, command_model;

const Command *const command_table[] = {
    &command_demo,     &command_import, &command_build,  &command_open,   &command_list,   &command_show,
    &command_tag,      &command_remove, &command_rename, &command_export, &command_corpus, &command_score,
    &command_probe,    &command_train,  &command_worker, &command_report, &command_plan,   &command_guideline,
    &command_pack,     &command_merge,  &command_check,  &command_backup, &command_file,   &command_continue,
    &command_ordering, &command_model,  &command_ending, &command_doctor, &command_help,   NULL,
};

const Command *command_find(const char *name) {
    const Command *const *command = command_table;
    while (*command && !string_equal((*command)->name, name))
        command++;
    return *command;
}
