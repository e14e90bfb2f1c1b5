/* Lays out a report's page: its charts, and a section for each report that it is made of. */
#include "assay/base/assets.h"
#include "assay/base/files.h"
#include "assay/base/strings.h"
#include "assay/base/version.h"
#include "assay/formats/io/html_text.h"
#include "assay/formats/io/output.h"
#include "assay/probes/answers/values.h"
#include "assay/reports/systems.h"
#include "assay/study/present/report.h"
#include "page_parts.h"

#include <math.h>

enum { INK_COUNT = 6 };

void page_add(const ReportPage *page, const char *before, const char *phrase, const char *after) {
    if (!phrase)
        return;
    buffer_add_string(page->text, before);
    html_add_phrase(page->text, phrase, NULL);
    buffer_add_string(page->text, after);
}

size_t page_ink(ReportPage *page, const char *model) {
    strings_add_unique(page->arena, &page->inks, model);
    size_t number = 0;
    while (!string_equal(page->inks.items[number], model))
        number++;
    return number % INK_COUNT;
}

const char *page_figure(const ReportPage *page, const ChartAxis *axis, double value) {
    if (!isfinite(value))
        return "–";
    const char *digits = arena_printf(page->arena, "%.3f", fabs(value));
    const char *sign = string_equal(digits, "0.000") ? "" : value < 0 ? "−" : axis->least < 0 ? "+" : "";
    return arena_printf(page->arena, "%s%s", sign, digits);
}

static void add_table(const ReportPage *page, const Table *table) {
    buffer_add_string(page->text, "<div class=\"figures\">\n");
    table_write_html_element(page->text, table);
    buffer_add_string(page->text, "</div>\n");
}

/* A note that a part has given stands in that part's section. */
static bool is_from_part(const ReportPage *page, const Table *table, const char *note) {
    for (size_t i = 0; i < table->parts.count; i++)
        if (string_starts(note, arena_printf(page->arena, "%s: ", table->parts.items[i].report)))
            return true;
    return false;
}

static void add_notes(const ReportPage *page, const Table *table) {
    buffer_add_string(page->text, "<ul class=\"notes\">\n");
    for (size_t i = 0; i < table->notes.count; i++) {
        const char *note = table->notes.items[i];
        if (string_equal(note, table->premise) || is_from_part(page, table, note))
            continue;
        buffer_add_string(page->text, "<li>");
        html_add_escaped(page->text, note);
        buffer_add_string(page->text, "</li>\n");
    }
    buffer_add_string(page->text, "</ul>\n");
}

static void add_header(const ReportPage *page, const Table *table) {
    html_open_page(page->text, arena_printf(page->arena, "%s · %s", page->study, table->name));
    buffer_printf(page->text, "<style>\n%s</style>\n<body>\n<header>\n",
                  asset_find("assets/html/report.css")->data);
    page_add(page, "<p class=\"study\">", page->study, "");
    if (!string_empty(page->selection->where))
        page_add(page, " · only <code>", page->selection->where, "</code>");
    buffer_printf(page->text, "</p>\n<h1>%s</h1>\n", table->name);
    page_add(page, "<p class=\"premise\">", table->premise, "</p>\n");
    buffer_add_string(page->text, "</header>\n");
}

/* A score of values is no sum over items, so its cases and its items come from the table of its questions. */
static bool add_questions(ReportPage *page, const TablePart *part, Error *error) {
    ReportRequest request = {.name = VALUES,
                             .raters = part->raters,
                             .task = part->task,
                             .seed = page->request->seed,
                             .with_items = true};
    LIST_PUSH(page->arena, &request.options, (Option){"show", "questions"});
    LIST_PUSH(page->arena, &request.options,
              (Option){"invalid", options_get(&page->request->options, "invalid", "keep")});
    TablePart questions = *part;
    questions.table = ARENA_NEW(page->arena, Table, 1);
    return report_on_rows(page->store, page->arena, &request, page->selection->ref, &page->rows,
                          questions.table, error) &&
           page_add_questions(page, questions.table, error) && page_add_sources(page, &questions, error);
}

static bool add_details(ReportPage *page, const TablePart *part, Error *error) {
    page_add_confusions(page, part->table);
    add_table(page, part->table);
    add_notes(page, part->table);
    if (string_equal(part->report, VALUES))
        return add_questions(page, part, error);
    if (string_equal(part->report, REPORT_COMPARE))
        return page_add_pairs(page, part->table, error) && page_add_sources(page, part, error);
    return page_add_cases(page, part, error) && page_add_sources(page, part, error);
}

static bool add_section(ReportPage *page, const Table *whole, size_t number, Error *error) {
    const TablePart *part = &whole->parts.items[number];
    const char *area = NULL;
    for (size_t i = 0; i < whole->rows.count; i++)
        if (whole->rows.items[i].part == number)
            area = table_cell(whole, &whole->rows.items[i], "area").text;
    if (!area)
        return true;
    buffer_printf(page->text, "<section id=\"part-%zu\">\n<h2 class=\"part\">%s <span>· <code>%s</code>",
                  number, area, part->report);
    page_add(page, " · ", part->model, "");
    buffer_add_string(page->text, "</span></h2>\n");
    page_add(page, "<p class=\"premise\">", part->table->premise, "</p>\n");
    if (string_equal(part->report, VALUES))
        page_add_charts(page, part->table);
    const bool ok = add_details(page, part, error);
    buffer_add_string(page->text, "</section>\n");
    return ok;
}

static bool add_body(ReportPage *page, Table *table, Error *error) {
    const TablePart whole = {table->name, page->request->task, .raters = page->request->raters,
                             .table = table};
    const bool has_parts = string_equal(table->name, REPORT_SCORECARD);
    add_header(page, table);
    buffer_add_string(page->text, "<section>\n");
    page_add_charts(page, table);
    if (has_parts)
        add_notes(page, table);
    else if (!add_details(page, &whole, error))
        return false;
    buffer_add_string(page->text, "</section>\n");
    for (size_t i = 0; i < table->parts.count; i++)
        if (!add_section(page, table, i, error))
            return false;
    buffer_add_string(page->text, "<footer>Made by Assay " ASSAY_VERSION " with <code>");
    html_add_escaped(page->text, page_report_command(page, &whole));
    buffer_add_string(page->text, " --format html</code></footer>\n</html>\n");
    return true;
}

static bool write_rows(Store *store, const Selection *selection, const IntList *rows,
                       const ReportRequest *request, Buffer *text, Error *error) {
    const size_t cases = option_count(report_common_options, &request->options, REPORT_OPTION_CASES);
    Arena arena = {0};
    ReportRequest full = *request;
    full.with_items = full.with_headline = true;
    ReportPage page = {text,  &arena,       store, selection, &full, path_name(&arena, store_path(store)),
                       cases, .rows = *rows};
    Table table;
    const bool ok = report_on_rows(store, &arena, &full, selection->ref, &page.rows, &table, error) &&
                    add_body(&page, &table, error);
    arena_free(&arena);
    return ok;
}

bool page_write(Store *store, const Selection *selection, const ReportRequest *request, Buffer *text,
                Error *error) {
    Arena arena = {0};
    ReportRequest selected = *request;
    IntList rows;
    store_begin_snapshot(store);
    selected.filter = selection_find(store, &arena, selection, &rows, error);
    const bool ok = selected.filter && write_rows(store, selection, &rows, &selected, text, error);
    store_end_snapshot(store);
    arena_free(&arena);
    return ok;
}

bool page_save(Store *store, const Selection *selection, const IntList *rows, const ReportRequest *request,
               const char *path, Error *error) {
    Buffer text = {0};
    store_begin_snapshot(store);
    Output *output =
        write_rows(store, selection, rows, request, &text, error) ? output_open(path, error) : NULL;
    store_end_snapshot(store);
    const bool ok = output && output_close(output, output_write(output, &text, error), error);
    buffer_free(&text);
    return ok;
}
