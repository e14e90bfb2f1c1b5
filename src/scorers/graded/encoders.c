/* Puts an answer and its condensed evidence to the tuned model, one for inference, or a checkpoint that
 * scores. */
#include "assay/base/strings.h"
#include "assay/learn/calibrate.h"
#include "setup.h"

enum { PREMISE_STATEMENTS = 3, LONGEST_TOKENS = 4096, TUNED_WORDS = 130, TUNED_TOKENS = 384 };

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

/* The best evidence comes first, so only its first window is read; but all of the claim is. */
static bool lay_out(const Encoder *encoder, Arena *arena, const char *grounds, const char *claim,
                    size_t longest_token, TunedInput *input, Error *error) {
    TokenList first, second;
    PairWindows windows;
    if (!tokenizer_encode(encoder->model.tokenizer, arena, grounds, &first, error) ||
        !tokenizer_encode(encoder->model.tokenizer, arena, claim, &second, error) ||
        !encoder_cover_pair(encoder, arena, MIN(encoder->shape.longest_token, longest_token), first.count,
                            second.count, &windows, error))
        return false;
    for (size_t i = 0; i < windows.second.count; i++)
        LIST_PUSH(arena, &input->sequences,
                  encoder_lay_out_pair(encoder, arena, &first, windows.first.items[0], &second,
                                       windows.second.items[i]));
    return true;
}

bool setup_regress(const GradedSetup *setup, const Inquiry *inquiry, double *score, Error *error) {
    Arena *arena = inquiry->reader.arena;
    const char *grounds = arena_printf(arena, "%s\n%s", string_or(inquiry->trail.reasoning, ""),
                                       trail_evidence_text(arena, &inquiry->trail)),
               *claim = arena_printf(arena, "%s\n%s", inquiry->question.text, inquiry->answer.text);
    TunedInput input = {0};
    if (!lay_out(&setup->regressor, arena, grounds, claim, LONGEST_TOKENS, &input, error))
        return false;
    *score = 0;
    for (size_t i = 0; i < input.sequences.count; i++) {
        float value = 0;
        if (!encoder_regress(&setup->regressor, arena, &input.sequences.items[i], &value, error))
            return false;
        *score += (setup->gives_logit ? sigmoid(value) : CLAMP(value, 0, 1)) / (double)input.sequences.count;
    }
    return true;
}

bool setup_lay_out(const GradedSetup *setup, const Inquiry *inquiry, TunedInput *input, Error *error) {
    Arena *arena = inquiry->reader.arena;
    Trail read = inquiry->trail;
    *input = (TunedInput){0};
    for (size_t words = 0; input->statement_count < read.evidence.count; input->statement_count++) {
        words +=
            text_words(arena, read.evidence.items[input->statement_count].text, inquiry->reader.lang).count;
        if (words > TUNED_WORDS && input->statement_count)
            break;
    }
    read.evidence.count = input->statement_count;
    const char *claim =
        read.claim ? read.claim
                   : arena_printf(arena, "%s Answer: %s", inquiry->question.text, inquiry->answer.text);
    return lay_out(&setup->entailer.encoder, arena, trail_evidence_text(arena, &read), claim, TUNED_TOKENS,
                   input, error);
}

/* So a rating starts out as an NLI model would give it, with what is neither borne out nor refuted between.
 */
const float *setup_class_values(const GradedSetup *setup, Arena *arena) {
    const Entailer *entailer = &setup->entailer;
    float *values = ARENA_NEW(arena, float, entailer->encoder.shape.output_count + 1);
    values[entailer->entailment_class] = 0.5F;
    values[entailer->contradiction_class] = -0.5F;
    return values;
}

bool setup_rate(const GradedSetup *setup, const TunedInput *input, Signals *signals, Error *error) {
    const Encoder *encoder = &setup->entailer.encoder;
    Arena scratch = {0};
    const float *values = setup_class_values(setup, &scratch);
    float *logits = ARENA_NEW(&scratch, float, encoder->shape.output_count + 1);
    bool ok = true;
    for (size_t i = 0; ok && i < input->sequences.count; i++) {
        const TokenList *sequence = &input->sequences.items[i];
        float *states =
            ARENA_NEW(&scratch, float, sequence->count * encoder->shape.width); /* [tokens][width] */
        ok = transformer_encode(encoder->model.transformer, sequence, 1, 0, states, error) &&
             transformer_classify(encoder->model.transformer, states, sequence->count, logits, error);
        for (size_t k = 0; k < encoder->shape.output_count; k++)
            signals->of[SIGNAL_TUNED] += (double)values[k] * logits[k] / (double)input->sequences.count;
    }
    arena_free(&scratch);
    return ok;
}
