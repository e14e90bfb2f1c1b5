/* The `spans` task: which parts of an output does the input not support? */
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"

static bool validate(const Verdict *verdict, const Item *item, Error *error) {
    if (!item->output && !item->text)
        return error_input(error, "the item has no output to mark");
    return verdict->has_spans ||
           error_input(error, "it needs \"spans\"; write [] for an output that has none");
}

static const char *describe(Arena *arena, const Verdict *verdict) {
    if (verdict->spans.count == 0)
        return "no spans";
    StringList labels = {0};
    for (size_t i = 0; i < verdict->spans.count; i++)
        if (verdict->spans.items[i].label)
            strings_add_unique(arena, &labels, verdict->spans.items[i].label);
    return arena_printf(arena, "%s%s%s", string_counted(arena, (int64_t)verdict->spans.count, "span"),
                        labels.count ? ": " : "", strings_join(arena, &labels, ", "));
}

const TaskType task_spans = {
    .name = "spans",
    .summary = "mark what the input does not support",
    .kinds = 1U << ITEM_OUTPUT,
    .shown_meta = "",
    .validate = validate,
    .describe = describe,
};
