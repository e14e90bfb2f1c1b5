/* Encodes, decodes and validates UTF-8. */
#include "assay/base/utf8.h"

#include <string.h>

/* The size of the strictly valid sequence at the start of `bytes`, or 0. A zero byte ends a cut one. */
static size_t decode(const uint8_t *bytes, size_t available, uint32_t *code_point) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = bytes[0];
    const size_t size = lead < 0x80   ? 1
                        : lead < 0xC0 ? 0
                        : lead < 0xE0 ? 2
                        : lead < 0xF0 ? 3
                        : lead < 0xF8 ? 4
                                      : 0;
    if (size == 0 || size > available)
        return 0;
    uint32_t value = size == 1 ? lead : lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    if (value < least[size] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code_point = value;
    return size;
}

uint32_t utf8_next(const char **cursor) {
    const uint8_t *bytes = (const uint8_t *)*cursor;
    if (bytes[0] == 0xC0 && bytes[1] == 0x80) {
        *cursor += 2;
        return 0;
    }
    uint32_t code_point = UTF8_REPLACEMENT;
    const size_t size = decode(bytes, 4, &code_point);
    *cursor += size ? size : 1;
    return code_point;
}

void utf8_add(Buffer *buffer, uint32_t code_point) {
    static const uint8_t leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    const size_t size = code_point && code_point < 0x80 ? 1
                        : code_point < 0x800            ? 2
                        : code_point < 0x10000          ? 3
                                                        : 4;
    uint8_t bytes[4];
    for (size_t i = size - 1; i > 0; i--) {
        bytes[i] = (uint8_t)(0x80 | (code_point & 0x3F));
        code_point >>= 6;
    }
    bytes[0] = (uint8_t)(leads[size] | code_point);
    buffer_add(buffer, bytes, size);
}

size_t utf8_valid_size(const char *data, size_t size) {
    size_t done = 0;
    while (done < size) {
        uint64_t eight = 0;
        if (size - done >= sizeof eight) {
            memcpy(&eight, data + done, sizeof eight);
            if (!(eight & 0x8080808080808080U)) {
                done += sizeof eight;
                continue;
            }
        }
        uint32_t code_point = 0;
        const size_t step = decode((const uint8_t *)data + done, size - done, &code_point);
        if (step == 0)
            break;
        done += step;
    }
    return done;
}
