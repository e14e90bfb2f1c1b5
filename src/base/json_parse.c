/* Parses JSON with cJSON, after a pass that mends or refuses what cJSON would get wrong in silence. */
#include "assay/base/json.h"

#include "assay/base/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A long integer passes through cJSON as a string behind this byte, which valid UTF-8 never has. */
#define LONG_INTEGER_MARK "\xFF"
enum { EXACT_DIGITS = 15 };

typedef struct {
    const char *text;
    size_t size, at;
    Buffer mended; /* the text up to `copied`, with the changes; empty when there were none */
    size_t copied;
    bool has_long_integer;
    JsonLimits limits;
    JsonNotes notes;
} Guard;

static bool looking_at(const Guard *guard, const char *word) {
    const size_t size = strlen(word);
    return guard->size - guard->at >= size && memcmp(guard->text + guard->at, word, size) == 0;
}

/* Puts `with` in place of the next `size` bytes, and moves past them. */
static void mend(Guard *guard, size_t size, const char *with) {
    buffer_add(&guard->mended, guard->text + guard->copied, guard->at - guard->copied);
    buffer_add_string(&guard->mended, with);
    guard->at += size;
    guard->copied = guard->at;
}

/* The value of the \uXXXX at that place, or -1. */
static int32_t escape_at(const Guard *guard, size_t at) {
    if (guard->size - at < 6 || guard->text[at] != '\\' || guard->text[at + 1] != 'u')
        return -1;
    char digits[5] = {0};
    memcpy(digits, guard->text + at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(digits, NULL, 16) : -1;
}

static bool guard_escape(Guard *guard, Error *error) {
    if (!looking_at(guard, "\\u")) {
        if (guard->at + 1 < guard->size && !strchr("\"\\/bfnrt", guard->text[guard->at + 1]))
            return error_input(error, "a backslash starts no JSON escape; write it as \\\\");
        guard->at = MIN(guard->at + 2, guard->size);
        return true;
    }
    const int32_t unit = escape_at(guard, guard->at);
    if (unit < 0)
        return error_input(error, "\\u must be followed by four hex digits");
    if (unit == 0) {
        mend(guard, 6, "\xC0\x80");
    } else if (unit >> 10 == 0xD800 >> 10 && escape_at(guard, guard->at + 6) >> 10 == 0xDC00 >> 10) {
        guard->at += 12;
    } else if (unit >= 0xD800 && unit <= 0xDFFF) {
        mend(guard, 6, "\\uFFFD");
        guard->notes.lone_surrogates++;
    } else {
        guard->at += 6;
    }
    return true;
}

static bool guard_string(Guard *guard, Error *error) {
    const size_t start = guard->at++;
    const char *quote = NULL;
    while (guard->at < guard->size) {
        const char *here = guard->text + guard->at;
        if (!quote || quote < here)
            quote = memchr(here, '"', guard->size - guard->at);
        if (!quote)
            break;
        const char *backslash = memchr(here, '\\', (size_t)(quote - here));
        guard->at = (size_t)((backslash ? backslash : quote + 1) - guard->text);
        if (!backslash)
            return true;
        if (!guard_escape(guard, error))
            return false;
    }
    guard->at = start;
    return error_input(error, "a string has no closing quote; is the text cut short?");
}

static void guard_number(Guard *guard) {
    const size_t start = guard->at;
    size_t end = start + (guard->text[start] == '-'), digits = 0;
    for (; end < guard->size && isdigit((unsigned char)guard->text[end]); end++)
        digits++;
    const size_t integer_end = end;
    while (end < guard->size && strchr("0123456789+-.eE", guard->text[end]))
        end++;
    const bool is_long = end == integer_end && digits > EXACT_DIGITS && guard->text[end - digits] != '0';
    if (is_long)
        mend(guard, 0, "\"" LONG_INTEGER_MARK);
    guard->at = end;
    if (is_long)
        mend(guard, 0, "\"");
    guard->has_long_integer |= is_long;
}

static bool guard_text(Guard *guard, Error *error) {
    const size_t valid = utf8_valid_size(guard->text, guard->size);
    const char *zero = memchr(guard->text, 0, valid);
    if (zero || valid < guard->size) {
        guard->at = zero ? (size_t)(zero - guard->text) : valid;
        return error_input(error, "the byte 0x%02X is not UTF-8 text; save the file as UTF-8",
                           (unsigned char)guard->text[guard->at]);
    }
    int depth = 0;
    size_t values = 0;
    while (guard->at < guard->size) {
        const char byte = guard->text[guard->at];
        if (byte == '"') {
            if (!guard_string(guard, error))
                return false;
        } else if (byte == 'N' && looking_at(guard, "NaN")) {
            mend(guard, 3, "null");
        } else if ((byte == 'I' || byte == '-') &&
                   looking_at(guard, byte == 'I' ? "Infinity" : "-Infinity")) {
            mend(guard, byte == 'I' ? 8 : 9, "null");
        } else if (byte == '-' || isdigit((unsigned char)byte)) {
            guard_number(guard);
        } else {
            depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
            values += byte == ',' || byte == '[' || byte == '{';
            if (depth > guard->limits.depth)
                return error_input(error, "JSON is nested more than %d levels deep", guard->limits.depth);
            if (values > guard->limits.values)
                return error_input(error, "the JSON has more than the limit of %zu million values",
                                   guard->limits.values / 1000000);
            guard->at++;
        }
    }
    return true;
}

/* False if a long integer stood where a key belongs. */
static bool restore_long_integers(cJSON *value) {
    if (cJSON_IsString(value) && value->valuestring[0] == LONG_INTEGER_MARK[0]) {
        memmove(value->valuestring, value->valuestring + 1, strlen(value->valuestring));
        value->type = cJSON_Raw;
        value->valuedouble = strtod(value->valuestring, NULL);
    }
    bool ok = !value->string || value->string[0] != LONG_INTEGER_MARK[0];
    for (cJSON *child = value->child; ok && child; child = child->next)
        ok = restore_long_integers(child);
    return ok;
}

static void release_tree(void *tree) {
    cJSON_Delete(tree);
}

static cJSON *own(Arena *arena, cJSON *tree) {
    arena_defer(arena, release_tree, tree);
    return tree;
}

static cJSON *parse_guarded(Arena *arena, Guard *guard, Error *error) {
    if (guard->mended.data)
        mend(guard, 0, "");
    const char *text = guard->mended.data ? guard->mended.data : guard->text, *end = text;
    const size_t size = guard->mended.data ? guard->mended.size : guard->size;
    cJSON *value = own(arena, cJSON_ParseWithLengthOpts(text, size, &end, false));
    size_t at = end ? (size_t)(end - text) : 0;
    while (value && at < size && isspace((unsigned char)text[at]))
        at++;
    guard->at = MIN(at, guard->size);
    if (value && at == size && (!guard->has_long_integer || restore_long_integers(value)))
        return value;
    const int shown = (int)utf8_valid_size(text + at, MIN(size - at, (size_t)24));
    if (value && at < size)
        error_input(error, "text follows the end of the JSON value: `%.*s`", shown, text + at);
    else if (at + 1 >= size)
        error_input(error, "the JSON is not complete; look for a missing bracket or a comma too many");
    else
        error_input(error, "this is not valid JSON near `%.*s`", shown, text + at);
    return NULL;
}

cJSON *json_parse_within(Arena *arena, const char *text, size_t size, JsonLimits limits, JsonNotes *notes,
                         Error *error) {
    Guard guard = {.text = text, .size = size, .limits = limits};
    cJSON *value = guard_text(&guard, error) ? parse_guarded(arena, &guard, error) : NULL;
    buffer_free(&guard.mended);
    guard.notes.error_byte = guard.at;
    if (notes)
        *notes = guard.notes;
    return value;
}

cJSON *json_parse(Arena *arena, const char *text, size_t size, JsonNotes *notes, Error *error) {
    return json_parse_within(arena, text, size, (JsonLimits){JSON_DEPTH_LIMIT, SIZE_MAX}, notes, error);
}

cJSON *json_new_object(Arena *arena) {
    return own(arena, cJSON_CreateObject());
}

cJSON *json_new_array(Arena *arena) {
    return own(arena, cJSON_CreateArray());
}

cJSON *json_copy(Arena *arena, const cJSON *value) {
    return value ? own(arena, cJSON_Duplicate(value, true)) : NULL;
}

static void *allocate(size_t size) {
    return memory_resize(NULL, size, 1);
}

/* cJSON would report a failed allocation as bad JSON, or drop a member without a word. */
__attribute__((constructor)) static void use_checked_allocation(void) {
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = allocate, .free_fn = free});
}
