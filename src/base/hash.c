/* XXH3 hashes and ids. */
#include "assay/base/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t hash_string(const char *string, uint64_t seed) {
    return hash_bytes(string, strlen(string), seed);
}

static Uid digest(const void *data, size_t size) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(data, size));
    Uid uid;
    memcpy(uid.bytes, canonical.digest, sizeof uid.bytes);
    return uid;
}

Uid uid_add(Uid uid, const void *data, size_t size) {
    const Uid none = {0}, pair[2] = {uid, data ? digest(data, size) : none};
    return digest(pair, sizeof pair);
}

Uid uid_add_string(Uid uid, const char *string) {
    return uid_add(uid, string, string ? strlen(string) : 0);
}

Uid uid_add_integer(Uid uid, int64_t integer) {
    uint8_t bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)((uint64_t)integer >> (8 * i));
    return uid_add(uid, bytes, sizeof bytes);
}

Uid uid_random(void) {
    Uid uid;
    if (getentropy(uid.bytes, sizeof uid.bytes) != 0) {
        /* Carrying on could give two judgments one id. */
        perror("assay: the system gives no random numbers");
        exit(EXIT_FAILURE);
    }
    return uid;
}

bool uid_is_set(Uid uid) {
    return !uid_equal(uid, (Uid){0});
}

bool uid_equal(Uid a, Uid b) {
    return uid_compare(&a, &b) == 0;
}

int uid_compare(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Uid));
}

bool uids_contain(const UidList *list, Uid uid) {
    for (size_t i = 0; i < list->count; i++)
        if (uid_equal(list->items[i], uid))
            return true;
    return false;
}

static const char hex_digits[] = "0123456789abcdef";

UidText uid_text(Uid uid) {
    UidText text = {{0}};
    for (size_t i = 0; i < sizeof uid.bytes; i++) {
        text.text[2 * i] = hex_digits[uid.bytes[i] >> 4];
        text.text[2 * i + 1] = hex_digits[uid.bytes[i] & 15];
    }
    return text;
}

bool uid_parse(const char *text, Uid *uid) {
    if (!text || strspn(text, hex_digits) != 2 * sizeof uid->bytes || text[2 * sizeof uid->bytes])
        return false;
    for (size_t i = 0; i < sizeof uid->bytes; i++)
        uid->bytes[i] = (uint8_t)((strchr(hex_digits, text[2 * i]) - hex_digits) * 16 +
                                  (strchr(hex_digits, text[2 * i + 1]) - hex_digits));
    return true;
}
