/* Weighs how far each premise of a pass is the one that a word of the claim speaks of. Likeness alone would
 * lead a wrong value to the row that it was taken from, and a bare "Yes." nowhere. */
#include "assay/base/strings.h"
#include "assay/learn/vector.h"
#include "evidence.h"

#include <string.h>

enum { RANKED = 8 };

/* A word's fit is its greatest cosine in the premise. Its link is the part of that which no other premise
 * rivals. */
typedef enum {
    CUE_NEAR_FIT, /* of the words around this one */
    CUE_NEAR_LINK,
    CUE_CLAIM_FIT,
    CUE_DOUBTFUL_FIT, /* the same, but words count as far as nothing matches them */
    CUE_CONTEXT_LINK,
    CUE_COVERED, /* how much of the premise the claim takes up */
    CUE_LENGTH,
    CUE_ASKS,    /* it is a question, as in a dialogue, and states nothing */
    CUE_FOLLOWS, /* an answer's link to the premise before, whose exception this may be */
    /* The rest go by wording. */
    CUE_REPEATS, /* the word's risk, if it stands here too: what corrects a word is seldom that word */
    CUE_CLAIM_SHARE,
    CUE_QUESTION_SHARE,
    CUE_NEIGHBOURS_SHARE, /* of the claims before and after */
    CUE_REASON_SHARE,     /* of the claim after a bare reply, here or in the premise before */
    CUE_OTHERS_SHARE,     /* of another claim, whose best premise this is */
    CUE_COUNT
} Cue;

/* A conditional logit, fitted on the conflicts of the training answers and on RAGTruth's quoted originals. */
static const float cue_weights[CUE_COUNT] = {
    [CUE_NEAR_FIT] = 4.6F,         [CUE_NEAR_LINK] = 3.3F,    [CUE_CLAIM_FIT] = -12.1F,
    [CUE_DOUBTFUL_FIT] = 19.3F,    [CUE_CONTEXT_LINK] = 3.1F, [CUE_COVERED] = 7.1F,
    [CUE_LENGTH] = -0.7F,          [CUE_ASKS] = -2.6F,        [CUE_FOLLOWS] = 4.3F,
    [CUE_REPEATS] = -5.5F,         [CUE_CLAIM_SHARE] = 3.3F,  [CUE_QUESTION_SHARE] = 2.8F,
    [CUE_NEIGHBOURS_SHARE] = 3.0F, [CUE_REASON_SHARE] = 9.5F, [CUE_OTHERS_SHARE] = -2.1F};

#define LEAST_DOUBT 0.05F /* or rounding would decide among words that all match */

/* The source's words from `first` up to, and without, `end`. */
typedef struct {
    size_t premise, first, end;
} PremiseRun;
typedef LIST(PremiseRun) PremiseRuns;

typedef struct {
    float *fits, *links; /* [word][run] */
    float *doubts;       /* [word] */
} Matches;

WordingRanks verifier_read_wording(Arena *arena, const VerifierReading *reading) {
    const WordingRanks wording = {
        ARENA_NEW(arena, PremiseChoices, reading->assertions.count),
        premises_rank(reading->index, string_or(reading->item->question, ""), RANKED)};
    for (size_t i = 0; i < reading->assertions.count; i++)
        wording.claims[i] = premises_rank(reading->index, reading->assertions.items[i].clean.text, RANKED);
    return wording;
}

static float share_of(const PremiseChoices *ranked, size_t premise) {
    for (size_t i = 0; i < ranked->count; i++)
        if (ranked->items[i].premise == premise)
            return (float)ranked->items[i].share;
    return 0;
}

static void read_wording_cues(const VerifierReading *reading, const WordingRanks *wording,
                              const Assertion *assertion, size_t premise, float cues[CUE_COUNT]) {
    const size_t own = (size_t)(assertion - reading->assertions.items), count = reading->assertions.count;
    const PremiseChoices none = {0}, *claims = wording->claims, *previous = own ? &claims[own - 1] : &none,
                         *next = own + 1 < count ? &claims[own + 1] : &none;
    cues[CUE_CLAIM_SHARE] = share_of(&claims[own], premise);
    cues[CUE_QUESTION_SHARE] = share_of(&wording->question, premise);
    cues[CUE_NEIGHBOURS_SHARE] = share_of(previous, premise) + share_of(next, premise);
    if (assertion->kind == ASSERTION_REPLY)
        cues[CUE_REASON_SHARE] = share_of(next, premise) + share_of(next, premise - 1);
    for (size_t i = 0; i < count; i++)
        if (i != own && claims[i].count && claims[i].items[0].premise == premise)
            cues[CUE_OTHERS_SHARE] = MAX(cues[CUE_OTHERS_SHARE], (float)claims[i].items[0].share);
    const char *text = premise < reading->premises.count ? reading->premises.items[premise].text : "";
    cues[CUE_ASKS] = (float)(*text && text[strlen(text) - 1] == '?');
}

static PremiseRuns find_runs(Arena *arena, const ReadWords *source) {
    PremiseRuns runs = {0};
    for (size_t i = 0; i < source->count; i++) {
        if (i == 0 || source->items[i].premise != source->items[i - 1].premise)
            LIST_PUSH(arena, &runs, (PremiseRun){source->items[i].premise, i, i});
        runs.items[runs.count - 1].end++;
    }
    return runs;
}

/* cosines [word][place] */
static Matches match(Arena *arena, const PremiseRuns *runs, const float *cosines, size_t word_count,
                     size_t places) {
    const size_t cells = word_count * runs->count;
    const Matches matches = {ARENA_NEW(arena, float, cells), ARENA_NEW(arena, float, cells),
                             ARENA_NEW(arena, float, word_count)};
    for (size_t word = 0; word < word_count; word++) {
        float *fits = matches.fits + word * runs->count, best = -1;
        for (size_t run = 0; run < runs->count; run++) {
            fits[run] = -1;
            for (size_t place = runs->items[run].first; place < runs->items[run].end; place++)
                fits[run] = MAX(fits[run], cosines[word * places + place]);
            best = MAX(best, fits[run]);
        }
        verifier_link(fits, runs->count, matches.links + word * runs->count);
        matches.doubts[word] = MAX(1 - best, LEAST_DOUBT);
    }
    return matches;
}

/* The mean of one run's values over the claim's words, each weighed by its factor, if any are given. */
static float claim_mean(const ReadWords *claim, const float *values, size_t run_count, const float *factors) {
    float sum = 0, total = 0;
    for (size_t word = 0; word < claim->count; word++) {
        const float weight = claim->items[word].weight * (factors ? factors[word] : 1);
        sum += weight * values[word * run_count];
        total += weight;
    }
    return total > 0 ? sum / total : 0;
}

static float covered_share(const Alignment *alignment, PremiseRun run) {
    float sum = 0, total = 0;
    for (size_t place = run.first; place < run.end; place++) {
        sum += alignment->words.source.items[place].weight * alignment->closest[place];
        total += alignment->words.source.items[place].weight;
    }
    return sum / total;
}

static bool holds(const ReadWords *source, PremiseRun run, const char *form) {
    for (size_t place = run.first; place < run.end; place++)
        if (string_equal(source->items[place].form, form))
            return true;
    return false;
}

float *verifier_weigh_premises(Arena *arena, const VerifierReading *reading, const WordingRanks *wording,
                               const Assertion *assertion, const Alignment *alignment) {
    const PassWords *words = &alignment->words;
    const ReadWords *claim = &words->claim;
    const PremiseRuns runs = find_runs(arena, &words->source);
    const Matches own = match(arena, &runs, alignment->cosines, claim->count, words->source.count),
                  context = match(arena, &runs, verifier_cosines(arena, words, &words->context),
                                  words->context.count, words->source.count);
    float *logits = ARENA_NEW(arena, float, claim->count * words->source.count),
          *nearness = ARENA_NEW(arena, float, claim->count);
    for (size_t i = 0; i < runs.count; i++) {
        const PremiseRun run = runs.items[i];
        float cues[CUE_COUNT] = {[CUE_CLAIM_FIT] = claim_mean(claim, own.fits + i, runs.count, NULL),
                                 [CUE_DOUBTFUL_FIT] = claim_mean(claim, own.fits + i, runs.count, own.doubts),
                                 [CUE_COVERED] = covered_share(alignment, run),
                                 [CUE_LENGTH] = logf((float)(run.end - run.first))};
        for (size_t word = 0; word < words->context.count; word++)
            cues[CUE_CONTEXT_LINK] += context.links[word * runs.count + i] / (float)words->context.count;
        if (reading->item->question && i > 0 && runs.items[i - 1].premise + 1 == run.premise)
            cues[CUE_FOLLOWS] = claim_mean(claim, own.links + i - 1, runs.count, NULL);
        read_wording_cues(reading, wording, assertion, run.premise, cues);
        for (size_t word = 0; word < claim->count; word++) {
            for (size_t other = 0; other < claim->count; other++)
                nearness[other] = other == word ? 0 : 1 / (float)(1 + MAX(word, other) - MIN(word, other));
            cues[CUE_NEAR_FIT] = claim_mean(claim, own.fits + i, runs.count, nearness);
            cues[CUE_NEAR_LINK] = claim_mean(claim, own.links + i, runs.count, nearness);
            cues[CUE_REPEATS] =
                holds(&words->source, run, claim->items[word].form) ? claim->items[word].risk : 0;
            const float logit = vector_dot(cue_weights, cues, CUE_COUNT);
            for (size_t place = run.first; place < run.end; place++)
                logits[word * words->source.count + place] = logit;
        }
    }
    return logits;
}
