/* What every user of a model needs: its tokenizer and transformer as a pair, its languages, and windows. */
#pragma once

#include "assay/models/hub/hub.h"
#include "assay/models/transformer/transformer.h"

typedef struct {
    Tokenizer *tokenizer;
    Transformer *transformer;
} LoadedModel;

/* Opens both for as long as the arena lasts, and checks that they belong together. */
bool model_load(Arena *arena, const ModelFiles *files, TransformerOptions options, LoadedModel *model,
                Error *error);

/* The languages that the model's card gives, or else the one that its name ends in ("...-de-v1"). Empty when
 * that is unknown or the card says "multilingual". */
StringList model_languages(Arena *arena, const ModelFiles *files);

/* A stretch of a long text's tokens, each end excluded. Its own tokens are those for which it has the most
 * context; every token is exactly one window's own. */
typedef struct {
    size_t start_token, end_token;
    size_t own_start_token, own_end_token;
} TokenWindow;
typedef LIST(TokenWindow) TokenWindows;

/* Covers `count` tokens with as few windows of `size` (above 0) as overlap by a quarter or more, evenly
 * spaced. There is always one, even for no tokens. */
TokenWindows windows_cover(Arena *arena, size_t count, size_t size);
