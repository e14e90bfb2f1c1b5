/* Text on its way through a tokenizer: code points that remember where they came from. */
#pragma once

#include "assay/base/buffer.h"
#include "assay/text/offsets.h"

typedef struct {
    uint32_t code;
    Range range; /* in the original text */
} Letter;
typedef LIST(Letter) Letters;
typedef LIST(Letters) PieceList;

Letters letters_of(Arena *arena, const char *text);
/* Borrows the letters from `start` up to `end`. */
static inline Letters letters_slice(Letters letters, size_t start, size_t end) {
    return (Letters){.items = letters.items + start, .count = end - start};
}
/* The new letters share the place of the first. An empty text stays empty. */
Letters letters_prepend(Arena *arena, Letters prefix, Letters letters);

/* Appends standard UTF-8, in which U+0000 is one byte: models count bytes that way. */
void letters_write(Buffer *bytes, Letters letters);
static inline size_t letter_size(uint32_t code) {
    return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}
/* Where the code point that starts at offset_byte ends. */
static inline size_t letter_end(const char *bytes, size_t size, size_t offset_byte) {
    do
        offset_byte++;
    while (offset_byte < size && (bytes[offset_byte] & 0xC0) == 0x80);
    return offset_byte;
}

/* A rewritten text, in the terms of the `tokenizers` library. Its offsets come from counting these changes
 * from the left, even where that gives a letter its neighbour's place, so ours do too. */
typedef struct {
    uint32_t code;
    int32_t change; /* 1: inserted; 0: replaces the next letter; -N: does so, and N more are dropped */
} LetterEdit;
typedef LIST(LetterEdit) LetterEdits;
Letters letters_edit(Arena *arena, Letters letters, LetterEdits edits);

typedef enum { FORM_DECOMPOSED = 0, FORM_COMPOSED = 1, FORM_COMPATIBLE = 2 } FormFlags;
/* One of Unicode's four normal forms, by a sum of those flags. */
Letters letters_normalize(Arena *arena, Letters letters, int form);

/* Classes as the library has them, whose tables for these are older than ICU's. */
bool letter_is_punctuation(uint32_t code);
bool letter_is_control(uint32_t code);
bool letter_is_nonspacing(uint32_t code);
bool letter_is_mark(uint32_t code);
