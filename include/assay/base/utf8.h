/* The bytes of a string. All strings in Assay are valid UTF-8 with one addition: U+0000 is held as
 * C0 80, so that text which contains it stays a C string and keeps its offsets. */
#pragma once

#include "assay/base/buffer.h"

#define UTF8_REPLACEMENT 0xFFFDU

/* Decodes the code point at *cursor, which must not be the end, and moves past it. A byte that
 * starts no valid sequence gives U+FFFD and is passed alone. */
uint32_t utf8_next(const char **cursor);
void utf8_add(Buffer *buffer, uint32_t code_point);
/* The number of leading bytes that are strictly valid UTF-8: `size` when all are. */
size_t utf8_valid_size(const char *data, size_t size);
