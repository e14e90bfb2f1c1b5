/* A model's tokenizer, read from its tokenizer.json: WordPiece, BPE or Unigram, with exact offsets.
 * It can differ from the `tokenizers` library on letters that are newer than the system's ICU, and on rare
 * constructs of a regular expression that is not built in, since ICU runs those. */
#pragma once

#include "assay/text/offsets.h"

typedef struct Tokenizer Tokenizer;

typedef struct {
    int32_t id;
    Range
        range; /* in its own text, as the `tokenizers` library gives it; empty for one that the layout adds */
    int8_t type; /* its token type id */
    int8_t text; /* 0 or 1 for the first or second text; -1 for one that the layout adds */
} Token;
typedef LIST(Token) TokenList;

/* Each is -1 where the model has none. */
typedef struct {
    int32_t mask, unknown, start, end;
} SpecialTokens;

/* Takes a folder without tokenizer.json too, if it has BERT's vocab.txt or vocab.json with merges.txt. A part
 * that is not supported is named. NULL on failure. */
Tokenizer *tokenizer_open(const char *folder, Error *error);
/* Takes NULL. */
void tokenizer_close(Tokenizer *tokenizer);
/* One more than the greatest id. */
size_t tokenizer_size(const Tokenizer *tokenizer);
SpecialTokens tokenizer_specials(const Tokenizer *tokenizer);

/* All of the text's tokens: nothing is added, and nothing is ever cut or padded. */
bool tokenizer_encode(Tokenizer *tokenizer, Arena *arena, const char *text, TokenList *tokens, Error *error);
/* Lays out one text's tokens, or with `second` a pair's, as the model expects: [CLS] A [SEP] B [SEP]. They
 * may be any runs of what tokenizer_encode gave, which is how a long text is read in windows. */
TokenList tokenizer_lay_out(const Tokenizer *tokenizer, Arena *arena, const TokenList *first,
                            const TokenList *second);
/* How many tokens that adds. */
size_t tokenizer_added_count(const Tokenizer *tokenizer, bool is_pair);
