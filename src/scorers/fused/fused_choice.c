/* Decides whether a fit's combination is used, or one rater alone, by character F1 on unseen outputs. */
#include "assay/base/strings.h"
#include "fused.h"

static int32_t count_char(const RangeList *ranges) {
    return ranges_shared_char(ranges, ranges);
}

SpanTally choice_tally(Arena *scratch, const Verdict *verdict, const Verdict *reference) {
    const RangeList flagged = verdict_covered(scratch, verdict, NULL),
                    marked = verdict_covered(scratch, reference, NULL);
    return (SpanTally){count_char(&flagged), count_char(&marked), ranges_shared_char(&flagged, &marked)};
}

/* A rater's tallies, [example]. */
typedef struct {
    const char *name;
    SpanTally *tallies;
    double f1, total_char;
} Contender;

static Contender sum_up(const char *name, SpanTally *tallies, size_t count) {
    double shared_char = 0, total_char = 0;
    for (size_t i = 0; i < count; i++) {
        shared_char += tallies[i].shared_char;
        total_char += tallies[i].flagged_char + tallies[i].marked_char;
    }
    total_char = MAX(total_char, 1);
    return (Contender){name, tallies, 2 * shared_char / total_char, total_char};
}

/* The input of that number, or the shipped `lexical` for the one after the last. */
static Contender judge_rater(Arena *arena, const FusedTrial *trial, size_t rater) {
    SpanTally *tallies = ARENA_NEW(arena, SpanTally, trial->count);
    for (size_t i = 0; i < trial->count; i++)
        tallies[i] = trial->examples[i]->tallies[rater];
    const bool is_input = rater < trial->scorer->inputs.count;
    return sum_up(is_input ? trial->scorer->inputs.items[rater].name : scorer_lexical.name, tallies,
                  trial->count);
}

/* A row's extent stands in for its part of a span. */
static Contender judge_fit(Arena *arena, const FusedTrial *trial, const char *name, const bool *flags) {
    SpanTally *tallies = ARENA_NEW(arena, SpanTally, trial->count);
    for (size_t i = 0; i < trial->count; i++) {
        const LexicalExample *example = trial->examples[i]->example;
        tallies[i].marked_char = trial->examples[i]->tallies[0].marked_char;
        for (size_t row = 0; row < example->features.count; row++) {
            if (!*flags++)
                continue;
            const Range extent = example->features.rows[row].extent;
            tallies[i].flagged_char += extent.end_char - extent.start_char;
            tallies[i].shared_char += (int32_t)example->marked_chars[row];
        }
    }
    return sum_up(name, tallies, trial->count);
}

/* How far an output moves the F1. */
static double influence(const Contender *rater, size_t example) {
    const SpanTally tally = rater->tallies[example];
    return (2 * tally.shared_char - rater->f1 * (tally.flagged_char + tally.marked_char)) / rater->total_char;
}

/* Of the difference in F1, by the delta method over clusters. */
static double standard_error(Arena *arena, const FusedTrial *trial, const Contender *a, const Contender *b) {
    Map numbers = {0};
    double *sums = ARENA_NEW(arena, double, trial->count), variance = 0;
    for (size_t i = 0; i < trial->count; i++)
        sums[map_number(arena, &numbers, &trial->clusters[i], sizeof(size_t))] +=
            influence(a, i) - influence(b, i);
    for (size_t i = 0; i < numbers.count; i++)
        variance += sums[i] * sums[i];
    return sqrt(variance);
}

const char *choice_make(Arena *arena, const FusedTrial *trial, const char **remark) {
    const size_t input_count = trial->scorer->inputs.count;
    Contender best = trial->lexical_flags ? judge_fit(arena, trial, scorer_lexical.name, trial->lexical_flags)
                                          : judge_rater(arena, trial, input_count);
    const char *title =
        trial->lexical_flags ? "lexical, refitted since it has seen these sources," : best.name;
    for (size_t i = 0; i < input_count; i++) {
        const Contender input = judge_rater(arena, trial, i);
        if (input.f1 > best.f1) {
            best = input;
            title = input.name;
        }
    }
    const Contender combined = judge_fit(arena, trial, NULL, trial->combined_flags);
    /* A lead within one standard error may well be luck, and would then be a loss on new outputs. */
    const bool helps = combined.f1 - best.f1 > standard_error(arena, trial, &combined, &best);
    *remark =
        arena_printf(arena, "Combining %s: inner cross-validation gives it F1 %.3f, and %s has %.3f.%s",
                     helps ? "helps" : "does not clearly help", combined.f1, title, best.f1,
                     helps ? "" : arena_printf(arena, " So fused gives the verdicts of %s.", best.name));
    return helps ? NULL : best.name;
}
