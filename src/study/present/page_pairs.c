/* The page of `compare`: each row's regressions, with both outputs side by side and their tags. */
#include "assay/base/assets.h"
#include "assay/base/strings.h"
#include "assay/core/metric.h"
#include "assay/core/verdict_fields.h"
#include "assay/formats/generic/html_pair.h"
#include "assay/reports/systems.h"
#include "assay/study/tags/tags.h"
#include "page_parts.h"

/* They are what the page is sent for, so it has more of them than another report's has cases. */
enum { DEFAULT_REGRESSIONS = 50 };

typedef struct {
    ReportPage *page;
    Arena *scratch;
    Systems systems;
    SystemRater rater;
    size_t numbers[2];
    RaterList known;
    Map shown; /* the pairs that an earlier rater's regressions have, by their system and their input */
} PairWriter;

static bool read_side(const PairWriter *writer, const OutputPair *pair, size_t number, HtmlSide *side,
                      VerdictList *verdicts, Error *error) {
    Arena *arena = writer->scratch;
    const Systems *systems = &writer->systems;
    const SystemRater *rater = &writer->rater;
    const int64_t row = systems->rows->items[pair_shown_place(pair, number)];
    Taggings taggings;
    *side = (HtmlSide){.name = systems->scan.values.items[writer->numbers[number]]};
    if (!store_get_item(systems->store, arena, row, ITEM_WHOLE, &side->item, error) ||
        !store_get_verdicts(systems->store, arena, row, (VerdictRequest){.with_words = true}, verdicts,
                            error) ||
        !taggings_load(systems->store, arena, row, &taggings, error))
        return false;
    side->verdict = verdicts_find(verdicts, rater->task, rater->name);
    side->summary = pair_describe_side(arena, rater, pair, number);
    for (size_t i = 0; i < verdicts->count; i++) {
        const Verdict *other = &verdicts->items[i];
        const char *reason = verdict_text(other, VERDICT_REASON);
        if (other != side->verdict && verdict_counts(other) && metric_has_failed(other) && reason)
            LIST_PUSH(arena, &side->reasons, arena_printf(arena, "%s: %s", other->rater, reason));
    }
    for (size_t i = 0; i < taggings.count; i++) {
        const Tagging *tagging = &taggings.items[i];
        const char *text = tagging_describe(arena, tagging);
        LIST_PUSH(arena, &side->remarks,
                  tagging->span.end_char
                      ? arena_printf(arena, "“%s” %s",
                                     text_slice(arena, item_target(&side->item), tagging->span), text)
                      : text);
    }
    return true;
}

static bool is_tagged(const PairWriter *writer, const OutputPair *pair) {
    const Systems *systems = &writer->systems;
    Taggings taggings = {0};
    for (size_t side = 0; side < 2 && !taggings.count; side++)
        if (!taggings_load(systems->store, writer->scratch,
                           systems->rows->items[pair_shown_place(pair, side)], &taggings, &(Error){0}))
            return false;
    return taggings.count > 0;
}

static bool add_pair(const PairWriter *writer, const OutputPair *pair, Error *error) {
    HtmlSide sides[2];
    VerdictList verdicts[2];
    for (size_t i = 0; i < 2; i++)
        if (!read_side(writer, pair, i, &sides[i], &verdicts[i], error))
            return false;
    const StringList calls =
        pair_describe_others(&writer->systems, writer->scratch, &writer->known, writer->rater.name, verdicts);
    if (calls.count)
        LIST_PUSH(writer->scratch, &sides[1].reasons, strings_join(writer->scratch, &calls, " · "));
    html_add_pair(writer->page->text, writer->scratch, sides);
    return true;
}

/* The worst, and after them any that someone has tagged. Spans are worth showing a pair again for. */
static bool add_regressions(PairWriter *writer, size_t most, Error *error) {
    ReportPage *page = writer->page;
    Arena arena = {0};
    const char *const *names = writer->systems.scan.values.items;
    const PairedSystems paired =
        systems_pair(&writer->systems, &arena, &writer->rater, writer->numbers[0], writer->numbers[1]);
    const IntList order = pairs_order(&arena, &paired, &writer->rater, NULL);
    const size_t count = (size_t)paired.counts[PAIR_WORSE];
    const bool has_tags = store_has_tags(page->store);
    page_add(page, "<details open><summary>Where ", names[writer->numbers[1]], " is worse than ");
    page_add(page, "", names[writer->numbers[0]], ", by ");
    page_add(page, "", writer->rater.name, ": ");
    buffer_printf(page->text, "%s</summary>\n%s", string_counted(&arena, (int64_t)count, "input"),
                  asset_find("assets/html/legend.html")->data);
    size_t left_count = 0, above_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++, arena_clear(writer->scratch)) {
        const OutputPair *pair = &paired.pairs.items[order.items[i]];
        const size_t key[] = {writer->numbers[1], writer->systems.input_of[pair->sides[0].best]};
        if (writer->rater.is_metric && map_find(&writer->shown, key, sizeof key)) {
            above_count++;
        } else if (i >= most && !(has_tags && is_tagged(writer, pair))) {
            left_count++;
        } else {
            map_put(page->arena, &writer->shown, key, sizeof key);
            ok = add_pair(writer, pair, error);
        }
    }
    if (above_count)
        buffer_printf(page->text, "<p class=\"notes\">Shown above: %s.</p>\n",
                      string_counted(&arena, (int64_t)above_count, "input"));
    if (left_count)
        buffer_printf(page->text,
                      "<p class=\"notes\">And %s more, which <code>--option cases=N</code> adds.</p>\n",
                      string_count(&arena, (int64_t)left_count));
    buffer_add_string(page->text, "</details>\n");
    arena_free(&arena);
    return ok;
}

bool page_add_pairs(ReportPage *page, const Table *table, Error *error) {
    const ReportRequest *request = page->request;
    const size_t most =
        options_get(&request->options, REPORT_OPTION_CASES, NULL) ? page->case_count : DEFAULT_REGRESSIONS;
    if (most == 0 || table->rows.count == 0)
        return true;
    Arena scratch = {0};
    PairWriter writer = {
        page, &scratch,
        .systems = {page->store, page->arena, &page->rows, request->filter, .options = &request->options}};
    const TableRow *rows = table->rows.items;
    bool ok =
        store_list_raters(page->store, page->arena, &writer.known, error) &&
        systems_read_inputs(&writer.systems, error) &&
        systems_read_field(&writer.systems, table_cell(table, rows, "field").text, error) &&
        systems_find(&writer.systems, table_cell(table, rows, "baseline").text, &writer.numbers[0], error);
    for (size_t i = 0; ok && i < table->rows.count; i++) {
        const char *rater = table_cell(table, &rows[i], "rater").text;
        if (table_cell(table, &rows[i], "worse").number > 0 &&
            string_equal(string_or(table_cell(table, &rows[i], KEY_WITHIN).text, "all"), "all"))
            ok = (string_equal(rater, writer.rater.name) ||
                  systems_read_rater(&writer.systems, &writer.known, rater, request->task, &writer.rater,
                                     error)) &&
                 systems_find(&writer.systems, table_cell(table, &rows[i], "group").text, &writer.numbers[1],
                              error) &&
                 add_regressions(&writer, most, error);
    }
    arena_free(&scratch);
    return ok;
}
