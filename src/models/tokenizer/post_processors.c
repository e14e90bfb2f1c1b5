/* What happens to tokens once they are found: offsets lose their spaces, and special tokens go around. */
#include "stages.h"

#include "assay/base/strings.h"
#include "assay/text/characters.h"

enum { BYTE_LEVEL_SPACE = 0x120 };

static bool add_special(Arena *arena, TokenList *template, const cJSON *id, int32_t type, Error *error) {
    Token token = {.type = (int8_t)type, .text = -1};
    if (!json_integer(id, 0, GREATEST_TOKEN_ID, &token.id))
        return error_set(error, "a special token of the post-processor has no valid id");
    LIST_PUSH(arena, template, token);
    return true;
}

/* In the notation, [ and ] are the start and end tokens, A and B the texts, and | raises the type id. */
static bool add_notation(Arena *arena, const cJSON *json, const char *notation, TokenList *template,
                         Error *error) {
    *template = (TokenList){0};
    for (int8_t type = 0; *notation; notation++) {
        const cJSON *special = json_get(json, *notation == '[' ? "cls" : "sep");
        if (*notation == '|')
            type++;
        else if (*notation == 'A' || *notation == 'B')
            LIST_PUSH(arena, template, (Token){.type = type, .text = (int8_t)(*notation - 'A')});
        else if (!add_special(arena, template, cJSON_GetArrayItem(special, 1), type, error))
            return false;
    }
    return true;
}

static bool add_template_piece(Arena *arena, const cJSON *piece, const cJSON *specials, bool is_pair,
                               TokenList *template, Error *error) {
    const cJSON *text = json_get(piece, "Sequence"), *fields = text ? text : json_get(piece, "SpecialToken");
    const char *name = json_get_string(fields, "id");
    int32_t type = 0;
    if (!name || !json_integer(json_get(fields, "type_id"), 0, INT8_MAX, &type))
        return error_set(error, "a piece of the post-processor's template lacks its \"id\" or \"type_id\"");
    if (text && (string_equal(name, "A") || (is_pair && string_equal(name, "B")))) {
        LIST_PUSH(arena, template, (Token){.type = (int8_t)type, .text = (int8_t)(*name - 'A')});
        return true;
    }
    const cJSON *ids = text ? NULL : json_get(json_get(specials, name), "ids");
    if (!ids)
        return error_set(error, "the post-processor's template uses \"%s\", which it does not define", name);
    JSON_EACH(id, ids) {
        if (!add_special(arena, template, id, type, error))
            return false;
    }
    return true;
}

static bool has_each_text_once(const TokenList *template, bool is_pair) {
    size_t counts[2] = {0};
    for (size_t i = 0; i < template->count; i++)
        if (template->items[i].text >= 0)
            counts[template->items[i].text]++;
    return counts[0] == 1 && counts[1] == is_pair;
}

static bool read_template(Arena *arena, const cJSON *json, PostProcessor *processor, Error *error) {
    static const char *const keys[] = {"single", "pair"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_first(json_get(json, keys[i])))
            return error_set(error, "the post-processor has no \"%s\" template", keys[i]);
        processor->templates[i] = (TokenList){0};
        JSON_EACH(piece, json_get(json, keys[i])) {
            if (!add_template_piece(arena, piece, json_get(json, "special_tokens"), i == 1,
                                    &processor->templates[i], error))
                return false;
        }
        if (!has_each_text_once(&processor->templates[i], i == 1))
            return error_set(error, "a \"%s\" template that leaves out or repeats a text is not supported",
                             keys[i]);
    }
    return true;
}

static bool read_step(Arena *arena, const cJSON *json, PostProcessor *processor, Error *error);

static bool read_sequence(Arena *arena, const cJSON *json, PostProcessor *processor, Error *error) {
    JSON_EACH(step, json_get(json, "processors")) {
        if (!read_step(arena, step, processor, error))
            return false;
    }
    return true;
}

static const struct {
    const char *type;
    bool (*read)(Arena *arena, const cJSON *json, PostProcessor *processor, Error *error);
    const char *single, *pair;
    bool lays_out, may_trim;
} kinds[] = {
    {"TemplateProcessing", .read = read_template, .lays_out = true},
    {"BertProcessing", .single = "[A]", .pair = "[A]|B]", .lays_out = true},
    {"RobertaProcessing", .single = "[A]", .pair = "[A]]B]", .lays_out = true, .may_trim = true},
    {"ByteLevel", .may_trim = true},
    {"Sequence", .read = read_sequence},
};

static bool read_step(Arena *arena, const cJSON *json, PostProcessor *processor, Error *error) {
    const char *type = json_get_string(json, "type");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!string_equal(kinds[i].type, type))
            continue;
        const bool trims = kinds[i].may_trim && stage_flag(json, "trim_offsets", true);
        if ((kinds[i].lays_out && processor->has_template) || (trims && processor->trims_offsets))
            return error_set(error,
                             "post-processors that add tokens or trim offsets twice are not supported");
        processor->has_template |= kinds[i].lays_out;
        if (trims) {
            processor->trims_offsets = true;
            processor->keeps_first_space = stage_flag(json, "add_prefix_space", true);
        }
        if (kinds[i].single)
            return add_notation(arena, json, kinds[i].single, &processor->templates[0], error) &&
                   add_notation(arena, json, kinds[i].pair, &processor->templates[1], error);
        return !kinds[i].read || kinds[i].read(arena, json, processor, error);
    }
    return stage_unsupported(error, "post-processor", type);
}

bool post_processor_read(Arena *arena, const cJSON *json, PostProcessor *processor, Error *error) {
    return add_notation(arena, NULL, "A", &processor->templates[0], error) &&
           add_notation(arena, NULL, "A|B", &processor->templates[1], error) &&
           (!json || read_step(arena, json, processor, error));
}

static bool is_blank(Letter letter) {
    return letter.code == BYTE_LEVEL_SPACE || character_is_space(letter.code);
}

Range post_processor_trim(const PostProcessor *processor, Letters spelling, Range range, bool is_first) {
    if (!processor->trims_offsets)
        return range;
    const int32_t count = (int32_t)spelling.count;
    int32_t leading = 0, trailing = 0;
    while (leading < count && is_blank(spelling.items[leading]))
        leading++;
    while (trailing < count && is_blank(spelling.items[count - 1 - trailing]))
        trailing++;
    /* That space is taken for the one that the pre-tokenizer put before the text. */
    if (leading == 1 && processor->keeps_first_space && (is_first || range.start_char == 0))
        leading = 0;
    range.start_char = MIN(range.start_char + leading, range.end_char);
    if (range.end_char >= trailing)
        range.end_char = MAX(range.end_char - trailing, range.start_char);
    return range;
}

TokenList post_processor_lay_out(const PostProcessor *processor, Arena *arena, const TokenList *first,
                                 const TokenList *second) {
    const TokenList *template = &processor->templates[second != NULL];
    const size_t capacity = template->count + first->count + (second ? second->count : 0);
    TokenList tokens = {.items = ARENA_NEW(arena, Token, capacity), .capacity = capacity};
    for (size_t i = 0; i < template->count; i++) {
        const Token place = template->items[i];
        if (place.text < 0) {
            LIST_PUSH(arena, &tokens, place);
            continue;
        }
        const TokenList *text = place.text == 1 && second ? second : first;
        for (size_t j = 0; j < text->count; j++)
            LIST_PUSH(arena, &tokens,
                      (Token){text->items[j].id, text->items[j].range, place.type, place.text});
    }
    return tokens;
}
