/* A vocabulary, and the three ways of spelling a word with it. Words are standard UTF-8 (see letters.h). */
#pragma once

#include "assay/base/json.h"
#include "assay/base/map.h"

typedef struct {
    int32_t id;
    uint32_t start_byte, end_byte; /* in the word */
    bool is_stand_in;              /* an unknown or a byte: it does not read as those letters */
} Subword;

/* What spelling a word needs and gives. It is used again for the next word. */
typedef struct {
    Arena *arena;
    Buffer key;
    Buffer work[2];
    LIST(Subword) subwords;
} Speller;

typedef struct Vocabulary Vocabulary;
struct Vocabulary {
    /* Appends the word's subwords. */
    bool (*spell)(const Vocabulary *vocabulary, const char *word, size_t size, Speller *speller,
                  Error *error);
    Map ids;
    size_t size;            /* one more than the greatest id */
    size_t longest_byte;    /* of the tokens */
    int32_t unknown;        /* or -1 */
    int32_t bytes[256];     /* the ids of <0x00> and on; -1 without one, or without byte fallback */
    const char *prefix;     /* of a subword that continues a word */
    const char *suffix;     /* BPE: of one that ends it */
    size_t word_limit_char; /* WordPiece: a longer word is unknown */
    Map merges;             /* BPE: from two ids to a rank, and in the low half the merged id */
    bool fuses_unknowns, ignores_merges;
    LIST(double) scores; /* Unigram: by id */
    double lowest_score;
};

/* These take the token in Assay's UTF-8, and may write over it. */
void vocabulary_put(Arena *arena, Vocabulary *vocabulary, Buffer *token, int32_t id);
/* Takes the two tokens as one string, which is cut at cut_byte; a space there is not part of either. */
bool vocabulary_put_merge(Arena *arena, Vocabulary *vocabulary, Buffer *pair, size_t cut_byte, int32_t rank,
                          Error *error);
/* Reads all of "model" but its tokens and merges. Call it between putting the former and the latter. */
bool vocabulary_configure(Vocabulary *vocabulary, const cJSON *model, Error *error);

/* The id, or -1. */
static inline int32_t vocabulary_find(const Vocabulary *vocabulary, const char *token, size_t size) {
    const int64_t *id = map_find(&vocabulary->ids, token, size);
    return id ? (int32_t)*id : -1;
}
bool vocabulary_has_bytes(const Vocabulary *vocabulary, const char *bytes, size_t size);

bool wordpiece_spell(const Vocabulary *vocabulary, const char *word, size_t size, Speller *speller,
                     Error *error);
bool bpe_spell(const Vocabulary *vocabulary, const char *word, size_t size, Speller *speller, Error *error);
bool unigram_spell(const Vocabulary *vocabulary, const char *word, size_t size, Speller *speller,
                   Error *error);

/* Both fill the vocabulary, and give the rest of tokenizer.json, or what it would be. NULL on failure. */
const cJSON *tokenizer_file_read(Arena *arena, const char *path, Vocabulary *vocabulary, Error *error);
const cJSON *tokenizer_legacy_read(Arena *arena, const char *folder, const cJSON *settings,
                                   Vocabulary *vocabulary, Error *error);

/* tokenizer_config.json over special_tokens_map.json, as one object; either may be missing. */
const cJSON *tokenizer_settings_read(Arena *arena, const char *folder, Error *error);
/* The text of a token that the settings name, such as "mask_token"; or NULL. */
const char *tokenizer_settings_token(const cJSON *settings, const char *key);
