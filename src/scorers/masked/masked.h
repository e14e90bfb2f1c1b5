/* The parts of the `masked` scorer: which passes the encoder makes, what they show, and the verdict. */
#pragma once

#include "assay/scorers/assertions.h"
#include "assay/scorers/encoder.h"
#include "assay/scorers/premises/premises.h"
#include "assay/text/segment.h"

/* The key of the threshold in what is fitted. */
#define FITTED_THRESHOLD "threshold"
/* Cosines over this are the logits of where a mask's evidence is. */
#define LOCATION_TEMPERATURE 0.05F

typedef struct {
    Encoder encoder;
    bool is_exact;
    size_t window_token;
    size_t passes, context_words; /* of the fast mode, for each piece */
    double threshold;             /* a word with less support is flagged */
} Masked;

/* setup.c */
extern const OptionSpec masked_options[];
/* Reads the options but for the threshold, and finds the model. */
bool masked_settle(const Settling *settling, const char *model, Masked *masked);
/* Opens the settled model with the adapter, which may be NULL, for as long as the arena lasts. */
bool masked_load(Arena *arena, const Scorer *scorer, const Adapter *adapter, Masked *masked, Error *error);
bool masked_check_tokenizer(const Masked *masked, Error *error);

/* A text's tokens, with ranges in the text itself, and those of the heading that it is read after. */
typedef struct {
    TokenList heading, tokens;
} MaskedText;

typedef struct {
    Range range;
    TokenRange tokens;
    const Assertion
        *claim; /* or NULL: it is a marker's, a heading's or a pleasantry's, and is never flagged */
    bool is_content;
} OutputWord;

/* An item as the encoder reads it. All lives in the arena. */
typedef struct {
    Arena *arena;
    const Masked *masked;
    const Item *item;
    MaskedText input, output;
    SegmentList input_words;
    PremiseList premises;
    PremiseIndex *index;
    AssertionList claims;
    LIST(OutputWord) words;
    size_t room_token; /* what a window leaves for the two texts */
} Pair;

/* pair.c. The item must have a source. */
bool pair_read(Arena *arena, const Masked *masked, const Item *item, Pair *pair, Error *error);
/* The word that a token of the input is part of; NULL for punctuation and space, which are no evidence. */
const Segment *pair_input_word(const Pair *pair, const Token *token);

/* One sequence: some of the input, and a stretch of the output with masks in it. */
typedef struct {
    TokenList input;
    TokenRange stretch;
    IntList masks; /* the output's tokens that are each masked, in order */
} Pass;
typedef LIST(Pass) PassList;

typedef struct {
    TokenList tokens;
    size_t input_row, stretch_row; /* where the pass's two parts start */
} PassLayout;

/* passes.c */
PassLayout pass_lay_out(Arena *arena, const Pair *pair, const Pass *pass);
/* A pass for each of the tokens, which are in order, and each window of the input. */
PassList plan_exact(const Pair *pair, const IntList *tokens);

/* fast.c: reads up to `most_claims` claims at a time, and masks each subword of their content words once. */
PassList plan_fast(const Pair *pair, size_t most_claims);

enum { MOST_PLACES = 3 };

/* The words of the input that are the likeliest evidence for one mask, best first. */
typedef struct {
    size_t count;
    double odds[MOST_PLACES], total; /* the total is of all that was offered */
    Range ranges[MOST_PLACES];
} Places;

/* places.c */
/* Offers a pass's input to a mask in that word of the output. cosines [input->count] */
void places_add(Places *places, const Pair *pair, size_t word, const TokenList *input, const float *cosines);
/* Their scores are probabilities. */
EvidenceList places_evidence(Arena *arena, const Places *places);

/* retrieve.c: the support and evidence of the item's focus, exactly, or else of all its output in the
 * scorer's mode. */
bool masked_retrieve(const Pair *pair, WordList *words, Error *error);
/* verdict.c: flags those of the words that have less support than the threshold. It borrows them. */
Verdict masked_verdict(const Pair *pair, const WordList *words, double threshold);
