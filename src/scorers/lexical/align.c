/* Finds the source sentences that fit each sentence of the output, and the places that bear on each word. */
#include "analysis.h"

#include <math.h>

enum {
    NEIGHBOURS = 3, /* on each side */
    /* These limits keep the work for one word constant, however long the texts are. */
    RANKING_PLACES = 200,
    MATCHING_PLACES = 24
};

#define STOP_WEIGHT 0.1 /* of a stop word, where a content word has 1 */

typedef struct {
    double *shares;       /* [source sentence]: how much of the output sentence at hand it holds, 0 to 1 */
    LIST(size_t) sharing; /* the source sentences whose share is above 0 */
    uint32_t **sentences; /* [term]: those of its first places, or NULL until they are needed */
} Ranking;

static void offer(Shortlist *best, size_t index, double value) {
    if (best->count == SHORTLIST && value <= best->value[SHORTLIST - 1])
        return;
    for (size_t i = 0; i < best->count; i++)
        if (best->index[i] == index)
            return;
    size_t at = MIN(best->count, SHORTLIST - 1);
    best->count = at + 1;
    for (; at > 0 && value > best->value[at - 1]; at--) {
        best->index[at] = best->index[at - 1];
        best->value[at] = best->value[at - 1];
    }
    best->index[at] = index;
    best->value[at] = value;
}

/* Side by side, since the tokens of a long source do not fit in the processor's cache. */
static const uint32_t *sentences_of(Arena *arena, Ranking *ranking, const LexicalTerm *term) {
    uint32_t **sentences = &ranking->sentences[term->number];
    if (!*sentences) {
        const size_t count = MIN(term->places.count, RANKING_PLACES);
        *sentences = ARENA_NEW(arena, uint32_t, count);
        for (size_t i = 0; i < count; i++)
            (*sentences)[i] = (uint32_t)term->places.items[i]->sentence;
    }
    return *sentences;
}

static Shortlist rank_sentences(Analysis *analysis, Ranking *ranking, TokenSpan words) {
    for (; ranking->sharing.count; ranking->sharing.count--)
        ranking->shares[ranking->sharing.items[ranking->sharing.count - 1]] = 0;
    double total = 0;
    for (size_t i = words.first; i < words.end; i++) {
        LexicalTerm *term = analysis->links[i].term;
        const bool is_repeat = term->used != 0;
        term->used |= UINT64_C(1) << (i - words.first);
        if (is_repeat)
            continue;
        const double rarity = (analysis->output.tokens.items[i].is_content ? 1 : STOP_WEIGHT) /
                              sqrt((double)MAX(term->places.count, 1));
        total += rarity;
        const uint32_t *sentences = sentences_of(analysis->arena, ranking, term);
        for (size_t k = 0, last = SIZE_MAX; k < MIN(term->places.count, RANKING_PLACES); k++) {
            const size_t found = sentences[k];
            if (ranking->shares[found] == 0)
                LIST_PUSH(analysis->arena, &ranking->sharing, found);
            ranking->shares[found] += found == last ? 0 : rarity;
            last = found;
        }
    }
    Shortlist best = {0};
    for (size_t i = 0; i < ranking->sharing.count; i++) {
        const size_t found = ranking->sharing.items[i];
        ranking->shares[found] /= total;
        offer(&best, found, ranking->shares[found]);
    }
    /* Every word gets evidence, even in a sentence that shares nothing with the source. */
    offer(&best, 0, 0);
    return best;
}

/* The bits from `first` up to, and without, `end`. Either may lie outside a sentence. */
static uint64_t bits_between(int first, int end) {
    first = MAX(first, 0);
    end = MIN(end, SENTENCE_WORDS);
    return end > first ? ((UINT64_C(1) << (end - first)) - 1) << first : 0;
}

double align_likeness(const Analysis *analysis, size_t word, const LexicalToken *place) {
    const LexicalToken *ours = &analysis->output.tokens.items[word];
    const TokenSpan sentence = analysis->source.sentences.items[place->sentence];
    const LexicalToken *start = analysis->source.tokens.items + sentence.first,
                       *end = analysis->source.tokens.items + sentence.end;
    const LexicalToken *first = place->quantity ? place->quantity->first : place,
                       *last = place->quantity ? place->quantity->last : place;
    const int at = (int)(word - analysis->output.sentences.items[ours->sentence].first);
    const int after = at + (ours->quantity ? (int)(ours->quantity->last - ours) : 0);
    const uint64_t left = bits_between(at - NEIGHBOURS - 1, at),
                   right = bits_between(after + 1, after + NEIGHBOURS + 2);
    double sum = ours->quantity && place->quantity && ours->quantity->unit &&
                         ours->quantity->unit == place->quantity->unit
                     ? 0.8
                     : 0;
    for (int step = -NEIGHBOURS; step <= NEIGHBOURS; step += step == -1 ? 2 : 1) {
        if (step < 0 ? first - start < -step : end - last <= step)
            continue;
        const LexicalToken *theirs = step < 0 ? first + step : last + step;
        const uint64_t used = theirs->term->used;
        if (!(used & (left | right)))
            continue;
        const int twin = (step < 0 ? at : after) + step;
        const double closeness = used & bits_between(twin, twin + 1) ? 1
                                 : used & (step < 0 ? left : right)  ? 0.6
                                                                     : 0.3;
        sum += closeness * (step * step == 1 ? 1 : 0.6) * (theirs->is_content ? 1 : 0.4);
    }
    return MIN(sum / 2, 1);
}

static void offer_matches(Analysis *analysis, const Ranking *ranking, size_t word,
                          const LexicalToken *place) {
    TokenMatch *link = &analysis->links[word];
    const double likeness = align_likeness(analysis, word, place), fit = ranking->shares[place->sentence];
    link->likeness = MAX(link->likeness, likeness);
    link->fit = MAX(link->fit, fit);
    offer(&link->places, (size_t)(place - analysis->source.tokens.items),
          (link->match == MATCH_STEM ? 0.3 : 0.2) + 0.25 * likeness + 0.45 * fit);
}

/* A token that does not match may stand where a match would. */
static void offer_stand_in(Analysis *analysis, const Ranking *ranking, size_t word,
                           const LexicalToken *place) {
    const LexicalToken *ours = &analysis->output.tokens.items[word];
    Shortlist *places = &analysis->links[word].places;
    const bool is_alike = !ours->quantity == !place->quantity && ours->is_content == place->is_content;
    const double weight =
        (is_alike ? 1 : 0.4) * (place->term->used ? 0.5 : 1) * (ours->is_name == place->is_name ? 1 : 0.8);
    const double base = 0.02 + 0.25 * ranking->shares[place->sentence];
    if (places->count < SHORTLIST || weight * (base + 0.2) > places->value[SHORTLIST - 1])
        offer(places, (size_t)(place - analysis->source.tokens.items),
              weight * (base + 0.2 * align_likeness(analysis, word, place)));
}

/* Asks for the next word's places and their neighbours while this word is at hand. */
static void prefetch_places(const Text *source, const LexicalTerm *term) {
    for (size_t i = 0; i < MIN(term->places.count, MATCHING_PLACES); i++) {
        const size_t at = (size_t)(term->places.items[i] - source->tokens.items);
        for (size_t k = MAX(at, NEIGHBOURS) - NEIGHBOURS; k < MIN(at + NEIGHBOURS + 1, source->tokens.count);
             k++)
            __builtin_prefetch(&source->tokens.items[k].term);
    }
}

static void find_places(Analysis *analysis, const Ranking *ranking, size_t word, const Shortlist *sentences) {
    TokenMatch *link = &analysis->links[word];
    const LexicalToken *source = analysis->source.tokens.items;
    for (size_t i = 0; i < MIN(link->term->places.count, MATCHING_PLACES); i++)
        offer_matches(analysis, ranking, word, link->term->places.items[i]);
    link->rank = SHORTLIST;
    for (size_t i = 0; i < sentences->count; i++) {
        const TokenSpan sentence = analysis->source.sentences.items[sentences->index[i]];
        for (const LexicalToken *place = source + sentence.first; place < source + sentence.end; place++)
            if (place->term == link->term) {
                link->rank = MIN(link->rank, (int)i);
                if (link->term->places.count > MATCHING_PLACES)
                    offer_matches(analysis, ranking, word, place);
            } else if (link->term->places.count < SHORTLIST) {
                offer_stand_in(analysis, ranking, word, place);
            }
    }
    /* Scores are summed over the words of a span, where a stop word should count for little. */
    for (size_t i = 0; i < link->places.count && !analysis->output.tokens.items[word].is_content; i++)
        link->places.value[i] *= 2 * STOP_WEIGHT;
}

void align_output(Analysis *analysis) {
    Ranking ranking = {.shares = ARENA_NEW(analysis->arena, double, analysis->source.sentences.count),
                       .sentences = ARENA_NEW(analysis->arena, uint32_t *, analysis->term_list.count)};
    analysis->fits = ARENA_NEW(analysis->arena, SentenceMatch, analysis->output.sentences.count);
    for (size_t i = 0; i < analysis->output.sentences.count; i++) {
        const TokenSpan sentence = analysis->output.sentences.items[i];
        analysis->fits[i].sources = rank_sentences(analysis, &ranking, sentence);
        for (size_t word = sentence.first; word < sentence.end; word++) {
            if (word + 1 < analysis->output.tokens.count)
                prefetch_places(&analysis->source, analysis->links[word + 1].term);
            find_places(analysis, &ranking, word, &analysis->fits[i].sources);
            faults_check(analysis, word);
        }
        bindings_check(analysis, sentence);
        tables_check(analysis, sentence);
        records_check(analysis, sentence);
        hours_check(analysis, sentence);
        sums_check(analysis, sentence);
        replies_check(analysis, sentence);
        for (size_t word = sentence.first; word < sentence.end; word++)
            analysis->links[word].term->used = 0;
    }
}
