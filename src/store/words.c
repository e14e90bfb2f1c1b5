/* Packs a scorer's word-by-word detail into one blob, about a tenth the size of its JSON.
 *
 *   blob     = count word...
 *   word     = range score count evidence... size JSON
 *   evidence = range score
 *   range    = start length
 *   score    = 0 (absent) | 1 and a little-endian double | 2 + ten-thousandths
 *
 * Every integer is a base-128 varint, low digits first. */
#include "db.h"

#include <string.h>

enum { SCORE_ABSENT, SCORE_DOUBLE, SCORE_FIXED, FIXED_SCALE = 10000 };

static void put_place(Buffer *packed, Range range, Score score) {
    buffer_add_varint(packed, (uint32_t)range.start_char);
    buffer_add_varint(packed, (uint32_t)(range.end_char - range.start_char));
    const double fixed = round(score.value * FIXED_SCALE);
    if (!score.is_set) {
        buffer_add_varint(packed, SCORE_ABSENT);
    } else if (fixed >= 0 && fixed < 1e9 && fixed / FIXED_SCALE == score.value) {
        buffer_add_varint(packed, SCORE_FIXED + (uint32_t)fixed);
    } else {
        uint64_t bits = 0;
        memcpy(&bits, &score.value, sizeof bits);
        buffer_add_varint(packed, SCORE_DOUBLE);
        for (int shift = 0; shift < 64; shift += 8)
            buffer_add_byte(packed, (char)(bits >> shift));
    }
}

void words_pack(Buffer *packed, const WordList *words) {
    Buffer extra = {0};
    buffer_add_varint(packed, (uint32_t)words->count);
    for (size_t i = 0; i < words->count; i++) {
        const Word *word = &words->items[i];
        put_place(packed, word->range, word->support);
        buffer_add_varint(packed, (uint32_t)word->evidence.count);
        for (size_t j = 0; j < word->evidence.count; j++)
            put_place(packed, word->evidence.items[j].range, word->evidence.items[j].score);
        buffer_set_size(&extra, 0);
        if (word->extra)
            json_write(&extra, word->extra);
        buffer_add_varint(packed, (uint32_t)extra.size);
        buffer_add(packed, extra.data, extra.size);
    }
    buffer_free(&extra);
}

typedef struct {
    const uint8_t *at;
    size_t left;
    bool is_bad;
} Reader;

static uint8_t get_byte(Reader *reader) {
    reader->is_bad |= reader->left == 0;
    if (reader->is_bad)
        return 0;
    reader->left--;
    return *reader->at++;
}

/* At most 2^30 - 1, so that two can be added. */
static int32_t get_varint(Reader *reader) {
    uint64_t value = 0;
    uint8_t byte = 0x80;
    for (int shift = 0; (byte & 0x80) && shift < 35; shift += 7) {
        byte = get_byte(reader);
        value |= (uint64_t)(byte & 0x7F) << shift;
    }
    reader->is_bad |= (byte & 0x80) || value >= 1U << 30;
    return reader->is_bad ? 0 : (int32_t)value;
}

static void get_place(Reader *reader, Range *range, Score *score) {
    range->start_char = get_varint(reader);
    range->end_char = range->start_char + get_varint(reader);
    const int32_t code = get_varint(reader);
    double value = code >= SCORE_FIXED ? (double)(code - SCORE_FIXED) / FIXED_SCALE : NAN;
    if (code == SCORE_DOUBLE) {
        uint64_t bits = 0;
        for (int shift = 0; shift < 64; shift += 8)
            bits |= (uint64_t)get_byte(reader) << shift;
        memcpy(&value, &bits, sizeof value);
    }
    *score = score_of(value);
}

/* A count of things that each take a byte at least. */
static size_t get_count(Reader *reader) {
    const size_t count = (size_t)get_varint(reader);
    reader->is_bad |= count > reader->left;
    return reader->is_bad ? 0 : count;
}

bool words_unpack(Arena *arena, const void *packed, size_t size, WordList *words) {
    Reader reader = {packed, size, false};
    *words = (WordList){.count = get_count(&reader)};
    words->items = ARENA_NEW(arena, Word, words->count);
    for (size_t i = 0; !reader.is_bad && i < words->count; i++) {
        Word *word = &words->items[i];
        get_place(&reader, &word->range, &word->support);
        word->evidence.count = get_count(&reader);
        word->evidence.items = ARENA_NEW(arena, Evidence, word->evidence.count);
        for (size_t j = 0; j < word->evidence.count; j++)
            get_place(&reader, &word->evidence.items[j].range, &word->evidence.items[j].score);
        const size_t extra_size = get_count(&reader);
        if (extra_size == 0)
            continue;
        Error ignored;
        word->extra =
            json_parse_within(arena, (const char *)reader.at, extra_size, JSON_STORED_LIMITS, NULL, &ignored);
        reader = (Reader){reader.at + extra_size, reader.left - extra_size, !cJSON_IsObject(word->extra)};
    }
    return !reader.is_bad && reader.left == 0;
}
