/* The parts of the `masked` scorer: which passes the encoder makes, what they show, and the verdict. */
#pragma once

#include "assay/scorers/encoder.h"
#include "assay/scorers/premises/premises.h"
#include "assay/text/segment.h"
#include "projection.h"

enum { NEAREST_TOKENS = 3 };

typedef struct {
    Encoder encoder;
    bool is_exact;
    size_t window_token;
    size_t passes, context_words; /* of the fast mode, for each sentence */
    double threshold;             /* a word with less support is flagged */
    MaskedProjection projection;  /* of width 0 when untrained */
    double exact_threshold;       /* for a fast run's exact calls, which have no projection */
} Masked;

/* A text's tokens, with ranges in the text itself, and those of the heading that it is read after. */
typedef struct {
    TokenList heading, tokens;
    SegmentList words, sentences;
} MaskedText;

/* An item as the encoder reads it. */
typedef struct {
    const Masked *masked;
    const Item *item;
    MaskedText input, output;
    size_t room_token; /* what a window leaves for the two texts */
} Pair;

bool pair_read(Arena *arena, const Masked *masked, const Item *item, Pair *pair, Error *error);

/* One sequence: some of the input, and a stretch of the output with masks in it. */
typedef struct {
    TokenList input; /* never empty */
    TokenRange stretch;
    IntList masks;    /* the output's tokens that are each masked, in order */
    TokenRange blank; /* or else those that two masks stand for together */
} Pass;
typedef LIST(Pass) PassList;

/* The encoder's last states for a pass, which the visitor may write over. */
typedef struct {
    const Pass *pass;
    float *input;  /* [pass->input.count][width] */
    float *output; /* [the stretch's tokens, with two for a blank][width] */
} PassStates;

/* Runs the passes, many at a time, and visits each in order. */
bool passes_run(const Pair *pair, const PassList *passes,
                void (*visit)(void *context, Arena *scratch, const PassStates *states), void *context,
                Error *error);

/* Adds a pass for each of the tokens, which are in order, and each window of the input. */
void plan_exact(Arena *arena, const Pair *pair, const IntList *tokens, PassList *passes);

/* A content word, in the fast mode. */
typedef struct {
    size_t word;
    TokenRange tokens;
    const Token *copy_of; /* where its wording stands in the input too, so that it needs no mask; or NULL */
} Target;

/* A sentence of the output, or a part of a long one, with the input that was retrieved for it. */
typedef struct {
    TokenRange tokens;
    TokenList input;
    LIST(Target) targets;
} OutputPiece;
typedef LIST(OutputPiece) OutputPieces;

/* Only those with content words. */
OutputPieces stretches_find(Arena *arena, const Pair *pair);
/* Adds the passes that mask each subword of its targets once, the copied ones apart. */
void plan_fast(Arena *arena, const Pair *pair, const OutputPiece *stretch, PassList *passes);

/* Judges the item's focus exactly, or else all of its output in the scorer's mode. */
bool masked_judge(Arena *arena, const Pair *pair, Verdict *verdict, Error *error);
/* Reads a sample of the item's sentences and spans into an example that lasts as long as `arena`. */
const MaskedExample *masked_example(Arena *arena, Arena *scratch, const Pair *pair, const Verdict *reference,
                                    Error *error);
