/* Builds a vocabulary from its tokens, merges and settings. */
#include "vocabulary.h"

#include "stages.h"

#include "assay/base/strings.h"

#include <stdio.h>
#include <string.h>

/* Turns each C0 80 into the zero byte that it stands for, and gives the new size. */
static size_t standardize(char *token, size_t size) {
    if (!memchr(token, 0xC0, size))
        return size;
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        const bool is_zero = (uint8_t)token[i] == 0xC0;
        token[kept++] = (char)(is_zero ? 0 : token[i]);
        i += is_zero;
    }
    return kept;
}

void vocabulary_put(Arena *arena, Vocabulary *vocabulary, Buffer *token, int32_t id) {
    const size_t size = token->size ? standardize(token->data, token->size) : 0;
    *map_put(arena, &vocabulary->ids, buffer_string(token), size) = id;
    vocabulary->size = MAX(vocabulary->size, (size_t)id + 1);
    vocabulary->longest_byte = MAX(vocabulary->longest_byte, size);
}

bool vocabulary_put_merge(Arena *arena, Vocabulary *vocabulary, Buffer *pair, size_t cut_byte, int32_t rank,
                          Error *error) {
    char *left = pair->data, *right = left + cut_byte + 1;
    const size_t left_size = standardize(left, cut_byte),
                 right_size = standardize(right, pair->size - cut_byte - 1);
    const int32_t ids[] = {vocabulary_find(vocabulary, left, left_size),
                           vocabulary_find(vocabulary, right, right_size)};
    const size_t skipped = MIN(strlen(vocabulary->prefix), right_size);
    memmove(left + left_size, right + skipped, right_size - skipped);
    const int32_t merged = vocabulary_find(vocabulary, left, left_size + right_size - skipped);
    if (ids[0] < 0 || ids[1] < 0 || merged < 0)
        return error_set(error, "merge %d has a token that is not in the vocabulary", rank + 1);
    *map_put(arena, &vocabulary->merges, ids, sizeof ids) = (int64_t)rank << 32 | merged;
    return true;
}

bool vocabulary_has_bytes(const Vocabulary *vocabulary, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (vocabulary->bytes[(uint8_t)bytes[i]] < 0)
            return false;
    return true;
}

static bool read_unknown(Vocabulary *vocabulary, const char *name, Error *error) {
    vocabulary->unknown = name ? vocabulary_find(vocabulary, name, strlen(name)) : -1;
    return !name || vocabulary->unknown >= 0 ||
           error_set(error, "the unknown token \"%s\" is not in the vocabulary", name);
}

static bool configure_wordpiece(Vocabulary *vocabulary, const cJSON *model, Error *error) {
    int32_t limit = 100;
    const cJSON *given = json_get(model, "max_input_chars_per_word");
    if (given && !json_integer(given, 0, INT32_MAX, &limit))
        return error_set(error, "\"max_input_chars_per_word\" is not a count");
    vocabulary->spell = wordpiece_spell;
    vocabulary->word_limit_char = (size_t)limit;
    return read_unknown(vocabulary, string_or(json_get_string(model, "unk_token"), "[UNK]"), error);
}

static bool configure_bpe(Vocabulary *vocabulary, const cJSON *model, Error *error) {
    if (json_get_number(model, "dropout", 0) > 0)
        return error_set(error, "BPE with \"dropout\" is not supported, since its tokens are random");
    vocabulary->spell = bpe_spell;
    vocabulary->fuses_unknowns = stage_flag(model, "fuse_unk", false);
    vocabulary->ignores_merges = stage_flag(model, "ignore_merges", false);
    const char *name = json_get_string(model, "unk_token");
    return read_unknown(vocabulary, string_empty(name) ? NULL : name, error);
}

static bool configure_unigram(Vocabulary *vocabulary, const cJSON *model, Error *error) {
    if (vocabulary->scores.count == 0)
        return error_set(error, "the Unigram vocabulary has no scores");
    vocabulary->spell = unigram_spell;
    vocabulary->lowest_score = vocabulary->scores.items[0];
    for (size_t i = 1; i < vocabulary->scores.count; i++)
        vocabulary->lowest_score = MIN(vocabulary->lowest_score, vocabulary->scores.items[i]);
    const cJSON *unknown = json_get(model, "unk_id");
    vocabulary->unknown = -1;
    return !unknown || json_integer(unknown, 0, (int32_t)vocabulary->size - 1, &vocabulary->unknown) ||
           error_set(error, "\"unk_id\" is not in the vocabulary");
}

static const struct {
    const char *type;
    const char *telling_key; /* older files give no type */
    bool (*configure)(Vocabulary *vocabulary, const cJSON *model, Error *error);
} kinds[] = {
    {"BPE", "merges", configure_bpe},
    {"WordPiece", "max_input_chars_per_word", configure_wordpiece},
    {"Unigram", "unk_id", configure_unigram},
};

bool vocabulary_configure(Vocabulary *vocabulary, const cJSON *model, Error *error) {
    if (vocabulary->size == 0)
        return error_set(error, "there is no vocabulary");
    vocabulary->prefix = string_or(json_get_string(model, "continuing_subword_prefix"), "");
    vocabulary->suffix = string_or(json_get_string(model, "end_of_word_suffix"), "");
    const bool falls_back = stage_flag(model, "byte_fallback", false);
    for (unsigned byte = 0; byte < COUNT_OF(vocabulary->bytes); byte++) {
        char name[8];
        const int size = snprintf(name, sizeof name, "<0x%02X>", byte);
        vocabulary->bytes[byte] = falls_back ? vocabulary_find(vocabulary, name, (size_t)size) : -1;
    }
    const char *type = json_get_string(model, "type");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (type ? string_equal(kinds[i].type, type) : cJSON_HasObjectItem(model, kinds[i].telling_key))
            return kinds[i].configure(vocabulary, model, error);
    return stage_unsupported(error, "tokenizer model", type);
}
