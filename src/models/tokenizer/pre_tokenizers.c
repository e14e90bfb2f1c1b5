/* The steps that cut a normalised text into words. Each may respell a piece, and then may split it. */
#include "stages.h"

#include "assay/base/strings.h"
#include "assay/text/characters.h"

typedef enum { UNSPLIT, REMOVED, ISOLATED, WITH_PREVIOUS, WITH_NEXT, CONTIGUOUS } Behavior;
typedef enum { PREFIX_NEVER, PREFIX_FIRST, PREFIX_ALWAYS } Scheme;

typedef struct PreTokenizer PreTokenizer;
struct PreTokenizer {
    Letters (*respell)(const PreTokenizer *step, Arena *arena, Letters piece); /* or NULL */
    Letters space;                                                             /* its one-letter spelling */
    Scheme scheme;
    Pattern pattern;
    Behavior behavior; /* what becomes of a match */
    bool is_inverted;
};

static Letters mark_spaces(const PreTokenizer *step, Arena *arena, Letters piece) {
    const uint32_t space = step->space.items[0].code;
    for (size_t i = 0; i < piece.count; i++)
        if (piece.items[i].code == ' ')
            piece.items[i].code = space;
    const bool wants_prefix = step->scheme == PREFIX_ALWAYS ||
                              (step->scheme == PREFIX_FIRST && piece.items[0].range.start_char == 0);
    return wants_prefix && piece.items[0].code != space ? letters_prepend(arena, step->space, piece) : piece;
}

/* Bytes that print stand for themselves, and the others, in their order, for U+0100 and on. */
static uint32_t letter_of_byte(uint32_t byte) {
    if (byte <= ' ')
        return 0x100 + byte;
    if (byte >= 0x7F && byte <= 0xA0)
        return 0x121 + (byte - 0x7F);
    return byte == 0xAD ? 0x143 : byte;
}

static Letters spell_bytes(const PreTokenizer *step, Arena *arena, Letters piece) {
    (void)step;
    static const uint32_t leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t total = 0;
    for (size_t i = 0; i < piece.count; i++)
        total += letter_size(piece.items[i].code);
    Letters bytes = {.items = total == piece.count ? piece.items : ARENA_NEW(arena, Letter, total)};
    for (size_t i = 0; i < piece.count; i++) {
        const Letter letter = piece.items[i];
        const size_t size = letter_size(letter.code);
        for (size_t j = 0; j < size; j++) {
            const uint32_t bits = letter.code >> (6 * (size - 1 - j));
            const uint32_t byte = j == 0 ? leads[size] | bits : 0x80 | (bits & 0x3F);
            bytes.items[bytes.count++] = (Letter){letter_of_byte(byte), letter.range};
        }
    }
    return bytes;
}

static bool joins(Behavior behavior, bool was_match, bool is_match) {
    return (behavior == WITH_PREVIOUS && is_match && !was_match) ||
           (behavior == WITH_NEXT && was_match && !is_match) ||
           (behavior == CONTIGUOUS && was_match == is_match);
}

static void split(const PreTokenizer *step, Arena *arena, Letters piece, CutList cuts, PieceList *pieces) {
    for (size_t i = 0; i < cuts.count; i++) {
        const Cut first = cuts.items[i];
        while (i + 1 < cuts.count && joins(step->behavior, cuts.items[i].is_match != step->is_inverted,
                                           cuts.items[i + 1].is_match != step->is_inverted))
            i++;
        const bool is_removed = step->behavior == REMOVED && first.is_match != step->is_inverted;
        if (!is_removed && first.start < cuts.items[i].end)
            LIST_PUSH(arena, pieces, letters_slice(piece, first.start, cuts.items[i].end));
    }
}

bool pre_tokenizers_apply(const PreTokenizerList *list, Arena *arena, Letters letters, PieceList *words,
                          Error *error) {
    *words = (PieceList){0};
    LIST_PUSH(arena, words, letters);
    CutList cuts = {0};
    for (size_t i = 0; i < list->count; i++) {
        const PreTokenizer *step = &list->items[i];
        size_t count = 0;
        for (size_t j = 0; step->respell && j < words->count; j++) {
            words->items[j] = step->respell(step, arena, words->items[j]);
            count += words->items[j].count;
        }
        if (!stage_check_growth(letters.count, count, error))
            return false;
        if (step->behavior == UNSPLIT)
            continue;
        PieceList pieces = {0};
        for (size_t j = 0; j < words->count; j++) {
            if (!pattern_find(&step->pattern, arena, words->items[j], &cuts, error))
                return false;
            split(step, arena, words->items[j], cuts, &pieces);
        }
        *words = pieces;
    }
    return true;
}

static bool is_number(uint32_t code) {
    return character_category(code)[0] == 'N';
}

static bool read_behavior(const cJSON *json, Behavior *behavior, Error *error) {
    static const char *const names[] = {[REMOVED] = "Removed",
                                        [ISOLATED] = "Isolated",
                                        [WITH_PREVIOUS] = "MergedWithPrevious",
                                        [WITH_NEXT] = "MergedWithNext",
                                        [CONTIGUOUS] = "Contiguous"};
    const char *name = string_or(json_get_string(json, "behavior"), names[ISOLATED]);
    for (*behavior = REMOVED; *behavior <= CONTIGUOUS; (*behavior)++)
        if (string_equal(names[*behavior], name))
            return true;
    return stage_unsupported(error, "split behavior", name);
}

static bool read_bert(Arena *arena, const cJSON *json, PreTokenizerList *list, Error *error) {
    (void)json, (void)error;
    LIST_PUSH(arena, list, (PreTokenizer){.pattern.test = character_is_space, .behavior = REMOVED});
    LIST_PUSH(arena, list, (PreTokenizer){.pattern.test = letter_is_punctuation, .behavior = ISOLATED});
    return true;
}

static bool read_byte_level(Arena *arena, const cJSON *json, PreTokenizerList *list, Error *error) {
    (void)error;
    if (stage_flag(json, "add_prefix_space", true))
        LIST_PUSH(
            arena, list,
            (PreTokenizer){.respell = mark_spaces, .space = letters_of(arena, " "), .scheme = PREFIX_ALWAYS});
    if (stage_flag(json, "use_regex", true))
        LIST_PUSH(arena, list, (PreTokenizer){.pattern.scan = scan_gpt2, .behavior = ISOLATED});
    LIST_PUSH(arena, list, (PreTokenizer){.respell = spell_bytes});
    return true;
}

static bool read_metaspace(Arena *arena, const cJSON *json, PreTokenizerList *list, Error *error) {
    static const char *const schemes[] = {"never", "first", "always"};
    const Letters space = letters_of(arena, string_or(json_get_string(json, "replacement"), ""));
    if (space.count != 1)
        return error_set(error, "the pre-tokenizer \"Metaspace\" needs one character as its \"replacement\"");
    const char *name = stage_flag(json, "add_prefix_space", true)
                           ? string_or(json_get_string(json, "prepend_scheme"), schemes[PREFIX_ALWAYS])
                           : schemes[PREFIX_NEVER];
    for (Scheme scheme = PREFIX_NEVER; scheme <= PREFIX_ALWAYS; scheme++) {
        if (!string_equal(schemes[scheme], name))
            continue;
        LIST_PUSH(arena, list,
                  (PreTokenizer){.respell = mark_spaces,
                                 .space = space,
                                 .scheme = scheme,
                                 .pattern.literal = space,
                                 .behavior = stage_flag(json, "split", true) ? WITH_NEXT : UNSPLIT});
        return true;
    }
    return stage_unsupported(error, "prepend scheme", name);
}

static bool read_split(Arena *arena, const cJSON *json, PreTokenizerList *list, Error *error) {
    LIST_PUSH(arena, list, (PreTokenizer){.is_inverted = stage_flag(json, "invert", false)});
    PreTokenizer *step = &list->items[list->count - 1];
    return pattern_read(arena, json_get(json, "pattern"), &step->pattern, error) &&
           read_behavior(json, &step->behavior, error);
}

static bool read_punctuation(Arena *arena, const cJSON *json, PreTokenizerList *list, Error *error) {
    LIST_PUSH(arena, list, (PreTokenizer){.pattern.test = letter_is_punctuation});
    return read_behavior(json, &list->items[list->count - 1].behavior, error);
}

static bool read_digits(Arena *arena, const cJSON *json, PreTokenizerList *list, Error *error) {
    (void)error;
    LIST_PUSH(
        arena, list,
        (PreTokenizer){.pattern.test = is_number,
                       .behavior = stage_flag(json, "individual_digits", false) ? ISOLATED : CONTIGUOUS});
    return true;
}

static bool read_sequence(Arena *arena, const cJSON *json, PreTokenizerList *list, Error *error) {
    JSON_EACH(step, json_get(json, "pretokenizers")) {
        if (!pre_tokenizers_read(arena, step, list, error))
            return false;
    }
    return true;
}

static const struct {
    const char *type;
    bool (*read)(Arena *arena, const cJSON *json, PreTokenizerList *list, Error *error);
    PreTokenizer step; /* for one without settings */
} kinds[] = {
    {"BertPreTokenizer", .read = read_bert},
    {"Whitespace", .step = {.pattern.scan = scan_words, .behavior = REMOVED, .is_inverted = true}},
    {"WhitespaceSplit", .step = {.pattern.test = character_is_space, .behavior = REMOVED}},
    {"ByteLevel", .read = read_byte_level},
    {"Metaspace", .read = read_metaspace},
    {"Split", .read = read_split},
    {"Punctuation", .read = read_punctuation},
    {"Digits", .read = read_digits},
    {"Sequence", .read = read_sequence},
};

bool pre_tokenizers_read(Arena *arena, const cJSON *json, PreTokenizerList *list, Error *error) {
    const char *type = json_get_string(json, "type");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!string_equal(kinds[i].type, type))
            continue;
        if (kinds[i].read)
            return kinds[i].read(arena, json, list, error);
        LIST_PUSH(arena, list, kinds[i].step);
        return true;
    }
    return !json || stage_unsupported(error, "pre-tokenizer", type);
}
