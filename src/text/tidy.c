/* Composes a text and evens out its spaces. */
#include "assay/text/tidy.h"

#include "assay/base/utf8.h"
#include "icu.h"

#include <string.h>
#include <unicode/uchar.h>

const char *text_tidy(Arena *arena, const char *text) {
    UErrorCode status = U_ZERO_ERROR;
    const UNormalizer2 *composed = unorm2_getNFCInstance(&status);
    icu_require(status);
    Buffer units = {0}, tidy = {0};
    units_set(&units, text, strlen(text));
    units_normalize(&units, composed);
    bool owes_space = false;
    for (int32_t i = 0; i < units_count(&units);) {
        const UChar32 letter = units_next(units_data(&units), &i);
        if (letter <= ' ' || (letter >= 0x7F && (letter < 0xA0 || u_isUWhiteSpace(letter)))) {
            owes_space = tidy.size > 0;
            continue;
        }
        if (owes_space)
            buffer_add_byte(&tidy, ' ');
        owes_space = false;
        utf8_add(&tidy, (uint32_t)letter);
    }
    buffer_free(&units);
    return buffer_finish(&tidy, arena);
}
