/* Puts into words what an import did, and how it understood a row. */
#include "import_parts.h"

#include "assay/base/strings.h"
#include "assay/core/metric.h"
#include "assay/tasks/tasks.h"
#include "assay/text/display.h"

#include <string.h>

enum { NAMES_COL = 60 };

static void add_line(Arena *arena, StringList *lines, const char *field, const char *value) {
    enum { VALUE_COL = 64 };
    if (value)
        LIST_PUSH(arena, lines, arena_printf(arena, "%s: %s", field, text_fit(arena, value, VALUE_COL)));
}

StringList import_preview(Arena *arena, const ImportRow *row) {
    const Item *item = &row->item;
    const char *const texts[][2] = {
        {"id", item->id},         {"set", item->set},           {"kind", item_kind_name(item->kind)},
        {"lang", item->lang},     {"question", item->question}, {"source", item->source},
        {"output", item->output}, {"text", item->text},         {"english", item->english},
        {"prompt", item->prompt}};
    const struct {
        const char *field;
        size_t count;
    } lists[] = {{"earlier turns", item->earlier_turns.count},
                 {"passages", item->passages.count},
                 {"references", item->references.count},
                 {"candidates", item->candidates.count}};
    StringList lines = {0};
    if (row->kind == ROW_VERDICTS) {
        add_line(arena, &lines, "joins", arena_printf(arena, "%s/%s", item->set, item->id));
    } else {
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            add_line(arena, &lines, texts[i][0], texts[i][1]);
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            add_line(arena, &lines, lists[i].field,
                     lists[i].count ? string_count(arena, (int64_t)lists[i].count) : NULL);
        JSON_EACH(member, item->meta) {
            add_line(arena, &lines, arena_printf(arena, "meta.%s", member->string),
                     string_or(json_scalar(arena, member), json_text(arena, member)));
        }
    }
    for (size_t i = 0; i < row->verdicts.count; i++) {
        const Verdict *verdict = &row->verdicts.items[i];
        add_line(arena, &lines, arena_printf(arena, "%s by %s", verdict->task, verdict->rater),
                 task_describe(arena, verdict));
    }
    return lines;
}

const char *import_name_parts(Arena *arena, const ImportRow *row) {
    const Item *item = &row->item;
    const struct {
        const char *name;
        bool is_there;
    } fields[] = {{"question", item->question},
                  {"source", item->source},
                  {"earlier turns", item->earlier_turns.count > 0},
                  {"prompt", item->prompt},
                  {"english", item->english},
                  {"references", item->references.count > 0},
                  {"candidates", item->candidates.count > 0}};
    StringList names = {0}, keys = {0}, tasks = {0}, parts = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].is_there)
            LIST_PUSH(arena, &names, fields[i].name);
    JSON_EACH(member, row->kind == ROW_ITEM ? item->meta : NULL) {
        LIST_PUSH(arena, &keys, member->string);
    }
    for (size_t i = 0; i < row->verdicts.count; i++)
        strings_add_unique(arena, &tasks,
                           verdict_is_metric(&row->verdicts.items[i]) ? "metrics"
                                                                      : row->verdicts.items[i].task);
    LIST_PUSH(arena, &parts,
              row->kind == ROW_VERDICTS
                  ? "the first row joins a known item"
                  : arena_printf(arena, "the first item is of the kind %s%s%s", item_kind_name(item->kind),
                                 names.count ? ", with " : "", strings_join(arena, &names, ", ")));
    if (tasks.count)
        LIST_PUSH(arena, &parts, arena_printf(arena, "verdicts: %s", strings_join(arena, &tasks, ", ")));
    if (keys.count)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "metadata: %s",
                               text_fit(arena, strings_join(arena, &keys, ", "), NAMES_COL)));
    return strings_join(arena, &parts, "; ");
}

/* A long list of columns is cut, and what they were taken for is kept. */
static const char *describe_roles(Arena *arena, const ImportedFile *file) {
    StringList roles = {0};
    for (size_t i = 0; i < file->columns.count; i++) {
        const char *line = file->columns.items[i], *arrow = strstr(line, " -> ");
        const char *names = arrow ? arena_copy(arena, line, (size_t)(arrow - line)) : line;
        LIST_PUSH(arena, &roles,
                  arena_printf(arena, "%s%s", text_fit(arena, names, NAMES_COL), string_or(arrow, "")));
    }
    return roles.count ? strings_join(arena, &roles, "; ") : string_or(file->parts, "no item");
}

StringList import_describe_files(Arena *arena, const ImportSummary *summary) {
    enum { MOST_LINES = 3 };
    StringList readings = {0}, lines = {0};
    size_t firsts[MOST_LINES] = {0};
    int64_t counts[MOST_LINES + 1] = {0};
    for (size_t i = 0; i < summary->files.count; i++) {
        const ImportedFile *file = &summary->files.items[i];
        const char *reading = arena_printf(arena, "%s (%s): %s", file->format,
                                           string_or(file->encoding, "binary"), describe_roles(arena, file));
        size_t place = 0;
        while (place < readings.count && !string_equal(readings.items[place], reading))
            place++;
        if (counts[place]++ == 0 && place < MOST_LINES) {
            firsts[place] = i;
            LIST_PUSH(arena, &readings, reading);
        }
    }
    for (size_t i = 0; i < readings.count; i++)
        LIST_PUSH(arena, &lines,
                  arena_printf(
                      arena, "Read %s%s as %s", summary->files.items[firsts[i]].name,
                      counts[i] > 1
                          ? arena_printf(arena, " and %s", string_counted(arena, counts[i] - 1, "other file"))
                          : "",
                      readings.items[i]));
    if (counts[MOST_LINES])
        LIST_PUSH(arena, &lines,
                  arena_printf(arena, "Read %s in other ways, which --dry-run shows",
                               string_counted(arena, counts[MOST_LINES], "more file")));
    if (summary->unmade_set && summary->verdicts_added == 0 && lines.count)
        lines.items[lines.count - 1] =
            arena_printf(arena, "%s. Nothing is new, so there is no set \"%s\"; --set makes one",
                         lines.items[lines.count - 1], summary->unmade_set);
    return lines;
}

static const char *describe_known(Arena *arena, int64_t known) {
    return known ? arena_printf(arena, ", %s already there", string_count(arena, known)) : "";
}

static const char *describe_raters(Arena *arena, StringList raters) {
    enum { MOST_NAMED = 8, NAMED_OF_MANY = 3 };
    if (raters.count <= MOST_NAMED)
        return strings_join(arena, &raters, ", ");
    const size_t others = raters.count - NAMED_OF_MANY;
    raters.count = NAMED_OF_MANY;
    return arena_printf(arena, "%s and %zu more", strings_join(arena, &raters, ", "), others);
}

const char *import_describe(Arena *arena, const ImportSummary *summary) {
    StringList parts = {0};
    if (summary->items_added || summary->items_known)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s added%s", string_counted(arena, summary->items_added, "item"),
                               describe_known(arena, summary->items_known)));
    if (summary->verdicts_added || summary->verdicts_known) {
        const char *spans = arena_printf(arena, " with %s", string_counted(arena, summary->spans, "span"));
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s%s added%s (%s)",
                               string_counted(arena, summary->verdicts_added, "verdict"),
                               summary->spans ? spans : "", describe_known(arena, summary->verdicts_known),
                               describe_raters(arena, summary->raters)));
    }
    if (summary->records_added)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s added", string_counted(arena, summary->records_added, "record")));
    if (summary->rows_without_output)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s without an output left out",
                               string_counted(arena, summary->rows_without_output, "row")));
    if (summary->bad_rows)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s skipped", string_counted(arena, summary->bad_rows, "bad row")));
    return parts.count ? strings_join(arena, &parts, "; ") : "nothing added";
}
