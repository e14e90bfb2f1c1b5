/* Learns to tell a conflict from a baseless span, and says which inputs stand behind a span. */
#include "assay/base/strings.h"
#include "fused.h"

#include <string.h>

enum { LEAST_OUTPUTS_OF_A_TYPE = 5 };

const float *types_targets(Arena *arena, Arena *scratch, const Features *features, const Verdict *reference) {
    float *targets = ARENA_NEW(arena, float, features->count);
    const RangeList conflicts = verdict_covered(scratch, reference, LABEL_CONFLICT),
                    baseless = verdict_covered(scratch, reference, LABEL_BASELESS);
    for (size_t row = 0; row < features->count; row++) {
        const RangeList word = {.items = &features->rows[row].range, .count = 1};
        targets[row] = ranges_shared_char(&conflicts, &word)  ? 1
                       : ranges_shared_char(&baseless, &word) ? 0
                                                              : NAN;
    }
    return targets;
}

static size_t count_rows(const FusedExample *typed, float conflict) {
    size_t count = 0;
    for (size_t row = 0; row < typed->example->features.count; row++)
        count += typed->conflicts[row] == conflict;
    return count;
}

const Trees *types_fit(Arena *arena, const FusedExample *const *examples, size_t count, uint64_t seed) {
    size_t rows = 0, with_conflicts = 0, with_baseless = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t conflicts = count_rows(examples[i], 1), baseless = count_rows(examples[i], 0);
        rows += conflicts + baseless;
        with_conflicts += conflicts > 0;
        with_baseless += baseless > 0;
    }
    if (MIN(with_conflicts, with_baseless) < LEAST_OUTPUTS_OF_A_TYPE)
        return NULL;
    Arena scratch = {0};
    const size_t width = examples[0]->example->features.width;
    float *values = ARENA_NEW(&scratch, float, rows *width), *targets = ARENA_NEW(&scratch, float, rows);
    for (size_t i = 0, at = 0; i < count; i++)
        for (size_t row = 0; row < examples[i]->example->features.count; row++)
            if (!isnan(examples[i]->conflicts[row])) {
                memcpy(values + at * width, examples[i]->example->features.values + row * width,
                       width * sizeof *values);
                targets[at++] = examples[i]->conflicts[row];
            }
    const double size = MIN((double)rows / 5000, 1);
    const Trees *trees = trees_fit(
        arena, &(Samples){.values = values, .targets = targets, .row_count = rows, .feature_count = width},
        &(TreeSettings){.tree_count = 100,
                        .depth = 4,
                        .rate = 0.06,
                        .smoothing = 2 + 20 * size,
                        .least_leaf_rows = 4 + (int)(40 * size),
                        .row_share = 0.6,
                        .feature_share = 0.25,
                        .seed = seed});
    arena_free(&scratch);
    return trees;
}

static double chance_of_conflict(const Trees *types, const Features *features, size_t row) {
    float margin = 0;
    trees_predict(types, features->values + row * features->width, 1, &margin);
    return sigmoid(margin);
}

void types_weigh(const Trees *types, double weight, const Features *features) {
    for (size_t row = 0; types && weight > 1 && row < features->count; row++)
        features->rows[row].urgency = (float)((weight - 1) * chance_of_conflict(types, features, row));
}

/* The label by the trees; NULL where there are none, or a rule is sure of the fault. */
static const char *learnt_label(const Trees *types, const Features *features, Range range) {
    double lead = 0;
    for (size_t row = fused_first_row(features, range);
         types && row < features->count && range_overlaps(features->rows[row].range, range); row++) {
        if (features->rows[row].rule >= RULE_SHORT_FAULT)
            return NULL;
        lead += chance_of_conflict(types, features, row) - 0.5;
    }
    return !types ? NULL : lead > 0 ? LABEL_CONFLICT : LABEL_BASELESS;
}

void types_explain(Arena *arena, const Trees *types, const Features *features, const Item *item, Span *span) {
    const char *learnt = learnt_label(types, features, span->range);
    /* The rules name the two things that differ, which no input does better. */
    bool is_explained = string_equal(span->label, LABEL_CONFLICT);
    /* A reason that quotes the source's other claim would not fit a baseless span. */
    span->label = is_explained ? span->label : string_or(learnt, span->label);
    StringList flagging = {0};
    for (size_t i = 0; i < item->inputs.count; i++) {
        const Verdict *input = &item->inputs.items[i];
        const Span *theirs = verdict_span_at(input, span->range);
        if (!theirs)
            continue;
        LIST_PUSH(arena, &flagging, input->rater);
        if (is_explained || !string_equal(theirs->label, LABEL_CONFLICT) ||
            string_equal(learnt, LABEL_BASELESS))
            continue;
        const EvidenceList evidence = verdict_span_evidence(arena, input, theirs);
        span->label = LABEL_CONFLICT;
        span->evidence = evidence.count ? evidence : span->evidence;
        span->reason = string_or(theirs->reason, span->reason);
        is_explained = true;
    }
    if (flagging.count)
        span->reason =
            arena_printf(arena, "%s; flagged by %s", span->reason, strings_join(arena, &flagging, ", "));
}
