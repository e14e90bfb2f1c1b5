/* Asks ICU's detector for the encoding of a sample, and takes its answer only where it is sure. */
#include "assay/text/encoding.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "icu.h"

#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

/* ICU's confidence runs to 100. A Latin alphabet is told by its plain letters too, and so needs less. */
enum { CERTAIN = 100, LEAST_CONFIDENCE = 30, LEAST_LATIN_CONFIDENCE = 15, CONTEXT_SIZE = 16 };

typedef struct {
    size_t high, paired;  /* bytes outside ASCII, and those of them that follow another */
    size_t sound, broken; /* UTF-8 sequences, and bytes that are in none */
    Buffer telling;       /* the text around them: the rest of a data file is English, whatever it holds */
} Tally;

static Tally tally_bytes(const char *data, size_t size, bool is_whole) {
    Tally tally = {0};
    for (size_t i = 0, kept = 0, valid = 0; i < size; i++) {
        if ((uint8_t)data[i] < 0x80)
            continue;
        tally.high++;
        tally.paired += i > 0 && (uint8_t)data[i - 1] >= 0x80;
        if (i >= valid)
            valid = i + utf8_valid_size(data + i, size - i);
        tally.sound += i < valid && (uint8_t)data[i] >= 0xC0;
        tally.broken += i >= valid && (is_whole || i + 3 < size);
        const size_t start = MAX(kept, i - MIN(i, (size_t)CONTEXT_SIZE));
        kept = MIN(size, i + CONTEXT_SIZE + 1);
        buffer_add(&tally.telling, data + start, kept - start);
    }
    return tally;
}

static bool read_alike(const Buffer *text, const char *one, const char *other) {
    Buffer read[2] = {{0}, {0}};
    for (size_t i = 0; i < COUNT_OF(read); i++) {
        Error ignored;
        Decoder *decoder = decoder_open(i ? other : one, &ignored);
        if (decoder)
            (void)decoder_feed(decoder, text->data, text->size, false, &read[i], &ignored);
        decoder_close(decoder);
    }
    const bool is_alike = string_equal(buffer_string(&read[0]), buffer_string(&read[1]));
    buffer_free(&read[0]);
    buffer_free(&read[1]);
    return is_alike;
}

/* ICU gives the ISO name until it meets a byte that only Windows uses. */
static const char *windows_twin(const char *name) {
    static const char *const twins[][2] = {{"ISO-8859-1", "windows-1252"},
                                           {"ISO-8859-2", "windows-1250"},
                                           {"ISO-8859-7", "windows-1253"},
                                           {"ISO-8859-8-I", "windows-1255"},
                                           {"ISO-8859-9", "windows-1254"}};
    for (size_t i = 0; i < COUNT_OF(twins); i++)
        if (string_equal(name, twins[i][0]))
            return twins[i][1];
    return name;
}

static bool is_latin(const char *name) {
    return strstr("windows-1250 windows-1252 windows-1254", windows_twin(name));
}

/* Accents stand among plain letters, so runs of such bytes are another script. Shift_JIS and Big5 end many
 * characters with a plain byte, and have fewer runs. */
static bool may_be_latin(const UCharsetMatch **matches, int32_t count, const Tally *tally) {
    size_t weight = 2;
    for (int32_t i = 0; i < count; i++)
        if (strstr("Shift_JIS Big5 GB18030", ucsdet_getName(matches[i], &(UErrorCode){U_ZERO_ERROR})))
            weight = 5;
    return weight * tally->paired < tally->high;
}

/* The best match, unless it is weak or one that is nearly as good reads the text otherwise. */
static const char *sure_match(const UCharsetMatch **matches, int32_t count, const Tally *tally,
                              bool is_wide) {
    const char *best = NULL;
    int32_t top = 0;
    for (int32_t i = 0; i < count; i++) {
        UErrorCode status = U_ZERO_ERROR;
        const char *name = ucsdet_getName(matches[i], &status);
        const int32_t confidence = ucsdet_getConfidence(matches[i], &status);
        if (string_starts(name, "UTF-") != is_wide || string_equal(name, "UTF-8") ||
            string_starts(name, "IBM") || (is_latin(name) && !may_be_latin(matches, count, tally)))
            continue;
        if (!best) {
            if (confidence < (is_latin(name) ? LEAST_LATIN_CONFIDENCE : LEAST_CONFIDENCE) ||
                !read_alike(&tally->telling, name, windows_twin(name)))
                return NULL;
            best = windows_twin(name);
            top = confidence;
        } else if (top == CERTAIN ? confidence == CERTAIN : 3 * confidence > 2 * top) {
            if (is_wide ? top < CERTAIN : !read_alike(&tally->telling, best, name))
                return NULL;
        }
    }
    return best;
}

const char *encoding_detect(const char *data, size_t size, bool is_whole, bool *is_guess) {
    UErrorCode status = U_ZERO_ERROR;
    const char *name = ucnv_detectUnicodeSignature(data, (int32_t)MIN(size, (size_t)4), NULL, &status);
    *is_guess = false;
    if (string_starts(string_or(name, ""), "UTF-"))
        return name;
    const bool is_wide = memchr(data, 0, size);
    Tally tally = tally_bytes(data, size, is_whole);
    name = "UTF-8";
    if (is_wide || tally.broken > tally.sound) {
        UCharsetDetector *detector = ucsdet_open(&status);
        int32_t count = 0;
        ucsdet_setText(detector, is_wide ? data : tally.telling.data,
                       (int32_t)(is_wide ? size : tally.telling.size), &status);
        const UCharsetMatch **matches = ucsdet_detectAll(detector, &count, &status);
        name = sure_match(matches, U_SUCCESS(status) ? count : 0, &tally, is_wide);
        ucsdet_close(detector);
        *is_guess = name && !is_wide;
    }
    buffer_free(&tally.telling);
    return name || !is_wide ? name : "UTF-8";
}
