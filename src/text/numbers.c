/* Learns a language's decimal mark and its words for large numbers from what ICU prints. */
#include "assay/text/numbers.h"

#include "assay/base/utf8.h"
#include "assay/text/normalize.h"
#include "icu.h"

#include <math.h>
#include <string.h>
#include <unicode/unum.h>

enum { LONGEST_NUMBER = 64, GREATEST_POWER = 12, MOST_SCALES = 64, LONGEST_SCALE_BYTES = 32 };

static const char *print(Arena *arena, const UNumberFormat *format, double value) {
    UChar units[LONGEST_NUMBER];
    UErrorCode status = U_ZERO_ERROR;
    const int32_t count = unum_formatDouble(format, value, units, LONGEST_NUMBER, NULL, &status);
    Buffer text = {0};
    for (int32_t i = 0; U_SUCCESS(status) && i < count;)
        utf8_add(&text, (uint32_t)units_next(units, &i));
    const char *printed = buffer_finish(&text, arena);
    return text_fold(arena, printed, strlen(printed));
}

/* Kept without the heap, so that a thread leaves nothing behind. */
typedef struct {
    Language language;
    NumberStyle style;
    ScaleWord scales[MOST_SCALES];
    char words[MOST_SCALES][LONGEST_SCALE_BYTES];
} KnownStyle;

/* From "2 Mio." for twice the value. A single letter is as likely to be a unit. */
static void note_scale(KnownStyle *known, const char *printed, int times, double value) {
    const size_t count = known->style.scales.count;
    if (printed[0] != '0' + times || printed[1] != ' ' || count == MOST_SCALES)
        return;
    const char *word = printed + 2;
    const size_t size = strcspn(word, ".");
    if (size < 2 || size >= LONGEST_SCALE_BYTES || strchr(word, ' '))
        return;
    for (size_t i = 0; i < count; i++)
        if (strlen(known->words[i]) == size && !memcmp(known->words[i], word, size))
            return;
    memcpy(known->words[count], word, size);
    known->scales[known->style.scales.count++] = (ScaleWord){known->words[count], value};
}

const NumberStyle *text_number_style(const char *lang) {
    static const UNumberFormatStyle styles[] = {UNUM_DECIMAL_COMPACT_LONG, UNUM_DECIMAL_COMPACT_SHORT};
    static const int plural_forms[] = {1, 2, 5};
    static _Thread_local KnownStyle known;
    const Language language = language_of(lang);
    if (known.style.scales.items && !strcmp(known.language.code, language.code))
        return &known.style;
    known = (KnownStyle){.language = language, .style.scales.items = known.scales};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        UErrorCode status = U_ZERO_ERROR;
        UNumberFormat *format =
            unum_open(styles[i], NULL, 0, *language.code ? language.code : "en", NULL, &status);
        icu_require(status);
        known.style.has_decimal_comma = strchr(print(&arena, format, 1.5), ',') != NULL;
        for (int power = 3; power <= GREATEST_POWER; power++)
            for (size_t k = 0; k < COUNT_OF(plural_forms); k++)
                note_scale(&known, print(&arena, format, plural_forms[k] * pow(10, power)), plural_forms[k],
                           pow(10, power));
        unum_close(format);
    }
    arena_free(&arena);
    return &known.style;
}
