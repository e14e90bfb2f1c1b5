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
    if (verdict_finding_count(verdict) + verdict->spans.count == 0)
        return "no spans";
    StringList labels = {0};
    for (size_t i = 0; i < verdict->spans.count; i++)
        if (verdict->spans.items[i].label && !span_is_citation(&verdict->spans.items[i]))
            strings_add_unique(arena, &labels, verdict->spans.items[i].label);
    return arena_printf(arena, "%s%s%s", verdict_describe_findings(arena, verdict), labels.count ? ": " : "",
                        strings_join(arena, &labels, ", "));
}

static int64_t length_of(const RangeList *ranges) {
    return ranges_shared_char(ranges, ranges);
}

/* One minus the overlap's share of the marked characters. Those that one calls a conflict and the other
 * does not count half. */
static double distance(Arena *arena, const Verdict *a, const Verdict *b) {
    if (verdict_unplaced_count(a) || verdict_unplaced_count(b))
        return 1;
    const RangeList first = verdict_covered(arena, a, NULL), second = verdict_covered(arena, b, NULL);
    const RangeList first_conflicts = verdict_covered(arena, a, LABEL_CONFLICT),
                    second_conflicts = verdict_covered(arena, b, LABEL_CONFLICT);
    const int64_t shared = ranges_shared_char(&first, &second),
                  marked = length_of(&first) + length_of(&second) - shared;
    const int64_t relabelled = ranges_shared_char(&first_conflicts, &second) +
                               ranges_shared_char(&second_conflicts, &first) -
                               2 * ranges_shared_char(&first_conflicts, &second_conflicts);
    return marked ? 1 - ((double)shared - (double)relabelled / 2) / (double)marked : 0;
}

/* Deleting the last span must not come to mean that the output is clean. */
static bool draft_is_open(const Verdict *saved, const Verdict *draft) {
    return saved->spans.count && draft->spans.count == 0;
}

const TaskType task_spans = {
    .name = "spans",
    .summary = "mark what the input does not support",
    .shape = SHAPE_SPANS,
    .kinds = 1U << ITEM_OUTPUT,
    .is_default = true,
    .topic = "hallucination",
    .shown_meta = "",
    .validate = validate,
    .distance = distance,
    .describe = describe,
    .draft_is_open = draft_is_open,
};
