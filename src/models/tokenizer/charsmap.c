/* SentencePiece's precompiled replacements: a double-array trie over UTF-8, then the strings it points to. */
#include "stages.h"

#include "assay/base/utf8.h"
#include "assay/text/segment.h"

#include <string.h>

/* The library looks up a whole cluster only if it is shorter than this. */
enum { CLUSTER_LIMIT_BYTE = 6, UNIT_SIZE = 4 };

static bool decode_base64(const char *text, Buffer *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0, bit_count = 0;
    for (; *text && *text != '='; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit)
            return false;
        bits = bits << 6 | (uint32_t)(digit - digits);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            buffer_add_byte(bytes, (char)(bits >> bit_count & 0xFF));
        }
    }
    return true;
}

static uint32_t little_endian(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

bool charsmap_read(Arena *arena, const char *base64, Charsmap *charsmap, Error *error) {
    Buffer bytes = {0};
    const bool is_decoded = base64 && decode_base64(base64, &bytes);
    const size_t size = bytes.size;
    const uint8_t *data = (const uint8_t *)buffer_finish(&bytes, arena);
    if (!is_decoded || size < UNIT_SIZE || little_endian(data) > size - UNIT_SIZE)
        return error_set(error, "\"precompiled_charsmap\" is damaged");
    const size_t trie_size = little_endian(data);
    *charsmap = (Charsmap){.trie = data + UNIT_SIZE,
                           .unit_count = trie_size / UNIT_SIZE,
                           .strings = (const char *)data + UNIT_SIZE + trie_size,
                           .strings_size = size - UNIT_SIZE - trie_size};
    return true;
}

static uint32_t unit_at(const Charsmap *charsmap, uint32_t node) {
    return node < charsmap->unit_count ? little_endian(charsmap->trie + (size_t)node * UNIT_SIZE) : 0;
}

static uint32_t unit_offset(uint32_t unit) {
    return unit >> 10 << ((unit & 0x200) >> 6);
}

/* The replacement of the key's shortest known start, which the library puts for all of it; or NULL. */
static const char *look_up(const Charsmap *charsmap, const char *key, size_t size) {
    uint32_t node = unit_offset(unit_at(charsmap, 0));
    for (size_t i = 0; i < size && key[i]; i++) {
        node ^= (uint8_t)key[i];
        const uint32_t unit = unit_at(charsmap, node);
        if ((unit & 0x800000FFU) != (uint8_t)key[i])
            return NULL;
        node ^= unit_offset(unit);
        if (unit & 0x100) {
            const uint32_t start = unit_at(charsmap, node) & 0x7FFFFFFFU;
            return start < charsmap->strings_size ? charsmap->strings + start : NULL;
        }
    }
    return NULL;
}

static void replace(Arena *arena, LetterEdits *edits, size_t old_count, const char *with) {
    size_t count = 0;
    for (; *with; count++)
        LIST_PUSH(arena, edits, (LetterEdit){utf8_next(&with), count >= old_count});
    if (count < old_count && edits->count)
        edits->items[edits->count - 1].change -= (int32_t)(old_count - count);
}

static void map_cluster(const Charsmap *charsmap, Arena *arena, Letters cluster, Buffer *key,
                        LetterEdits *edits) {
    buffer_set_size(key, 0);
    letters_write(key, cluster);
    const char *whole =
        cluster.count > 1 && key->size < CLUSTER_LIMIT_BYTE ? look_up(charsmap, key->data, key->size) : NULL;
    if (whole) {
        replace(arena, edits, cluster.count, whole);
        return;
    }
    for (size_t i = 0, at_byte = 0; i < cluster.count; i++) {
        const size_t size = letter_size(cluster.items[i].code);
        const char *with = look_up(charsmap, key->data + at_byte, size);
        if (with)
            replace(arena, edits, 1, with);
        else
            LIST_PUSH(arena, edits, (LetterEdit){cluster.items[i].code, 0});
        at_byte += size;
    }
}

Letters charsmap_apply(const Charsmap *charsmap, Arena *arena, Letters letters) {
    Buffer bytes = {0};
    for (size_t i = 0; i < letters.count; i++)
        utf8_add(&bytes, letters.items[i].code);
    const SegmentList clusters = text_clusters(arena, buffer_string(&bytes));
    LetterEdits edits = {.items = ARENA_NEW(arena, LetterEdit, letters.count), .capacity = letters.count};
    for (size_t i = 0; i < clusters.count; i++) {
        const Range range = clusters.items[i].range;
        map_cluster(charsmap, arena, letters_slice(letters, (size_t)range.start_char, (size_t)range.end_char),
                    &bytes, &edits);
    }
    buffer_free(&bytes);
    return letters_edit(arena, letters, edits);
}
