/* Keeps ICU's objects open between calls, and carries text to and from UTF-16. */
#include "icu.h"

#include "assay/base/utf8.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_SIZE = 64, KIND_COLLATOR = -1, STRETCH_UNITS = 128 };

typedef struct {
    int kind; /* a UBreakIteratorType, or KIND_COLLATOR */
    Language language;
    void *object;
} Cached;

typedef struct {
    Cached entries[CACHE_SIZE];
    size_t opened;
} Cache;

static pthread_key_t cache_key;

Language language_of(const char *lang) {
    Language language = {{0}};
    for (size_t i = 0; lang && i < sizeof language.code - 1; i++) {
        const char letter = (char)(lang[i] | 0x20);
        if (letter < 'a' || letter > 'z')
            break;
        language.code[i] = letter;
    }
    return strcmp(language.code, "und") == 0 ? (Language){{0}} : language;
}

void icu_require(UErrorCode status) {
    if (U_SUCCESS(status))
        return;
    (void)fprintf(stderr, "assay: the ICU library failed with %s; reinstall it\n", u_errorName(status));
    exit(EXIT_FAILURE);
}

static void close_object(const Cached *entry) {
    if (entry->kind == KIND_COLLATOR)
        ucol_close(entry->object);
    else
        ubrk_close(entry->object);
}

static void free_cache(void *memory) {
    Cache *cache = memory;
    for (size_t i = 0; i < CACHE_SIZE; i++)
        close_object(&cache->entries[i]);
    free(cache);
}

static void create_cache_key(void) {
    if (pthread_key_create(&cache_key, free_cache) != 0)
        icu_require(U_MEMORY_ALLOCATION_ERROR);
}

static void *open_object(int kind, Language language) {
    UErrorCode status = U_ZERO_ERROR;
    void *object = NULL;
    if (kind == KIND_COLLATOR) {
        object = ucol_open(language.code, &status);
        ucol_setAttribute(object, UCOL_NUMERIC_COLLATION, UCOL_ON, &status);
        ucol_setAttribute(object, UCOL_NORMALIZATION_MODE, UCOL_ON, &status);
    } else {
        const bool is_strict = kind == UBRK_LINE && strcmp(language.code, "ja") == 0;
        const char *locale = is_strict ? "ja@lb=strict" : language.code;
        object = ubrk_open((UBreakIteratorType)kind, locale, NULL, 0, &status);
    }
    icu_require(status);
    return object;
}

/* Opening takes far longer than the work on a typical text. The oldest object makes way for a new one. */
static void *cached_object(int kind, const char *lang) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_cache_key);
    Cache *cache = pthread_getspecific(cache_key);
    if (!cache) {
        cache = memory_new(1, sizeof *cache);
        pthread_setspecific(cache_key, cache);
    }
    const Language language = language_of(lang);
    for (size_t i = 0; i < MIN(cache->opened, (size_t)CACHE_SIZE); i++)
        if (cache->entries[i].kind == kind && strcmp(cache->entries[i].language.code, language.code) == 0)
            return cache->entries[i].object;
    Cached *entry = &cache->entries[cache->opened++ % CACHE_SIZE];
    close_object(entry);
    *entry = (Cached){kind, language, open_object(kind, language)};
    return entry->object;
}

const UCollator *icu_collator(const char *lang) {
    return cached_object(KIND_COLLATOR, lang);
}

void breaks_start(Breaks *breaks, Position start, int32_t end_byte) {
    if (!breaks->iterator)
        breaks->iterator = cached_object((int)breaks->kind, breaks->lang);
    units_set(&breaks->units, breaks->text + start.offset_byte, (size_t)(end_byte - start.offset_byte));
    UErrorCode status = U_ZERO_ERROR;
    ubrk_setText(breaks->iterator, units_data(&breaks->units), units_count(&breaks->units), &status);
    icu_require(status);
    breaks->position = start;
    breaks->offset_unit = 0;
}

bool breaks_next(Breaks *breaks, Segment *piece) {
    const int32_t end_unit = ubrk_next(breaks->iterator);
    if (end_unit == UBRK_DONE)
        return false;
    const Position start = breaks->position;
    const char *cursor = breaks->text + start.offset_byte;
    int32_t end_char = start.offset_char;
    for (; breaks->offset_unit < end_unit; end_char++)
        breaks->offset_unit += (uint8_t)*cursor < 0x80 ? (cursor++, 1) : U16_LENGTH(utf8_next(&cursor));
    breaks->position = (Position){(int32_t)(cursor - breaks->text), end_char};
    *piece = (Segment){{start.offset_char, end_char}, start.offset_byte, breaks->position.offset_byte};
    return true;
}

void breaks_free(Breaks *breaks) {
    buffer_free(&breaks->units);
}

/* utf8_next for text that need not end with a zero byte. */
static uint32_t next_before(const char **cursor, const char *end) {
    if (end - *cursor >= 4)
        return utf8_next(cursor);
    char tail[4] = {0};
    memcpy(tail, *cursor, (size_t)(end - *cursor));
    const char *after = tail;
    const uint32_t code_point = utf8_next(&after);
    *cursor += after - tail;
    return code_point;
}

void units_set(Buffer *units, const char *text, size_t size) {
    buffer_set_size(units, 0);
    buffer_reserve(units, size * sizeof(UChar));
    UChar *data = units_data(units);
    int32_t count = 0;
    for (const char *end = text + size; text < end;) {
        const uint32_t code_point = (uint8_t)*text < 0x80 ? (uint8_t)*text++ : next_before(&text, end);
        units_put(data, &count, (UChar32)code_point);
    }
    buffer_set_size(units, (size_t)count * sizeof(UChar));
}

/* Sorting a pile of marks is quadratic, so one that is higher than any language needs is cut. */
static int32_t stretch_end(const Buffer *units, int32_t start, const UNormalizer2 *form) {
    const UChar *data = units_data(units);
    const int32_t count = units_count(units);
    int32_t end = MIN(start + STRETCH_UNITS, count);
    end += end < count && U16_IS_TRAIL(data[end]);
    for (int32_t next = end; end < count && end - start < 2 * STRETCH_UNITS; end = next)
        if (unorm2_hasBoundaryBefore(form, units_next(data, &next)))
            break;
    return end;
}

static void add_normalized(Buffer *normal, const UChar *data, int32_t count, const UNormalizer2 *form) {
    UErrorCode status = U_ZERO_ERROR;
    int32_t needed = count + 16;
    do {
        status = U_ZERO_ERROR;
        buffer_reserve(normal, (size_t)needed * sizeof(UChar));
        needed =
            unorm2_normalize(form, data, count, units_data(normal) + units_count(normal), needed, &status);
    } while (status == U_BUFFER_OVERFLOW_ERROR);
    icu_require(status);
    buffer_set_size(normal, normal->size + (size_t)needed * sizeof(UChar));
}

void units_normalize(Buffer *units, const UNormalizer2 *form) {
    UErrorCode status = U_ZERO_ERROR;
    const int32_t count = units_count(units);
    if (unorm2_spanQuickCheckYes(form, units_data(units), count, &status) == count)
        return;
    Buffer normal = {0};
    for (int32_t start = 0; start < count;) {
        const int32_t end = stretch_end(units, start, form);
        add_normalized(&normal, units_data(units) + start, end - start, form);
        start = end;
    }
    buffer_free(units);
    *units = normal;
}

void units_respell(Buffer *units) {
    static const struct {
        UChar consonant, virama, letter;
        bool keeps_virama;
    } spellings[] = {
        {0x0D23, 0x0D4D, 0x0D7A, false}, {0x0D28, 0x0D4D, 0x0D7B, false}, {0x0D30, 0x0D4D, 0x0D7C, false},
        {0x0D32, 0x0D4D, 0x0D7D, false}, {0x0D33, 0x0D4D, 0x0D7E, false}, {0x0D15, 0x0D4D, 0x0D7F, false},
        {0x0930, 0x094D, 0x0931, true},
    };
    UChar *data = units_data(units);
    size_t kept = 0;
    for (int32_t i = 0; i < units_count(units); i++) {
        const UChar unit = data[i];
        data[kept++] = unit;
        for (size_t k = 0; unit == 0x200D && kept >= 3 && k < COUNT_OF(spellings); k++) {
            if (data[kept - 3] == spellings[k].consonant && data[kept - 2] == spellings[k].virama) {
                data[kept - 3] = spellings[k].letter;
                kept -= spellings[k].keeps_virama ? 1 : 2;
                break;
            }
        }
    }
    buffer_set_size(units, kept * sizeof(UChar));
}
