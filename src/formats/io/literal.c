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

#define SPACES " \t\r\n"

static size_t name_size(const char *text) {
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || (text[size] && strchr("_.+-", text[size])))
        size++;
    return size;
}

static const char *add_value(Buffer *json, const char *text, int depth);

/* `text` is after the opening bracket. Entries need no commas, and a key may be followed by `=`. */
static const char *add_entries(Buffer *json, const char *text, char closing, bool has_keys, int depth) {
    buffer_add_byte(json, has_keys ? '{' : '[');
    for (bool is_first = true; text && *(text += strspn(text, SPACES ",")) != closing; is_first = false) {
        if (!is_first)
            buffer_add_byte(json, ',');
        if (has_keys) {
            const size_t size = name_size(text);
            if (size)
                buffer_printf(json, "\"%.*s\"", (int)size, text);
            text = size ? text + size : *text == '\'' || *text == '"' ? add_string(json, text) : NULL;
            if (!text || (*text != ':' && *text != '='))
                return NULL;
            buffer_add_byte(json, ':');
            text++;
        }
        text = add_value(json, text, depth + 1);
    }
    buffer_add_byte(json, has_keys ? '}' : ']');
    return text ? text + 1 : NULL;
}

/* `text` is after the bracket. What follows a first argument without a name is its dtype or the like. */
static const char *add_call(Buffer *json, const char *text, int depth) {
    if (text[name_size(text)] == '=')
        return add_entries(json, text, ')', true, depth);
    Buffer dropped = {0};
    text = add_value(json, text, depth + 1);
    text = text ? add_entries(&dropped, text, ')', true, depth) : NULL;
    buffer_free(&dropped);
    return text;
}

/* Returns what follows the value, or NULL. A word that JSON lacks is left for its parser to refuse. */
static const char *add_value(Buffer *json, const char *text, int depth) {
    static const char *const spellings[][2] = {
        {"None", "null"}, {"True", "true"}, {"False", "false"}, {"nan", "null"}};
    text += strspn(text, SPACES);
    if (depth > JSON_ROW_LIMITS.depth)
        return NULL;
    if (*text == '\'' || *text == '"')
        return add_string(json, text);
    const char *bracket = *text ? strchr("[](){}", *text) : NULL;
    if (bracket && strchr("[({", *text))
        return add_entries(json, text + 1, bracket[1], *text == '{', depth);
    const size_t size = name_size(text);
    if (size && text[size] == '(')
        return add_call(json, text + size + 1, depth);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (size == strlen(spellings[i][0]) && string_starts(text, spellings[i][0])) {
            buffer_add_string(json, spellings[i][1]);
            return text + size;
        }
    }
    buffer_add(json, text, size);
    return size ? text + size : NULL;
}

static bool opens_list(const char *text) {
    return *text == '[' || string_starts(text, "array([");
}

bool literal_resembles_list(const char *text) {
    text += strspn(text, SPACES);
    if (!opens_list(text))
        return false;
    const char *first = strchr(text, '[') + 1, *last = text + strlen(text) - 1;
    first += strspn(first, SPACES);
    while (strchr(SPACES, *last))
        last--;
    const size_t size = name_size(first);
    return (size ? first[size] == '(' : *first && strchr("'\"{<", *first)) &&
           (*last == ']' || *text != '[' || string_ends(text, "..."));
}

cJSON *literal_parse(Arena *arena, const char *text) {
    text += strspn(text, SPACES);
    const bool is_tuple = *text == '(' && (text[1] == '\'' || text[1] == '"') && strchr(text, ',');
    if (!opens_list(text) && *text != '{' && !is_tuple && !string_starts(text, "Document("))
        return NULL;
    Error ignored;
    cJSON *value = json_parse_within(arena, text, strlen(text), JSON_ROW_LIMITS, NULL, &ignored);
    if (value)
        return value;
    Buffer json = {0};
    text = add_value(&json, text, 0);
    if (text && !text[strspn(text, SPACES)])
        value = json_parse_within(arena, buffer_string(&json), json.size, JSON_ROW_LIMITS, NULL, &ignored);
    buffer_free(&json);
    return value;
}
