/* Where in the input a mask's evidence is. The cosines of a mask that has no support say little about that,
 * so they are weighed with how well each sentence fits the words around the mask. */
#include "masked.h"

enum { RANKED = 12, NEAR_WORDS = 4 /* to each side */ };

/* Of a logit's terms. The cosine's is that of the location loss. */
#define COSINE_WEIGHT (1 / LOCATION_TEMPERATURE)
#define CLAIM_WEIGHT 8.0
#define NEAR_WEIGHT 8.0

static Range near_words(const Pair *pair, size_t word) {
    const OutputWord *words = pair->words.items;
    size_t first = word, last = word;
    while (word - first < NEAR_WORDS && first > 0 && words[first - 1].claim == words[word].claim)
        first--;
    while (last - word < NEAR_WORDS && last + 1 < pair->words.count &&
           words[last + 1].claim == words[word].claim)
        last++;
    return (Range){words[first].range.start_char, words[last].range.end_char};
}

static double share_at(const Pair *pair, const PremiseChoices *ranked, Range place) {
    for (size_t i = 0; i < ranked->count; i++)
        if (range_overlaps(pair->premises.items[ranked->items[i].premise].range, place))
            return ranked->items[i].share;
    return 0;
}

/* Windows overlap, and a word has several subwords, so a place may be offered twice. */
static void offer(Places *places, Range range, double odds) {
    places->total += odds;
    size_t at = 0;
    while (at < places->count && !range_equal(places->ranges[at], range))
        at++;
    at = MIN(at, (size_t)MOST_PLACES - 1);
    if (at < places->count && odds <= places->odds[at])
        return;
    places->count += at == places->count;
    for (; at > 0 && places->odds[at - 1] < odds; at--) {
        places->odds[at] = places->odds[at - 1];
        places->ranges[at] = places->ranges[at - 1];
    }
    places->odds[at] = odds;
    places->ranges[at] = range;
}

void places_add(Places *places, const Pair *pair, size_t word, const TokenList *input, const float *cosines) {
    const char *near_text = text_slice(pair->arena, pair->item->output, near_words(pair, word));
    const Assertion *own = pair->words.items[word].claim;
    const PremiseChoices claim = premises_rank(pair->index, own ? own->clean.text : near_text, RANKED),
                         near = premises_rank(pair->index, near_text, RANKED);
    for (size_t i = 0; i < input->count; i++) {
        const Segment *place = pair_input_word(pair, &input->items[i]);
        if (place)
            offer(places, place->range,
                  exp(COSINE_WEIGHT * cosines[i] + CLAIM_WEIGHT * share_at(pair, &claim, place->range) +
                      NEAR_WEIGHT * share_at(pair, &near, place->range)));
    }
}

EvidenceList places_evidence(Arena *arena, const Places *places) {
    EvidenceList evidence = {0};
    for (size_t i = 0; i < places->count; i++)
        LIST_PUSH(arena, &evidence,
                  (Evidence){places->ranges[i], score_rounded(places->odds[i] / places->total)});
    return evidence;
}
