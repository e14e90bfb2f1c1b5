/* Puts an answer and its condensed evidence to a model for inference, or to a checkpoint that scores. */
#include "assay/base/strings.h"
#include "assay/learn/calibrate.h"
#include "setup.h"

enum { PREMISE_STATEMENTS = 3, LONGEST_TOKENS = 4096 };

/* An answer with this share of the question's words is a statement by itself. */
static const double RESTATED = 0.5;

bool setup_infer(const GradedSetup *setup, const Inquiry *inquiry, Signals *signals, Error *error) {
    Arena *arena = inquiry->reader.arena;
    Trail best = inquiry->trail;
    best.evidence.count = MIN(best.evidence.count, (size_t)PREMISE_STATEMENTS);
    if (inquiry->is_evasive || !best.evidence.count)
        return true;
    const bool stands_alone = inquiry->trail.claim || signals->of[SIGNAL_RESTATES] >= RESTATED;
    Inference inference = {.premise = trail_evidence_text(arena, &best),
                           .hypothesis = stands_alone ? inquiry->answer.text
                                                      : arena_printf(arena, "%s %s", inquiry->question.text,
                                                                     inquiry->answer.text)};
    if (!entailer_judge(&setup->entailer, &inference, 1, error))
        return false;
    signals->of[SIGNAL_ENTAILMENT] = inference.entailment;
    signals->of[SIGNAL_CONTRADICTION] = inference.contradiction;
    return true;
}

bool setup_regress(const GradedSetup *setup, const Inquiry *inquiry, double *score, Error *error) {
    Arena *arena = inquiry->reader.arena;
    const Encoder *encoder = &setup->regressor;
    const char *grounds = arena_printf(arena, "%s\n%s", string_or(inquiry->trail.reasoning, ""),
                                       trail_evidence_text(arena, &inquiry->trail)),
               *claim = arena_printf(arena, "%s\n%s", inquiry->question.text, inquiry->answer.text);
    TokenList first, second;
    PairWindows windows;
    if (!tokenizer_encode(encoder->model.tokenizer, arena, grounds, &first, error) ||
        !tokenizer_encode(encoder->model.tokenizer, arena, claim, &second, error) ||
        !encoder_cover_pair(encoder, arena, MIN(encoder->shape.longest_token, (size_t)LONGEST_TOKENS),
                            first.count, second.count, &windows, error))
        return false;
    /* The best evidence comes first, so only its first window is read; but all of the answer is. */
    *score = 0;
    for (size_t i = 0; i < windows.second.count; i++) {
        const TokenList sequence = encoder_lay_out_pair(encoder, arena, &first, windows.first.items[0],
                                                        &second, windows.second.items[i]);
        float value = 0;
        if (!encoder_regress(encoder, arena, &sequence, &value, error))
            return false;
        *score += (setup->gives_logit ? sigmoid(value) : CLAMP(value, 0, 1)) / (double)windows.second.count;
    }
    return true;
}
