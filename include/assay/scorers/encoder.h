/* What the scorers that run a model share: finding and loading it, and its tokens. */
#pragma once

#include "assay/models/model.h"
#include "assay/scorers/scorer.h"
#include "assay/scorers/settle.h"

/* clang-format off */
#define PRECISION_OPTION(fallback) {"precision", TAKES_CHOICE("float|int8"), fallback, "int8 is faster, slightly less exact"}
#define ADAPTER_OPTION {"adapter", TAKES_TEXT("DIR"), NULL, "a LoRA adapter for the model, in PEFT's format"}
#define WINDOW_OPTION(help) {"window", TAKES_COUNT(16, NO_LIMIT), NULL, "tokens per pass (" help ")"}
/* clang-format on */

/* For a model that runs in float unless told otherwise, whatever its scorer's table says. */
extern const OptionSpec encoder_float_options[];

typedef struct {
    ModelFiles files;
    ModelShape shape;
    bool is_int8;
    const Adapter *adapter; /* or NULL */
    LoadedModel model;      /* after encoder_load */
} Encoder;

/* Reads the options `precision` and `adapter`, and finds the model. It is quick.
 * `configure` goes on with encoder_describe, and `load` with encoder_load. */
bool encoder_settle(const Settling *settling, const char *model, Encoder *encoder);
/* Sets the scorer's revision and languages. */
void encoder_describe(Arena *arena, const Encoder *encoder, Scorer *scorer);
/* Opens the model for as long as the arena lasts, on the scorer's threads. */
bool encoder_load(Arena *arena, const Scorer *scorer, Encoder *encoder, Error *error);

/* Tokens from start_token up to, and without, end_token. */
typedef struct {
    size_t start_token, end_token;
} TokenRange;

/* Those of one text's tokens that overlap the range, such as a word's; there may be none. */
TokenRange tokens_in_range(const TokenList *tokens, Range range);
/* A view that borrows the tokens. */
TokenList tokens_slice(const TokenList *tokens, size_t start_token, size_t end_token);
/* Where a laid-out sequence's first (0) or second (1) text starts; its count if that text is empty. */
size_t tokens_text_start(const TokenList *sequence, int text);

typedef struct {
    TokenWindows first, second;
} PairWindows;

/* Windows over two texts of that many tokens, any two of which fit in `window_token` when laid out. The
 * second text gets the room that the first leaves, and at least half. Fails if there is no room. */
bool encoder_cover_pair(const Encoder *encoder, Arena *arena, size_t window_token, size_t first_count,
                        size_t second_count, PairWindows *windows, Error *error);
TokenList encoder_lay_out_pair(const Encoder *encoder, Arena *arena, const TokenList *first,
                               TokenWindow first_window, const TokenList *second, TokenWindow second_window);

/* Whether the model gives one number for a sequence. */
bool encoder_regresses(const Encoder *encoder);
/* That number. The states are left in the arena. */
bool encoder_regress(const Encoder *encoder, Arena *arena, const TokenList *sequence, float *number,
                     Error *error);

/* Turns logits into chances that add up to 1. */
void encoder_soften(float *logits, size_t count);
