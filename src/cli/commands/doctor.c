/* `assay doctor`: the test card, as a screen or as a plain report. */
#include "assay/ui/doctor.h"

#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/ui/app.h"

static bool run(Invocation *invocation, Error *error) {
    if (app_has_terminal())
        return doctor_run(error);
    Buffer text = {0};
    doctor_report(&text);
    console_print("%s", buffer_finish(&text, invocation->arena));
    return true;
}

static void details(Buffer *text) {
    buffer_add_string(
        text, "Shows a test card in nine languages, measures how the terminal draws it, and lets you try\n"
              "and save the settings that fix it. Without a terminal, this prints a report.\n");
}

const Command command_doctor = {
    .name = "doctor",
    .operands = "",
    .flags = "",
    .summary = "check how the terminal draws each script",
    .details = details,
    .run = run,
};
