/* Byte-level string helpers, and suggestions for misspelt names. */
#include "assay/base/strings.h"

#include "assay/base/buffer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool string_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool string_empty(const char *string) {
    return !string || !*string;
}

const char *string_or(const char *string, const char *fallback) {
    return string ? string : fallback;
}

bool string_starts(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends(const char *string, const char *suffix) {
    const size_t size = strlen(string), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(string + size - suffix_size, suffix) == 0;
}

const char *string_trim(Arena *arena, const char *string) {
    static const char spaces[] = " \t\r\n";
    string += strspn(string, spaces);
    size_t size = strlen(string);
    while (size > 0 && strchr(spaces, string[size - 1]))
        size--;
    return arena_copy(arena, string, size);
}

const char *string_replace(Arena *arena, const char *string, const char *part, const char *replacement) {
    Buffer result = {0};
    for (const char *at; (at = strstr(string, part)); string = at + strlen(part)) {
        buffer_add(&result, string, (size_t)(at - string));
        buffer_add_string(&result, replacement);
    }
    buffer_add_string(&result, string);
    return buffer_finish(&result, arena);
}

bool string_to_number(const char *string, double *number) {
    if (string_empty(string) || string[strspn(string, "0123456789+-.eE")] != '\0')
        return false;
    char *end = NULL;
    const double value = strtod(string, &end);
    if (*end || !isfinite(value))
        return false;
    *number = value;
    return true;
}

bool string_to_integer(const char *string, int64_t *integer) {
    if (string_empty(string) || isspace((unsigned char)*string))
        return false;
    char *end = NULL;
    errno = 0;
    const long long value = strtoll(string, &end, 10);
    if (*end || errno)
        return false;
    *integer = value;
    return true;
}

const char *string_count(Arena *arena, int64_t count) {
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    char *grouped = ARENA_NEW(arena, char, 32), *end = grouped;
    for (int i = 0; i < length; i++) {
        if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return grouped;
}

const char *string_counted(Arena *arena, int64_t count, const char *noun) {
    return arena_printf(arena, "%s %s%s", string_count(arena, count), noun, count == 1 ? "" : "s");
}

int string_compare(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

StringList strings_split(Arena *arena, const char *string, char separator) {
    StringList parts = {0};
    while (!string_empty(string)) {
        const char *next = strchrnul(string, separator), *end = next;
        while (string < end && *string == ' ')
            string++;
        while (end > string && end[-1] == ' ')
            end--;
        if (end > string)
            LIST_PUSH(arena, &parts, arena_copy(arena, string, (size_t)(end - string)));
        string = *next ? next + 1 : next;
    }
    return parts;
}

const char *strings_join(Arena *arena, const StringList *list, const char *separator) {
    Buffer joined = {0};
    for (size_t i = 0; i < list->count; i++)
        buffer_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return buffer_finish(&joined, arena);
}

StringList strings_shorten(Arena *arena, const StringList *names) {
    enum { LONG_START_BYTE = 12 };
    size_t cut_byte = 0;
    bool is_common = names->count > 1;
    for (size_t at = 0; is_common; at++) {
        for (size_t i = 0; i < names->count && is_common; i++)
            is_common =
                names->items[i][at] && names->items[i][at + 1] && names->items[i][at] == names->items[0][at];
        cut_byte = is_common && strchr("-_:/", names->items[0][at]) ? at + 1 : cut_byte;
    }
    StringList shortened = {0};
    for (size_t i = 0; i < names->count; i++)
        LIST_PUSH(arena, &shortened,
                  cut_byte < LONG_START_BYTE ? names->items[i]
                                             : arena_printf(arena, "…%s", names->items[i] + cut_byte));
    return shortened;
}

bool strings_contain(const StringList *list, const char *string) {
    for (size_t i = 0; i < list->count; i++)
        if (string_equal(list->items[i], string))
            return true;
    return false;
}

void strings_add_unique(Arena *arena, StringList *list, const char *string) {
    if (!strings_contain(list, string))
        LIST_PUSH(arena, list, arena_string(arena, string));
}

/* Edits between the starts of two names, a swap of neighbours counting as one. */
static size_t edit_distance(const char *a, const char *b) {
    enum { LONGEST = 48 };
    const size_t a_size = strnlen(a, LONGEST), b_size = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= a_size; i++)
        for (size_t j = 0; j <= b_size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_size][b_size];
}

const char *strings_nearest(const StringList *choices, const char *string) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < choices->count; i++) {
        const char *choice = choices->items[i];
        /* "task" for "task_type" is a likelier slip than its five edits suggest. */
        const bool is_part = strlen(string) >= 3 && strcasestr(choice, string);
        const size_t distance = 2 * edit_distance(choice, string);
        const size_t cost = is_part ? MIN(distance, (size_t)3) : distance;
        /* With more than half of it changed, a name is another name. */
        if (cost < least && (is_part || distance <= MAX(strlen(choice), strlen(string)))) {
            least = cost;
            nearest = choice;
        }
    }
    return nearest;
}

bool strings_unknown(Error *error, ErrorKind kind, const char *noun, const char *name,
                     const StringList *known) {
    enum { MOST_LISTED = 24 };
    if (known->count == 0) {
        error_format(error, kind, "unknown %s \"%.100s\"; there is none here", noun, name);
        return false;
    }
    Arena arena = {0};
    const StringList listed = {.items = known->items, .count = MIN(known->count, (size_t)MOST_LISTED)};
    const char *nearest = strings_nearest(known, name);
    error_format(error, kind, "unknown %s \"%.100s\"%s (known: %s%s)", noun, name,
                 nearest ? arena_printf(&arena, "; did you mean \"%s\"?", nearest) : "",
                 strings_join(&arena, &listed, ", "), listed.count < known->count ? ", ..." : "");
    arena_free(&arena);
    return false;
}
