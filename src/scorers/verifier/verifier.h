/* An item as the verifier reads it: one pass of the model for each claim, over the question and the premises
 * that were chosen for it. All lives in the item's arena. */
#pragma once

#include "assay/scorers/assertions.h"
#include "assay/scorers/encoder.h"
#include "assay/scorers/premises/premises.h"
#include "assay/text/segment.h"

/* The token head's classes, in the order of its rows. */
typedef enum { FINDING_SUPPORTED, FINDING_BASELESS, FINDING_CONFLICT, FINDING_COUNT } VerifierFinding;

typedef struct {
    float of[FINDING_COUNT];
} FindingLogits;

typedef struct {
    Encoder encoder;
    size_t classes[FINDING_COUNT]; /* the sentence head's row for each finding */
    const float *token_weight;     /* [FINDING_COUNT][width] */
    const float *token_bias;       /* [FINDING_COUNT] */
    /* Likewise, of the first token, where the model has no three-way head of its own; else NULL. */
    const float *sentence_weight, *sentence_bias;
    size_t premise_words;
} VerifierModel;

typedef struct {
    const Assertion *assertion; /* one that is too long for the model has several passes */
    PremiseChoices premises;    /* the most telling first; the tokens have them in the source's order */
    /* Laid out. A token of text 0 has its range in the source, which for a word that rewording
     * added to a field is all of the field; one of text 1 has its range in the output. The range is empty for
     * the question, for a claim's context and for what the layout adds. */
    TokenList tokens;
    bool is_copied; /* plainly, so the model need not read it; if it does not, what follows stays zero */
    /* [token][width]: the hidden states halfway up, which the adapter leaves alone. NULL for cached logits.
     */
    const float *middle_states;
    size_t width;
    const FindingLogits *logits; /* [token] */
    FindingLogits sentence;
} VerifierPass;

typedef struct {
    Arena *arena;
    const Item *item;
    Verdict lexical; /* what that scorer says of the item */
    AssertionList assertions;
    SegmentList source_words;
    PremiseList premises;
    const int32_t **origins_char; /* [premise]: for a table's row, as CleanText has them; else NULL */
    PremiseIndex *index;
    LIST(VerifierPass) passes; /* in the output's order */
} VerifierReading;

/* grounds.c */
/* Sets the source's words, the premises, their origins and their index. */
void verifier_read_source(VerifierReading *reading);
/* Gives the tokens of a reworded field's text their ranges in the source. */
void verifier_place_field(const VerifierReading *reading, const Premise *field, TokenList *tokens);
PremiseChoices verifier_choose_premises(const VerifierReading *reading, const char *claim, size_t most_words);

/* passes.c */
/* Sets all but the passes. The item's source must have words. */
VerifierReading verifier_reading_start(Arena *arena, const Item *item, const Verdict *lexical);
/* Appends the assertion's passes over these premises, not yet run. */
bool verifier_add_passes(const VerifierModel *model, VerifierReading *reading, const Assertion *assertion,
                         PremiseChoices premises, Error *error);
/* Does so for each assertion, over the premises that are chosen for it. */
bool verifier_plan(const VerifierModel *model, VerifierReading *reading, Error *error);
/* Fills in the states and the logits. */
bool verifier_run_pass(const VerifierModel *model, Arena *arena, VerifierPass *pass, Error *error);
