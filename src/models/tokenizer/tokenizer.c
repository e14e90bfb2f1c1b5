/* Puts a tokenizer together from its stages, and takes a text through them. */
#include "assay/models/tokenizer/tokenizer.h"

#include "stages.h"
#include "vocabulary.h"

#include "assay/base/files.h"

#include <stdlib.h>
#include <string.h>

/* Normalising can make a text many times longer, and places in it must still fit 32 bits. */
enum { LONGEST_TEXT_BYTE = 64 * 1024 * 1024 };

struct Tokenizer {
    Arena arena;
    AddedTokens raw_tokens, normalized_tokens; /* looked for before and after normalising */
    Map added_ids;
    NormalizerList normalizers;
    PreTokenizerList pre_tokenizers;
    Vocabulary vocabulary;
    PostProcessor processor;
    size_t size;
    SpecialTokens specials;
};

static bool read_added_tokens(Tokenizer *tokenizer, const cJSON *tokens, Error *error) {
    Arena *arena = &tokenizer->arena;
    JSON_EACH(token, tokens) {
        const char *content = json_get_string(token, "content");
        int32_t id = 0;
        if (!content || !json_integer(json_get(token, "id"), 0, GREATEST_TOKEN_ID, &id))
            return error_set(error, "an added token lacks its \"content\" or a valid \"id\"");
        Letters letters = letters_of(arena, content);
        const bool is_normalized = stage_flag(token, "normalized", !stage_flag(token, "special", false));
        if (is_normalized && !normalizers_apply(&tokenizer->normalizers, arena, &letters, error))
            return false;
        added_put(arena, is_normalized ? &tokenizer->normalized_tokens : &tokenizer->raw_tokens, letters, id,
                  token);
        *map_put_string(arena, &tokenizer->added_ids, content) = id;
        tokenizer->size = MAX(tokenizer->size, (size_t)id + 1);
    }
    return true;
}

static bool check_templates(const Tokenizer *tokenizer, Error *error) {
    for (size_t i = 0; i < COUNT_OF(tokenizer->processor.templates); i++) {
        const TokenList *template = &tokenizer->processor.templates[i];
        for (size_t j = 0; j < template->count; j++)
            if ((size_t) template->items[j].id >= tokenizer->size)
                return error_set(error, "the post-processor adds token %d, which is not in the vocabulary",
                                 template->items[j].id);
    }
    return true;
}

/* The token that the settings name under one of the keys, or else the first added one of the usual names. */
static int32_t find_special(const Tokenizer *tokenizer, const cJSON *settings, const char *key,
                            const char *usual, const char *other) {
    const char *named = tokenizer_settings_token(settings, key), *names[] = {named, usual, other};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!names[i])
            continue;
        const int64_t *added = map_find_string(&tokenizer->added_ids, names[i]);
        const int32_t id = added    ? (int32_t)*added
                           : i == 0 ? vocabulary_find(&tokenizer->vocabulary, named, strlen(named))
                                    : -1;
        if (id >= 0)
            return id;
    }
    return -1;
}

static SpecialTokens find_specials(const Tokenizer *tokenizer, const cJSON *settings) {
    const TokenList *template = &tokenizer->processor.templates[0];
    const Token first = template->items[0], last = template->items[template->count - 1];
    const int32_t unknown = tokenizer->vocabulary.unknown;
    return (SpecialTokens){
        .mask = find_special(tokenizer, settings, "mask_token", "[MASK]", "<mask>"),
        .unknown = unknown >= 0 ? unknown : find_special(tokenizer, settings, "unk_token", "[UNK]", "<unk>"),
        .start = first.text < 0 ? first.id
                                : find_special(tokenizer, settings, "bos_token", "<s>", "<|endoftext|>"),
        .end =
            last.text < 0 ? last.id : find_special(tokenizer, settings, "eos_token", "</s>", "<|endoftext|>"),
    };
}

static bool read_folder(Tokenizer *tokenizer, const char *folder, Error *error) {
    Arena *arena = &tokenizer->arena;
    const cJSON *settings = tokenizer_settings_read(arena, folder, error);
    if (!settings)
        return false;
    const char *path = arena_printf(arena, "%s/tokenizer.json", folder);
    const bool has_file = file_exists(path);
    const cJSON *json = has_file
                            ? tokenizer_file_read(arena, path, &tokenizer->vocabulary, error)
                            : tokenizer_legacy_read(arena, folder, settings, &tokenizer->vocabulary, error);
    if (!json)
        return false;
    tokenizer->size = tokenizer->vocabulary.size;
    if (!normalizers_read(arena, json_get(json, "normalizer"), &tokenizer->normalizers, error) ||
        !read_added_tokens(tokenizer, json_get(json, "added_tokens"), error) ||
        !pre_tokenizers_read(arena, json_get(json, "pre_tokenizer"), &tokenizer->pre_tokenizers, error) ||
        !post_processor_read(arena, json_get(json, "post_processor"), &tokenizer->processor, error) ||
        !check_templates(tokenizer, error))
        return error_prefix(error, "%s", has_file ? path : folder);
    tokenizer->specials = find_specials(tokenizer, settings);
    return true;
}

Tokenizer *tokenizer_open(const char *folder, Error *error) {
    Tokenizer *tokenizer = memory_new(1, sizeof *tokenizer);
    if (read_folder(tokenizer, folder, error))
        return tokenizer;
    tokenizer_close(tokenizer);
    const Error cause = *error;
    const bool is_explained =
        strstr(cause.message, "not supported") || strstr(cause.message, "save_pretrained");
    error_format(error, ERROR_FAILURE, "%s%s", cause.message, is_explained ? "" : "; get the model again");
    return NULL;
}

void tokenizer_close(Tokenizer *tokenizer) {
    if (tokenizer)
        arena_free(&tokenizer->arena);
    free(tokenizer);
}

size_t tokenizer_size(const Tokenizer *tokenizer) {
    return tokenizer->size;
}

SpecialTokens tokenizer_specials(const Tokenizer *tokenizer) {
    return tokenizer->specials;
}

/* One text on its way through. */
typedef struct {
    const Tokenizer *tokenizer;
    Arena scratch;
    Buffer word;
    Speller speller;
    TokenList tokens;
} Encoding;

static void add_token(Encoding *encoding, int32_t id, Letters letters, bool is_stand_in) {
    Range range = {letters.items[0].range.start_char, letters.items[letters.count - 1].range.end_char};
    if (!is_stand_in)
        range =
            post_processor_trim(&encoding->tokenizer->processor, letters, range, encoding->tokens.count == 0);
    LIST_PUSH(&encoding->scratch, &encoding->tokens, (Token){.id = id, .range = range});
}

/* A walk along a word, from bytes to the letters that hold them. */
typedef struct {
    size_t index, start_byte;
} Walk;

static size_t walk_to(Walk *walk, Letters word, size_t offset_byte) {
    while (walk->index + 1 < word.count &&
           walk->start_byte + letter_size(word.items[walk->index].code) <= offset_byte)
        walk->start_byte += letter_size(word.items[walk->index++].code);
    return walk->index;
}

static bool encode_word(Encoding *encoding, Letters word, Error *error) {
    const Vocabulary *vocabulary = &encoding->tokenizer->vocabulary;
    buffer_set_size(&encoding->word, 0);
    letters_write(&encoding->word, word);
    encoding->speller.subwords.count = 0;
    if (!vocabulary->spell(vocabulary, encoding->word.data, encoding->word.size, &encoding->speller, error))
        return false;
    Walk starts = {0}, ends = {0};
    for (size_t i = 0; i < encoding->speller.subwords.count; i++) {
        const Subword subword = encoding->speller.subwords.items[i];
        const size_t first = walk_to(&starts, word, subword.start_byte),
                     last = walk_to(&ends, word, subword.end_byte - 1);
        add_token(encoding, subword.id, letters_slice(word, first, last + 1), subword.is_stand_in);
    }
    return true;
}

typedef bool (*Encode)(Encoding *encoding, Letters letters, Error *error);

static bool encode_around(Encoding *encoding, const AddedTokens *added, Letters letters, Encode between,
                          Error *error) {
    const TextPieces stretches = added_split(added, &encoding->scratch, letters);
    for (size_t i = 0; i < stretches.count; i++) {
        const TextPiece stretch = stretches.items[i];
        if (stretch.id >= 0)
            add_token(encoding, stretch.id, stretch.letters, false);
        else if (!between(encoding, stretch.letters, error))
            return false;
    }
    return true;
}

static bool encode_normalized(Encoding *encoding, Letters letters, Error *error) {
    PieceList words = {0};
    bool ok = pre_tokenizers_apply(&encoding->tokenizer->pre_tokenizers, &encoding->scratch, letters, &words,
                                   error);
    for (size_t i = 0; ok && i < words.count; i++)
        ok = encode_word(encoding, words.items[i], error);
    return ok;
}

static bool encode_raw(Encoding *encoding, Letters letters, Error *error) {
    const Tokenizer *tokenizer = encoding->tokenizer;
    return normalizers_apply(&tokenizer->normalizers, &encoding->scratch, &letters, error) &&
           encode_around(encoding, &tokenizer->normalized_tokens, letters, encode_normalized, error);
}

bool tokenizer_encode(Tokenizer *tokenizer, Arena *arena, const char *text, TokenList *tokens, Error *error) {
    if (strlen(text) > LONGEST_TEXT_BYTE)
        return error_input(error, "a text of more than 64 MiB is too long to tokenize; split it");
    Encoding encoding = {.tokenizer = tokenizer};
    encoding.speller.arena = &encoding.scratch;
    const bool ok = encode_around(&encoding, &tokenizer->raw_tokens, letters_of(&encoding.scratch, text),
                                  encode_raw, error);
    const size_t count = ok ? encoding.tokens.count : 0;
    *tokens = (TokenList){arena_copy(arena, encoding.tokens.items, count * sizeof(Token)), count, count};
    buffer_free(&encoding.word);
    buffer_free(&encoding.speller.key);
    for (size_t i = 0; i < COUNT_OF(encoding.speller.work); i++)
        buffer_free(&encoding.speller.work[i]);
    arena_free(&encoding.scratch);
    return ok;
}

TokenList tokenizer_lay_out(const Tokenizer *tokenizer, Arena *arena, const TokenList *first,
                            const TokenList *second) {
    return post_processor_lay_out(&tokenizer->processor, arena, first, second);
}

size_t tokenizer_added_count(const Tokenizer *tokenizer, bool is_pair) {
    const TokenList *template = &tokenizer->processor.templates[is_pair];
    size_t count = 0;
    for (size_t i = 0; i < template->count; i++)
        count += template->items[i].text < 0;
    return count;
}
