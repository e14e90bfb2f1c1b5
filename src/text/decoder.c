/* Turns a stream of bytes in any encoding into UTF-8. */
#include "assay/text/encoding.h"

#include "icu.h"

#include <stdlib.h>
#include <unicode/ucnv.h>
#include <unicode/ustring.h>

enum { CHUNK_UNITS = 4096, BYTE_ORDER_MARK = 0xFEFF };

struct Decoder {
    UConverter *converter;
    char *encoding;
    bool has_started;
    int32_t held_units; /* 1 while the first half of a surrogate pair waits for the second */
    UChar units[CHUNK_UNITS];
};

static UConverter *charset_open(const char *encoding) {
    /* Files that go by these names use the Windows supersets, and Python's name is one that users know. */
    static const char *const aliases[][2] = {
        {"EUC-KR", "windows-949"}, {"GB2312", "GB18030"}, {"GBK", "GB18030"}, {"utf-8-sig", "UTF-8"}};
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (ucnv_compareNames(encoding, aliases[i][0]) == 0)
            encoding = aliases[i][1];
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = *encoding ? ucnv_open(encoding, &status) : NULL;
    if (converter)
        ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &status);
    return converter;
}

Decoder *decoder_open(const char *encoding, Error *error) {
    UConverter *converter = charset_open(encoding);
    if (!converter) {
        error_format(error, ERROR_USAGE,
                     "unknown encoding \"%s\"; use a name such as UTF-8, UTF-16LE, windows-1252, Shift_JIS, "
                     "GB18030 or EUC-KR",
                     encoding);
        return NULL;
    }
    Decoder *decoder = memory_new(1, sizeof *decoder);
    decoder->converter = converter;
    decoder->encoding = memory_string(encoding);
    return decoder;
}

static void add_units(Decoder *decoder, int32_t count, Buffer *utf8) {
    if (count == 0)
        return;
    const UChar last = decoder->units[count - 1];
    const int32_t skipped = !decoder->has_started && decoder->units[0] == BYTE_ORDER_MARK;
    decoder->has_started = true;
    decoder->held_units = U16_IS_LEAD(last);
    count -= skipped + decoder->held_units;
    UErrorCode status = U_ZERO_ERROR;
    int32_t size = 0;
    u_strToUTF8WithSub(buffer_reserve(utf8, (size_t)count * 3), count * 3, &size, decoder->units + skipped,
                       count, 0xFFFD, NULL, &status);
    icu_require(status);
    buffer_set_size(utf8, utf8->size + (size_t)size);
    decoder->units[0] = last;
}

static bool refuse(const Decoder *decoder, UErrorCode cause, Error *error) {
    if (cause == U_TRUNCATED_CHAR_FOUND)
        return error_set(error,
                         "the text ends in the middle of a %s character; check that the file is complete and "
                         "in that encoding",
                         decoder->encoding);
    char bytes[32] = {0};
    int8_t size = sizeof bytes;
    UErrorCode status = U_ZERO_ERROR;
    ucnv_getInvalidChars(decoder->converter, bytes, &size, &status);
    return error_set(
        error, "byte 0x%02X is not valid %s here; fix it, or name the encoding with --option encoding=NAME",
        (uint8_t)bytes[0], decoder->encoding);
}

bool decoder_feed(Decoder *decoder, const char *data, size_t size, bool is_last, Buffer *utf8, Error *error) {
    const char *cursor = data ? data : "";
    const char *const end = cursor + size;
    UErrorCode status = U_ZERO_ERROR;
    do {
        /* ICU refuses more than 2 GB in one call. */
        const char *limit = cursor + MIN(end - cursor, INT32_MAX / 2);
        UChar *target = decoder->units + decoder->held_units;
        status = U_ZERO_ERROR;
        ucnv_toUnicode(decoder->converter, &target, decoder->units + CHUNK_UNITS, &cursor, limit, NULL,
                       (UBool)(is_last && limit == end), &status);
        add_units(decoder, (int32_t)(target - decoder->units), utf8);
    } while (status == U_BUFFER_OVERFLOW_ERROR || (U_SUCCESS(status) && cursor < end));
    return U_SUCCESS(status) || refuse(decoder, status, error);
}

void decoder_close(Decoder *decoder) {
    if (!decoder)
        return;
    ucnv_close(decoder->converter);
    free(decoder->encoding);
    free(decoder);
}
