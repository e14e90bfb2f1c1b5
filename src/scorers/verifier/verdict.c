/* Turns the words' probabilities into a verdict: typed spans with reasons, each word's support, the score. */
#include "assay/base/strings.h"
#include "assay/learn/calibrate.h"
#include "assay/learn/logistic.h"
#include "evidence.h"
#include "judging.h"

enum { LONGEST_GAP = 3 /* words */, LONGEST_QUOTE_CHAR = 160 };

#define BRIDGE_STAKE 0.5 /* that a word between two flagged ones needs */

/* A word is flagged if this is above 1. */
static double stake_of(const VerifierCalibration *calibration, WordRisk risk) {
    return risk.baseless / calibration->baseless_threshold + risk.conflict / calibration->conflict_threshold;
}

bool verifier_next_run(const VerifierCalibration *calibration, const ClaimWords *words, const WordRisk *risks,
                       WordRun *run) {
    size_t first = run->end;
    while (first < words->count && stake_of(calibration, risks[first]) <= 1)
        first++;
    if (first == words->count)
        return false;
    *run = (WordRun){first, first + 1};
    for (size_t i = run->end;
         i < words->count && i <= run->end + LONGEST_GAP && words->words[i].pass == words->words[first].pass;
         i++) {
        const double stake = stake_of(calibration, risks[i]);
        if (stake > 1)
            run->end = i + 1;
        else if (stake < BRIDGE_STAKE && words->signs[i * SIGN_COUNT + SIGN_STOP_WORD] == 0)
            break;
    }
    return true;
}

static const char *quote(Arena *arena, const char *text, Range range) {
    const bool is_cut = range.end_char - range.start_char > LONGEST_QUOTE_CHAR;
    range.end_char = MIN(range.end_char, range.start_char + LONGEST_QUOTE_CHAR);
    return arena_printf(arena, "\"%s%s\"", text_slice(arena, text, range), is_cut ? "…" : "");
}

/* `lexical` names the two values or the missing words, which says more than the model can. */
static void explain(const VerifierReading *reading, const VerifierPass *pass, const WordList *words,
                    Span *span) {
    Arena *arena = reading->arena;
    const Span *known = verdict_span_at(&reading->lexical, span->range);
    const bool is_conflict = string_equal(span->label, LABEL_CONFLICT);
    if (is_conflict && known && string_equal(known->label, LABEL_CONFLICT)) {
        span->reason = known->reason;
        span->evidence = known->evidence;
        return;
    }
    const char *own = quote(arena, reading->item->output, span->range);
    span->reason = arena_printf(arena, "nothing in the source supports %s", own);
    const WordList inside = verifier_words_in(words, span->range);
    const Counterpart found = verifier_counterpart(
        reading, &inside, is_conflict ? text_slice(arena, reading->item->output, span->range) : NULL);
    if (found.premise.start_char == found.premise.end_char)
        return;
    /* A bare "Yes." stands for no words of the source, but for all that a sentence of it says. */
    const Range place =
        is_conflict && pass->assertion->kind != ASSERTION_REPLY ? found.phrase : found.premise;
    LIST_PUSH(arena, &span->evidence, (Evidence){.range = place});
    const bool is_short = found.premise.end_char - found.premise.start_char <= LONGEST_QUOTE_CHAR;
    if (is_conflict)
        span->reason = arena_printf(arena, "%s, but the source says %s", own,
                                    quote(arena, reading->item->source, is_short ? found.premise : place));
}

static bool is_mostly_conflict(const WordRisk *risks, WordRun run) {
    double lead = 0;
    for (size_t i = run.first; i < run.end; i++)
        lead += risks[i].conflict - risks[i].baseless;
    return lead > 0;
}

/* The run's words from `first` on that are in one clause with that one. */
static WordRun clause_of(const Assertion *assertion, const ClaimWords *words, size_t first, size_t end) {
    int32_t next_char = INT32_MAX;
    for (size_t i = assertion->clauses.count; i-- > 0;)
        if (assertion->clauses.items[i].range.start_char > words->words[first].range.start_char)
            next_char = assertion->clauses.items[i].range.start_char;
    WordRun clause = {first, first + 1};
    while (clause.end < end && words->words[clause.end].range.start_char < next_char)
        clause.end++;
    return clause;
}

/* A run that reaches over clauses is cut where their type changes, so that an invented clause does not
 * swallow the conflict beside it. */
static WordRun first_of_one_type(const VerifierReading *reading, const VerifierCalibration *calibration,
                                 const ClaimWords *words, const WordRisk *risks, WordRun run) {
    const Assertion *assertion = reading->passes.items[words->words[run.first].pass].assertion;
    WordRun part = clause_of(assertion, words, run.first, run.end);
    while (part.end < run.end) {
        const WordRun next = clause_of(assertion, words, part.end, run.end);
        if (is_mostly_conflict(risks, next) != is_mostly_conflict(risks, part))
            break;
        part.end = next.end;
    }
    while (part.end > part.first + 1 && stake_of(calibration, risks[part.end - 1]) <= 1)
        part.end--;
    return part;
}

static Span make_span(const VerifierReading *reading, const ClaimWords *words, const WordRisk *risks,
                      const WordList *judged, WordRun run) {
    double peak = 0;
    for (size_t i = run.first; i < run.end; i++)
        peak = MAX(peak, risks[i].baseless + risks[i].conflict);
    Span span = {
        .range = {words->words[run.first].range.start_char, words->words[run.end - 1].range.end_char},
        .label = is_mostly_conflict(risks, run) ? LABEL_CONFLICT : LABEL_BASELESS,
        .score = score_rounded(peak)};
    explain(reading, &reading->passes.items[words->words[run.first].pass], judged, &span);
    return span;
}

Verdict verifier_verdict(const VerifierReading *reading, const VerifierCalibration *calibration) {
    Arena *arena = reading->arena;
    const ClaimWords words = verifier_read_signs(arena, reading);
    const WordRisk *risks = verifier_risks(arena, calibration, &words);
    float whole[WHOLE_COUNT];
    verifier_output_signs(&words, risks, whole);
    const double score = words.count ? sigmoid(logistic_margin(calibration->output, whole, WHOLE_COUNT)) : 0;
    Verdict verdict = {.has_spans = true, .score = score_rounded(score)};
    const size_t count = reading->lexical.words.count;
    verdict.words = (WordList){ARENA_NEW(arena, Word, count), count, count};
    for (size_t i = 0; i < count; i++) {
        Word word = reading->lexical.words.items[i];
        word.support = score_of(1);
        verdict.words.items[i] = word;
    }
    for (size_t i = 0; i < words.count; i++)
        verdict.words.items[words.words[i].word].support =
            score_rounded(1 - risks[i].baseless - risks[i].conflict);
    verifier_find_evidence(reading, &verdict.words);
    for (WordRun run = {0}; verifier_next_run(calibration, &words, risks, &run);) {
        run = first_of_one_type(reading, calibration, &words, risks, run);
        LIST_PUSH(arena, &verdict.spans, make_span(reading, &words, risks, &verdict.words, run));
    }
    return verdict;
}
