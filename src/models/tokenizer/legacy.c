/* Reads the files that came before tokenizer.json, and describes their tokenizer in its terms. */
#include "stages.h"
#include "vocabulary.h"

#include "assay/base/files.h"
#include "assay/base/strings.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const char *folder;
    const cJSON *settings;
    Vocabulary *vocabulary;
    cJSON *root, *added;
    Buffer token;
} Legacy;

static const char *read_text(Arena *arena, const char *path, Error *error) {
    Buffer contents = {0};
    const bool ok = file_read(path, &contents, error);
    const char *text = buffer_finish(&contents, arena);
    return ok ? text : NULL;
}

/* A missing file gives an empty object. */
static cJSON *read_object(Arena *arena, const char *folder, const char *name, Error *error) {
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    const char *text = file_exists(path) ? read_text(arena, path, error) : "{}";
    if (!text)
        return NULL;
    cJSON *json = json_parse(arena, text, strlen(text), NULL, error);
    if (cJSON_IsObject(json))
        return json;
    if (json)
        error_format(error, ERROR_FAILURE, "this is not a JSON object");
    error_format_prefix(error, "%s", path);
    return NULL;
}

const cJSON *tokenizer_settings_read(Arena *arena, const char *folder, Error *error) {
    cJSON *settings = read_object(arena, folder, "tokenizer_config.json", error);
    const cJSON *names = settings ? read_object(arena, folder, "special_tokens_map.json", error) : NULL;
    JSON_EACH(name, names) {
        if (!json_get(settings, name->string))
            json_set_copy(settings, name->string, name);
    }
    return names ? settings : NULL;
}

const char *tokenizer_settings_token(const cJSON *settings, const char *key) {
    const char *name = json_get_string(settings, key);
    return name ? name : json_get_string(json_get(settings, key), "content");
}

/* Puts the next line in legacy->token, without its line break. */
static bool take_line(Legacy *legacy, const char **cursor) {
    if (!**cursor)
        return false;
    const size_t size = strcspn(*cursor, "\n");
    buffer_set_size(&legacy->token, 0);
    buffer_add(&legacy->token, *cursor, size - (size && (*cursor)[size - 1] == '\r'));
    *cursor += size + ((*cursor)[size] == '\n');
    return true;
}

static cJSON *add_stage(Legacy *legacy, const char *key, const char *type) {
    cJSON *stage = cJSON_AddObjectToObject(legacy->root, key);
    cJSON_AddStringToObject(stage, "type", type);
    return stage;
}

static void copy_setting(const Legacy *legacy, const char *key, cJSON *stage, const char *name,
                         bool fallback) {
    cJSON_AddBoolToObject(stage, name, stage_flag(legacy->settings, key, fallback));
}

/* `details` may be NULL, or hold lstrip and its kin. */
static cJSON *add_token(Legacy *legacy, const char *content, double id, const cJSON *details,
                        bool is_special) {
    cJSON *token = cJSON_IsObject(details) ? cJSON_Duplicate(details, true) : cJSON_CreateObject();
    json_set(token, "content", cJSON_CreateString(content));
    json_set(token, "id", cJSON_CreateNumber(id));
    json_set(token, "normalized", cJSON_CreateBool(stage_flag(details, "normalized", !is_special)));
    cJSON_AddItemToArray(legacy->added, token);
    return token;
}

/* Adds the special token, if the vocabulary has it, and names it to the post-processor as `role`. */
static void add_special(Legacy *legacy, const char *key, const char *fallback, const char *role) {
    const char *content = string_or(tokenizer_settings_token(legacy->settings, key), fallback);
    const int32_t id = vocabulary_find(legacy->vocabulary, content, strlen(content));
    if (id < 0)
        return;
    cJSON *token = add_token(legacy, content, id, json_get(legacy->settings, key), true);
    if (string_equal(fallback, "<mask>") && !json_get(token, "lstrip"))
        json_set(token, "lstrip", cJSON_CreateTrue());
    if (role) {
        cJSON *pair = cJSON_AddArrayToObject(cJSON_GetObjectItem(legacy->root, "post_processor"), role);
        cJSON_AddItemToArray(pair, cJSON_CreateString(content));
        cJSON_AddItemToArray(pair, cJSON_CreateNumber(id));
    }
}

static bool read_wordpiece(Legacy *legacy, Error *error) {
    const char *kind = json_get_string(legacy->settings, "tokenizer_class");
    if (kind && strstr(kind, "Japanese"))
        return stage_unsupported(error, "tokenizer class", kind);
    const char *text =
        read_text(legacy->arena, arena_printf(legacy->arena, "%s/vocab.txt", legacy->folder), error);
    if (!text)
        return false;
    for (int32_t id = 0; id <= GREATEST_TOKEN_ID && take_line(legacy, &text); id++)
        vocabulary_put(legacy->arena, legacy->vocabulary, &legacy->token, id);
    cJSON *normalizer = add_stage(legacy, "normalizer", "BertNormalizer");
    copy_setting(legacy, "do_lower_case", normalizer, "lowercase", true);
    copy_setting(legacy, "tokenize_chinese_chars", normalizer, "handle_chinese_chars", true);
    copy_setting(legacy, "strip_accents", normalizer, "strip_accents",
                 stage_flag(normalizer, "lowercase", true));
    add_stage(legacy, "pre_tokenizer", "BertPreTokenizer");
    add_stage(legacy, "post_processor", "BertProcessing");
    add_special(legacy, "cls_token", "[CLS]", "cls");
    add_special(legacy, "sep_token", "[SEP]", "sep");
    add_special(legacy, "unk_token", "[UNK]", NULL);
    add_special(legacy, "pad_token", "[PAD]", NULL);
    add_special(legacy, "mask_token", "[MASK]", NULL);
    cJSON *model = add_stage(legacy, "model", "WordPiece");
    cJSON_AddStringToObject(model, "continuing_subword_prefix", "##");
    cJSON_AddStringToObject(model, "unk_token",
                            string_or(tokenizer_settings_token(legacy->settings, "unk_token"), "[UNK]"));
    return vocabulary_configure(legacy->vocabulary, model, error) ||
           error_prefix(error, "%s/vocab.txt", legacy->folder);
}

static bool read_byte_tokens(Legacy *legacy, Arena *scratch, Error *error) {
    const cJSON *tokens = read_object(scratch, legacy->folder, "vocab.json", error);
    if (!tokens)
        return false;
    JSON_EACH(token, tokens) {
        int32_t id = 0;
        if (!json_integer(token, 0, GREATEST_TOKEN_ID, &id))
            return error_set(error, "%s/vocab.json: \"%s\" has no valid id", legacy->folder, token->string);
        buffer_set_size(&legacy->token, 0);
        buffer_add_string(&legacy->token, token->string);
        vocabulary_put(legacy->arena, legacy->vocabulary, &legacy->token, id);
    }
    return vocabulary_configure(legacy->vocabulary, add_stage(legacy, "model", "BPE"), error) ||
           error_prefix(error, "%s/vocab.json", legacy->folder);
}

static bool read_byte_merges(Legacy *legacy, Arena *scratch, Error *error) {
    const char *path = arena_printf(scratch, "%s/merges.txt", legacy->folder),
               *text = read_text(scratch, path, error);
    if (!text)
        return false;
    for (int32_t rank = 0; take_line(legacy, &text);) {
        const char *line = buffer_string(&legacy->token);
        if (!*line || string_starts(line, "#version"))
            continue;
        const size_t cut_byte = strcspn(line, " ");
        if (!line[cut_byte])
            return error_set(error, "%s: merge %d is not two tokens", path, rank + 1);
        if (!vocabulary_put_merge(legacy->arena, legacy->vocabulary, &legacy->token, cut_byte, rank++, error))
            return error_prefix(error, "%s", path);
    }
    return true;
}

/* RoBERTa's tokenizer if the vocabulary has its start token, and otherwise GPT-2's. */
static bool read_byte_level(Legacy *legacy, Error *error) {
    const char *kind = json_get_string(legacy->settings, "tokenizer_class");
    if (kind && !string_starts(kind, "Roberta") && !string_starts(kind, "GPT2"))
        return error_set(error, "%s: the tokenizer class \"%s\" is not supported without tokenizer.json",
                         legacy->folder, kind);
    Arena scratch = {0};
    const bool ok = read_byte_tokens(legacy, &scratch, error) && read_byte_merges(legacy, &scratch, error);
    arena_free(&scratch);
    if (!ok)
        return false;
    const bool is_roberta =
        kind ? string_starts(kind, "Roberta") : vocabulary_find(legacy->vocabulary, "<s>", 3) >= 0;
    copy_setting(legacy, "add_prefix_space", add_stage(legacy, "pre_tokenizer", "ByteLevel"),
                 "add_prefix_space", false);
    if (!is_roberta) {
        add_special(legacy, "eos_token", "<|endoftext|>", NULL);
        return true;
    }
    cJSON *processor = add_stage(legacy, "post_processor", "RobertaProcessing");
    copy_setting(legacy, "add_prefix_space", processor, "add_prefix_space", false);
    copy_setting(legacy, "trim_offsets", processor, "trim_offsets", true);
    add_special(legacy, "cls_token", "<s>", "cls");
    add_special(legacy, "sep_token", "</s>", "sep");
    add_special(legacy, "unk_token", "<unk>", NULL);
    add_special(legacy, "pad_token", "<pad>", NULL);
    add_special(legacy, "mask_token", "<mask>", NULL);
    return true;
}

/* Of two entries for one token the first counts, so the fullest descriptions come first. */
static bool read_added(Legacy *legacy, Error *error) {
    JSON_EACH(token, json_get(legacy->settings, "added_tokens_decoder")) {
        double id = -1;
        const char *content = json_get_string(token, "content");
        if (content && token->string && string_to_number(token->string, &id))
            add_token(legacy, content, id, token, stage_flag(token, "special", false));
    }
    const cJSON *tokens = read_object(legacy->arena, legacy->folder, "added_tokens.json", error);
    JSON_EACH(token, tokens) {
        add_token(legacy, token->string, cJSON_IsNumber(token) ? token->valuedouble : -1, NULL, false);
    }
    return tokens != NULL;
}

const cJSON *tokenizer_legacy_read(Arena *arena, const char *folder, const cJSON *settings,
                                   Vocabulary *vocabulary, Error *error) {
    const bool is_wordpiece = file_exists(arena_printf(arena, "%s/vocab.txt", folder));
    if (!is_wordpiece && !file_exists(arena_printf(arena, "%s/vocab.json", folder))) {
        error_format(error, ERROR_FAILURE,
                     "%s has no tokenizer.json, vocab.txt or vocab.json; save the tokenizer there with "
                     "transformers' save_pretrained",
                     folder);
        return NULL;
    }
    Legacy legacy = {arena, folder, settings, vocabulary, .root = json_new_object(arena)};
    legacy.added = cJSON_AddArrayToObject(legacy.root, "added_tokens");
    const bool ok = read_added(&legacy, error) &&
                    (is_wordpiece ? read_wordpiece(&legacy, error) : read_byte_level(&legacy, error));
    buffer_free(&legacy.token);
    return ok ? legacy.root : NULL;
}
