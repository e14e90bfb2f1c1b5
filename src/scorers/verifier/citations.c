/* Marks the markers that cite the wrong passage for a supported claim. A false mark is worse than a missed
 * one, so the claim's wording and its words' evidence must both point clearly to one other passage, and the
 * model must then find no support in the cited ones alone. */
#include "assay/base/strings.h"
#include "assay/text/slicer.h"
#include "evidence.h"

#include <string.h>

enum { FEWEST_WORDS = 3, MOST_PASSAGES = 256, MOST_CITED_PREMISES = 8 };

/* Of the claim's wording, as premises_rank has it. */
#define LEAST_LEAD 0.2        /* of the right passage over every cited one */
#define MOST_CITED_RATIO 0.25 /* of a cited passage's share to the right one's */
/* Of the evidence of its words. */
#define LEAST_RIGHT_EVIDENCE 0.7
#define MOST_CITED_EVIDENCE 0.2
#define MOST_CITED_SUPPORT 0.5 /* the probability that the cited passages support it */

/* Markers that stand side by side, and what they vouch for: the text back to the last ones. */
typedef struct {
    const Assertion *assertion;
    const CitationMarker *markers;
    size_t count;
    Range claim;
} Citation;

/* Markers may use other numbers than the passages' places: from 0, or those that the source gives itself. */
static bool numbers_are_places(const VerifierReading *reading) {
    const Item *item = reading->item;
    for (size_t i = 0; i < reading->assertions.count; i++)
        for (size_t k = 0; k < reading->assertions.items[i].markers.count; k++) {
            const CitationMarker *marker = &reading->assertions.items[i].markers.items[k];
            for (size_t j = 0; j < marker->passages.count; j++)
                if (marker->passages.items[j] < 1 || (size_t)marker->passages.items[j] > item->passages.count)
                    return false;
            const char *own =
                marker->passages.count == 1
                    ? strstr(item->source, text_slice(reading->arena, item->output, marker->range))
                    : NULL;
            const int32_t own_char = own ? text_char_of_byte(item->source, (size_t)(own - item->source)) : 0;
            if (own && !range_overlaps(item->passages.items[marker->passages.items[0] - 1].range,
                                       (Range){own_char, own_char + 1}))
                return false;
        }
    return true;
}

static PremiseIndex *index_passages(const VerifierReading *reading) {
    const Item *item = reading->item;
    Slicer source = {.text = item->source};
    PremiseList passages = {0};
    for (size_t i = 0; i < item->passages.count; i++) {
        const SourcePassage passage = item->passages.items[i];
        const char *text = arena_printf(reading->arena, "%s %s", string_or(passage.title, ""),
                                        slicer_cut(&source, reading->arena, passage.range));
        LIST_PUSH(reading->arena, &passages, (Premise){.range = passage.range, .text = text});
    }
    return premises_index(reading->arena, &passages, item->lang);
}

static bool cites(const Citation *citation, size_t passage) {
    for (size_t i = 0; i < citation->count; i++)
        for (size_t k = 0; k < citation->markers[i].passages.count; k++)
            if ((size_t)citation->markers[i].passages.items[k] == passage + 1)
                return true;
    return false;
}

static bool names_only_passages(const Citation *citation) {
    for (size_t i = 0; i < citation->count; i++)
        if (citation->markers[i].passages.count == 0)
            return false;
    return true;
}

/* The share of the words' best evidence that lies in the passage. */
static double evidence_share(const WordList *words, Range passage) {
    double inside = 0, all = 0;
    for (size_t i = 0; i < words->count; i++) {
        const EvidenceList *places = &words->items[i].evidence;
        const double score = places->count ? places->items[0].score.value : 0;
        inside += places->count && range_overlaps(places->items[0].range, passage) ? score : 0;
        all += score;
    }
    return all > 0 ? inside / all : 0;
}

/* The passage that should have been cited, if none of the cited ones will do; else their count. */
static size_t find_right_passage(const VerifierReading *reading, PremiseIndex *index,
                                 const Citation *citation, const WordList *words) {
    const PassageList *passages = &reading->item->passages;
    const PremiseChoices ranked = premises_rank(
        index, text_slice(reading->arena, reading->item->output, citation->claim), passages->count);
    PremiseChoice right = ranked.items[0];
    for (size_t i = 0; i < ranked.count; i++)
        right = ranked.items[i].share > right.share ? ranked.items[i] : right;
    double cited_evidence = 0;
    for (const PremiseChoice *other = ranked.items; other < ranked.items + ranked.count; other++) {
        if (!cites(citation, other->premise))
            continue;
        if (right.share - other->share < LEAST_LEAD || other->share > MOST_CITED_RATIO * right.share)
            return passages->count;
        cited_evidence += evidence_share(words, passages->items[other->premise].range);
    }
    return cited_evidence <= MOST_CITED_EVIDENCE &&
                   evidence_share(words, passages->items[right.premise].range) >= LEAST_RIGHT_EVIDENCE
               ? right.premise
               : passages->count;
}

static bool is_cited(const VerifierReading *reading, const Citation *citation, Range premise) {
    const PassageList *passages = &reading->item->passages;
    for (size_t i = 0; i < citation->count; i++)
        for (size_t k = 0; k < citation->markers[i].passages.count; k++)
            if (range_overlaps(passages->items[citation->markers[i].passages.items[k] - 1].range, premise))
                return true;
    return false;
}

/* The probability that the cited passages support the claim. It costs a pass, so only suspects get one. */
static bool ask_model(const VerifierModel *model, const VerifierReading *reading, const Citation *citation,
                      float *support, Error *error) {
    VerifierReading apart = *reading;
    apart.passes.items = NULL;
    apart.passes.count = apart.passes.capacity = 0;
    PremiseList cited = {0};
    size_t *numbers = ARENA_NEW(reading->arena, size_t, reading->premises.count);
    for (size_t i = 0; i < reading->premises.count; i++)
        if (is_cited(reading, citation, reading->premises.items[i].range)) {
            numbers[cited.count] = i;
            LIST_PUSH(reading->arena, &cited, reading->premises.items[i]);
        }
    const PremiseChoices choices = premises_rank(premises_index(reading->arena, &cited, reading->item->lang),
                                                 citation->assertion->clean.text, MOST_CITED_PREMISES);
    for (size_t i = 0; i < choices.count; i++)
        choices.items[i].premise = numbers[choices.items[i].premise];
    if (!verifier_add_passes(model, &apart, citation->assertion, choices, error))
        return false;
    *support = 0;
    for (VerifierPass *pass = apart.passes.items; pass < apart.passes.items + apart.passes.count; pass++) {
        if (!verifier_run_pass(model, reading->arena, pass, error))
            return false;
        encoder_soften(pass->sentence.of, FINDING_COUNT);
        *support = MAX(*support, pass->sentence.of[FINDING_SUPPORTED]);
    }
    return true;
}

static bool check(const VerifierModel *model, const VerifierReading *reading, PremiseIndex *index,
                  const Citation *citation, Verdict *verdict, Error *error) {
    const PassageList *passages = &reading->item->passages;
    const WordList words = verifier_words_in(&verdict->words, citation->claim);
    const size_t right = words.count >= FEWEST_WORDS && names_only_passages(citation)
                             ? find_right_passage(reading, index, citation, &words)
                             : passages->count;
    float support = 1;
    if (right < passages->count && !ask_model(model, reading, citation, &support, error))
        return false;
    if (support > MOST_CITED_SUPPORT)
        return true;
    const Range passage = passages->items[right].range,
                premise = verifier_counterpart(reading, &words, NULL).premise;
    Span span = {.range = {citation->markers[0].range.start_char,
                           citation->markers[citation->count - 1].range.end_char},
                 .label = LABEL_CITATION,
                 .reason = arena_printf(reading->arena, "passage %zu says this, but is not cited", right + 1),
                 .score = score_rounded(1 - support)};
    LIST_PUSH(reading->arena, &span.evidence,
              (Evidence){.range = range_overlaps(premise, passage) ? premise : passage});
    LIST_PUSH(reading->arena, &verdict->spans, span);
    return true;
}

/* The markers from `first` that no claim parts. */
static Citation read_citation(const Assertion *assertion, const WordList *words, size_t first) {
    const CitationMarker *markers = assertion->markers.items;
    size_t end = first + 1;
    while (end < assertion->markers.count &&
           verifier_words_in(words, (Range){markers[end - 1].range.end_char, markers[end].range.start_char})
                   .count < FEWEST_WORDS)
        end++;
    const int32_t start_char = first ? markers[first - 1].range.end_char : assertion->range.start_char;
    Range claim = {start_char, MAX(start_char, markers[first].range.start_char)};
    /* Its only ones may come early, as in "According to [2], ...". */
    if (first == 0 && end == assertion->markers.count)
        claim = assertion->range;
    return (Citation){assertion, markers + first, end - first, claim};
}

static int compare_starts(const void *a, const void *b) {
    const int32_t first = ((const Span *)a)->range.start_char, second = ((const Span *)b)->range.start_char;
    return (first > second) - (first < second);
}

bool verifier_check_citations(const VerifierModel *model, const VerifierReading *reading, Verdict *verdict,
                              Error *error) {
    const size_t passage_count = reading->item->passages.count;
    if (passage_count < 2 || passage_count > MOST_PASSAGES || !numbers_are_places(reading))
        return true;
    PremiseIndex *index = NULL;
    for (size_t i = 0; i < reading->assertions.count; i++) {
        const Assertion *assertion = &reading->assertions.items[i];
        if (verdict_span_at(verdict, assertion->range))
            continue;
        for (size_t first = 0; first < assertion->markers.count;) {
            const Citation citation = read_citation(assertion, &verdict->words, first);
            index = index ? index : index_passages(reading);
            if (!check(model, reading, index, &citation, verdict, error))
                return false;
            first += citation.count;
        }
    }
    LIST_SORT(&verdict->spans, compare_starts);
    return true;
}
