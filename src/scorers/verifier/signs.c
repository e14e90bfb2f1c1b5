/* Gathers what speaks for and against each word of a claim, and turns that into probabilities. */
#include "assay/base/strings.h"
#include "assay/learn/calibrate.h"
#include "assay/learn/logistic.h"
#include "assay/text/normalize.h"
#include "assay/text/segment.h"
#include "judging.h"

#include <string.h>

#define FARTHEST 8.0 /* log-odds beyond this tell no more */

static float log_odds(double probability) {
    const double least = sigmoid(-FARTHEST), bounded = CLAMP(probability, least, 1 - least);
    return (float)log(bounded / (1 - bounded));
}

static float odds_of(const VerifierPass *pass, const FindingLogits *logits, VerifierFinding finding) {
    const double odds = pass->logits ? logits->of[finding] - logits->of[FINDING_SUPPORTED] : -FARTHEST;
    return (float)CLAMP(odds, -FARTHEST, FARTHEST);
}

static WordRisk risk_of(double baseless_odds, double conflict_odds) {
    const double baseless = exp(MIN(baseless_odds, 30)), conflict = exp(MIN(conflict_odds, 30)),
                 sum = 1 + baseless + conflict;
    return (WordRisk){baseless / sum, conflict / sum};
}

static double model_risk(const float *signs) {
    const WordRisk risk = risk_of(signs[SIGN_BASELESS], signs[SIGN_CONFLICT]);
    return risk.baseless + risk.conflict;
}

/* A word is as doubtful as its most doubtful token. False if the pass has none of them. */
static bool read_tokens(const VerifierPass *pass, Range range, float *signs) {
    bool has_token = false;
    signs[SIGN_BASELESS] = signs[SIGN_CONFLICT] = (float)-FARTHEST;
    for (size_t i = tokens_text_start(&pass->tokens, 1); i < pass->tokens.count; i++) {
        const Range own = pass->tokens.items[i].range;
        if (own.start_char == own.end_char || !range_overlaps(own, range))
            continue;
        has_token = true;
        const FindingLogits *logits = pass->logits ? &pass->logits[i] : NULL;
        signs[SIGN_BASELESS] = MAX(signs[SIGN_BASELESS], odds_of(pass, logits, FINDING_BASELESS));
        signs[SIGN_CONFLICT] = MAX(signs[SIGN_CONFLICT], odds_of(pass, logits, FINDING_CONFLICT));
    }
    return has_token;
}

static void read_lexical(const VerifierReading *reading, const VerifierPass *pass, const Word *word,
                         float *signs) {
    const Span *span = verdict_span_at(&reading->lexical, word->range);
    const bool is_record =
        pass->premises.count && reading->premises.items[pass->premises.items[0].premise].is_field;
    const char *text = text_slice(reading->arena, reading->item->output, word->range);
    signs[SIGN_LEXICAL] = log_odds(word->support.is_set ? 1 - word->support.value : 0);
    signs[SIGN_LEXICAL_CONFLICT] = span && string_equal(span->label, LABEL_CONFLICT) ? 1.0F : 0.0F;
    signs[SIGN_RECORD_CONFLICT] = is_record ? signs[SIGN_LEXICAL_CONFLICT] : 0;
    signs[SIGN_COMPUTED] = json_get(word->extra, "reason") ? 1.0F : 0.0F;
    signs[SIGN_STOP_WORD] =
        text_is_stop_word(text_fold(reading->arena, text, strlen(text)), reading->item->lang);
}

static double seen_share(const VerifierReading *reading, const VerifierPass *pass) {
    double seen = 0, all = 0;
    for (size_t i = 0; i < reading->premises.count; i++)
        all += reading->premises.items[i].range.end_char - reading->premises.items[i].range.start_char;
    for (size_t i = 0; i < pass->premises.count; i++) {
        const Range range = reading->premises.items[pass->premises.items[i].premise].range;
        seen += range.end_char - range.start_char;
    }
    return seen / MAX(all, 1);
}

/* Fills in what the words of one pass share. */
static void read_claim(const VerifierReading *reading, const VerifierPass *pass, float *signs, size_t count) {
    float shared[SIGN_COUNT] = {
        [SIGN_PEAK_BASELESS] = (float)-FARTHEST, [SIGN_PEAK_CONFLICT] = (float)-FARTHEST};
    double lexical = 0;
    for (const float *own = signs; own < signs + count * SIGN_COUNT; own += SIGN_COUNT) {
        shared[SIGN_MEAN_BASELESS] += own[SIGN_BASELESS] / (float)count;
        shared[SIGN_MEAN_CONFLICT] += own[SIGN_CONFLICT] / (float)count;
        shared[SIGN_PEAK_BASELESS] = MAX(shared[SIGN_PEAK_BASELESS], own[SIGN_BASELESS]);
        shared[SIGN_PEAK_CONFLICT] = MAX(shared[SIGN_PEAK_CONFLICT], own[SIGN_CONFLICT]);
        shared[SIGN_CLAIM_COMPUTED] = MAX(shared[SIGN_CLAIM_COMPUTED], own[SIGN_COMPUTED]);
        lexical += sigmoid(own[SIGN_LEXICAL]) / (double)count;
    }
    shared[SIGN_SENTENCE_BASELESS] = odds_of(pass, &pass->sentence, FINDING_BASELESS);
    shared[SIGN_SENTENCE_CONFLICT] = odds_of(pass, &pass->sentence, FINDING_CONFLICT);
    shared[SIGN_CLAIM_LEXICAL] = log_odds(lexical);
    shared[SIGN_CLAIM_LENGTH] = log1pf((float)count);
    shared[SIGN_SEEN] = (float)seen_share(reading, pass);
    for (float *own = signs; own < signs + count * SIGN_COUNT; own += SIGN_COUNT) {
        for (size_t i = 0; i < SIGN_COUNT; i++)
            own[i] += shared[i];
        own[SIGN_SEEN_MODEL] = own[SIGN_SEEN] * log_odds(model_risk(own));
        own[SIGN_SEEN_LEXICAL] = own[SIGN_SEEN] * own[SIGN_LEXICAL];
    }
}

ClaimWords verifier_read_signs(Arena *arena, const VerifierReading *reading) {
    const WordList *all = &reading->lexical.words;
    ClaimWords words = {.words = ARENA_NEW(arena, ClaimWord, all->count),
                        .signs = ARENA_NEW(arena, float, all->count *SIGN_COUNT)};
    for (size_t p = 0, next = 0; p < reading->passes.count; p++) {
        const VerifierPass *pass = &reading->passes.items[p];
        const Range claim = pass->assertion->range;
        const size_t first = words.count;
        while (next < all->count && all->items[next].range.end_char <= claim.start_char)
            next++;
        for (size_t i = next; i < all->count && all->items[i].range.start_char < claim.end_char; i++) {
            float *signs = words.signs + words.count * SIGN_COUNT;
            if (!read_tokens(pass, all->items[i].range, signs))
                continue;
            read_lexical(reading, pass, &all->items[i], signs);
            words.words[words.count++] = (ClaimWord){i, p, all->items[i].range};
            next = i + 1;
        }
        read_claim(reading, pass, words.signs + first * SIGN_COUNT, words.count - first);
    }
    return words;
}

WordRisk *verifier_risks(Arena *arena, const VerifierCalibration *calibration, const ClaimWords *words) {
    WordRisk *risks = ARENA_NEW(arena, WordRisk, words->count);
    for (size_t i = 0; i < words->count; i++) {
        const float *signs = words->signs + i * SIGN_COUNT;
        risks[i] = risk_of(logistic_margin(calibration->baseless, signs, SIGN_COUNT),
                           logistic_margin(calibration->conflict, signs, SIGN_COUNT));
    }
    return risks;
}

void verifier_output_signs(const ClaimWords *words, const WordRisk *risks, float signs[WHOLE_COUNT]) {
    double peak = 0, sum = 0, conflict = 0, sentence = 0;
    for (size_t i = 0; i < words->count; i++) {
        const float *own = words->signs + i * SIGN_COUNT;
        const WordRisk claim = risk_of(own[SIGN_SENTENCE_BASELESS], own[SIGN_SENTENCE_CONFLICT]);
        peak = MAX(peak, risks[i].baseless + risks[i].conflict);
        sum += risks[i].baseless + risks[i].conflict;
        conflict = MAX(conflict, risks[i].conflict);
        sentence = MAX(sentence, claim.baseless + claim.conflict);
    }
    signs[WHOLE_PEAK] = log_odds(peak);
    signs[WHOLE_SUM] = log_odds(sum / (1 + sum));
    signs[WHOLE_SENTENCE] = log_odds(sentence);
    signs[WHOLE_CONFLICT] = log_odds(conflict);
}
