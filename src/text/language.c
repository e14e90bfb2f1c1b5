/* Names languages, months and days, and romanises with ICU's transliterators. */
#include "assay/text/language.h"

#include "assay/base/utf8.h"
#include "icu.h"

#include <string.h>
#include <unicode/udat.h>
#include <unicode/uloc.h>
#include <unicode/utrans.h>

/* ICU alone would read kanji as Chinese, and lacks the letters that only Urdu has, and the chillus. */
static const struct {
    const char *lang, *rules;
} schemes[] = {
    {"ja", "::NFKC; ::Hiragana-Katakana; ::Katakana-Latin;"},
    {"ur", "::NFKC; ٹ > ṭ; ڈ > ḍ; ڑ > ṛ; ں > ṉ; [ہھۃ] > h; ے > e; ی > y; ک > k; ۔ > '.'; ::Arabic-Latin;"},
    {NULL, "::NFKC; ൺ > ണ്; ൻ > ന്; ർ > ര്; ൽ > ല്; ൾ > ള്; ൿ > ക്; ::Any-Latin;"},
};
_Static_assert(COUNT_OF(schemes) == COUNT_OF(((Romanizer *)0)->rules), "a place for each scheme");

static const char *from_units(Arena *arena, const UChar *units, int32_t count) {
    Buffer text = {0};
    for (int32_t i = 0; i < count;)
        utf8_add(&text, (uint32_t)units_next(units, &i));
    return buffer_finish(&text, arena);
}

const char *text_language_name(Arena *arena, const char *lang) {
    UChar name[ULOC_FULLNAME_CAPACITY];
    UErrorCode status = U_ZERO_ERROR;
    const Language language = language_of(lang);
    const int32_t count =
        uloc_getDisplayLanguage(language.code, "en", name, (int32_t)COUNT_OF(name), &status);
    return *language.code && U_SUCCESS(status) ? from_units(arena, name, count) : lang;
}

static const UTransliterator *find_rules(Romanizer *romanizer, const char *lang) {
    size_t i = 0;
    while (schemes[i].lang && strcmp(schemes[i].lang, language_of(lang).code) != 0)
        i++;
    if (!romanizer->rules[i]) {
        Buffer rules = {0};
        UErrorCode status = U_ZERO_ERROR;
        UParseError place;
        units_set(&rules, schemes[i].rules, strlen(schemes[i].rules));
        romanizer->rules[i] = utrans_openU(u"assay", -1, UTRANS_FORWARD, units_data(&rules),
                                           units_count(&rules), &place, &status);
        buffer_free(&rules);
        icu_require(status);
    }
    return romanizer->rules[i];
}

const char *text_romanize(Romanizer *romanizer, Arena *arena, const char *text, const char *lang) {
    const UTransliterator *rules = find_rules(romanizer, lang);
    Buffer units = {0};
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    int32_t count = 0;
    /* A result that does not fit leaves its length in `count`. */
    while (status == U_BUFFER_OVERFLOW_ERROR) {
        units_set(&units, text, strlen(text));
        const int32_t capacity = count + 4 * units_count(&units) + 1;
        buffer_reserve(&units, (size_t)capacity * sizeof(UChar));
        int32_t limit = count = units_count(&units);
        status = U_ZERO_ERROR;
        utrans_transUChars(rules, units_data(&units), &count, capacity, 0, &limit, &status);
    }
    const char *latin = U_SUCCESS(status) ? from_units(arena, units_data(&units), count) : text;
    buffer_free(&units);
    return latin;
}

void romanizer_free(Romanizer *romanizer) {
    for (size_t i = 0; i < COUNT_OF(romanizer->rules); i++)
        utrans_close(romanizer->rules[i]);
    *romanizer = (Romanizer){0};
}

static StringList calendar_names(Arena *arena, const char *lang, UDateFormatSymbolType type) {
    StringList names = {0};
    UErrorCode status = U_ZERO_ERROR;
    const char *locale = arena_printf(arena, "%s@calendar=gregorian", language_of(lang).code);
    UDateFormat *format = udat_open(UDAT_NONE, UDAT_LONG, locale, u"UTC", -1, NULL, 0, &status);
    const bool is_known = U_SUCCESS(status) && status != U_USING_DEFAULT_WARNING;
    for (int32_t i = 0; is_known && i < udat_countSymbols(format, type); i++) {
        UChar name[ULOC_FULLNAME_CAPACITY];
        const int32_t count = udat_getSymbols(format, type, i, name, (int32_t)COUNT_OF(name), &status);
        if (U_SUCCESS(status) && count > 0)
            LIST_PUSH(arena, &names, from_units(arena, name, count));
    }
    udat_close(format);
    return names;
}

StringList text_months(Arena *arena, const char *lang) {
    return calendar_names(arena, lang, UDAT_MONTHS);
}

StringList text_weekdays(Arena *arena, const char *lang) {
    return calendar_names(arena, lang, UDAT_WEEKDAYS);
}
