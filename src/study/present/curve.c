/* Turns word-level support into spans at any threshold, and counts them against a reference. */
#include "assay/study/present/curve.h"

#include "assay/tasks/tasks.h"

#include <stdlib.h>
#include <string.h>

enum { NEVER = CURVE_STEPS + 1, BRIDGED_CHAR = 2 };
static const double SLICE_SECONDS = 0.001;

/* For each character up to the end of the last word, the first step that flags it. */
typedef struct {
    uint8_t *steps;
    int32_t length_char;
} Levels;

bool curve_has_supports(const Verdict *verdict) {
    for (size_t i = 0; i < verdict->words.count; i++)
        if (verdict->words.items[i].support.is_set)
            return true;
    return false;
}

static int first_step(Score support) {
    /* The margin keeps 0.29, which is a little less in binary, from being below a threshold of 0.29. */
    const double step = floor(support.value * CURVE_STEPS + 1e-9) + 1;
    return support.is_set ? (int)CLAMP(step, 0.0, (double)NEVER) : NEVER;
}

static void lower(Levels *levels, Range range, int step) {
    for (int32_t at = range.start_char; at < range.end_char; at++)
        levels->steps[at] = (uint8_t)MIN(levels->steps[at], step);
}

static Levels find_levels(Arena *arena, const Verdict *verdict) {
    const WordList *words = &verdict->words;
    Levels levels = {0};
    for (size_t i = 0; i < words->count; i++)
        levels.length_char = MAX(levels.length_char, words->items[i].range.end_char);
    levels.steps = arena_alloc(arena, (size_t)levels.length_char + 1, 1);
    memset(levels.steps, NEVER, (size_t)levels.length_char + 1);
    for (size_t i = 0; i < words->count; i++) {
        const Word *word = &words->items[i], *before = &words->items[i ? i - 1 : 0];
        const Range gap = {before->range.end_char, word->range.start_char};
        lower(&levels, word->range, first_step(word->support));
        if (gap.end_char - gap.start_char <= BRIDGED_CHAR)
            lower(&levels, gap, MAX(first_step(before->support), first_step(word->support)));
    }
    return levels;
}

/* A run that takes in several of the rater's own spans is cut, so that each keeps its label and reason. */
static void add_run(Arena *arena, const Verdict *verdict, Range run, SpanList *spans) {
    while (run.start_char < run.end_char) {
        const Span *own = verdict_span_at(verdict, run);
        Span span = own ? *own : (Span){0};
        span.range = run;
        for (size_t i = 0; own && i < verdict->spans.count; i++) {
            const int32_t start_char = verdict->spans.items[i].range.start_char;
            if (start_char > run.start_char && start_char >= own->range.end_char &&
                !span_is_citation(&verdict->spans.items[i]))
                span.range.end_char = MIN(span.range.end_char, start_char);
        }
        LIST_PUSH(arena, spans, span);
        run.start_char = span.range.end_char;
    }
}

Verdict curve_apply(Arena *arena, const Verdict *verdict, int step) {
    const Levels levels = find_levels(arena, verdict);
    Verdict changed = *verdict;
    changed.spans = (SpanList){0};
    /* No threshold on support moves a citation. */
    for (size_t i = 0; i < verdict->spans.count; i++)
        if (span_is_citation(&verdict->spans.items[i]))
            LIST_PUSH(arena, &changed.spans, verdict->spans.items[i]);
    for (Range run = {0}; run.start_char < levels.length_char; run.start_char = run.end_char + 1) {
        for (run.end_char = run.start_char; levels.steps[run.end_char] <= step;)
            run.end_char++;
        add_run(arena, verdict, run, &changed.spans);
    }
    return changed;
}

void curve_add(Curve *curve, const Verdict *verdict, const Verdict *reference) {
    Arena arena = {0};
    const Levels levels = find_levels(&arena, verdict);
    const RangeList wanted = verdict_covered(&arena, reference, NULL),
                    own = verdict_covered(&arena, verdict, NULL);
    int64_t flagged_char[NEVER + 1] = {0}, right_char[NEVER + 1] = {0}; /* that each step adds */
    for (int32_t at = 0; at < levels.length_char; at++)
        flagged_char[levels.steps[at]]++;
    for (size_t i = 0; i < wanted.count; i++)
        for (int32_t at = wanted.items[i].start_char; at < MIN(wanted.items[i].end_char, levels.length_char);
             at++)
            right_char[levels.steps[at]]++;
    for (int step = 0; step <= CURVE_STEPS; step++) {
        curve->flagged_char[step] += flagged_char[step];
        curve->right_char[step] += right_char[step];
        flagged_char[step + 1] += flagged_char[step];
        right_char[step + 1] += right_char[step];
    }
    curve->flagged_char[CURVE_OWN] += ranges_shared_char(&own, &own);
    curve->right_char[CURVE_OWN] += ranges_shared_char(&own, &wanted);
    curve->reference_char += ranges_shared_char(&wanted, &wanted);
    curve->items++;
    arena_free(&arena);
}

static Score share(int64_t part, int64_t whole) {
    return whole ? score_of((double)part / (double)whole) : (Score){0};
}

CurvePoint curve_point(const Curve *curve, int step) {
    const int64_t right_char = curve->right_char[step], flagged_char = curve->flagged_char[step];
    return (CurvePoint){share(right_char, flagged_char), share(right_char, curve->reference_char),
                        share(2 * right_char, flagged_char + curve->reference_char)};
}

int curve_best_step(const Curve *curve) {
    int best = 0;
    for (int step = 1; step <= CURVE_STEPS; step++)
        if (curve_point(curve, step).f1.value > curve_point(curve, best).f1.value)
            best = step;
    return best;
}

int curve_own_step(const Verdict *verdict) {
    Curve curve = {0};
    curve_add(&curve, verdict, verdict);
    int best = 0;
    int64_t least = INT64_MAX;
    for (int step = 0; step <= CURVE_STEPS; step++) {
        const int64_t wrong_char =
            curve.flagged_char[step] + curve.reference_char - 2 * curve.right_char[step];
        const int64_t cost = wrong_char * CURVE_STEPS + abs(step - CURVE_STEPS / 2);
        best = cost < least ? step : best;
        least = MIN(least, cost);
    }
    return best;
}

void survey_add(CurveProgress *survey, int64_t row, const Verdict *verdict, const Verdict *reference) {
    if (!verdict || !reference || verdict_unplaced_count(reference) || !curve_has_supports(verdict))
        return;
    int64_t *is_counted = map_put(&survey->arena, &survey->counted, &row, sizeof row);
    if (!*is_counted)
        curve_add(&survey->curve, verdict, reference);
    *is_counted = true;
}

static bool read_spans(Store *store, Arena *arena, int64_t row, VerdictRequest request,
                       const Verdict **verdict, Error *error) {
    VerdictList verdicts;
    request.task = task_spans.name;
    if (!store_get_verdicts(store, arena, row, request, &verdicts, error))
        return false;
    *verdict = verdicts_find(&verdicts, request.task, request.rater);
    return true;
}

bool survey_step(CurveProgress *survey, Store *store, const IntList *rows, Error *error) {
    Arena scratch = {0};
    bool ok = true;
    for (const double end = clock_seconds() + SLICE_SECONDS;
         ok && survey->read < rows->count && clock_seconds() < end;) {
        const int64_t row = rows->items[survey->read++];
        const Verdict *reference = NULL, *verdict = NULL;
        ok = read_spans(store, &scratch, row, (VerdictRequest){.rater = survey->ref}, &reference, error) &&
             (!reference ||
              read_spans(store, &scratch, row, (VerdictRequest){.rater = survey->rater, .with_words = true},
                         &verdict, error));
        if (reference && !verdict && survey->live_scorers)
            verdict = live_scorers_recall(survey->live_scorers, survey->rater, row);
        survey_add(survey, row, verdict, reference);
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    return ok;
}
