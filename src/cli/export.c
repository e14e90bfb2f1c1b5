/* `assay export`. */
#include "assay/study/export.h"

#include "assay/cli/command.h"
#include "assay/cli/console.h"
#include "assay/formats/format.h"

static void details(Buffer *text) {
    buffer_add_string(text, "Formats:\n");
    for (const Format *const *format = format_table; *format; format++)
        if (format_is_written(*format))
            buffer_printf(text, "  %-13s %s\n", (*format)->name, (*format)->summary);
    buffer_add_string(text,
                      "\nOptions:\n  pseudonymise=true  the same as --pseudonymise; see `assay help packs`\n"
                      "\nA FILE that ends in .gz is packed. See `assay help formats`.\n");
}

static bool run(Invocation *invocation, Error *error) {
    bool pseudonymises =
        invocation_has(invocation, "pseudonymise") || invocation_has(invocation, "pseudonymize");
    if (!options_check(&invocation->options, "pseudonymise pseudonymize", error) ||
        !options_flag(&invocation->options, "pseudonymise", &pseudonymises, error) ||
        !options_flag(&invocation->options, "pseudonymize", &pseudonymises, error))
        return false;
    if (pseudonymises)
        console_note("warning: notes, reasons, guidelines and metadata are written as they are, and may "
                     "still name people");
    const ExportRequest request = {.pseudonymises = pseudonymises,
                                   .path = invocation_flag(invocation, "output", NULL),
                                   .format = invocation_flag(invocation, "format", NULL),
                                   .warnings = invocation->progress,
                                   .selection = invocation_selection(invocation),
                                   .raters = invocation_values(invocation, "rater")};
    /* Only a file has anything to clean up, and a bar would get among the lines on standard output. */
    if (request.path)
        interrupt_catch();
    return invocation_open(invocation, pseudonymises ? STORE_WRITE : STORE_READ, error) &&
           export_study(invocation->store, &request, request.path ? invocation->progress : NULL, error);
}

const Command command_export = {
    .name = "export",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "where ref rater format output pseudonymise pseudonymize option",
    .summary = "write a study's items and verdicts, history included",
    .details = details,
    .run = run,
};
