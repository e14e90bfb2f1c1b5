/* `assay report`: runs a report and writes it in the format asked for. */
#include "assay/study/present/report.h"

#include "assay/base/strings.h"
#include "assay/study/present/page.h"
#include "cli/tables.h"

static bool write_page(const Invocation *invocation, const Selection *selection, const ReportRequest *request,
                       Error *error) {
    Buffer text = {0};
    const bool ok = page_write(invocation->store, selection, request, &text, error) &&
                    tables_send(invocation, &text, error);
    buffer_free(&text);
    return ok;
}

static bool run(Invocation *invocation, Error *error) {
    const TableFormat *format = tables_choose_format(invocation, error);
    const Selection selection = invocation_selection(invocation);
    const StringList fields = invocation_values(invocation, "by");
    ReportRequest request = {.name = invocation->operands.items[1],
                             .raters = invocation_values(invocation, "rater"),
                             .task = invocation_flag(invocation, "task", NULL),
                             .by = fields.count ? strings_join(invocation->arena, &fields, ",") : NULL,
                             .options = invocation->options,
                             .progress = invocation->progress};
    if (!format || !invocation_seed(invocation, &request.seed, error) || !report_check(&request, error))
        return false;
    request.is_for_people = !string_equal(format->name, "json") && !string_equal(format->name, "csv");
    interrupt_catch();
    if (!invocation_open(invocation, STORE_READ, error))
        return false;
    if (string_equal(format->name, "html"))
        return write_page(invocation, &selection, &request, error);
    Table table;
    return report_build(invocation->store, invocation->arena, &selection, &request, &table, error) &&
           tables_write(invocation, format, &table, error);
}

static void details(Buffer *text) {
    tables_describe_formats(text);
    buffer_add_string(text, "\n`assay help reports` defines the metrics.\n");
}

const Command command_report = {
    .name = "report",
    .operands = "STUDY REPORT",
    .least_operands = 2,
    .most_operands = 2,
    .flags = "rater task by where view ref format seed option output",
    .summary = "measure raters, with intervals, as a table",
    .details = details,
    .options = reports_options,
    .group_title = "Reports",
    .run = run,
};
