/* Reads Python's spelling of a list or a record by rewriting it as JSON. */
#include "literal.h"

#include "assay/base/strings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* `text` is after the backslash. Returns what follows the escape. */
static const char *add_escape(Buffer *json, const char *text) {
    const size_t digits = *text == 'x' ? 2 : *text == 'U' ? 8 : 0;
    if (digits && strspn(text + 1, "0123456789abcdefABCDEF") >= digits) {
        char hex[9] = {0};
        memcpy(hex, text + 1, digits);
        const unsigned long code = strtoul(hex, NULL, 16);
        if (code > 0xFFFF)
            buffer_printf(json, "\\u%04lx\\u%04lx", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
        else
            buffer_printf(json, "\\u%04lx", code);
        return text + 1 + digits;
    }
    if (!*text || !strchr("'\"\\bfnrtu", *text)) {
        buffer_add_string(json, "\\\\");
        return text;
    }
    buffer_printf(json, "%s%c", *text == '\'' ? "" : "\\", *text);
    return text + 1;
}

/* `text` is at the opening quote. Returns what follows the closing one, or NULL if there is none. */
static const char *add_string(Buffer *json, const char *text) {
    const char quote = *text++;
    buffer_add_byte(json, '"');
    while (*text && *text != quote) {
        const char byte = *text++;
        if (byte == '\\')
            text = add_escape(json, text);
        else if (byte == '"' || (unsigned char)byte < ' ')
            buffer_printf(json, "\\u%04x", (unsigned)byte);
        else
            buffer_add_byte(json, byte);
    }
    buffer_add_byte(json, '"');
    return *text ? text + 1 : NULL;
}

static const char *add_token(Buffer *json, const char *text) {
    static const char *const spellings[][2] = {{"None", "null"}, {"True", "true"}, {"False", "false"},
                                               {"nan", "null"},  {"(", "["},       {")", "]"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (string_starts(text, spellings[i][0])) {
            buffer_add_string(json, spellings[i][1]);
            return text + strlen(spellings[i][0]);
        }
    }
    buffer_add_byte(json, *text);
    return text + 1;
}

cJSON *literal_parse(Arena *arena, const char *text) {
    text += strspn(text, " \t\r\n");
    if (*text != '[' && *text != '{')
        return NULL;
    Error ignored;
    cJSON *value = json_parse_within(arena, text, strlen(text), JSON_ROW_LIMITS, NULL, &ignored);
    if (value)
        return value;
    Buffer json = {0};
    for (bool is_after_string = false; text && *text;) {
        const bool is_string = *text == '\'' || *text == '"';
        if (is_string && is_after_string)
            buffer_add_byte(&json, ',');
        is_after_string = is_string || (is_after_string && isspace((unsigned char)*text));
        text = is_string ? add_string(&json, text) : add_token(&json, text);
    }
    value = text ? json_parse_within(arena, buffer_string(&json), json.size, JSON_ROW_LIMITS, NULL, &ignored)
                 : NULL;
    buffer_free(&json);
    return value;
}
