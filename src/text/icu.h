/* ICU's objects, opened once per language and thread, and its boundaries in Assay's own offsets. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/text/segment.h"

#include <unicode/ubrk.h>
#include <unicode/ucol.h>
#include <unicode/unorm2.h>
#include <unicode/utf16.h>

/* The first part of a language tag in lower case: "zh" for "ZH-Hant". Empty when the language is unknown. */
typedef struct {
    char code[9];
} Language;
Language language_of(const char *lang);

/* Ends the process if ICU failed: with our arguments, only missing data or memory can cause that. */
void icu_require(UErrorCode status);
/* Borrowed until the next call for any of ICU's objects. */
const UCollator *icu_collator(const char *lang);

/* The same place in a text, in both units. */
typedef struct {
    int32_t offset_byte, offset_char;
} Position;

/* Walks the pieces between ICU's boundaries. Set the first three members and leave the rest zero. */
typedef struct {
    UBreakIteratorType kind;
    const char *text, *lang;
    UBreakIterator *iterator;
    Buffer units;
    Position position;
    int32_t offset_unit;
} Breaks;

/* Starts on the stretch from `start` to end_byte, as if it were the whole text. */
void breaks_start(Breaks *breaks, Position start, int32_t end_byte);
bool breaks_next(Breaks *breaks, Segment *piece);
void breaks_free(Breaks *breaks);

/* A Buffer of UTF-16, which is what ICU works on. */
static inline UChar *units_data(const Buffer *units) {
    return (UChar *)(void *)units->data;
}

static inline int32_t units_count(const Buffer *units) {
    return (int32_t)(units->size / sizeof(UChar));
}

/* Reads the code point at *index of valid UTF-16, and moves past it. */
static inline UChar32 units_next(const UChar *data, int32_t *index) {
    const UChar32 unit = data[(*index)++];
    return U16_IS_LEAD((uint32_t)unit) ? U16_GET_SUPPLEMENTARY(unit, data[(*index)++]) : unit;
}

static inline void units_put(UChar *data, int32_t *index, UChar32 code_point) {
    if (code_point > 0xFFFF)
        data[(*index)++] = U16_LEAD(code_point);
    data[(*index)++] = code_point > 0xFFFF ? U16_TRAIL(code_point) : (UChar)code_point;
}

/* Replaces the contents. A sequence that is cut by `size` counts as invalid bytes. */
void units_set(Buffer *units, const char *text, size_t size);
void units_normalize(Buffer *units, const UNormalizer2 *form);
/* Respells the letters that were once written with a joiner: Malayalam chillus and Marathi's eyelash ra. */
void units_respell(Buffer *units);
