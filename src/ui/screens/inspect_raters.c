/* Works out which raters the inspector lists and compares, and whose evidence it shows. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"

#include <string.h>

static const char *line_name(Arena *arena, const Verdict *verdict) {
    return string_equal(verdict->task, task_spans.name)
               ? verdict->rater
               : arena_printf(arena, "%s (%s)", verdict->rater, verdict->task);
}

static bool share_line(const Verdict *a, const Verdict *b) {
    return string_equal(a->rater, b->rater) && string_equal(a->task, b->task) && a->repeat == b->repeat;
}

static RaterLine line_of(Arena *arena, const VerdictList *verdicts, const Verdict *verdict) {
    int64_t count = 0;
    for (size_t i = 0; i < verdicts->count; i++)
        count += share_line(verdict, &verdicts->items[i]);
    RaterLine line = {.name = line_name(arena, verdict)};
    if (verdict->part)
        line.summary = string_counted(arena, count, "verdict");
    else if (verdict->standing == STANDING_CONFLICT)
        line.summary = "answers that conflict";
    else if (verdict_counts(verdict) && verdict->has_spans)
        line.verdict = verdict;
    else
        line.summary = task_describe(arena, verdict);
    return line;
}

RaterLines inspect_stored_lines(Arena *arena, const VerdictList *verdicts, const char *ref) {
    RaterLines lines = {0};
    StringList listed = {0};
    for (int others = 0; others < 2; others++)
        for (size_t i = 0; i < verdicts->count; i++) {
            const Verdict *verdict = &verdicts->items[i];
            const char *name = line_name(arena, verdict);
            if (verdict->repeat || string_equal(verdict->rater, ref) == others ||
                strings_contain(&listed, name))
                continue;
            LIST_PUSH(arena, &listed, name);
            LIST_PUSH(arena, &lines, line_of(arena, verdicts, verdict));
        }
    return lines;
}

static RaterLine live_line(Arena *arena, const char *name, const Scoring *scoring) {
    const char *reason = string_or(scoring->reason, "no reason given");
    if (scoring->state == SCORING_READY)
        return (RaterLine){.name = name, .verdict = &scoring->verdict};
    if (scoring->state == SCORING_FAILED)
        return (RaterLine){name, NULL, arena_printf(arena, "failed: %s", reason), STYLE_ERROR};
    return (RaterLine){name, NULL,
                       scoring->state == SCORING_PENDING ? "scoring…"
                                                         : arena_printf(arena, "not scored: %s", reason),
                       STYLE_DIM};
}

/* The user's choice comes first, then a rater that the filter names, then any other than the reference. */
static int claim_of(const Inspector *inspector, const RaterLine *line) {
    if (string_equal(line->name, inspector->wanted))
        return 4;
    if (string_equal(line->name, inspector->bench->ref))
        return 1;
    return strstr(string_or(inspector->trail->label, ""), line->name) ? 3 : 2;
}

Lineup inspect_line_up(Arena *arena, const Inspector *inspector) {
    Lineup lineup = {.lines = {inspector->stored.items, inspector->stored.count}};
    RaterLines *lines = &lineup.lines;
    if (inspector->scoring)
        LIST_PUSH(arena, lines, live_line(arena, inspector->bench->scorer.name, inspector->scoring));
    lineup.chosen_line = lines->count;
    int best_claim = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const RaterLine *line = &lines->items[i];
        /* A pending line can be chosen, so that the highlights do not change hands when it arrives. */
        const bool is_pending = i == inspector->stored.count && inspector->scoring->state == SCORING_PENDING;
        if (!line->verdict && !is_pending)
            continue;
        if (string_equal(line->name, inspector->bench->ref))
            lineup.reference = line->verdict;
        if (string_equal(line->name, inspector->bench->scorer.name))
            lineup.live = line->verdict;
        if (claim_of(inspector, line) > best_claim) {
            best_claim = claim_of(inspector, line);
            lineup.chosen_line = i;
            lineup.chosen = line->verdict;
        }
    }
    return lineup;
}

EvidenceList inspect_evidence(Arena *arena, const Lineup *lineup, Range range, const Verdict **whose) {
    const Verdict *const sources[] = {lineup->chosen, lineup->live};
    EvidenceList evidence = {0};
    for (size_t i = 0; i < COUNT_OF(sources) && evidence.count == 0; i++) {
        *whose = sources[i];
        if (sources[i])
            evidence = verdict_evidence(arena, sources[i], range, EVIDENCE_MARKS);
    }
    *whose = evidence.count ? *whose : NULL;
    return evidence;
}

static bool leans_on(Arena *arena, Word word, Range place) {
    const Verdict alone = {.words = {&word, 1}};
    const EvidenceList best = verdict_evidence(arena, &alone, word.range, EVIDENCE_MARKS);
    for (size_t i = 0; i < best.count; i++)
        if (range_overlaps(best.items[i].range, place))
            return true;
    return false;
}

static RangeList leaning_in(Arena *arena, const Verdict *verdict, Range place) {
    RangeList ranges = {0};
    for (size_t i = 0; i < verdict->words.count; i++)
        if (leans_on(arena, verdict->words.items[i], place))
            LIST_PUSH(arena, &ranges, verdict->words.items[i].range);
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        if (leans_on(arena, (Word){.range = span->range, .evidence = span->evidence}, place))
            LIST_PUSH(arena, &ranges, span->range);
    }
    ranges_merge(&ranges);
    return ranges;
}

RangeList inspect_leaning(Arena *arena, const Lineup *lineup, Range place, const Verdict **whose) {
    const Verdict *const sources[] = {lineup->chosen, lineup->live};
    RangeList ranges = {0};
    for (size_t i = 0; i < COUNT_OF(sources) && ranges.count == 0; i++) {
        *whose = sources[i];
        if (sources[i])
            ranges = leaning_in(arena, sources[i], place);
    }
    *whose = ranges.count ? *whose : NULL;
    return ranges;
}
