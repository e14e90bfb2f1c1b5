/* The growing byte buffer. */
#include "assay/base/buffer.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *buffer_reserve(Buffer *buffer, size_t extra) {
    if (!buffer->data || buffer->capacity - buffer->size <= extra) {
        buffer->capacity = MAX(buffer->capacity * 2, buffer->size + extra + 64);
        buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
        buffer->data[buffer->size] = '\0';
    }
    return buffer->data + buffer->size;
}

void buffer_set_size(Buffer *buffer, size_t size) {
    assert(size == 0 || size < buffer->capacity);
    buffer->size = size;
    if (buffer->data)
        buffer->data[size] = '\0';
}

void buffer_add(Buffer *buffer, const void *data, size_t size) {
    char *end = buffer_reserve(buffer, size);
    if (size)
        memcpy(end, data, size);
    end[size] = '\0';
    buffer->size += size;
}

void buffer_add_string(Buffer *buffer, const char *string) {
    buffer_add(buffer, string, strlen(string));
}

void buffer_add_byte(Buffer *buffer, char byte) {
    buffer_add(buffer, &byte, 1);
}

void buffer_add_varint(Buffer *buffer, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        buffer_add_byte(buffer, (char)(number | 0x80));
    buffer_add_byte(buffer, (char)number);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    size_t wanted = 64;
    for (;;) {
        char *end = buffer_reserve(buffer, wanted);
        const size_t room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        const int length = vsnprintf(end, room, format, arguments);
        va_end(arguments);
        wanted = (size_t)MAX(length, 0);
        if (wanted < room) {
            buffer_set_size(buffer, buffer->size + wanted);
            return;
        }
    }
}

void buffer_consume(Buffer *buffer, size_t size) {
    assert(size <= buffer->size);
    if (size == 0)
        return;
    memmove(buffer->data, buffer->data + size, buffer->size - size);
    buffer_set_size(buffer, buffer->size - size);
}

const char *buffer_string(const Buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

char *buffer_finish(Buffer *buffer, Arena *arena) {
    char *string = arena_copy(arena, buffer->data, buffer->size);
    buffer_free(buffer);
    return string;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}
