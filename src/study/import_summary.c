/* Puts into words what an import did, and how it understood a row. */
#include "import_parts.h"

#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"
#include "assay/text/display.h"

static void add_line(Arena *arena, StringList *lines, const char *field, const char *value) {
    enum { VALUE_COL = 64 };
    if (value)
        LIST_PUSH(arena, lines, arena_printf(arena, "%s: %s", field, text_fit(arena, value, VALUE_COL)));
}

StringList import_preview(Arena *arena, const Row *row) {
    const Item *item = &row->item;
    const char *const texts[][2] = {
        {"id", item->id},         {"set", item->set},           {"kind", item_kind_name(item->kind)},
        {"lang", item->lang},     {"question", item->question}, {"source", item->source},
        {"output", item->output}, {"text", item->text},         {"english", item->english},
        {"prompt", item->prompt}};
    const struct {
        const char *field;
        size_t count;
    } lists[] = {{"passages", item->passages.count},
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
    if (summary->bad_rows)
        LIST_PUSH(arena, &parts,
                  arena_printf(arena, "%s skipped", string_counted(arena, summary->bad_rows, "bad row")));
    return parts.count ? strings_join(arena, &parts, "; ") : "nothing added";
}
