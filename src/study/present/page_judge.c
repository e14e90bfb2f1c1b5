/* A judge's confusion matrix on a page, beside its ROC curve and its reliability diagram. */
#include "assay/base/strings.h"
#include "assay/core/table/confusion.h"
#include "page_parts.h"

#include <math.h>

/* The plots are 100 units square, with y pointing down. */
static void open_plot(const ReportPage *page, const char *title, const char *across, const char *up) {
    buffer_printf(
        page->text,
        "<figure class=\"plot\"><figcaption>%s</figcaption>"
        "<svg viewBox=\"-16 -5 122 122\" role=\"img\" aria-label=\"%s against %s\">"
        "<rect width=\"100\" height=\"100\"/><path class=\"diagonal\" d=\"M0 100L100 0\"/>"
        "<text x=\"-4\" y=\"107\">0</text><text x=\"100\" y=\"107\">1</text><text x=\"-4\" y=\"2\">1</text>"
        "<text x=\"50\" y=\"110\">%s</text><text transform=\"rotate(-90)\" x=\"-50\" y=\"-6\">%s</text>",
        title, up, across, across, up);
}

static void add_curve(const ReportPage *page, const Confusion *confusion) {
    open_plot(page, "ROC curve", "false-positive rate", "recall");
    buffer_add_string(page->text, "<polyline points=\"");
    for (size_t i = 0; i < confusion->curve.count; i++)
        buffer_printf(page->text, "%.1f,%.1f ", 100 * confusion->curve.items[i].false_alarms,
                      100 - 100 * confusion->curve.items[i].recall);
    buffer_add_string(page->text, "\"/></svg></figure>\n");
}

static void add_reliability(const ReportPage *page, const Confusion *confusion) {
    double most = 1;
    for (size_t i = 0; i < confusion->bins.count; i++)
        most = fmax(most, (double)confusion->bins.items[i].items.count);
    open_plot(page, "Calibration", "predicted probability", "share found faulty");
    for (size_t i = 0; i < confusion->bins.count; i++) {
        const ConfusionCell *bin = &confusion->bins.items[i];
        if (bin->items.count)
            buffer_printf(page->text,
                          "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"><title>%s: %s</title></circle>",
                          100 * bin->predicted, 100 - 100 * bin->observed,
                          1 + 3 * sqrt((double)bin->items.count / most), bin->name,
                          string_counted(page->arena, (int64_t)bin->items.count, "item"));
    }
    buffer_add_string(page->text, "</svg></figure>\n");
}

static void add_matrix(const ReportPage *page, const Confusion *confusion) {
    const size_t count = confusion->classes.count;
    buffer_printf(page->text,
                  "<div class=\"figures\"><table class=\"matrix\">\n<tr><td></td><td colspan=\"%zu\">",
                  count);
    page_add(page, "", confusion->rater, " says</td></tr>\n");
    page_add(page, "<tr><td>", confusion->ref, "</td>");
    for (size_t i = 0; i < count; i++)
        page_add(page, "<th scope=\"col\">", confusion->classes.items[i], "</th>");
    for (size_t i = 0; i < count; i++) {
        const ConfusionCell *cells = &confusion->cells.items[i * count];
        double total = 0;
        for (size_t j = 0; j < count; j++)
            total += (double)cells[j].items.count;
        page_add(page, "</tr>\n<tr><th scope=\"row\">", confusion->classes.items[i], "</th>");
        for (size_t j = 0; j < count; j++)
            buffer_printf(page->text, "<td class=\"%s\" style=\"--share: %.0f%%\"><b>%s</b>%s</td>",
                          i == j ? "agreed" : "confused", 45 * (double)cells[j].items.count / fmax(total, 1),
                          string_count(page->arena, (int64_t)cells[j].items.count),
                          string_or(cells[j].meaning, ""));
    }
    buffer_add_string(page->text, "</tr>\n</table></div>\n");
}

void page_add_confusions(ReportPage *page, const Table *table) {
    for (size_t i = 0; i < table->rows.count; i++) {
        const Confusion *confusion = table->rows.items[i].confusion;
        if (!confusion || !confusion->is_of_all)
            continue;
        page_add(page, "<p>", confusion->summary, "</p>\n");
        buffer_printf(page->text, "<div class=\"judge ink-%zu\">\n", page_ink(page, confusion->rater));
        if (confusion->classes.count)
            add_matrix(page, confusion);
        if (confusion->curve.count)
            add_curve(page, confusion);
        if (confusion->bins.count)
            add_reliability(page, confusion);
        buffer_add_string(page->text, "</div>\n");
    }
}
