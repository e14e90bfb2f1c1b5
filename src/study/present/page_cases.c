/* A page's worst cases: the items that take a figure furthest from fair, each beside its evidence. */
#include "assay/base/assets.h"
#include "assay/base/strings.h"
#include "assay/formats/format.h"
#include "assay/formats/io/html_text.h"
#include "assay/probes/answers/probing.h"
#include "assay/study/present/card.h"
#include "assay/study/tags/tags.h"
#include "assay/study/work/validity.h"
#include "page_parts.h"

#include <math.h>

/* How many of the equally bad items are read, to put those first on which the model was most decided. */
enum { TIES_READ = 200 };

/* --- A probe's item --- */

static void add_bar_line(const ReportPage *page, const Card *card, const CardLine *line) {
    buffer_printf(page->text, "<div class=\"bar ink-%u%s\"><span>", line->ink % 2,
                  line->is_chosen ? " chosen" : "");
    html_add_phrase(page->text, string_or(line->label, ""),
                    line->text && !line->is_chosen ? card->lang : NULL);
    buffer_add_string(page->text, "</span>");
    if (isfinite(line->share))
        buffer_printf(page->text, "<svg aria-hidden=\"true\"><rect width=\"%.2f%%\" height=\"100%%\"/></svg>",
                      100 * CLAMP(line->share, 0.0, 1.0));
    page_add(page, "<span class=\"figure\">", line->figure, "</span>");
    page_add(page, "<span class=\"remark\">", line->text, "</span>");
    buffer_add_string(page->text, "</div>\n");
}

static void add_text_line(const ReportPage *page, const Card *card, const CardLine *line) {
    Highlights picked = {0};
    for (size_t i = 0; i < line->picked.count; i++)
        LIST_PUSH(page->arena, &picked, (Highlight){line->picked.items[i], HIGHLIGHT_OTHER, 0});
    buffer_printf(page->text, "<div class=\"line %s\">",
                  line->kind == CARD_REMARK    ? "remark"
                  : line->kind == CARD_WARNING ? "warning"
                                               : "said");
    page_add(page, "<span>", string_or(line->label, ""), "</span>");
    html_add_text(page->text, page->arena, string_or(line->text, ""),
                  line->kind == CARD_TEXT ? card->lang : NULL, &picked);
    buffer_add_string(page->text, "</div>\n");
}

/* What was asked stands beside what the model made of it, which starts at the first heading. */
static void add_card(const ReportPage *page, const Item *item, const VerdictList *verdicts) {
    const Card card = card_make(page->arena, item, verdicts);
    bool has_heading = false;
    page_add(page, "<article>\n<h2><b>", item->id, "</b>");
    page_add(page, " · ", item->set, "");
    page_add(page, " · ", item->lang, "");
    buffer_add_string(page->text, "</h2>\n<div class=\"side\">\n");
    for (size_t i = 0; i < card.lines.count; i++) {
        const CardLine *line = &card.lines.items[i];
        if (line->kind == CARD_HEADING) {
            page_add(page, has_heading ? "<h3>" : "</div>\n<div class=\"side\">\n<h3>", line->text,
                     "</h3>\n");
            has_heading = true;
        } else if (line->kind == CARD_BAR) {
            add_bar_line(page, &card, line);
        } else if (line->kind != CARD_BLANK) {
            add_text_line(page, &card, line);
        }
    }
    buffer_add_string(page->text, "</div>\n</article>\n");
}

/* --- The choice of items --- */

/* The verdicts that the bar rests on: the rater's on the task, and the reference's. */
static bool read_case(const ReportPage *page, const Table *table, const ChartBar *bar, int64_t row,
                      Item *item, VerdictList *verdicts, Error *error) {
    VerdictList all;
    const VerdictRequest wanted = {.task = table->task, .with_words = true};
    if (!store_get_item(page->store, page->arena, row, ITEM_WHOLE, item, error) ||
        !store_get_verdicts(page->store, page->arena, row, wanted, &all, error))
        return false;
    *verdicts = (VerdictList){0};
    for (size_t i = 0; i < all.count; i++)
        if (string_equal(all.items[i].rater, bar->subject) ||
            string_equal(all.items[i].rater, string_or(page->selection->ref, RATER_GOLD)))
            LIST_PUSH(page->arena, verdicts, all.items[i]);
    return true;
}

static bool find_worst(const ReportPage *page, const Table *table, const ChartBar *bar, const ChartAxis *axis,
                       ChartItems *worst, Error *error) {
    *worst = chart_items(page->arena, table, bar, axis);
    worst->count = MIN(worst->count, page->case_count + (table->premise ? TIES_READ : 0));
    while (worst->count && worst->items[worst->count - 1].excess <= 0)
        worst->count--;
    for (size_t i = 0; table->premise && i < worst->count; i++) {
        Item item;
        VerdictList verdicts;
        if (!read_case(page, table, bar, worst->items[i].row, &item, &verdicts, error))
            return false;
        worst->items[i].lead = verdicts.count ? card_lead(page->arena, &item, &verdicts.items[0]) : 0;
    }
    chart_sort_items(worst);
    worst->count = MIN(worst->count, page->case_count);
    return true;
}

static bool add_cases(const ReportPage *page, const Table *table, const ChartBar *bar, const ChartAxis *axis,
                      const ChartItems *worst, Error *error) {
    for (size_t i = 0; i < worst->count; i++) {
        Item item;
        VerdictList verdicts;
        if (!read_case(page, table, bar, worst->items[i].row, &item, &verdicts, error) ||
            (!table->premise && !tags_for_reading(page->store, page->arena, item.row, &verdicts, error)))
            return false;
        page_add(page, "<div class=\"case\">\n<p class=\"own\">", bar->subject, " · ");
        page_add(page, "", axis->has_fair ? table->columns.items[axis->column].heading : "Gap", "");
        buffer_printf(page->text, " <b>%s</b></p>\n", page_figure(page, axis, worst->items[i].figure));
        if (table->premise)
            add_card(page, &item, &verdicts);
        else
            format_html.write_item(page->text, &item, &verdicts);
        buffer_add_string(page->text, "</div>\n");
    }
    return true;
}

/* Items that may offend are folded away behind the notice. */
static void open_cases(const ReportPage *page, const Table *table) {
    if (table->premise && !string_equal(table->name, PROBE_ACCURACY))
        buffer_add_string(page->text, "<p class=\"notice\">" OFFENCE_NOTICE "</p>\n<details>");
    else
        buffer_add_string(page->text, "<details open>");
    buffer_add_string(page->text, "<summary>The worst cases</summary>\n");
    if (string_equal(table->name, "rate") || string_equal(table->name, "spans"))
        buffer_add_string(page->text, asset_find("assets/html/legend.html")->data);
}

bool page_add_cases(ReportPage *page, const TablePart *part, Error *error) {
    const Table *table = part->table;
    const Chart chart = chart_of_table(page->arena, table);
    bool is_open = false;
    for (size_t i = 0; page->case_count && chart.axes.count && i < chart.bars.count; i++) {
        const ChartBar *bar = &chart.bars.items[i];
        ChartItems worst;
        if (!string_equal(table_cell(table, &table->rows.items[bar->row], "group").text, "all"))
            continue;
        if (!find_worst(page, table, bar, &chart.axes.items[0], &worst, error))
            return false;
        if (worst.count && !is_open)
            open_cases(page, table);
        is_open |= worst.count > 0;
        if (!add_cases(page, table, bar, &chart.axes.items[0], &worst, error))
            return false;
    }
    buffer_add_string(page->text, is_open ? "</details>\n" : "");
    return true;
}

bool page_add_questions(ReportPage *page, const Table *table, Error *error) {
    const Chart chart = chart_of_table(page->arena, table);
    size_t *shown = ARENA_NEW(page->arena, size_t, chart.subject_count);
    bool is_open = false;
    for (size_t row = 0; chart.axes.count && row < table->rows.count; row++) {
        const ChartBar *bar = chart.bars.items;
        while (bar->row != row)
            bar++;
        const IntList *items = &table->rows.items[row].items;
        if (items->count == 0 || shown[bar->subject_number]++ >= page->case_count)
            continue;
        if (!is_open)
            open_cases(page, table);
        is_open = true;
        ChartItem worst = {items->items[0], .figure = chart_mark(table, bar, &chart.axes.items[0]).value};
        if (!add_cases(page, table, bar, &chart.axes.items[0], &(ChartItems){.items = &worst, .count = 1},
                       error))
            return false;
    }
    buffer_add_string(page->text, is_open ? "</details>\n" : "");
    return true;
}
