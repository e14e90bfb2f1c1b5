/* `assay report`: runs a report and writes it in the format asked for. */
#include "assay/study/present/report.h"

#include "assay/base/strings.h"
#include "assay/cli/console.h"
#include "assay/core/table/gate.h"
#include "assay/study/present/page.h"
#include "cli/tables.h"

#include <stdio.h>

typedef LIST(Gate) Gates;

static bool write_page(const Invocation *invocation, const Selection *selection, const ReportRequest *request,
                       Error *error) {
    Buffer text = {0};
    const bool ok = page_write(invocation->store, selection, request, &text, error) &&
                    tables_send(invocation, &text, error);
    buffer_free(&text);
    return ok;
}

static bool parse_gates(const Invocation *invocation, Gates *gates, Error *error) {
    const StringList texts = invocation_values(invocation, "fail-if");
    for (size_t i = 0; i < texts.count; i++) {
        Gate gate;
        if (!gate_parse(invocation->arena, texts.items[i], &gate, error))
            return false;
        LIST_PUSH(invocation->arena, gates, gate);
    }
    return true;
}

/* Says how each gate went, after the report. One that is met outranks one that could test nothing. */
static bool apply_gates(Invocation *invocation, const Gates *gates, const Table *table, Error *error) {
    bool ok = true;
    (void)fflush(stdout);
    for (size_t i = 0; i < gates->count; i++) {
        const char *text = gates->items[i].text;
        GateResult result;
        Error failure;
        if (!gate_apply(invocation->arena, &gates->items[i], table, &result, &failure)) {
            if (!ok)
                console_note("assay: %s", error->message);
            *error = failure;
            ok = false;
            continue;
        }
        for (size_t j = 0; j < result.offences.count; j++)
            console_note("failed: %s: %s", text, result.offences.items[j]);
        if (result.offences.count == 0)
            console_note("passed: %s holds in none of %s", text,
                         string_counted(invocation->arena, (int64_t)result.tested_count, "tested row"));
        for (size_t j = 0; j < result.remarks.count; j++)
            console_note("note: %s: %s", text, result.remarks.items[j]);
        invocation->has_failed_gate |= result.offences.count > 0;
    }
    if (!ok && invocation->has_failed_gate)
        console_note("assay: %s", error->message);
    return ok || invocation->has_failed_gate;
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
    Gates gates = {0};
    if (!format || !invocation_seed(invocation, &request.seed, error) || !report_check(&request, error) ||
        !parse_gates(invocation, &gates, error))
        return false;
    request.is_for_people = !string_equal(format->name, "json") && !string_equal(format->name, "csv");
    interrupt_catch();
    if (!invocation_open(invocation, STORE_READ, error))
        return false;
    const bool is_page = string_equal(format->name, "html");
    Table table = {0};
    if ((!is_page || gates.count) &&
        !report_build(invocation->store, invocation->arena, &selection, &request, &table, error))
        return false;
    for (size_t i = 0; i < gates.count; i++)
        if (!gate_check(invocation->arena, &gates.items[i], &table, error))
            return false;
    return (is_page ? write_page(invocation, &selection, &request, error)
                    : tables_write(invocation, format, &table, error)) &&
           apply_gates(invocation, &gates, &table, error);
}

static void details(Buffer *text) {
    tables_describe_formats(text);
    buffer_add_string(text,
                      "\n`assay help reports` defines the metrics.\n"
                      "The exit status is 3 if a row meets --fail-if, 2 for a wrong command line, and 1\n"
                      "for any other failure.\n");
}

const Command command_report = {
    .name = "report",
    .operands = "STUDY REPORT",
    .least_operands = 2,
    .most_operands = 2,
    .flags = "rater task by where view ref format seed fail-if option output",
    .summary = "measure raters, with intervals, as a table",
    .details = details,
    .options = reports_options,
    .group_title = "Reports",
    .run = run,
};
