/* The steps that respell a text before it is cut into words. */
#include "stages.h"

#include "assay/base/strings.h"
#include "assay/text/characters.h"

typedef struct Normalizer Normalizer;
struct Normalizer {
    /* NULL for the step that replaces `pattern` with `content`, which alone can fail. */
    Letters (*apply)(const Normalizer *step, Arena *arena, Letters letters);
    bool (*drops)(uint32_t code);
    int form;
    bool strips_left, strips_right;
    Pattern pattern;
    Letters content;
    Charsmap charsmap;
};

static Letters drop(const Normalizer *step, Arena *arena, Letters letters) {
    (void)arena;
    size_t kept = 0;
    for (size_t i = 0; i < letters.count; i++)
        if (!step->drops(letters.items[i].code))
            letters.items[kept++] = letters.items[i];
    return letters_slice(letters, 0, kept);
}

static bool is_unclean(uint32_t code) {
    return code == 0xFFFD || (code != '\t' && code != '\n' && code != '\r' && letter_is_control(code));
}

static Letters plain_spaces(const Normalizer *step, Arena *arena, Letters letters) {
    (void)step, (void)arena;
    for (size_t i = 0; i < letters.count; i++)
        if (character_is_space(letters.items[i].code))
            letters.items[i].code = ' ';
    return letters;
}

static bool is_ideograph(uint32_t code) {
    /* As the library lists them, with its gap before U+2B920. */
    static const uint32_t blocks[][2] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
                                         {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF},
                                         {0x2F800, 0x2FA1F}};
    for (size_t i = 0; i < COUNT_OF(blocks) && code >= blocks[i][0]; i++)
        if (code <= blocks[i][1])
            return true;
    return false;
}

static size_t pad_ideograph(uint32_t code, uint32_t result[CHARACTER_EXPANSION_LIMIT]) {
    const bool is_padded = is_ideograph(code);
    result[0] = result[2] = ' ';
    result[is_padded] = code;
    return is_padded ? 3 : 1;
}

static Letters expand(Arena *arena, Letters letters,
                      size_t (*spell)(uint32_t code, uint32_t result[CHARACTER_EXPANSION_LIMIT])) {
    Letters result = {.items = ARENA_NEW(arena, Letter, letters.count), .capacity = letters.count};
    for (size_t i = 0; i < letters.count; i++) {
        uint32_t codes[CHARACTER_EXPANSION_LIMIT];
        const size_t count = spell(letters.items[i].code, codes);
        for (size_t j = 0; j < count; j++)
            LIST_PUSH(arena, &result, (Letter){codes[j], letters.items[i].range});
    }
    return result;
}

static Letters pad_ideographs(const Normalizer *step, Arena *arena, Letters letters) {
    (void)step;
    return expand(arena, letters, pad_ideograph);
}

static Letters lower(const Normalizer *step, Arena *arena, Letters letters) {
    (void)step;
    return expand(arena, letters, character_lower);
}

static Letters to_form(const Normalizer *step, Arena *arena, Letters letters) {
    return letters_normalize(arena, letters, step->form);
}

static Letters strip(const Normalizer *step, Arena *arena, Letters letters) {
    (void)arena;
    size_t start = 0, end = letters.count;
    while (step->strips_left && start < end && character_is_space(letters.items[start].code))
        start++;
    while (step->strips_right && start < end && character_is_space(letters.items[end - 1].code))
        end--;
    return letters_slice(letters, start, end);
}

static Letters prepend(const Normalizer *step, Arena *arena, Letters letters) {
    return letters_prepend(arena, step->content, letters);
}

static Letters map_characters(const Normalizer *step, Arena *arena, Letters letters) {
    return charsmap_apply(&step->charsmap, arena, letters);
}

/* What is put in takes the place of the last letter that it replaces. */
static bool replace(const Normalizer *step, Arena *arena, size_t given_count, Letters *letters,
                    Error *error) {
    CutList cuts = {0};
    if (!pattern_find(&step->pattern, arena, *letters, &cuts, error))
        return false;
    const int32_t origin_char = letters->items[0].range.start_char;
    Letters result = {.items = ARENA_NEW(arena, Letter, letters->count), .capacity = letters->count};
    for (size_t i = 0; i < cuts.count; i++) {
        const Cut cut = cuts.items[i];
        const Range range = cut.end ? letters->items[cut.end - 1].range : (Range){origin_char, origin_char};
        for (size_t j = 0; cut.is_match && j < step->content.count; j++)
            LIST_PUSH(arena, &result, (Letter){step->content.items[j].code, range});
        for (size_t j = cut.start; !cut.is_match && j < cut.end; j++)
            LIST_PUSH(arena, &result, letters->items[j]);
        if (!stage_check_growth(given_count, result.count, error))
            return false;
    }
    *letters = result;
    return true;
}

static bool read_bert(Arena *arena, const cJSON *json, NormalizerList *list, Error *error) {
    (void)error;
    const bool lowers = stage_flag(json, "lowercase", true);
    if (stage_flag(json, "clean_text", true)) {
        LIST_PUSH(arena, list, (Normalizer){.apply = drop, .drops = is_unclean});
        LIST_PUSH(arena, list, (Normalizer){.apply = plain_spaces});
    }
    if (stage_flag(json, "handle_chinese_chars", true))
        LIST_PUSH(arena, list, (Normalizer){.apply = pad_ideographs});
    if (stage_flag(json, "strip_accents", lowers)) {
        LIST_PUSH(arena, list, (Normalizer){.apply = to_form, .form = FORM_DECOMPOSED});
        LIST_PUSH(arena, list, (Normalizer){.apply = drop, .drops = letter_is_nonspacing});
    }
    if (lowers)
        LIST_PUSH(arena, list, (Normalizer){.apply = lower});
    return true;
}

static bool read_strip(Arena *arena, const cJSON *json, NormalizerList *list, Error *error) {
    (void)error;
    LIST_PUSH(arena, list,
              (Normalizer){.apply = strip,
                           .strips_left = stage_flag(json, "strip_left", true),
                           .strips_right = stage_flag(json, "strip_right", true)});
    return true;
}

static bool read_prepend(Arena *arena, const cJSON *json, NormalizerList *list, Error *error) {
    const char *prefix = json_get_string(json, "prepend");
    if (!prefix)
        return error_set(error, "the normalizer \"Prepend\" has no \"prepend\"");
    LIST_PUSH(arena, list, (Normalizer){.apply = prepend, .content = letters_of(arena, prefix)});
    return true;
}

static bool read_replace(Arena *arena, const cJSON *json, NormalizerList *list, Error *error) {
    const char *content = json_get_string(json, "content");
    if (!content)
        return error_set(error, "the normalizer \"Replace\" has no \"content\"");
    LIST_PUSH(arena, list, (Normalizer){.content = letters_of(arena, content)});
    return pattern_read(arena, json_get(json, "pattern"), &list->items[list->count - 1].pattern, error);
}

static bool read_precompiled(Arena *arena, const cJSON *json, NormalizerList *list, Error *error) {
    LIST_PUSH(arena, list, (Normalizer){.apply = map_characters});
    return charsmap_read(arena, json_get_string(json, "precompiled_charsmap"),
                         &list->items[list->count - 1].charsmap, error);
}

static bool read_sequence(Arena *arena, const cJSON *json, NormalizerList *list, Error *error) {
    JSON_EACH(step, json_get(json, "normalizers")) {
        if (!normalizers_read(arena, step, list, error))
            return false;
    }
    return true;
}

static const struct {
    const char *type;
    bool (*read)(Arena *arena, const cJSON *json, NormalizerList *list, Error *error);
    Normalizer step; /* for one without settings */
} kinds[] = {
    {"BertNormalizer", .read = read_bert},
    {"NFC", .step = {.apply = to_form, .form = FORM_COMPOSED}},
    {"NFD", .step = {.apply = to_form, .form = FORM_DECOMPOSED}},
    {"NFKC", .step = {.apply = to_form, .form = FORM_COMPATIBLE | FORM_COMPOSED}},
    {"NFKD", .step = {.apply = to_form, .form = FORM_COMPATIBLE}},
    {"Lowercase", .step = {.apply = lower}},
    {"StripAccents", .step = {.apply = drop, .drops = letter_is_mark}},
    {"Strip", .read = read_strip},
    {"Prepend", .read = read_prepend},
    {"Replace", .read = read_replace},
    {"Precompiled", .read = read_precompiled},
    {"Sequence", .read = read_sequence},
};

bool normalizers_read(Arena *arena, const cJSON *json, NormalizerList *list, Error *error) {
    const char *type = json_get_string(json, "type");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!string_equal(kinds[i].type, type))
            continue;
        if (kinds[i].read)
            return kinds[i].read(arena, json, list, error);
        LIST_PUSH(arena, list, kinds[i].step);
        return true;
    }
    return !json || stage_unsupported(error, "normalizer", type);
}

bool normalizers_apply(const NormalizerList *list, Arena *arena, Letters *letters, Error *error) {
    const size_t given_count = letters->count;
    for (size_t i = 0; i < list->count && letters->count; i++) {
        const Normalizer *step = &list->items[i];
        if (step->apply)
            *letters = step->apply(step, arena, *letters);
        else if (!replace(step, arena, given_count, letters, error))
            return false;
        if (!stage_check_growth(given_count, letters->count, error))
            return false;
    }
    return true;
}
