/* `assay report`: runs a report and writes it in the format asked for. */
#include "assay/study/report.h"

#include "assay/base/strings.h"
#include "assay/cli/command.h"
#include "assay/cli/console.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool save(const char *path, const Buffer *text, Error *error) {
    FILE *file = fopen(path, "we");
    bool ok = file && fputs(buffer_string(text), file) != EOF;
    if (file && fclose(file) != 0)
        ok = false;
    return ok || error_set(error, "cannot write %s: %s", path, strerror(errno));
}

static bool write_table(const Table *table, const TableFormat *format, const char *path, Error *error) {
    Buffer text = {0};
    format->write(&text, table, path ? 0 : console_width_col());
    console_clear();
    const bool ok = !path || save(path, &text, error);
    if (!path)
        (void)fputs(buffer_string(&text), stdout);
    buffer_free(&text);
    for (size_t i = 0; ok && format->drops_notes && i < table->notes.count; i++)
        console_note("note: %s", table->notes.items[i]);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    const char *path = invocation_flag(invocation, "output", NULL);
    if (string_equal(path, "-"))
        path = NULL;
    const TableFormat *format =
        table_format_find(invocation_flag(invocation, "format", table_format_of_path(path)->name), error);
    const Selection selection = invocation_selection(invocation);
    ReportRequest request = {.name = invocation->operands.items[1],
                             .raters = invocation_values(invocation, "rater"),
                             .task = invocation_flag(invocation, "task", NULL),
                             .by = invocation_flag(invocation, "by", NULL),
                             .options = invocation->options,
                             .progress = invocation->progress};
    if (!format || !invocation_seed(invocation, &request.seed, error) || !report_check(&request, error))
        return false;
    if (path && store_is_study(path))
        return error_set(error, "%s is a study, and the report would overwrite it; give -o another name",
                         path);
    interrupt_catch();
    Table table;
    return invocation_open(invocation, STORE_READ, error) &&
           report_build(invocation->store, invocation->arena, &selection, &request, &table, error) &&
           write_table(&table, format, path, error);
}

static void details(Buffer *text) {
    reports_describe(text);
    buffer_add_string(text, "\nFormats:");
    for (const TableFormat *format = table_formats; format->name; format++)
        buffer_printf(text, "%s %s", format == table_formats ? "" : ",", format->name);
    buffer_add_string(text, "\n\n`assay help reports` defines the figures.\n");
}

const Command command_report = {
    .name = "report",
    .operands = "STUDY REPORT",
    .least_operands = 2,
    .most_operands = 2,
    .flags = "rater task by where ref format seed option output",
    .summary = "measure raters, with intervals, as a table",
    .details = details,
    .run = run,
};
