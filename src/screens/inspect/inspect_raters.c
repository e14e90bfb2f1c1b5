/* Works out which raters the inspector lists and compares, and whose evidence it shows. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/core/metric.h"
#include "assay/core/verdict_fields.h"
#include "assay/scorers/trail.h"
#include "assay/tasks/tasks.h"
#include "screens/trail_pane.h"

#include <stdlib.h>
#include <string.h>

enum { MEGABYTE = 1000000 };

static const char *line_name(Arena *arena, const Verdict *verdict) {
    return string_equal(verdict->task, task_spans.name) || string_equal(verdict->task, task_rank.name) ||
                   verdict_is_metric(verdict)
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
    const bool ranks = verdict_counts(verdict) && verdict_places(arena, verdict).count > 0;
    RaterLine line = ranks ? inspect_ranking_line(arena, verdict) : (RaterLine){0};
    line.name = line_name(arena, verdict);
    if (verdict->part)
        line.summary = string_counted(arena, count, "verdict");
    else if (verdict->standing == STANDING_CONFLICT)
        line.summary = "answers that conflict";
    else if (verdict_counts(verdict) && verdict->has_spans)
        line.verdict = verdict;
    else if (verdict_is_metric(verdict) && verdict_text(verdict, VERDICT_REASON))
        line.summary = arena_printf(arena, "%s — %s", task_describe(arena, verdict),
                                    verdict_text(verdict, VERDICT_REASON));
    else if (!ranks)
        line.summary = task_describe(arena, verdict);
    return line;
}

void inspect_list_stored(Inspector *inspector) {
    Arena *arena = &inspector->arena;
    const VerdictList *verdicts = &inspector->verdicts;
    const char *ref = inspector->comparison->ref;
    RaterLines lines = {0};
    StringList listed = {0};
    for (int others = 0; others < 2; others++)
        for (size_t i = 0; i < verdicts->count; i++) {
            const Verdict *verdict = &verdicts->items[i];
            const char *name = line_name(arena, verdict);
            if (verdict->repeat || string_equal(verdict->rater, ref) == others ||
                strings_contain(&listed, name) ||
                (others && strings_contain(&inspector->comparison->hidden, name)))
                continue;
            LIST_PUSH(arena, &listed, name);
            LIST_PUSH(arena, &lines, line_of(arena, verdicts, verdict));
        }
    /* Stored spans point into the text as it was. */
    inspector->stored = compare_is_edited(inspector) ? (RaterLines){0} : lines;
}

void inspect_choose(Inspector *inspector, const char *name) {
    char *copy = memory_string(name);
    free(inspector->wanted);
    inspector->wanted = copy;
}

static RaterLine remark(const char *summary, Style style) {
    return (RaterLine){.summary = summary, .summary_style = style};
}

static const char *describe_download(Arena *arena, const LiveScorer *entry) {
    const ProgressStatus status = background_status(entry->download);
    return status.total < MEGABYTE
               ? arena_printf(arena, "downloading %s…", entry->missing)
               : arena_printf(arena, "downloading %d%% of %s MB: %s", (int)(100 * status.done / status.total),
                              string_count(arena, status.total / MEGABYTE), entry->missing);
}

/* The scoring is NULL while the scorer has not started. */
static RaterLine live_line(Arena *arena, const LiveScorer *entry, const Scoring *scoring) {
    if (entry->download)
        return remark(describe_download(arena, entry), STYLE_ACCENT);
    if (!scoring)
        return entry->failure
                   ? remark(arena_printf(arena, "failed: %s", entry->failure), STYLE_ERROR)
                   : remark(arena_printf(arena, "r downloads %s, which it needs too", entry->missing),
                            STYLE_WARNING);
    const char *reason = string_or(scoring->reason, "no reason given");
    if (scoring->state == SCORING_READY && verdict_places(arena, &scoring->verdict).count)
        return inspect_ranking_line(arena, &scoring->verdict);
    if (scoring->state == SCORING_READY && !scoring->verdict.has_spans)
        return remark(task_describe(arena, &scoring->verdict), STYLE_PLAIN);
    if (scoring->state == SCORING_READY)
        return (RaterLine){.verdict = &scoring->verdict, .seconds = score_of(scoring->seconds)};
    if (scoring->state == SCORING_FAILED)
        return remark(arena_printf(arena, "failed: %s", reason), STYLE_ERROR);
    if (scoring->state == SCORING_PENDING)
        return (RaterLine){.summary = "scoring…", .summary_style = STYLE_DIM, .is_pending = true};
    return remark(arena_printf(arena, "not scored: %s", reason), STYLE_DIM);
}

static void add_live_lines(Arena *arena, const Inspector *inspector, RaterLines *lines) {
    const LiveScorers *live_scorers = &inspector->comparison->live_scorers;
    for (size_t i = 0; i < live_scorers->count; i++) {
        const LiveScorer *entry = &live_scorers->entries[i];
        if (entry->live && !inspector->asked[i].item)
            continue;
        RaterLine line = live_line(arena, entry, inspector->asked[i].item);
        line.name = entry->name;
        line.is_live = true;
        LIST_PUSH(arena, lines, line);
    }
}

static void apply_threshold(Arena *arena, const ScorerComparison *comparison, RaterLine *line) {
    line->own = line->verdict;
    line->step = CURVE_OWN;
    if (string_equal(line->name, comparison->ref) || (line->own && !curve_has_supports(line->own)))
        return;
    for (size_t i = 0; i < comparison->thresholds.count; i++)
        if (string_equal(comparison->thresholds.items[i].rater, line->name))
            line->step = comparison->thresholds.items[i].step;
    if (!line->own || line->step == CURVE_OWN)
        return;
    Verdict *changed = ARENA_NEW(arena, Verdict, 1);
    *changed = curve_apply(arena, line->own, line->step);
    line->verdict = changed;
}

static void add_exact(const Inspector *inspector, RaterLine *line) {
    LiveScorers *live_scorers = &inspector->comparison->live_scorers;
    const LiveScorer *entry = live_scorers_find(live_scorers, line->name);
    const Scoring *word = entry ? inspector->asked[entry - live_scorers->entries].word : NULL;
    if (word && word->state == SCORING_READY &&
        range_equal(pane_selection(&inspector->panes.output), inspector->resting) &&
        curve_has_supports(&word->verdict))
        line->exact = &word->verdict;
}

/* The user's choice comes first, then a rater that the filter names or that left a trail, then any other than
 * the reference. */
static int claim_of(const Inspector *inspector, const RaterLine *line) {
    if (string_equal(line->name, inspector->wanted))
        return 4;
    if (string_equal(line->name, inspector->comparison->ref))
        return 1;
    return query_mentions(inspector->listed->label, line->name) || trails_exist(line->ranking) ? 3 : 2;
}

/* `lexical` only stands in for `verifier`: until that has answered, and where it declines. */
static bool takes_over(const RaterLine *line, const char *holder) {
    return line->verdict && string_equal(line->name, scorer_verifier.name) &&
           string_equal(holder, scorer_lexical.name);
}

ShownRaters inspect_line_up(Arena *arena, const Inspector *inspector) {
    ShownRaters lineup = {0};
    RaterLines *lines = &lineup.lines;
    for (size_t i = 0; i < inspector->stored.count; i++)
        LIST_PUSH(arena, lines, inspector->stored.items[i]);
    add_live_lines(arena, inspector, lines);
    lineup.chosen_line = lines->count;
    int best_claim = 0;
    for (size_t i = 0; i < lines->count; i++) {
        RaterLine *line = &lines->items[i];
        apply_threshold(arena, inspector->comparison, line);
        add_exact(inspector, line);
        /* A pending line can be chosen, so that the highlights do not change hands when it arrives. */
        if (!line->verdict && !line->ranking && !line->is_pending &&
            !(line->is_live && string_equal(line->name, inspector->wanted)))
            continue;
        if (string_equal(line->name, inspector->comparison->ref))
            lineup.reference = line->verdict;
        if ((!lineup.live || takes_over(line, lineup.live->rater)) &&
            live_scorers_find(&inspector->comparison->live_scorers, line->name))
            lineup.live = line->verdict;
        const int claim = claim_of(inspector, line);
        if (claim > best_claim ||
            (claim == best_claim && takes_over(line, lines->items[lineup.chosen_line].name))) {
            best_claim = claim;
            lineup.chosen_line = i;
            lineup.chosen = line->verdict;
            lineup.exact = line->exact;
        }
    }
    return lineup;
}

const RaterLine *lineup_chosen(const ShownRaters *lineup) {
    return lineup->chosen_line < lineup->lines.count ? &lineup->lines.items[lineup->chosen_line] : NULL;
}

EvidenceList inspect_evidence(Arena *arena, const ShownRaters *lineup, Range range, const Verdict **whose) {
    const Verdict *const sources[] = {lineup->exact, lineup->chosen, lineup->live};
    EvidenceList evidence = {0};
    for (size_t i = 0; i < COUNT_OF(sources) && evidence.count == 0; i++) {
        *whose = sources[i];
        if (sources[i])
            evidence = verdict_evidence(arena, sources[i], range, EVIDENCE_MARKS);
    }
    *whose = evidence.count ? *whose : NULL;
    return evidence;
}

static bool leans_on(Arena *arena, const Verdict *verdict, Word word, Range place) {
    const Verdict alone = {.words = {.items = &word, .count = 1}};
    const EvidenceList best = verdict_evidence(arena, &alone, word.range, EVIDENCE_MARKS);
    for (size_t i = 0; i < best.count; i++)
        if (range_overlaps(best.items[i].range, place) &&
            !evidence_is_weak(verdict, word.range, best.items[i]))
            return true;
    return false;
}

static RangeList leaning_in(Arena *arena, const Verdict *verdict, Range place) {
    RangeList ranges = {0};
    for (size_t i = 0; i < verdict->words.count; i++)
        if (leans_on(arena, verdict, verdict->words.items[i], place))
            LIST_PUSH(arena, &ranges, verdict->words.items[i].range);
    for (size_t i = 0; i < verdict->spans.count; i++) {
        const Span *span = &verdict->spans.items[i];
        if (leans_on(arena, verdict, (Word){.range = span->range, .evidence = span->evidence}, place))
            LIST_PUSH(arena, &ranges, span->range);
    }
    ranges_merge(&ranges);
    return ranges;
}

RangeList inspect_leaning(Arena *arena, const ShownRaters *lineup, Range place, const Verdict **whose) {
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
