/* Reads a record's fields from indented lines or JSON, and words each as a sentence. */
#include "fields.h"

#include "assay/base/buffer.h"
#include "assay/base/strings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEEPEST = 16, LONGEST_KEY_BYTES = 48, FEWEST_LINES = 3, LONGEST_VALUE_BYTES = 200, SHORTEST_PART = 3 };

/* The keys that hold the field at hand, outermost first. */
typedef struct {
    const char *keys[DEEPEST];
    size_t depths[DEEPEST], count;
} Ancestors;

static void add_field(Arena *arena, RecordFields *fields, Ancestors *above, size_t depth, RecordField field) {
    while (above->count && above->depths[above->count - 1] >= depth)
        above->count--;
    field.parent = above->count ? above->keys[above->count - 1] : NULL;
    if (field.value_byte == field.end_byte && above->count < DEEPEST) {
        above->keys[above->count] = field.key;
        above->depths[above->count++] = depth;
    }
    LIST_PUSH(arena, fields, field);
}

/* The size of the key of up to three words that opens the line, or 0. "passage 1" is a heading and no key. */
static size_t key_size(const char *line) {
    size_t size = 0, spaces = 0;
    for (; size < LONGEST_KEY_BYTES && line[size]; size++) {
        const unsigned char byte = (unsigned char)line[size];
        if (!isalnum(byte) && byte < 0x80 && !strchr(" _-", byte))
            break;
        if (isdigit(byte) && (size == 0 || line[size - 1] == ' '))
            return 0;
        spaces += byte == ' ';
    }
    return spaces < 3 && line[size] == ':' && strchr(" \r\n", line[size + 1]) ? size : 0;
}

static RecordFields read_lines(Arena *arena, const char *source) {
    RecordFields fields = {0};
    Ancestors above = {0};
    for (size_t line = 0; source[line]; line += strspn(source + line, "\r\n")) {
        const size_t start = line + strspn(source + line, " \t-"), size = key_size(source + start);
        const size_t end = line + strcspn(source + line, "\r\n");
        if (size) {
            const size_t value = start + size + 1 + strspn(source + start + size + 1, " ");
            add_field(arena, &fields, &above, start - line,
                      (RecordField){arena_copy(arena, source + start, size), NULL, start, value, end});
        }
        line = end;
    }
    return fields.count >= FEWEST_LINES ? fields : (RecordFields){0};
}

/* Where the quotation that opens at `at` closes, or the text ends. */
static size_t find_closing(const char *source, size_t at) {
    const char quote = source[at++];
    while (source[at] && source[at] != quote)
        at += source[at] == '\\' && source[at + 1] ? 2 : 1;
    return at;
}

static bool is_quote(char byte) {
    return byte == '"' || byte == '\'';
}

/* Sets the value that starts at `at`, and returns where reading goes on. */
static size_t read_value(const char *source, size_t at, RecordField *field) {
    field->value_byte = field->end_byte = at + is_quote(source[at]);
    if (is_quote(source[at])) {
        field->end_byte = find_closing(source, at);
        return field->end_byte + (source[field->end_byte] != '\0');
    }
    const size_t plain = strcspn(source + at + (source[at] == '['), source[at] == '[' ? "[]{" : "{,}\r\n");
    if (source[at] != '[')
        field->end_byte = at + plain;
    else if (source[at + 1 + plain] == ']')
        field->end_byte = ++field->value_byte + plain;
    return field->end_byte;
}

/* Python's way of printing a dictionary is taken too. */
static RecordFields read_json(Arena *arena, const char *source) {
    RecordFields fields = {0};
    Ancestors above = {0};
    for (size_t at = 0, depth = 0; source[at];) {
        if (!is_quote(source[at])) {
            depth += source[at] == '{';
            depth -= source[at] == '}' && depth;
            at++;
            continue;
        }
        const size_t start = at + 1, end = find_closing(source, at);
        at = end + (source[end] != '\0');
        at += strspn(source + at, " ");
        if (source[at] != ':')
            continue;
        RecordField field = {.key = arena_copy(arena, source + start, end - start), .start_byte = start};
        at = read_value(source, at + 1 + strspn(source + at + 1, " \t\r\n"), &field);
        add_field(arena, &fields, &above, depth, field);
    }
    return fields;
}

RecordFields fields_find(Arena *arena, const char *source) {
    const char *first = source + strspn(source, " \t\r\n[");
    return *first == '{' ? read_json(arena, source) : read_lines(arena, source);
}

static size_t lower_run(const char *text) {
    size_t size = 0;
    while (islower((unsigned char)text[size]))
        size++;
    return size;
}

/* "OutdoorSeating" and "outdoor_seating" give "outdoor seating"; "WiFi" stays one word. */
static void add_words(Buffer *text, const char *key) {
    for (size_t i = 0, part = 0; key[i]; i++, part++) {
        const bool opens_word = isupper((unsigned char)key[i]) && lower_run(key + i + 1) + 1 >= SHORTEST_PART;
        if (opens_word && part >= SHORTEST_PART && islower((unsigned char)key[i - 1])) {
            buffer_add_byte(text, ' ');
            part = 0;
        }
        const int letter = opens_word ? tolower((unsigned char)key[i]) : key[i];
        buffer_add_byte(text, (char)(letter == '_' ? ' ' : letter));
    }
}

/* A key that says nothing of what it holds. */
static bool is_container(const char *key) {
    static const char *const keys[] = {"attributes", "properties", "details", "fields", "data", "info"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcasecmp(key, keys[i]) == 0)
            return true;
    return false;
}

/* "valet" in "Parking" gives "valet parking", and "review_stars" in "review_info" gives "review stars". */
static const char *name_field(Arena *arena, const RecordField *field) {
    Buffer name = {0};
    add_words(&name, field->key);
    if (field->parent && !is_container(field->parent) && !strchr(buffer_string(&name), ' ')) {
        buffer_add_byte(&name, ' ');
        add_words(&name, field->parent);
    }
    return buffer_finish(&name, arena);
}

/* Reads "17:30" or "9:0", as people write it: "5:30 PM". NULL for anything else. */
static const char *read_clock(Arena *arena, const char **at) {
    char *end = NULL;
    const long hour = isdigit((unsigned char)**at) ? strtol(*at, &end, 10) : -1;
    if (hour < 0 || hour > 24 || *end != ':' || !isdigit((unsigned char)end[1]))
        return NULL;
    const long minute = strtol(end + 1, &end, 10);
    *at = end;
    return arena_printf(arena, "%ld:%02ld %s", (hour + 11) % 12 + 1, minute, hour % 24 < 12 ? "AM" : "PM");
}

static const char *word_hours(Arena *arena, const char *value) {
    const char *opens = read_clock(arena, &value);
    if (!opens || *value++ != '-')
        return NULL;
    const char *closes = read_clock(arena, &value);
    return closes && !*value ? arena_printf(arena, "from %s to %s", opens, closes) : NULL;
}

static bool is_prose(const char *value) {
    const size_t size = strlen(value);
    size_t spaces = 0;
    for (size_t i = 0; i < size; i++)
        spaces += value[i] == ' ';
    return size > LONGEST_VALUE_BYTES ||
           (spaces > 4 && (strchr(".!?", value[size - 1]) || strstr(value, ". ") || strstr(value, "! ")));
}

const char *field_sentence(Arena *arena, const char *source, const RecordField *field) {
    static const struct {
        const char *value, *opening;
    } states[] = {{"true", "It has"},
                  {"yes", "It has"},
                  {"false", "It has no"},
                  {"no", "It has no"},
                  {"null", "Nothing is known about"},
                  {"none", "Nothing is known about"}};
    const char *value = arena_copy(arena, source + field->value_byte, field->end_byte - field->value_byte);
    if (!*value || is_prose(value))
        return NULL;
    const char *name = name_field(arena, field);
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (strcasecmp(value, states[i].value) == 0)
            return arena_printf(arena, "%s %s.", states[i].opening, name);
    const char *hours = word_hours(arena, value);
    if (hours && string_ends(field->key, "day"))
        return arena_printf(arena, "It is open on %s %s.", field->key, hours);
    const bool is_plural = string_ends(name, "s") && !string_ends(name, "ss");
    return arena_printf(arena, "The %s %s %s.", name, is_plural ? "are" : "is", string_or(hours, value));
}
