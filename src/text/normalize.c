/* Folds text for matching, cuts it into search tokens, and makes sort keys. */
#include "assay/text/normalize.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/compose.h"
#include "icu.h"
#include "text/find/folding.h"

#include <string.h>
#include <unicode/uchar.h>

enum { DROPPED = -1 };

typedef struct {
    UChar32 first, last;
} Block;

/* Arabic vowel marks, Quranic signs and the stretching stroke. The hamza and madda spell letters and stay. */
static const Block optional_marks[] = {{0x0610, 0x061A}, {0x0640, 0x0640}, {0x064B, 0x0652},
                                       {0x0656, 0x065F}, {0x0670, 0x0670}, {0x06D6, 0x06ED}};

/* Thai and Lao, Myanmar, Hangul, Khmer, kana and Han. */
static const Block unspaced_scripts[] = {
    {0x0E00, 0x0EFF}, {0x1000, 0x109F}, {0x1100, 0x11FF}, {0x1780, 0x17FF},
    {0x3005, 0x9FFF}, {0xAC00, 0xD7FF}, {0xF900, 0xFAFF}, {0x20000, 0x3FFFF},
};

/* The blocks are in order. */
static bool in_blocks(const Block *blocks, size_t count, UChar32 code_point) {
    for (size_t i = 0; i < count && code_point >= blocks[i].first; i++)
        if (code_point <= blocks[i].last)
            return true;
    return false;
}

/* What NFKC and case folding leave apart. Each target is the letter that composes with a hamza. */
static UChar32 unify(UChar32 code_point, UChar32 previous) {
    static const UChar32 variants[][2] = {
        {0x02BC, '\''},   {0x0629, 0x06C3}, {0x0643, 0x06A9}, {0x0647, 0x06C1}, {0x0649, 0x064A},
        {0x06C0, 0x06C2}, {0x06CC, 0x064A}, {0x2018, '\''},   {0x2019, '\''},   {0x201B, '\''},
    };
    if (code_point < variants[0][0])
        return code_point;
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        if (code_point == variants[i][0])
            return variants[i][1];
    if (u_isdigit(code_point))
        return '0' + u_charDigitValue(code_point);
    const bool is_second_dot = code_point == 0x0307 && previous == 'i'; /* left by folding İ */
    return is_second_dot || in_blocks(optional_marks, COUNT_OF(optional_marks), code_point) ? DROPPED
                                                                                            : code_point;
}

bool folding_is_unspaced(UChar32 code_point) {
    return in_blocks(unspaced_scripts, COUNT_OF(unspaced_scripts), code_point);
}

const UNormalizer2 *folding_form(void) {
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *form = unorm2_getNFKCCasefoldInstance(&status);
    icu_require(status);
    return form;
}

static void fold_units(Buffer *units, const char *text, size_t size) {
    units_set(units, text, size);
    units_respell(units);
    units_normalize(units, folding_form());
    UChar *data = units_data(units);
    int32_t kept = 0;
    UChar32 previous = 0;
    for (int32_t i = 0; i < units_count(units);) {
        const UChar32 code_point = units_next(data, &i);
        previous = unify(code_point, previous);
        if (previous != DROPPED)
            units_put(data, &kept, previous);
    }
    buffer_set_size(units, (size_t)kept * sizeof(UChar));
    units_normalize(units, folding_form());
}

/* Folds ASCII and curly apostrophes, which is all that most words hold. False on anything else. */
static bool fold_plain(char *folded, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const uint8_t byte = (uint8_t)text[i];
        if (byte > 0 && byte < 0x80) {
            *folded++ = (char)(byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte);
        } else if (size - i >= 3 && memcmp(text + i, "’", 3) == 0) {
            *folded++ = '\'';
            i += 2;
        } else {
            return false;
        }
    }
    return true;
}

const char *text_fold(Arena *arena, const char *text, size_t size) {
    char *plain = ARENA_NEW(arena, char, size + 1);
    if (fold_plain(plain, text, size))
        return plain;
    Buffer units = {0}, folded = {0};
    fold_units(&units, text, size);
    for (int32_t i = 0; i < units_count(&units);) {
        const UChar32 code_point = units_next(units_data(&units), &i);
        utf8_add(&folded, (uint32_t)code_point);
    }
    buffer_free(&units);
    return buffer_finish(&folded, arena);
}

/* Unicode does not decompose these. */
static UChar32 without_stroke(UChar32 code_point) {
    static const UChar32 pairs[][2] = {{U'ø', 'o'}, {U'ł', 'l'}, {U'đ', 'd'}, {U'ħ', 'h'}, {U'ı', 'i'}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == code_point)
            return pairs[i][1];
    return code_point;
}

const char *text_fold_accents(Arena *arena, const char *text, size_t size) {
    char *plain = ARENA_NEW(arena, char, size + 1);
    if (fold_plain(plain, text, size))
        return plain;
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *decomposed = unorm2_getNFDInstance(&status);
    icu_require(status);
    Buffer units = {0}, folded = {0};
    fold_units(&units, text, size);
    units_normalize(&units, decomposed);
    UChar *data = units_data(&units);
    int32_t kept = 0;
    for (int32_t i = 0; i < units_count(&units);) {
        const UChar32 code_point = units_next(data, &i);
        if (ublock_getCode(code_point) != UBLOCK_COMBINING_DIACRITICAL_MARKS)
            units_put(data, &kept, without_stroke(code_point));
    }
    buffer_set_size(&units, (size_t)kept * sizeof(UChar));
    units_normalize(&units, folding_form());
    for (int32_t i = 0; i < units_count(&units);)
        utf8_add(&folded, (uint32_t)units_next(units_data(&units), &i));
    buffer_free(&units);
    return buffer_finish(&folded, arena);
}

static void add_folded_tokens(Buffer *tokens, const Buffer *units) {
    const UChar *data = units_data(units);
    enum { OUTSIDE, IN_WORD, IN_PAIRS } state = OUTSIDE;
    for (int32_t i = 0; i < units_count(units);) {
        const UChar32 code_point = units_next(data, &i);
        const uint32_t category = U_GET_GC_MASK(code_point);
        const bool is_unspaced =
            (category & TOKEN_MASK) && in_blocks(unspaced_scripts, COUNT_OF(unspaced_scripts), code_point);
        const bool is_spaced =
            !is_unspaced && (category & TOKEN_MASK) && (state == IN_WORD || !(category & MARK_MASK));
        if (state == IN_PAIRS && is_unspaced)
            utf8_add(tokens, (uint32_t)code_point);
        if (state == IN_PAIRS || (state == IN_WORD && !is_spaced))
            buffer_add_byte(tokens, ' ');
        state = is_unspaced ? IN_PAIRS : is_spaced ? IN_WORD : OUTSIDE;
        if (state != OUTSIDE)
            utf8_add(tokens, (uint32_t)code_point);
    }
    if (state != OUTSIDE)
        buffer_add_byte(tokens, ' ');
}

/* The end of the letters, marks, digits and joiners that start here. */
static const char *run_end(const char *text) {
    for (const char *next = text; *text; text = next) {
        const UChar32 code_point = (UChar32)utf8_next(&next);
        if (!(U_GET_GC_MASK(code_point) & (TOKEN_MASK | U_GC_CF_MASK)))
            break;
    }
    return text;
}

#define TOKEN_BYTE(byte)                                                                                     \
    (((byte) | 0x20) >= 'a' && ((byte) | 0x20) <= 'z' ? (byte) | 0x20                                        \
     : (byte) >= '0' && (byte) <= '9'                 ? (byte)                                               \
                                                      : ' ')
#define TOKEN_4(at) TOKEN_BYTE(at), TOKEN_BYTE((at) + 1), TOKEN_BYTE((at) + 2), TOKEN_BYTE((at) + 3)
#define TOKEN_32(at)                                                                                         \
    TOKEN_4(at), TOKEN_4((at) + 4), TOKEN_4((at) + 8), TOKEN_4((at) + 12), TOKEN_4((at) + 16),               \
        TOKEN_4((at) + 20), TOKEN_4((at) + 24), TOKEN_4((at) + 28)

/* Each ASCII byte in lower case, or a space if it is part of no token. */
static const char token_bytes[128] = {TOKEN_32(0), TOKEN_32(32), TOKEN_32(64), TOKEN_32(96)};

/* Adds the tokens of the ASCII at the start, but for one that may go on after it. Returns what is left. */
static const char *add_ascii_tokens(Buffer *tokens, const char *text, const char *end) {
    char *const first = buffer_reserve(tokens, (size_t)(end - text) + 1);
    char *out = first;
    bool in_token = false;
    /* Without a branch for each word, which the processor could not predict. */
    for (; text < end && (uint8_t)*text < 0x80; text++) {
        const char byte = token_bytes[(uint8_t)*text];
        *out = byte;
        out += in_token | (byte != ' ');
        in_token = byte != ' ';
    }
    if (in_token && run_end(text) == text)
        *out++ = ' ';
    for (; out > first && out[-1] != ' '; out--)
        text--;
    buffer_set_size(tokens, tokens->size + (size_t)(out - first));
    return text;
}

void text_index_tokens(Buffer *tokens, const char *text) {
    if (!text)
        return;
    Buffer units = {0};
    const char *const end = text + strlen(text);
    while ((text = add_ascii_tokens(tokens, text, end)) < end) {
        const char *start = text;
        text = run_end(start);
        /* A sign is folded apart from its neighbours, so that "Acme™" is still found as "acme". */
        if (text == start && !(U_GET_GC_MASK((UChar32)utf8_next(&text)) & U_GC_S_MASK))
            continue;
        fold_units(&units, start, (size_t)(text - start));
        add_folded_tokens(tokens, &units);
    }
    buffer_free(&units);
}

SearchPhrase text_search_phrase(Arena *arena, const char *phrase) {
    Buffer tokens = {0};
    text_index_tokens(&tokens, phrase);
    SearchPhrase search = {.tokens = strings_split(arena, buffer_string(&tokens), ' ')};
    buffer_free(&tokens);
    if (search.tokens.count == 0)
        return search;
    const char *last = search.tokens.items[search.tokens.count - 1];
    if (!in_blocks(unspaced_scripts, COUNT_OF(unspaced_scripts), (UChar32)utf8_next(&last)))
        return search;
    /* The text's run may go on where the phrase's ends. A pair before the last letter holds it already. */
    const char *before = search.tokens.count > 1 ? search.tokens.items[search.tokens.count - 2] : " ";
    if (in_blocks(unspaced_scripts, COUNT_OF(unspaced_scripts), (UChar32)utf8_next(&before)) && *before)
        search.tokens.count--;
    else
        search.last_is_prefix = true;
    return search;
}

const char *text_sort_key(Arena *arena, const char *text, const char *lang) {
    static const char digits[] = "0123456789abcdef";
    Buffer units = {0}, key = {0};
    units_set(&units, text ? text : "", text ? strlen(text) : 0);
    const UCollator *collator = icu_collator(lang);
    int32_t size = units_count(&units) * 2 + 32;
    for (int32_t room = 0; size > room;) {
        room = size;
        uint8_t *bytes = (uint8_t *)buffer_reserve(&key, (size_t)room);
        size = ucol_getSortKey(collator, units_data(&units), units_count(&units), bytes, room);
    }
    /* ICU's key is not UTF-8, which every string here must be. Its last byte is a zero. */
    char *hex = ARENA_NEW(arena, char, (size_t)size * 2 + 1);
    for (size_t i = 0; i + 1 < (size_t)size; i++) {
        hex[2 * i] = digits[(uint8_t)key.data[i] >> 4];
        hex[2 * i + 1] = digits[key.data[i] & 0xF];
    }
    buffer_free(&units);
    buffer_free(&key);
    return hex;
}

const char *text_compose(Arena *arena, const char *text) {
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *form = unorm2_getNFCInstance(&status);
    icu_require(status);
    Buffer units = {0}, composed = {0};
    units_set(&units, text, strlen(text));
    units_normalize(&units, form);
    for (int32_t i = 0; i < units_count(&units);)
        utf8_add(&composed, (uint32_t)units_next(units_data(&units), &i));
    buffer_free(&units);
    return buffer_finish(&composed, arena);
}
