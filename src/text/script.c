/* Finds a language's usual scripts with ICU, and their letters in a text. */
#include "assay/text/script.h"

#include "assay/base/memory.h"
#include "assay/base/utf8.h"

#include <unicode/uloc.h>
#include <unicode/uscript.h>

typedef struct {
    UScriptCode codes[4]; /* Japanese has three */
    int32_t count;
} Scripts;

static Scripts scripts_of(const char *lang) {
    Scripts scripts = {0};
    char locale[ULOC_FULLNAME_CAPACITY] = "";
    UErrorCode status = U_ZERO_ERROR;
    if (!lang || !*lang)
        return scripts;
    /* A bare tag such as "yi" would be taken for a script's name. */
    uloc_addLikelySubtags(lang, locale, (int32_t)sizeof locale - 1, &status);
    scripts.count = uscript_getCode(locale, scripts.codes, (int32_t)COUNT_OF(scripts.codes), &status);
    return U_SUCCESS(status) ? scripts : (Scripts){0};
}

static bool has_letter(const char *text, const Scripts *scripts, bool counts_latin) {
    while (*text) {
        UErrorCode status = U_ZERO_ERROR;
        const UScriptCode code = uscript_getScript((UChar32)utf8_next(&text), &status);
        for (int32_t i = 0; i < scripts->count && (counts_latin || code != USCRIPT_LATIN); i++) {
            const UScriptCode own = scripts->codes[i];
            if (code == (own == USCRIPT_SIMPLIFIED_HAN || own == USCRIPT_TRADITIONAL_HAN ? USCRIPT_HAN : own))
                return true;
        }
    }
    return false;
}

bool text_is_in_script_of(const char *text, const char *other, const char *lang) {
    const Scripts own = scripts_of(lang), others = scripts_of(other);
    return own.count && !has_letter(text, &own, true) && has_letter(text, &others, false);
}
