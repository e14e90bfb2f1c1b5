/* Aligns each word of a claim with the source by meaning: its evidence. */
#include "evidence.h"

#include "assay/base/strings.h"
#include "assay/learn/vector.h"

#include <stdlib.h>

enum { PLACES = 3, CLAIM_REACH = 3, SOURCE_REACH = 4 };

/* What speaks for a word of the source as the counterpart of a word of the claim, beside its premise. */
typedef enum {
    CUE_COSINE,
    CUE_TAKEN,      /* how much better another word of the claim fits it */
    CUE_IN_ORDER,   /* their neighbours are aligned, on the same side */
    CUE_CROSSED,    /* or on opposite sides */
    CUE_OTHER_KIND, /* only one of them is a stop word */
    CUE_COUNT
} Cue;

/* A conditional logit, fitted on people's word alignments and on the conflicts of the training answers. */
static const float cue_weights[CUE_COUNT] = {[CUE_COSINE] = 5.0F,
                                             [CUE_TAKEN] = -3.8F,
                                             [CUE_IN_ORDER] = 2.6F,
                                             [CUE_CROSSED] = 1.1F,
                                             [CUE_OTHER_KIND] = -0.7F};

/* The share of a place's score that comes from `lexical`, which has read all of the source. Where it has
 * worked a number out or found two values at odds, it knows more than the states tell. */
#define LEXICAL_SHARE 0.15
#define SURE_LEXICAL_SHARE 0.7
#define LEAST_SCORE 0.005

static Alignment align(Arena *arena, PassWords words) {
    const size_t places = words.source.count;
    const Alignment alignment = {words, verifier_cosines(arena, &words, &words.claim),
                                 ARENA_NEW(arena, float, words.claim.count *places),
                                 ARENA_NEW(arena, float, places)};
    for (size_t word = 0; word < words.claim.count; word++) {
        const float *cosines = alignment.cosines + word * places;
        verifier_link(cosines, places, alignment.links + word * places);
        for (size_t place = 0; place < places; place++)
            alignment.closest[place] = word ? MAX(alignment.closest[place], cosines[place]) : cosines[place];
    }
    return alignment;
}

static void read_neighbours(const Alignment *alignment, size_t word, size_t place, float cues[CUE_COUNT]) {
    const size_t words = alignment->words.claim.count, places = alignment->words.source.count;
    for (int ours = -CLAIM_REACH; ours <= CLAIM_REACH; ours++)
        for (int theirs = -SOURCE_REACH; ours && theirs <= SOURCE_REACH; theirs++) {
            /* Before the start, these wrap round to beyond the end. */
            const size_t row = word + (size_t)ours, column = place + (size_t)theirs;
            if (theirs && row < words && column < places)
                cues[ours * theirs > 0 ? CUE_IN_ORDER : CUE_CROSSED] +=
                    alignment->links[row * places + column] / (float)(abs(ours) + abs(theirs));
        }
}

/* Turns the logits that the source's words have from their premises into their probabilities. */
static void weigh_places(const Alignment *alignment, size_t word, float *logits) {
    const ReadWords *source = &alignment->words.source, *claim = &alignment->words.claim;
    for (size_t place = 0; place < source->count; place++) {
        const float own = alignment->cosines[word * source->count + place];
        float cues[CUE_COUNT] = {
            [CUE_COSINE] = own,
            [CUE_TAKEN] = alignment->closest[place] - own,
            [CUE_OTHER_KIND] = (float)(source->items[place].is_content != claim->items[word].is_content)};
        read_neighbours(alignment, word, place, cues);
        logits[place] += vector_dot(cue_weights, cues, CUE_COUNT);
    }
    encoder_soften(logits, source->count);
}

static void add_place(Arena *arena, EvidenceList *places, Range range, double score) {
    for (size_t i = 0; i < places->count; i++)
        if (range_equal(places->items[i].range, range)) {
            places->items[i].score.value += score;
            return;
        }
    LIST_PUSH(arena, places, (Evidence){range, score_of(score)});
}

static double lexical_share(const VerifierReading *reading, const Word *word) {
    const Span *span = verdict_span_at(&reading->lexical, word->range);
    const bool is_sure =
        json_get(word->extra, "reason") || (span && string_equal(span->label, LABEL_CONFLICT));
    return is_sure ? SURE_LEXICAL_SHARE : LEXICAL_SHARE;
}

static EvidenceList choose_places(Arena *scratch, const VerifierReading *reading, const ReadWords *source,
                                  const ReadWord *read, const float *probabilities) {
    Word word = reading->lexical.words.items[read->word];
    const double share = lexical_share(reading, &word);
    EvidenceList places = {0};
    for (size_t i = 0; i < word.evidence.count; i++)
        add_place(scratch, &places, word.evidence.items[i].range, share * word.evidence.items[i].score.value);
    for (size_t i = 0; i < source->count; i++)
        add_place(scratch, &places, source->items[i].range, (1 - share) * read->weight * probabilities[i]);
    word.evidence = places;
    const EvidenceList best =
        verdict_evidence(scratch, &(Verdict){.words = {&word, 1, 1}}, word.range, PLACES);
    EvidenceList kept = {0};
    for (size_t i = 0; i < best.count && (i == 0 || best.items[i].score.value >= LEAST_SCORE); i++)
        LIST_PUSH(reading->arena, &kept,
                  (Evidence){best.items[i].range, score_rounded(best.items[i].score.value)});
    return kept;
}

void verifier_find_evidence(const VerifierReading *reading, WordList *words) {
    const WordingRanks wording = verifier_read_wording(reading->arena, reading);
    Arena scratch = {0};
    for (size_t i = 0; i < reading->passes.count; i++, arena_clear(&scratch)) {
        if (!reading->passes.items[i].middle_states)
            continue;
        const PassWords read = verifier_pool_words(&scratch, reading, &reading->passes.items[i]);
        if (read.source.count == 0 || read.claim.count == 0)
            continue;
        for (ReadWord *word = read.claim.items; word < read.claim.items + read.claim.count; word++)
            word->risk = 1 - (float)words->items[word->word].support.value;
        const Alignment alignment = align(&scratch, read);
        float *logits = verifier_weigh_premises(&scratch, reading, &wording,
                                                reading->passes.items[i].assertion, &alignment);
        for (size_t word = 0; word < read.claim.count; word++) {
            float *probabilities = logits + word * read.source.count;
            weigh_places(&alignment, word, probabilities);
            words->items[read.claim.items[word].word].evidence =
                choose_places(&scratch, reading, &read.source, &read.claim.items[word], probabilities);
        }
    }
    arena_free(&scratch);
}
