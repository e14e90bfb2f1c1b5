/* Lays out a claim with its question and premises as tokens, and runs the model and its two heads. */
#include "assay/base/strings.h"
#include "verifier.h"

#include <string.h>
#include <strings.h>

enum { LONGEST_PASS_TOKEN = 512, LONGEST_QUESTION_TOKEN = 48, LONGEST_CLAIM_TOKEN = 128 };

VerifierReading verifier_reading_start(Arena *arena, const Item *item, const Verdict *lexical) {
    VerifierReading reading = {.arena = arena,
                               .item = item,
                               .lexical = *lexical,
                               .assertions =
                                   assertions_read(arena, item->output, item->question, item->lang)};
    verifier_read_source(&reading);
    return reading;
}

/* A token's range may start with the space before its word. */
static Range without_space(const char *text, Range range) {
    range.start_char +=
        range.end_char > range.start_char && text[text_byte_of_char(text, range.start_char)] == ' ';
    return range;
}

/* A long question keeps its end, where it asks. */
static bool add_question(const VerifierModel *model, const VerifierReading *reading, size_t most_token,
                         TokenList *first, Error *error) {
    if (string_empty(reading->item->question))
        return true;
    TokenList label, question;
    Tokenizer *tokenizer = model->encoder.model.tokenizer;
    if (!tokenizer_encode(tokenizer, reading->arena, "Question:", &label, error) ||
        !tokenizer_encode(tokenizer, reading->arena, reading->item->question, &question, error))
        return false;
    for (size_t i = 0; label.count < most_token && i < label.count; i++)
        LIST_PUSH(reading->arena, first, (Token){.id = label.items[i].id});
    for (size_t i = question.count - MIN(question.count, most_token - first->count); i < question.count; i++)
        LIST_PUSH(reading->arena, first, (Token){.id = question.items[i].id});
    return true;
}

typedef struct {
    size_t premise;
    TokenList tokens;
} Piece;

static bool encode_premise(const VerifierModel *model, const VerifierReading *reading, Piece *piece,
                           Error *error) {
    const Premise *premise = &reading->premises.items[piece->premise];
    if (!tokenizer_encode(model->encoder.model.tokenizer, reading->arena, premise->text, &piece->tokens,
                          error))
        return false;
    const CleanText row = {premise->text, text_length_char(premise->text),
                           reading->origins_char[piece->premise]};
    if (premise->is_field && !row.origins_char) {
        verifier_place_field(reading, premise, &piece->tokens);
        return true;
    }
    for (size_t i = 0; i < piece->tokens.count; i++) {
        Range *range = &piece->tokens.items[i].range;
        const Range own = without_space(premise->text, *range);
        const int32_t start_char = premise->range.start_char;
        *range = row.origins_char ? clean_text_origin(&row, own)
                                  : (Range){start_char + own.start_char, start_char + own.end_char};
    }
    return true;
}

static int compare_pieces(const void *a, const void *b) {
    const size_t left = ((const Piece *)a)->premise, right = ((const Piece *)b)->premise;
    return (left > right) - (left < right);
}

/* What does not fit is taken from the least telling. */
static bool add_premises(const VerifierModel *model, const VerifierReading *reading,
                         const PremiseChoices *premises, size_t room_token, TokenList *first, Error *error) {
    Piece *pieces = ARENA_NEW(reading->arena, Piece, premises->count);
    for (size_t i = 0; i < premises->count; i++) {
        pieces[i].premise = premises->items[i].premise;
        if (!encode_premise(model, reading, &pieces[i], error))
            return false;
        pieces[i].tokens.count = MIN(pieces[i].tokens.count, room_token);
        room_token -= pieces[i].tokens.count;
    }
    list_sort(pieces, premises->count, sizeof *pieces, compare_pieces);
    for (size_t i = 0; i < premises->count; i++)
        for (size_t k = 0; k < pieces[i].tokens.count; k++)
            LIST_PUSH(reading->arena, first, pieces[i].tokens.items[k]);
    return true;
}

/* Word for word one whole sentence of the source, in which `lexical` finds nothing either. */
static bool is_copied(const VerifierReading *reading, const Assertion *assertion,
                      const PremiseChoices *premises) {
    return premises->count && !verdict_span_at(&reading->lexical, assertion->range) &&
           strcasecmp(assertion->clean.text, reading->premises.items[premises->items[0].premise].text) == 0;
}

bool verifier_add_passes(const VerifierModel *model, VerifierReading *reading, const Assertion *assertion,
                         PremiseChoices premises, Error *error) {
    Arena *arena = reading->arena;
    Tokenizer *tokenizer = model->encoder.model.tokenizer;
    const size_t longest_token = MIN(model->encoder.shape.longest_token, (size_t)LONGEST_PASS_TOKEN),
                 room_token = longest_token - MIN(longest_token, tokenizer_added_count(tokenizer, true)),
                 part_token = CLAMP(room_token / 2, 1, (size_t)LONGEST_CLAIM_TOKEN);
    TokenList claim, first = {0};
    if (!tokenizer_encode(tokenizer, arena, assertion->clean.text, &claim, error) ||
        !add_question(model, reading, MIN(room_token / 8, (size_t)LONGEST_QUESTION_TOKEN), &first, error) ||
        !add_premises(model, reading, &premises,
                      room_token - MIN(room_token, first.count + MIN(claim.count, part_token)), &first,
                      error))
        return false;
    for (size_t i = 0; i < claim.count; i++)
        claim.items[i].range =
            clean_text_origin(&assertion->clean, without_space(assertion->clean.text, claim.items[i].range));
    const size_t parts = (claim.count + part_token - 1) / part_token;
    for (size_t i = 0; i < parts; i++) {
        const TokenList part = tokens_slice(&claim, claim.count * i / parts, claim.count * (i + 1) / parts);
        LIST_PUSH(arena, &reading->passes,
                  (VerifierPass){.assertion = assertion,
                                 .premises = premises,
                                 .tokens = tokenizer_lay_out(tokenizer, arena, &first, &part),
                                 .is_copied = is_copied(reading, assertion, &premises)});
    }
    return true;
}

bool verifier_plan(const VerifierModel *model, VerifierReading *reading, Error *error) {
    for (size_t i = 0; i < reading->assertions.count; i++) {
        const Assertion *assertion = &reading->assertions.items[i];
        if (!verifier_add_passes(
                model, reading, assertion,
                verifier_choose_premises(reading, assertion->clean.text, model->premise_words), error))
            return false;
    }
    return true;
}

static float apply_row(const float *weight, const float *bias, size_t row, const float *state, size_t width) {
    float sum = bias[row];
    for (size_t i = 0; i < width; i++)
        sum += weight[row * width + i] * state[i];
    return sum;
}

bool verifier_run_pass(const VerifierModel *model, Arena *arena, VerifierPass *pass, Error *error) {
    Transformer *transformer = model->encoder.model.transformer;
    const size_t width = model->encoder.shape.width, count = pass->tokens.count;
    float *states = ARENA_NEW(arena, float, count *width), sentence[FINDING_COUNT] = {0};
    float *middle_states = ARENA_NEW(arena, float, count *width);
    if (!transformer_encode_with_middle(transformer, &pass->tokens, model->encoder.shape.layer_count / 2,
                                        middle_states, states, error) ||
        (!model->sentence_weight && !transformer_classify(transformer, states, count, sentence, error)))
        return false;
    FindingLogits *logits = ARENA_NEW(arena, FindingLogits, count);
    for (size_t finding = 0; finding < FINDING_COUNT; finding++) {
        pass->sentence.of[finding] =
            model->sentence_weight
                ? apply_row(model->sentence_weight, model->sentence_bias, finding, states, width)
                : sentence[model->classes[finding]];
        for (size_t token = 0; token < count; token++)
            logits[token].of[finding] =
                apply_row(model->token_weight, model->token_bias, finding, states + token * width,
                          pass->tokens.items[token].text == 1 ? width : 0);
    }
    pass->middle_states = middle_states;
    pass->width = width;
    pass->logits = logits;
    return true;
}
