/* The `claims` task: which of an output's atomic facts does the evidence support? */
#include "assay/tasks/claim_list.h"

#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"

/* The share of facts that only one of the two has, or that they label differently. */
static double distance(Arena *arena, const Verdict *a, const Verdict *b) {
    const ClaimList first = claims_read(arena, a), second = claims_read(arena, b);
    const IntList pairs = claims_pair(arena, &first, &second);
    size_t facts = first.count + second.count;
    double agreeing = 0;
    for (size_t i = 0; i < pairs.count; i++)
        if (pairs.items[i] >= 0) {
            facts--;
            agreeing += 1 - claim_labels_differ(first.items[i].label, second.items[pairs.items[i]].label);
        }
    return facts ? 1 - agreeing / (double)facts : 0;
}

static const char *describe(Arena *arena, const Verdict *verdict) {
    const ClaimList claims = claims_read(arena, verdict);
    const ClaimCounts counts = claims_count(&claims);
    StringList parts = {0};
    for (ClaimLabel label = CLAIM_SUPPORTED; label < CLAIM_LABEL_COUNT; label++)
        if (counts.of[label])
            LIST_PUSH(arena, &parts,
                      arena_printf(arena, "%zu %s", counts.of[label], claim_label_name(label)));
    return claims.count ? arena_printf(arena, "%s%s%s", string_counted(arena, (int64_t)claims.count, "fact"),
                                       parts.count ? ": " : "", strings_join(arena, &parts, ", "))
                        : "no facts";
}

static bool draft_is_open(const Verdict *saved, const Verdict *draft) {
    (void)saved;
    return draft->status != STATUS_ANSWERED;
}

static const char *describe_step(Arena *arena, const Verdict *before, const Verdict *after) {
    (void)arena;
    (void)before;
    return after->status == STATUS_SKIPPED ? NULL : "the last change to the facts";
}

const TaskType task_claims = {
    .name = "claims",
    .summary = "judge an output fact by fact",
    .shape = SHAPE_CLAIMS,
    .kinds = 1U << ITEM_OUTPUT,
    .topic = "hallucination",
    .shown_meta = "",
    .answer_keys = "claims",
    .validate = claims_check,
    .distance = distance,
    .describe = describe,
    .draft_is_open = draft_is_open,
    .describe_step = describe_step,
};
