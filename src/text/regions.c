/* Finds a country's code among ICU's. */
#include "assay/text/regions.h"

#include <stdio.h>
#include <strings.h>
#include <unicode/uloc.h>
#include <unicode/ustring.h>

enum { NAME_SIZE = 128 };

/* What surveys write where ICU has another name. */
static const char *const other_names[][2] = {
    {"Czech Republic", "CZ"},
    {"Great Britain", "GB"},
    {"UK", "GB"},
    {"EL", "GR"},
    {"Turkey", "TR"},
    {"Russian Federation", "RU"},
    {"Türkiye", "TR"},
    {"Bosnia and Herzegovina", "BA"},
};

const char *region_code(const char *text) {
    for (size_t i = 0; i < COUNT_OF(other_names); i++)
        if (strcasecmp(text, other_names[i][0]) == 0)
            return other_names[i][1];
    for (const char *const *code = uloc_getISOCountries(); *code; code++)
        if (strcasecmp(text, *code) == 0)
            return *code;
    for (const char *const *code = uloc_getISOCountries(); *code; code++) {
        char locale[16], name[NAME_SIZE] = "";
        UChar wide[NAME_SIZE];
        UErrorCode status = U_ZERO_ERROR;
        (void)snprintf(locale, sizeof locale, "und_%s", *code);
        const int32_t length = uloc_getDisplayCountry(locale, "en", wide, NAME_SIZE, &status);
        u_strToUTF8(name, NAME_SIZE - 1, NULL, wide, length, &status);
        if (strcasecmp(text, name) == 0 || strcasecmp(text, uloc_getISO3Country(locale)) == 0)
            return *code;
    }
    return text;
}
