/* The signs that md4c must not take for markup, and those that are shown as another character. */
#include "markup.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unicode/uchar.h>

/* Time would be quadratic in the columns of a table, the depth of lists and some runs of brackets. */
enum { MOST_BARS = 64, LONGEST_PREFIX = 64, MOST_BRACKETS = 400 };
enum { LETTER = 'x' };

static size_t count_of(const char *line, size_t size, char sign) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += line[i] == sign;
    return count;
}

/* A line of JSON, or of Python's way to print it. */
static bool is_record(const char *line) {
    const size_t depth = strspn(line, "[{");
    if (depth)
        return (line[depth] == '"' || line[depth] == '\'');
    const char *end = *line == '"' ? line + 1 + strcspn(line + 1, "\"\n") : line;
    return string_starts(end, "\":") && end[2] && strchr("\"[{", end[2 + (end[2] == ' ')]);
}

static bool is_wide_letter(uint32_t code_point) {
    return code_point >= 0x80 && u_isalpha((UChar32)code_point);
}

static bool is_plain_sign(uint32_t code_point) {
    return u_ispunct((UChar32)code_point) && (code_point >= 0x80 || !strchr("*_[]\\", (int)code_point));
}

/* By CommonMark "**注意：**这" is not bold, since it expects a space where Chinese and Korean put none. */
static void mask_signs_at_stars(char *line, const char *end) {
    uint32_t before = ' ';
    char *before_at = line;
    for (char *at = line; at < end;) {
        const size_t stars = strspn(at, "*");
        at += stars;
        if (at >= end)
            break;
        const char *next = at;
        const uint32_t after = utf8_next(&next);
        if (stars > 1 && is_wide_letter(before) && is_plain_sign(after))
            memset(at, LETTER, (size_t)(next - at));
        if (stars > 1 && is_wide_letter(after) && is_plain_sign(before) && before != ')')
            memset(before_at, LETTER, (size_t)(at - before_at) - stars);
        before = after;
        before_at = at;
        at += next - at;
    }
}

/* Tags, images and the definitions of links show as they are written. */
static void mask_line(char *line, size_t size, size_t *brackets) {
    const size_t indent = strspn(line, " \t");
    if (is_record(line + indent) || string_starts(line + indent, "~~~~") ||
        count_of(line, size, '|') > MOST_BARS ||
        (strspn(line, " \t>-+*.)0123456789") > LONGEST_PREFIX && strspn(line, " \t\r-*|:") < size)) {
        memset(line + indent, LETTER, size - indent);
        return;
    }
    mask_signs_at_stars(line, line + size);
    for (size_t i = 0; i < size; i++) {
        if (line[i] == '\r')
            line[i] = ' ';
        else if (line[i] == '<' || line[i] == '!' || (line[i] == ':' && i && line[i - 1] == ']') ||
                 (line[i] == '[' && ++*brackets > MOST_BRACKETS))
            line[i] = ',';
    }
}

char *markup_mask(Arena *arena, const char *text) {
    char *masked = arena_string(arena, text);
    size_t brackets = 0;
    for (char *line = masked; *line;) {
        const size_t size = strcspn(line, "\n");
        brackets = strspn(line, " \t\r") == size ? 0 : brackets;
        mask_line(line, size, &brackets);
        line += size + (line[size] != 0);
    }
    return masked;
}

/* `name` follows the ampersand. One that is not listed here shows as it is written. */
static uint32_t entity_value(const char *name) {
    static const struct {
        const char *name;
        uint32_t value;
    } entities[] = {{"amp;", '&'},       {"lt;", '<'},       {"gt;", '>'},       {"quot;", '"'},
                    {"apos;", '\''},     {"nbsp;", 0xA0},    {"pound;", 0xA3},   {"copy;", 0xA9},
                    {"reg;", 0xAE},      {"deg;", 0xB0},     {"plusmn;", 0xB1},  {"middot;", 0xB7},
                    {"times;", 0xD7},    {"ndash;", 0x2013}, {"mdash;", 0x2014}, {"lsquo;", 0x2018},
                    {"rsquo;", 0x2019},  {"ldquo;", 0x201C}, {"rdquo;", 0x201D}, {"bull;", 0x2022},
                    {"hellip;", 0x2026}, {"euro;", 0x20AC},  {"trade;", 0x2122}, {"rarr;", 0x2192},
                    {"le;", 0x2264},     {"ge;", 0x2265}};
    if (*name == '#') {
        const bool is_hex = (name[1] | 0x20) == 'x';
        const unsigned long value = strtoul(name + 1 + is_hex, NULL, is_hex ? 16 : 10);
        const uint32_t shown = U_GC_L_MASK | U_GC_N_MASK | U_GC_P_MASK | U_GC_S_MASK | U_GC_ZS_MASK;
        return value <= UCHAR_MAX_VALUE && U_GET_GC_MASK((UChar32)value) & shown ? (uint32_t)value : 0;
    }
    for (size_t i = 0; i < COUNT_OF(entities); i++)
        if (string_starts(name, entities[i].name))
            return entities[i].value;
    return 0;
}

uint32_t markup_replace(const char **cursor) {
    enum { BULLET = 0x2022, BAR = 0x2502 };
    static const char *const breaks[] = {"<br>", "<br/>", "<br />"};
    const char *sign = (*cursor)++;
    if (*sign == '&') {
        *cursor = strchr(sign, ';') + 1;
        return entity_value(sign + 1);
    }
    for (size_t i = 0; *sign == '<' && i < COUNT_OF(breaks); i++)
        if (!strncasecmp(sign, breaks[i], strlen(breaks[i]))) {
            *cursor = sign + strlen(breaks[i]);
            return '\n';
        }
    return *sign == '<' ? 0 : *sign == ']' ? ' ' : *sign == '>' || *sign == '|' ? BAR : BULLET;
}
