/* The pop-up with all that the study holds about an item. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/study/tags/tags.h"
#include "assay/tasks/tasks.h"
#include "assay/text/display.h"
#include "assay/text/slicer.h"
#include "assay/ui/popup.h"

enum { KEY_COLS = 14 };

/* On one line, so that no text from the data can pass for a heading. */
static void add_field(Buffer *page, Arena *arena, const char *key, const char *value) {
    if (!string_empty(value))
        buffer_printf(page, "  %s%*s%s\n", text_sanitize_line(arena, key),
                      MAX(KEY_COLS - text_width_col(key), 2), "", text_sanitize_line(arena, value));
}

static void add_verdict(Buffer *page, Arena *arena, const Item *item, const Verdict *verdict) {
    Range word;
    const char *part =
        part_to_range(verdict->part, &word) ? text_slice(arena, item_target(item), word) : verdict->part;
    add_field(page, arena, verdict->rater,
              arena_printf(arena, "%s%s%s%s · %s%s%s%s", verdict->task,
                           verdict->of_rater ? arena_printf(arena, " of %s", verdict->of_rater) : "",
                           part ? arena_printf(arena, " “%s”", part) : "", verdict->repeat ? " (repeat)" : "",
                           task_describe(arena, verdict), verdict->flagged ? " · flagged" : "",
                           verdict->standing == STANDING_CONFLICT ? " · one of two answers" : "",
                           verdict->note ? arena_printf(arena, " · note: %s", verdict->note) : ""));
    Slicer target = {.text = item_target(item)};
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        add_field(page, arena, arena_printf(arena, "  %d-%d", span->range.start_char, span->range.end_char),
                  arena_printf(arena, "%s “%s”",
                               string_or(span->fine_label, string_or(span->label, "marked")),
                               slicer_cut(&target, arena, span->range)));
        add_field(page, arena, "    reason", span->reason);
        add_field(page, arena, "    note", span->note);
    }
}

void item_details_open(App *app, const Item *item, const VerdictList *verdicts) {
    Arena *arena = app_scratch(app);
    Buffer page = {0};
    buffer_add_string(&page, "# Item\n");
    static const char *const fields[] = {"id", "kind", "lang"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_field(&page, arena, fields[i], item_field(arena, item, fields[i]));
    const MembershipList memberships = item_memberships(arena, item);
    for (size_t i = 0; i < memberships.count; i++) {
        add_field(&page, arena, i == 0 ? "set" : "also in", memberships.items[i].set);
        JSON_EACH(member, memberships.items[i].meta)
            add_field(&page, arena, member->string,
                      string_or(json_scalar(arena, member), json_text(arena, member)));
    }
    Taggings taggings = {0};
    if (taggings_load(app_workbench(app)->store, arena, item->row, &taggings, &(Error){0}) && taggings.count)
        buffer_add_string(&page, "\n# Tags\n");
    for (size_t i = 0; i < taggings.count; i++)
        add_field(&page, arena, taggings.items[i].person,
                  tagging_describe_in(arena, item, &taggings.items[i]));
    if (verdicts->count)
        buffer_add_string(&page, "\n# Verdicts\n");
    for (size_t i = 0; i < verdicts->count; i++)
        add_verdict(&page, arena, item, &verdicts->items[i]);
    if (item->prompt)
        buffer_printf(&page, "\n# Prompt\n%s\n", item->prompt);
    buffer_set_size(&page, page.size - 1);
    popup_page(app, "Details", buffer_finish(&page, arena));
}

void inspect_show_details(App *app, void *state) {
    const Inspector *inspector = state;
    item_details_open(app, &inspector->item, &inspector->verdicts);
}
