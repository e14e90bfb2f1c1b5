/* Joins the words that have too little support into spans. */
#include "masked.h"

static Score greater_doubt(Score doubt, const Word *word) {
    return score_rounded(MAX(doubt.value, CLAMP(1 - word->support.value, 0, 1)));
}

/* The fast mode leaves out stop words. They go with the flagged words on both sides of them, or on one side
 * where the other is an end of the claim. */
static bool is_left_out(const Pair *pair, size_t word) {
    return !pair->masked->is_exact && !pair->item->focus.count && !pair->words.items[word].is_content;
}

static Range reach_ends(const Pair *pair, size_t first, size_t last) {
    const OutputWord *words = pair->words.items;
    const Assertion *claim = words[first].claim;
    size_t start = first, end = last + 1;
    while (start > 0 && words[start - 1].claim == claim && is_left_out(pair, start - 1))
        start--;
    while (end < pair->words.count && words[end].claim == claim && is_left_out(pair, end))
        end++;
    const bool opens = start == 0 || words[start - 1].claim != claim,
               closes = end == pair->words.count || words[end].claim != claim;
    return (Range){words[opens ? start : first].range.start_char,
                   words[closes ? end - 1 : last].range.end_char};
}

Verdict masked_verdict(const Pair *pair, const WordList *words, double threshold) {
    Verdict verdict = {.has_spans = true, .score = score_of(0), .words = *words};
    size_t first = SIZE_MAX; /* the last span's first word, while that span may grow */
    for (size_t i = 0, next = 0; i < pair->words.count && next < words->count; i++) {
        const OutputWord *own = &pair->words.items[i];
        if (first != SIZE_MAX && own->claim != pair->words.items[first].claim)
            first = SIZE_MAX;
        if (!range_equal(own->range, words->items[next].range)) {
            first = is_left_out(pair, i) ? first : SIZE_MAX;
            continue;
        }
        const Word *word = &words->items[next++];
        if (!own->claim)
            continue;
        verdict.score = greater_doubt(verdict.score, word);
        if (word->support.value >= threshold) {
            first = SIZE_MAX;
            continue;
        }
        if (first == SIZE_MAX) {
            first = i;
            LIST_PUSH(pair->arena, &verdict.spans, (Span){0});
        }
        Span *span = &verdict.spans.items[verdict.spans.count - 1];
        span->range = reach_ends(pair, first, i);
        span->score = greater_doubt(span->score, word);
    }
    return verdict;
}
