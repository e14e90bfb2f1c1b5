/* Aligns each word of a claim with the source by meaning: its evidence. */
#include "evidence.h"

#include "assay/base/strings.h"

#include <stdlib.h>

enum { PLACES = 3, CLAIM_REACH = 3, SOURCE_REACH = 4 };

/* What speaks for a word of the source as the counterpart of a word of the claim. */
typedef enum {
    CUE_COSINE,
    CUE_TAKEN,      /* how much better another word of the claim fits it */
    CUE_IN_ORDER,   /* their neighbours are aligned, on the same side */
    CUE_CROSSED,    /* or on opposite sides */
    CUE_OTHER_KIND, /* only one of them is a stop word */
    CUE_CLAIM_FIT,  /* of its premise, as are the rest */
    CUE_NEAR_FIT,   /* to the words around the claim's */
    CUE_CONTEXT_FIT,
    CUE_LENGTH,
    CUE_FOLLOWS, /* the premise that fits best: an exception tends to come next */
    CUE_COUNT
} Cue;

/* A conditional logit, fitted on people's word alignments and on the conflicts of the training answers. */
static const float cue_weights[CUE_COUNT] = {
    [CUE_COSINE] = 5.0F,      [CUE_TAKEN] = -3.8F,    [CUE_IN_ORDER] = 2.6F, [CUE_CROSSED] = 1.1F,
    [CUE_OTHER_KIND] = -0.7F, [CUE_CLAIM_FIT] = 7.7F, [CUE_NEAR_FIT] = 3.9F, [CUE_CONTEXT_FIT] = 8.0F,
    [CUE_LENGTH] = -1.7F,     [CUE_FOLLOWS] = 1.7F};

#define STOP_WEIGHT 0.2F /* of a stop word, where a content word has 1: scores are summed over a span */
#define SHARPNESS 10.0F  /* of the first alignment, by cosine alone, which the neighbours' cues read */
/* The share of a place's score that comes from `lexical`, which has read all of the source. Where it has
 * worked a number out or found two values at odds, it knows more than the states tell. */
#define LEXICAL_SHARE 0.25
#define SURE_LEXICAL_SHARE 0.7
#define LEAST_SCORE 0.005

typedef struct {
    PassWords words;
    float *cosines, *links; /* [claim word][source word] */
    float *closest;         /* [source word]: its greatest cosine */
} Alignment;

/* The source's words from `first` up to, and without, `end`: those of one premise. */
typedef struct {
    size_t first, end;
    float *best; /* [claim word]: its greatest cosine there */
    float claim_fit, context_fit;
} PremiseFit;
typedef LIST(PremiseFit) PremiseFits;

static float cosine(const ReadWord *a, const ReadWord *b, size_t width) {
    float sum = 0;
    for (size_t i = 0; i < width; i++)
        sum += a->state[i] * b->state[i];
    return sum;
}

static float weight_of(const ReadWord *word) {
    return word->is_content ? 1 : STOP_WEIGHT;
}

static Alignment align(Arena *arena, PassWords words) {
    const size_t places = words.source.count, cells = words.claim.count * places;
    const Alignment alignment = {words, ARENA_NEW(arena, float, cells), ARENA_NEW(arena, float, cells),
                                 ARENA_NEW(arena, float, places)};
    for (size_t word = 0; word < words.claim.count; word++) {
        float *cosines = alignment.cosines + word * places, *links = alignment.links + word * places;
        for (size_t place = 0; place < places; place++) {
            cosines[place] = cosine(&words.claim.items[word], &words.source.items[place], words.width);
            alignment.closest[place] = word ? MAX(alignment.closest[place], cosines[place]) : cosines[place];
            links[place] = SHARPNESS * cosines[place];
        }
        encoder_soften(links, places);
        for (size_t place = 0; place < places; place++)
            links[place] *= MAX(cosines[place], 0);
    }
    return alignment;
}

static void measure_fit(Arena *arena, const Alignment *alignment, PremiseFit *fit) {
    const PassWords *words = &alignment->words;
    fit->best = ARENA_NEW(arena, float, words->claim.count);
    float total = 0;
    for (size_t word = 0; word < words->claim.count; word++) {
        fit->best[word] = -1;
        for (size_t place = fit->first; place < fit->end; place++)
            fit->best[word] = MAX(fit->best[word], alignment->cosines[word * words->source.count + place]);
        fit->claim_fit += weight_of(&words->claim.items[word]) * fit->best[word];
        total += weight_of(&words->claim.items[word]);
    }
    fit->claim_fit /= total;
    for (size_t i = 0; i < words->context.count; i++) {
        float best = -1;
        for (size_t place = fit->first; place < fit->end; place++)
            best = fmaxf(best, cosine(&words->context.items[i], &words->source.items[place], words->width));
        fit->context_fit += best / (float)words->context.count;
    }
}

static PremiseFits fit_premises(Arena *arena, const Alignment *alignment) {
    const ReadWords *source = &alignment->words.source;
    PremiseFits fits = {0};
    for (PremiseFit fit = {0}; fit.end < source->count;
         fit = (PremiseFit){.first = fit.end, .end = fit.end}) {
        while (fit.end < source->count && source->items[fit.end].premise == source->items[fit.first].premise)
            fit.end++;
        measure_fit(arena, alignment, &fit);
        LIST_PUSH(arena, &fits, fit);
    }
    return fits;
}

static float near_fit(const ReadWords *claim, const PremiseFit *fit, size_t word) {
    float sum = 0, total = 0;
    for (size_t other = 0; other < claim->count; other++) {
        const size_t distance = MAX(word, other) - MIN(word, other);
        const float weight = distance ? weight_of(&claim->items[other]) / (float)(1 + distance) : 0;
        sum += weight * fit->best[other];
        total += weight;
    }
    return total > 0 ? sum / total : 0;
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

/* probabilities [source word] */
static void weigh_places(const Alignment *alignment, const PremiseFits *fits, size_t word,
                         float *probabilities) {
    const ReadWords *source = &alignment->words.source, *claim = &alignment->words.claim;
    const PremiseFit *best = fits->items;
    for (size_t i = 0; i < fits->count; i++)
        best = fits->items[i].claim_fit > best->claim_fit ? &fits->items[i] : best;
    for (const PremiseFit *fit = fits->items; fit < fits->items + fits->count; fit++) {
        const float near = near_fit(claim, fit, word);
        for (size_t place = fit->first; place < fit->end; place++) {
            const float own = alignment->cosines[word * source->count + place];
            float cues[CUE_COUNT] = {
                [CUE_COSINE] = own,
                [CUE_TAKEN] = alignment->closest[place] - own,
                [CUE_OTHER_KIND] = (float)(source->items[place].is_content != claim->items[word].is_content),
                [CUE_CLAIM_FIT] = fit->claim_fit,
                [CUE_NEAR_FIT] = near,
                [CUE_CONTEXT_FIT] = fit->context_fit,
                [CUE_LENGTH] = logf((float)(fit->end - fit->first)),
                [CUE_FOLLOWS] =
                    (float)(source->items[place].premise == source->items[best->first].premise + 1)};
            read_neighbours(alignment, word, place, cues);
            probabilities[place] = 0;
            for (size_t cue = 0; cue < CUE_COUNT; cue++)
                probabilities[place] += cue_weights[cue] * cues[cue];
        }
    }
    encoder_soften(probabilities, source->count);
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
        add_place(scratch, &places, source->items[i].range, (1 - share) * weight_of(read) * probabilities[i]);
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
    Arena scratch = {0};
    for (size_t i = 0; i < reading->passes.count; i++, arena_clear(&scratch)) {
        if (!reading->passes.items[i].middle_states)
            continue;
        const PassWords read = verifier_pool_words(&scratch, reading, &reading->passes.items[i]);
        if (read.source.count == 0 || read.claim.count == 0)
            continue;
        const Alignment alignment = align(&scratch, read);
        const PremiseFits fits = fit_premises(&scratch, &alignment);
        float *probabilities = ARENA_NEW(&scratch, float, read.source.count);
        for (size_t word = 0; word < read.claim.count; word++) {
            weigh_places(&alignment, &fits, word, probabilities);
            words->items[read.claim.items[word].word].evidence =
                choose_places(&scratch, reading, &read.source, &read.claim.items[word], probabilities);
        }
    }
    arena_free(&scratch);
}
