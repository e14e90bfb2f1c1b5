/* What stands behind a page's figures: the items' hash, each rater's run, and the commands that repeat them.
 */
#include "assay/base/strings.h"
#include "assay/formats/io/html_text.h"
#include "assay/probes/answers/fresh.h"
#include "assay/probes/answers/values.h"
#include "page_parts.h"
#include "study/runs/runs.h"

#include <inttypes.h>
#include <string.h>

#define WITHHELD "(withheld)"

/* --- Commands --- */

static void add_word(Buffer *command, Arena *arena, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%_-+=:,./";
    if (*word && !word[strspn(word, plain)])
        buffer_printf(command, " %s", word);
    else
        buffer_printf(command, " '%s'", string_replace(arena, word, "'", "'\\''"));
}

static void add_flag(Buffer *command, Arena *arena, const char *flag, const char *value) {
    if (!value)
        return;
    buffer_printf(command, " --%s", flag);
    add_word(command, arena, value);
}

static Buffer start_command(const ReportPage *page, const char *verb, const char *operand) {
    Buffer command = {0};
    buffer_printf(&command, "assay %s", verb);
    add_word(&command, page->arena, page->study);
    add_word(&command, page->arena, operand);
    return command;
}

/* The user's query, and for a model's answers the one that finds them. */
static const char *where_of(const ReportPage *page, const TablePart *part) {
    const char *where = string_empty(page->selection->where) ? NULL : page->selection->where;
    if (!part->model)
        return where;
    const char *own = fresh_query(page->arena, part->model);
    return where ? arena_printf(page->arena, "(%s) %s", where, own) : own;
}

const char *page_report_command(const ReportPage *page, const TablePart *part) {
    Arena *arena = page->arena;
    const ReportRequest *request = page->request;
    Buffer command = start_command(page, "report", part->report);
    for (size_t i = 0; i < part->raters.count; i++)
        add_flag(&command, arena, "rater", part->raters.items[i]);
    add_flag(&command, arena, "task", string_equal(part->task, part->report) ? NULL : part->task);
    const bool is_divided = !string_equal(part->report, VALUES) || string_equal(request->by, "lang");
    add_flag(&command, arena, "by", is_divided ? request->by : NULL);
    add_flag(&command, arena, "where", where_of(page, part));
    add_flag(&command, arena, "ref", page->selection->ref);
    for (size_t i = 0; !part->model && i < request->options.count; i++)
        add_flag(
            &command, arena, "option",
            arena_printf(arena, "%s=%s", request->options.items[i].key, request->options.items[i].value));
    buffer_printf(&command, " --seed %" PRIu64, request->seed);
    return buffer_finish(&command, arena);
}

/* An `exec` scorer's command line and options are the user's own words, and might hold anything. */
static const char *disclose(const cJSON *run, const char *value) {
    return value && (string_equal(json_get_string(run, "scorer"), "exec") || strstr(value, "://")) ? WITHHELD
                                                                                                   : value;
}

static const char *run_command(const ReportPage *page, const TablePart *part, const char *rater,
                               const cJSON *run, const cJSON *selection) {
    Arena *arena = page->arena;
    const char *probe = json_get_string(run, "probe"), *model = disclose(run, json_get_string(run, "model"));
    const char *kind = string_or(json_get_string(run, "scorer"), "?");
    const char *scorer = model ? arena_printf(arena, "%s:%s", kind, model) : kind;
    Buffer command = start_command(page, probe ? "probe" : "score", string_or(probe, scorer));
    add_flag(&command, arena, "model", probe ? model : NULL);
    add_flag(&command, arena, "as", string_equal(rater, probe ? model : scorer) ? NULL : rater);
    add_flag(&command, arena, "where",
             part->model ? where_of(page, part) : json_get_string(selection, "where"));
    add_flag(&command, arena, "ref", json_get_string(selection, "ref"));
    add_flag(&command, arena, "sample", json_scalar(arena, json_get(selection, "sample")));
    add_flag(&command, arena, "seed",
             string_or(json_get_string(run, "seed"), json_scalar(arena, json_get(selection, "seed"))));
    if (probe && json_get_string(run, "precision"))
        add_flag(&command, arena, "option", "precision=int8");
    JSON_EACH(option, json_get(run, "options"))
        add_flag(&command, arena, "option",
                 arena_printf(arena, "%s=%s", string_or(option->string, ""),
                              disclose(run, string_or(json_scalar(arena, option), ""))));
    return buffer_finish(&command, arena);
}

/* The settings are the model's revision and then the recipe's options, as "KEY=VALUE" with spaces between. */
static const char *describe_making(const ReportPage *page, Arena *arena, const Item *item,
                                   const cJSON *selection) {
    const StringList words = strings_split(arena, json_get_string(item->meta, FRESH_SETTINGS), ' ');
    StringList revision = {0};
    Buffer command = start_command(page, "build", "answers");
    add_flag(&command, arena, "model", fresh_model(arena, item));
    add_flag(&command, arena, "set", string_equal(item->set, "answers") ? NULL : item->set);
    add_flag(&command, arena, "where", json_get_string(selection, "where"));
    add_flag(&command, arena, "seed", json_scalar(arena, json_get(selection, "seed")));
    if (json_get(selection, "sample"))
        add_flag(&command, arena, "option",
                 arena_printf(arena, "count=%.0f", json_get_number(selection, "sample", 0)));
    for (size_t i = 0; i < words.count; i++)
        if (strchr(words.items[i], '='))
            add_flag(&command, arena, "option", words.items[i]);
        else
            LIST_PUSH(arena, &revision, words.items[i]);
    buffer_printf(&command, "  # revision %s", strings_join(arena, &revision, " "));
    return buffer_finish(&command, arena);
}

static bool add_makings(const ReportPage *page, Arena *scratch, const Item *item, StringList *makings,
                        Error *error) {
    const cJSON *selections = NULL;
    if (!run_get_selections(page->store, scratch, fresh_model(scratch, item), item->set, &selections, error))
        return false;
    const cJSON *selection = json_first(selections);
    do
        strings_add_unique(page->arena, makings, describe_making(page, scratch, item, selection));
    while (selection && (selection = selection->next));
    return true;
}

/* --- The list --- */

static void add_entry(const ReportPage *page, const char *name, const char *value) {
    if (!value)
        return;
    buffer_add_string(page->text, "<dt>");
    html_add_escaped(page->text, name);
    buffer_add_string(page->text, "</dt><dd><code>");
    html_add_escaped(page->text, value);
    buffer_add_string(page->text, "</code></dd>\n");
}

/* The hash is of the sorted uids, so the same items give the same one in any study. */
static bool add_items(const ReportPage *page, const TablePart *part, const char *rater, Error *error) {
    Arena *arena = page->arena, scratch = {0};
    const Table *table = part->table;
    IntList rows = {0};
    UidList uids = {0};
    StringList sets = {0}, makings = {0};
    for (size_t i = 0; i < table->rows.count; i++) {
        const TableRow *row = &table->rows.items[i];
        for (size_t j = 0; string_equal(row->cells[0].text, rater) && j < row->items.count; j++)
            LIST_PUSH(arena, &rows, row->items.items[j]);
    }
    LIST_SORT(&rows, integer_compare);
    bool ok = true;
    for (size_t i = 0; ok && i < rows.count; i++) {
        Item item;
        arena_clear(&scratch);
        if ((i && rows.items[i] == rows.items[i - 1]) ||
            !(ok = store_get_item(page->store, &scratch, rows.items[i], ITEM_BRIEF, &item, error)))
            continue;
        LIST_PUSH(arena, &uids, item.uid);
        strings_add_unique(arena, &sets, item.set);
        ok = !fresh_model(&scratch, &item) || add_makings(page, &scratch, &item, &makings, error);
    }
    arena_free(&scratch);
    LIST_SORT(&uids, uid_compare);
    const Uid hash = uid_add((Uid){0}, uids.count ? (const void *)uids.items : "", uids.count * sizeof(Uid));
    add_entry(page, "items",
              arena_printf(arena, "%s from %s", string_count(arena, (int64_t)uids.count),
                           strings_join(arena, &sets, ", ")));
    add_entry(page, "data hash", uid_text(hash).text);
    for (size_t i = 0; i < makings.count; i++)
        add_entry(page, "answers by", makings.items[i]);
    return ok;
}

static bool add_rater(const ReportPage *page, const TablePart *part, const char *rater, Error *error) {
    Record record;
    const char *name = record_run_name(page->arena, rater, part->table->premise ? part->table->task : NULL);
    const cJSON *selections = NULL;
    if (!store_get_record(page->store, page->arena, RECORD_RUN, name, &record, error) ||
        !run_get_selections(page->store, page->arena, name,
                            string_or(json_get_string(record.body, "run"), ""), &selections, error))
        return false;
    page_add(page, "<h3>", rater, "</h3>\n<dl>\n");
    if (!add_items(page, part, rater, error))
        return false;
    static const char *const keys[] = {"revision", "probe_version", "scorer_version", "weights", "prompts",
                                       "lists",    "corpus",        "seed",           "run"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_entry(page, string_replace(page->arena, keys[i], "_", " "),
                  json_get_string(record.body, keys[i]));
    const cJSON *selection = part->model ? NULL : json_first(selections);
    add_entry(page, "made by",
              record.body ? run_command(page, part, rater, record.body, selection)
                          : "no run: imported, or given by hand");
    while (selection && (selection = selection->next))
        add_entry(page, "and by", run_command(page, part, rater, record.body, selection));
    buffer_add_string(page->text, "</dl>\n");
    return true;
}

bool page_add_sources(const ReportPage *page, const TablePart *part, Error *error) {
    StringList raters = {0};
    for (size_t i = 0; i < part->table->rows.count; i++) {
        const TableRow *row = &part->table->rows.items[i];
        if (!row->is_difference && row->items.count && row->cells[0].text)
            strings_add_unique(page->arena, &raters, row->cells[0].text);
    }
    buffer_add_string(page->text, "<details class=\"sources\"><summary>Provenance</summary>\n<dl>\n");
    add_entry(page, "report", page_report_command(page, part));
    Record fit = {0};
    if (string_equal(part->report, VALUES) &&
        !store_get_record(page->store, page->arena, VALUES, VALUES, &fit, error))
        return false;
    add_entry(page, "fit hash", fit.body ? arena_string(page->arena, uid_text(record_uid(&fit)).text) : NULL);
    buffer_add_string(page->text, "</dl>\n");
    for (size_t i = 0; i < raters.count; i++)
        if (!add_rater(page, part, raters.items[i], error))
            return false;
    buffer_add_string(page->text, "</details>\n");
    return true;
}
