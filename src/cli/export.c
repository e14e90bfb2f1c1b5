/* `assay export`. */
#include "assay/study/export.h"

#include "assay/cli/command.h"
#include "assay/formats/format.h"

static void details(Buffer *text) {
    buffer_add_string(text, "Formats:\n");
    for (const Format *const *format = format_table; *format; format++)
        if ((*format)->write_item || (*format)->write_view)
            buffer_printf(text, "  %-13s %s\n", (*format)->name, (*format)->summary);
    buffer_add_string(text, "\nA FILE that ends in .gz is packed. See `assay help formats`.\n");
}

static bool run(Invocation *invocation, Error *error) {
    const ExportRequest request = {.path = invocation_flag(invocation, "output", NULL),
                                   .format = invocation_flag(invocation, "format", NULL),
                                   .warnings = invocation->progress,
                                   .selection = invocation_selection(invocation),
                                   .raters = invocation_values(invocation, "rater")};
    /* Only a file has anything to clean up, and a bar would get among the lines on standard output. */
    if (request.path)
        interrupt_catch();
    return invocation_open(invocation, STORE_READ, error) &&
           export_study(invocation->store, &request, request.path ? invocation->progress : NULL, error);
}

const Command command_export = {
    .name = "export",
    .operands = "STUDY",
    .least_operands = 1,
    .most_operands = 1,
    .flags = "where ref rater format output",
    .summary = "write a study's items and verdicts, history included",
    .details = details,
    .run = run,
};
