/* A growing run of bytes on the heap, always followed by a zero byte. */
#pragma once

#include "assay/base/memory.h"

/* `Buffer buffer = {0}` is empty. */
typedef struct {
    char *data; /* NULL until something is added */
    size_t size, capacity;
} Buffer;

void buffer_add(Buffer *buffer, const void *data, size_t size);
void buffer_add_string(Buffer *buffer, const char *string);
void buffer_add_byte(Buffer *buffer, char byte);
/* Seven bits to a byte, the lowest first; the top bit says that more follow. Studies hold this form. */
void buffer_add_varint(Buffer *buffer, uint64_t number);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Makes room for `extra` more bytes and returns where they go; follow it with buffer_set_size. */
char *buffer_reserve(Buffer *buffer, size_t extra) __attribute__((returns_nonnull));
/* Cuts the contents, or takes in bytes written after buffer_reserve. */
void buffer_set_size(Buffer *buffer, size_t size);
/* Drops the first `size` bytes. */
void buffer_consume(Buffer *buffer, size_t size);
/* The contents, valid until the next change. */
const char *buffer_string(const Buffer *buffer) __attribute__((returns_nonnull));
/* Hands the contents to the arena and leaves the buffer empty. */
char *buffer_finish(Buffer *buffer, Arena *arena) __attribute__((returns_nonnull));
void buffer_free(Buffer *buffer);
