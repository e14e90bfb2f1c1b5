/* Finds the phrase of the source that a range of the output stands for, from the evidence of its words. */
#include "assay/scorers/lexical/lexicon.h"
#include "assay/text/normalize.h"
#include "evidence.h"

#include <stdlib.h>
#include <string.h>

/* In words. A place beyond the reach of the best one belongs to another phrase. */
enum { PHRASE_REACH = 5, NEGATOR_REACH = 3 };

#define REPEAT_WEIGHT 0.25 /* for a conflict, of a premise that has its very words, and so seems to agree */

static double weight_of(const VerifierReading *reading, const char *conflict, size_t premise) {
    return conflict && premise < reading->premises.count &&
                   strstr(reading->premises.items[premise].text, conflict)
               ? REPEAT_WEIGHT
               : 1;
}

static size_t find_likeliest_premise(const VerifierReading *reading, const WordList *words,
                                     const char *conflict) {
    const size_t count = reading->premises.count;
    double *sums = memory_new(count + 1, sizeof *sums), most = 0;
    size_t best = count;
    for (size_t i = 0; i < words->count; i++)
        for (size_t k = 0; k < words->items[i].evidence.count; k++) {
            const Evidence place = words->items[i].evidence.items[k];
            const size_t premise = verifier_premise_of(reading, place.range);
            sums[premise] += place.score.value * weight_of(reading, conflict, premise);
            if (premise < count && sums[premise] > most) {
                most = sums[premise];
                best = premise;
            }
        }
    free(sums);
    return best;
}

/* Each word's best place in the premise, if it has one there. */
static EvidenceList places_in(Arena *arena, const WordList *words, Range premise) {
    EvidenceList places = {0};
    for (size_t i = 0; i < words->count; i++)
        for (size_t k = 0; k < words->items[i].evidence.count; k++)
            if (range_overlaps(words->items[i].evidence.items[k].range, premise)) {
                LIST_PUSH(arena, &places, words->items[i].evidence.items[k]);
                break;
            }
    return places;
}

static bool is_negator(const VerifierReading *reading, Segment word) {
    const char *form = text_fold(reading->arena, reading->item->source + word.start_byte,
                                 (size_t)(word.end_byte - word.start_byte));
    return lexicon_covers(reading->item->lang) &&
           lexicon_look_up(lexicon_get(), reading->arena, form).classes >> CLASS_NEGATOR & 1U;
}

static Range join_places(const VerifierReading *reading, const EvidenceList *places, Range premise) {
    const SegmentList *words = &reading->source_words;
    Evidence best = places->items[0];
    for (size_t i = 0; i < places->count; i++)
        best = places->items[i].score.value > best.score.value ? places->items[i] : best;
    const size_t middle = segments_find(words, best.range.start_char);
    Range phrase = best.range;
    for (size_t i = 0; i < places->count; i++) {
        const Range place = places->items[i].range;
        const size_t at = segments_find(words, place.start_char);
        if (MAX(at, middle) - MIN(at, middle) <= PHRASE_REACH)
            phrase = (Range){MIN(phrase.start_char, place.start_char), MAX(phrase.end_char, place.end_char)};
    }
    /* Without its negation, the phrase would seem to agree. */
    const size_t first = segments_find(words, phrase.start_char);
    for (size_t at = first - MIN(first, (size_t)NEGATOR_REACH); at < first; at++)
        if (range_overlaps(words->items[at].range, premise) && is_negator(reading, words->items[at]))
            phrase.start_char = MIN(phrase.start_char, words->items[at].range.start_char);
    return phrase;
}

WordList verifier_words_in(const WordList *words, Range range) {
    const size_t first = verifier_find_word(words, range.start_char);
    size_t end = first;
    while (end < words->count && words->items[end].range.start_char < range.end_char)
        end++;
    return end > first ? (WordList){words->items + first, end - first, 0} : (WordList){0};
}

Counterpart verifier_counterpart(const VerifierReading *reading, const WordList *words,
                                 const char *conflict) {
    const size_t best = find_likeliest_premise(reading, words, conflict);
    if (best == reading->premises.count)
        return (Counterpart){0};
    const Range premise = reading->premises.items[best].range;
    const EvidenceList places = places_in(reading->arena, words, premise);
    return (Counterpart){premise, places.count ? join_places(reading, &places, premise) : premise};
}
