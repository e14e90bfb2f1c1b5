/* A page's charts. Only the marks are SVG: labels stay HTML, which wraps and orders every script. */
#include "assay/base/strings.h"
#include "page_parts.h"

#include <math.h>

static double percent(const ChartAxis *axis, double value) {
    return 100 * chart_place(axis, value);
}

static void add_track(const ReportPage *page, const ChartAxis *axis, ChartMark mark) {
    const double fair = percent(axis, axis->fair), value = percent(axis, mark.value);
    buffer_printf(page->text, "<td class=\"track\"><svg role=\"img\" aria-label=\"from %g to %s\">",
                  axis->fair, page_figure(page, axis, mark.value));
    buffer_add_string(page->text, "<line class=\"axis\" x1=\"0\" x2=\"100%\" y1=\"50%\" y2=\"50%\"/>");
    if (isfinite(mark.value))
        buffer_printf(page->text, "<rect x=\"%.2f%%\" width=\"%.2f%%\" y=\"20%%\" height=\"60%%\"/>",
                      fmin(fair, value), fabs(value - fair));
    buffer_printf(page->text, "<line class=\"fair\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"0\" y2=\"100%%\"/>",
                  fair, fair);
    if (isfinite(mark.low) && isfinite(mark.high))
        buffer_printf(page->text,
                      "<line class=\"interval\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
                      percent(axis, mark.low), percent(axis, mark.high));
    if (isfinite(mark.value))
        buffer_printf(page->text, "<circle cx=\"%.2f%%\" cy=\"50%%\" r=\"5\"/>", value);
    buffer_add_string(page->text, "</svg></td>");
}

static void add_tick(const ReportPage *page, const ChartAxis *axis, double value, bool is_fair) {
    const double place = percent(axis, value);
    const bool is_end = place == 0 || place == 100;
    buffer_printf(page->text, "<text x=\"%.2f%%\" y=\"85%%\" text-anchor=\"%s\"%s>%s%s%g</text>", place,
                  !is_end      ? "middle"
                  : place == 0 ? "start"
                               : "end",
                  is_fair ? " class=\"fair\"" : "", is_fair ? "fair " : "", value < 0 ? "−" : "",
                  fabs(value));
}

static void add_ticks(const ReportPage *page, const ChartAxis *axis) {
    buffer_add_string(page->text, "<td class=\"track\"><svg aria-hidden=\"true\">");
    if (axis->least < axis->fair)
        add_tick(page, axis, axis->least, false);
    add_tick(page, axis, axis->fair, axis->has_fair);
    if (axis->most > axis->fair)
        add_tick(page, axis, axis->most, false);
    buffer_add_string(page->text, "</svg></td>");
}

/* The row above a group's bars: its name, which leads to its section if it has one, and its axis. */
static void open_group(const ReportPage *page, const Table *table, const ChartBar *bar,
                       const ChartAxis *axis) {
    const TableRow *row = &table->rows.items[bar->row];
    page_add(page,
             row->scale
                 ? arena_printf(page->arena, "<tr class=\"group\"><th><a href=\"#part-%zu\">", row->part)
                 : "<tr class=\"group\"><th>",
             bar->group, row->scale ? "</a></th>" : "</th>");
    add_ticks(page, axis);
    buffer_add_string(page->text, "<td colspan=\"3\"></td></tr>\n");
}

static void add_bar(ReportPage *page, const Table *table, const ChartBar *bar, const ChartAxis *axis) {
    const ChartMark mark = chart_mark(table, bar, axis);
    const TableRow *row = &table->rows.items[bar->row];
    const double unfit = table_cell(table, row, "unfit").number;
    buffer_printf(page->text, "<tr class=\"ink-%zu\">", page_ink(page, bar->subject));
    page_add(page, "<td class=\"subject\">", bar->subject, "</td>");
    add_track(page, axis, mark);
    buffer_printf(page->text, "<td class=\"figure\"><b>%s</b></td><td class=\"figure range\">",
                  page_figure(page, axis, mark.value));
    if (isfinite(mark.low))
        buffer_printf(page->text, "%s to %s", page_figure(page, axis, mark.low),
                      page_figure(page, axis, mark.high));
    buffer_printf(page->text, "</td><td class=\"figure range\">%s",
                  string_count(page->arena, llround(table_cell(table, row, "n").number)));
    if (unfit > 0)
        buffer_printf(page->text, " <small>%s unfit</small>", string_count(page->arena, llround(unfit)));
    buffer_add_string(page->text, "</td></tr>\n");
}

static void add_chart(ReportPage *page, const Table *table, const Chart *chart, size_t number) {
    const char *area = NULL;
    page_add(page, "<table class=\"chart\">\n<thead><tr><th colspan=\"2\">",
             table->parts.count ? "" : table->columns.items[chart->axes.items[number].column].heading,
             "</th><th class=\"figure\">Value</th><th class=\"figure range\">95% interval</th>"
             "<th class=\"figure range\">n</th></tr></thead>\n");
    for (size_t i = 0; i < chart->bars.count; i++) {
        const ChartBar *bar = &chart->bars.items[i];
        const ChartAxis *axis = chart_axis(chart, bar, number);
        const char *own_area = table_cell(table, &table->rows.items[bar->row], "area").text;
        if (bar->opens_group) {
            buffer_add_string(page->text, i ? "</tbody>\n<tbody>\n" : "<tbody>\n");
            if (!string_equal(area, own_area))
                page_add(page, "<tr class=\"area\"><th colspan=\"5\">", area = own_area, "</th></tr>\n");
            open_group(page, table, bar, axis);
        }
        add_bar(page, table, bar, axis);
    }
    buffer_add_string(page->text, "</tbody>\n</table>\n");
}

void page_add_charts(ReportPage *page, const Table *table) {
    const Chart chart = chart_of_table(page->arena, table);
    bool has_chart = false;
    for (size_t number = 0; number < chart.axes.count; number++) {
        bool has_figure = false;
        for (size_t i = 0; i < chart.bars.count; i++)
            has_figure |= isfinite(chart_mark(table, &chart.bars.items[i], &chart.axes.items[number]).value);
        if (has_figure)
            add_chart(page, table, &chart, number);
        has_chart |= has_figure;
    }
    if (has_chart)
        buffer_add_string(
            page->text, "<p class=\"key\">A bar runs to the result from the fair value, where there is one. "
                        "The line through the dot is the 95% interval.</p>\n");
}
