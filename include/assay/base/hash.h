/* Hashes and the 128-bit ids made from them. They are part of the file format and never change. */
#pragma once

#include "assay/base/memory.h"

/* All zeroes means "none". */
typedef struct {
    uint8_t bytes[16];
} Uid;
typedef LIST(Uid) UidList;

/* An id as 32 hex digits: `printf("%s", uid_text(uid).text)`. */
typedef struct {
    char text[33];
} UidText;

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed);
uint64_t hash_string(const char *string, uint64_t seed);

/* Folds one more field into an id; start from (Uid){0}. NULL and "" differ. */
Uid uid_add(Uid uid, const void *data, size_t size);
Uid uid_add_string(Uid uid, const char *string);
Uid uid_add_integer(Uid uid, int64_t integer);
Uid uid_random(void);

bool uid_is_set(Uid uid);
bool uid_equal(Uid a, Uid b);
/* For LIST_SORT on a UidList. */
int uid_compare(const void *a, const void *b);
bool uids_contain(const UidList *list, Uid uid);
UidText uid_text(Uid uid);
/* False unless the text is 32 hex digits. */
bool uid_parse(const char *text, Uid *uid);
