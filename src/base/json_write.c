/* Writes JSON straight into a buffer. cJSON's printer cannot give back U+0000, and rounds some numbers. */
#include "assay/base/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void json_write_string(Buffer *buffer, const char *string) {
    static const char *const short_forms[] = {
        ['\t'] = "\\t", ['\n'] = "\\n", ['\r'] = "\\r", ['"'] = "\\\"", ['\\'] = "\\\\"};
    buffer_add_byte(buffer, '"');
    const uint8_t *plain = (const uint8_t *)string, *at = plain;
    for (; *at; at++) {
        /* DEL and the C1 controls are escaped too, so that JSON is safe to print on a terminal. */
        const bool is_pair = (*at == 0xC0 && at[1] == 0x80) || (*at == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0);
        if (*at >= ' ' && *at != '"' && *at != '\\' && *at != 0x7F && !is_pair)
            continue;
        buffer_add(buffer, plain, (size_t)(at - plain));
        if (*at < COUNT_OF(short_forms) && short_forms[*at])
            buffer_add_string(buffer, short_forms[*at]);
        else
            buffer_printf(buffer, "\\u%04x", *at == 0xC0 ? 0U : at[is_pair]);
        at += is_pair;
        plain = at + 1;
    }
    buffer_add(buffer, plain, (size_t)(at - plain));
    buffer_add_byte(buffer, '"');
}

void json_write_number(Buffer *buffer, double number) {
    if (!isfinite(number)) {
        buffer_add_string(buffer, "null");
    } else if (fabs(number) < 1e15 && number == floor(number)) {
        buffer_printf(buffer, "%" PRId64, (int64_t)number);
    } else if (number > 0 && number < 1 && round(number * 1e4) / 1e4 == number) {
        /* Scorers give thousands of these for an item, and printf is slow at them. */
        buffer_add_string(buffer, "0.");
        for (int rest = (int)round(number * 1e4); rest; rest = rest % 1000 * 10)
            buffer_add_byte(buffer, (char)('0' + rest / 1000));
    } else {
        char text[32];
        for (int digits = 15; digits <= 17; digits++) {
            (void)snprintf(text, sizeof text, "%.*g", digits, number);
            if (strtod(text, NULL) == number)
                break;
        }
        buffer_add_string(buffer, text);
    }
}

void json_write_comma(Buffer *buffer) {
    if (buffer->size && !strchr("[{", buffer->data[buffer->size - 1]))
        buffer_add_byte(buffer, ',');
}

void json_write_key(Buffer *buffer, const char *key) {
    json_write_comma(buffer);
    json_write_string(buffer, key);
    buffer_add_byte(buffer, ':');
}

void json_write_member(Buffer *buffer, const char *key, const char *string) {
    if (!string)
        return;
    json_write_key(buffer, key);
    json_write_string(buffer, string);
}

void json_write(Buffer *buffer, const cJSON *value) {
    if (cJSON_IsString(value)) {
        json_write_string(buffer, value->valuestring);
    } else if (cJSON_IsNumber(value)) {
        json_write_number(buffer, value->valuedouble);
    } else if (cJSON_IsRaw(value)) {
        buffer_add_string(buffer, value->valuestring);
    } else if (cJSON_IsObject(value) || cJSON_IsArray(value)) {
        const bool is_object = cJSON_IsObject(value);
        buffer_add_byte(buffer, is_object ? '{' : '[');
        JSON_EACH(child, value) {
            if (is_object)
                json_write_key(buffer, child->string);
            else
                json_write_comma(buffer);
            json_write(buffer, child);
        }
        buffer_add_byte(buffer, is_object ? '}' : ']');
    } else {
        buffer_add_string(buffer, cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null");
    }
}

const char *json_text(Arena *arena, const cJSON *value) {
    Buffer text = {0};
    json_write(&text, value);
    return buffer_finish(&text, arena);
}
