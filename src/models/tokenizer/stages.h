/* The stages of a tokenizer, in the order in which a text passes them. Each is read from its part of
 * tokenizer.json, which may be NULL, lives in the arena that it was read into, and borrows the JSON. */
#pragma once

#include "letters.h"
#include "pattern.h"

#include "assay/base/json.h"
#include "assay/base/map.h"
#include "assay/models/tokenizer/tokenizer.h"

/* No vocabulary comes near this, and it keeps a damaged id from sizing a table. */
enum { GREATEST_TOKEN_ID = 1 << 24 };

static inline bool stage_flag(const cJSON *json, const char *key, bool fallback) {
    const cJSON *flag = json_get(json, key);
    return cJSON_IsBool(flag) ? cJSON_IsTrue(flag) : fallback;
}

static inline bool stage_unsupported(Error *error, const char *noun, const char *type) {
    if (!type)
        return error_set(error, "a %s has no \"type\"", noun);
    return error_set(error, "the %s \"%s\" is not supported", noun, type);
}

/* Steps that each lengthen a text would multiply it without end. No real stage comes near this. */
static inline bool stage_check_growth(size_t given_count, size_t count, Error *error) {
    enum { MOST_GROWTH = 64, SPARE_COUNT = 4 };
    return count <= MOST_GROWTH * (given_count + SPARE_COUNT) ||
           error_set(error, "a tokenizer that makes a text more than %d times longer is not supported",
                     MOST_GROWTH);
}

/* SentencePiece's table of replacements. */
typedef struct {
    const uint8_t *trie;
    size_t unit_count;
    const char *strings;
    size_t strings_size;
} Charsmap;
bool charsmap_read(Arena *arena, const char *base64, Charsmap *charsmap, Error *error);
Letters charsmap_apply(const Charsmap *charsmap, Arena *arena, Letters letters);

typedef LIST(struct Normalizer) NormalizerList;
bool normalizers_read(Arena *arena, const cJSON *json, NormalizerList *list, Error *error);
/* May write over the letters. */
bool normalizers_apply(const NormalizerList *list, Arena *arena, Letters *letters, Error *error);

/* Tokens that are found in the text before it is cut into words. */
typedef struct {
    Map trie; /* from a node and a code point to the next node */
    LIST(struct AddedToken) nodes;
    bool may_start[256]; /* by the low byte of the first code point */
} AddedTokens;
typedef struct {
    Letters letters;
    int32_t id; /* -1 for the text between added tokens */
} TextPiece;
typedef LIST(TextPiece) TextPieces;
void added_put(Arena *arena, AddedTokens *added, Letters content, int32_t id, const cJSON *json);
/* No stretch is empty. */
TextPieces added_split(const AddedTokens *added, Arena *arena, Letters letters);

typedef LIST(struct PreTokenizer) PreTokenizerList;
bool pre_tokenizers_read(Arena *arena, const cJSON *json, PreTokenizerList *list, Error *error);
/* May write over the letters. No word is empty. */
bool pre_tokenizers_apply(const PreTokenizerList *list, Arena *arena, Letters letters, PieceList *words,
                          Error *error);

/* What goes around the texts, and how offsets lose their spaces. */
typedef struct {
    TokenList templates[2]; /* for one text and for a pair; a token of text 0 or 1 stands for all of it */
    bool has_template, trims_offsets, keeps_first_space;
} PostProcessor;
bool post_processor_read(Arena *arena, const cJSON *json, PostProcessor *processor, Error *error);
/* The range of the token that is spelt with these letters. */
Range post_processor_trim(const PostProcessor *processor, Letters spelling, Range range, bool is_first);
TokenList post_processor_lay_out(const PostProcessor *processor, Arena *arena, const TokenList *first,
                                 const TokenList *second);
