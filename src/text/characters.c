/* Asks ICU about single code points. */
#include "assay/text/characters.h"

#include "assay/base/utf8.h"
#include "icu.h"

#include <unicode/uchar.h>

enum { DOTTED_CAPITAL_I = 0x130, DOT_ABOVE = 0x307 };

const char *character_category(uint32_t code_point) {
    /* In the order of UCharCategory, which ICU keeps stable. */
    static const char names[U_CHAR_CATEGORY_COUNT][3] = {
        "Cn", "Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Me", "Mc", "Nd", "Nl", "No", "Zs", "Zl", "Zp",
        "Cc", "Cf", "Co", "Cs", "Pd", "Ps", "Pe", "Pc", "Po", "Sm", "Sc", "Sk", "So", "Pi", "Pf"};
    return names[u_charType((UChar32)code_point)];
}

int character_age(uint32_t code_point) {
    UVersionInfo version;
    u_charAge((UChar32)code_point, version);
    return version[0];
}

bool character_is_space(uint32_t code_point) {
    if (code_point < 0x80)
        return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
    return u_isUWhiteSpace((UChar32)code_point);
}

bool character_is_word(uint32_t code_point) {
    const UChar32 letter = (UChar32)code_point;
    return u_isUAlphabetic(letter) || (U_GET_GC_MASK(letter) & (U_GC_M_MASK | U_GC_ND_MASK | U_GC_PC_MASK)) ||
           u_hasBinaryProperty(letter, UCHAR_JOIN_CONTROL);
}

uint8_t character_combining_class(uint32_t code_point) {
    return u_getCombiningClass((UChar32)code_point);
}

size_t character_lower(uint32_t code_point, uint32_t result[CHARACTER_EXPANSION_LIMIT]) {
    result[0] = (uint32_t)u_tolower((UChar32)code_point);
    if (code_point != DOTTED_CAPITAL_I)
        return 1;
    /* The one letter whose lower case is longer in every language. */
    result[1] = DOT_ABOVE;
    return 2;
}

const char *characters_capitalise(Arena *arena, const char *text) {
    Buffer result = {0};
    size_t size = 0;
    for (bool starts_word = true; *text;) {
        const uint32_t code_point = utf8_next(&text);
        const bool is_space = character_is_space(code_point);
        if (!is_space || size)
            utf8_add(&result, starts_word ? (uint32_t)u_totitle((UChar32)code_point) : code_point);
        size = is_space ? size : result.size;
        starts_word = is_space;
    }
    buffer_set_size(&result, size);
    return buffer_finish(&result, arena);
}

int characters_initials(const char *text) {
    int cases = 0;
    for (bool starts_word = true; *text;) {
        const uint32_t code_point = utf8_next(&text);
        if (starts_word)
            cases |= u_islower((UChar32)code_point)   ? INITIAL_LOWER
                     : u_isupper((UChar32)code_point) ? INITIAL_UPPER
                                                      : 0;
        starts_word = character_is_space(code_point);
    }
    return cases;
}

static const UNormalizer2 *form_of(bool is_compatible) {
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *form =
        is_compatible ? unorm2_getNFKCInstance(&status) : unorm2_getNFCInstance(&status);
    icu_require(status);
    return form;
}

size_t character_decompose(uint32_t code_point, bool is_compatible,
                           uint32_t result[CHARACTER_EXPANSION_LIMIT]) {
    UChar units[2 * CHARACTER_EXPANSION_LIMIT];
    UErrorCode status = U_ZERO_ERROR;
    const int32_t size =
        unorm2_getDecomposition(form_of(is_compatible), (UChar32)code_point, units, COUNT_OF(units), &status);
    icu_require(status);
    result[0] = code_point;
    size_t count = 0;
    for (int32_t i = 0; i < size && count < CHARACTER_EXPANSION_LIMIT;)
        result[count++] = (uint32_t)units_next(units, &i);
    return count ? count : 1;
}

uint32_t character_compose(uint32_t first, uint32_t second) {
    const UChar32 composed = unorm2_composePair(form_of(false), (UChar32)first, (UChar32)second);
    return composed < 0 ? 0 : (uint32_t)composed;
}
