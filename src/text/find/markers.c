/* Finds citation markers, and the passages that they name. */
#include "assay/text/markers.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_MARKER_BYTES = 120,
    LONGEST_LINK_BYTES = 500,
    LONGEST_WORD = 12,
    MOST_DIGITS = 3,
    WIDEST_RUN = 20
};

#define PASSAGE_WORDS                                                                                        \
    " source sources passage passages doc docs document documents context chunk ref reference cite "         \
    "citation "                                                                                              \
    "excerpt snippet quelle fuente fonte "
#define PAGE_WORDS " p pp page pages "
#define LINKING_WORDS " and see from in as per also according to mentioned stated described id "

static const struct {
    const char *opening, *closing;
    bool needs_word; /* "(2)" is a number */
} brackets[] = {{"[", "]", false}, {"【", "】", false}, {"［", "］", false}, {"(", ")", true}};

static bool is_listed(const char *list, const char *word, size_t size) {
    char padded[LONGEST_WORD + 3];
    if (size > LONGEST_WORD)
        return false;
    (void)snprintf(padded, sizeof padded, " %.*s ", (int)size, word);
    return strcasestr(list, padded) != NULL;
}

static size_t letters_at(const char *text) {
    size_t size = 0;
    while (isalpha((unsigned char)text[size]))
        size++;
    return size;
}

/* "Source: guide, page 4", "guide.pdf" and "4:0†source" cite, whatever else they hold. */
static bool names_document(const char *inside) {
    const size_t size = letters_at(inside);
    const char *ending = strchr(inside, '.');
    return *inside == '^' || strstr(inside, "†") ||
           (inside[size] == ':' && is_listed(PASSAGE_WORDS, inside, size)) ||
           (ending && !memchr(inside, ' ', (size_t)(ending - inside)) &&
            is_listed(" pdf docx md txt html ", ending + 1, letters_at(ending + 1)));
}

static void add_passages(Arena *arena, CitationMarker *marker, int32_t number, bool ends_run) {
    const int32_t last = marker->passages.count ? marker->passages.items[marker->passages.count - 1] : number;
    for (int32_t next = ends_run && last < number && number - last <= WIDEST_RUN ? last + 1 : number;
         next <= number; next++)
        LIST_PUSH(arena, &marker->passages, next);
}

/* Whether what stands between the brackets is a citation. */
static bool read_inside(Arena *arena, const char *inside, bool needs_word, CitationMarker *marker) {
    bool has_word = false, has_number = false, is_page = false, ends_run = false;
    const char *at = inside;
    while (*at) {
        const size_t letters = letters_at(at), digits = strspn(at, "0123456789");
        const bool is_dash = *at == '-' || string_starts(at, "–");
        if (digits && digits <= MOST_DIGITS && at[digits] != ':') {
            if (!is_page)
                add_passages(arena, marker, (int32_t)strtol(at, NULL, 10), ends_run);
            has_number = true;
            at += digits;
        } else if (letters && is_listed(PASSAGE_WORDS PAGE_WORDS LINKING_WORDS, at, letters)) {
            is_page |= is_listed(PAGE_WORDS, at, letters);
            has_word |= !is_listed(LINKING_WORDS, at, letters);
            at += letters;
        } else if (is_dash || strchr(" ,;^#&_:", *at) || (*at == '.' && is_page) || string_starts(at, "，")) {
            utf8_next(&at);
        } else {
            break;
        }
        ends_run = is_dash;
    }
    return names_document(inside) || (!*at && has_number && (has_word || !needs_word));
}

/* The size of the marker that starts here, or 0. */
static size_t read_marker(Arena *arena, const char *at, CitationMarker *marker) {
    for (size_t i = 0; i < COUNT_OF(brackets); i++) {
        if (*at != *brackets[i].opening || !string_starts(at, brackets[i].opening))
            continue;
        const char *inside = at + strlen(brackets[i].opening);
        const char *end = memmem(inside, strnlen(inside, LONGEST_MARKER_BYTES), brackets[i].closing,
                                 strlen(brackets[i].closing));
        if (!end || memchr(inside, '\n', (size_t)(end - inside)) ||
            !read_inside(arena, arena_copy(arena, inside, (size_t)(end - inside)), brackets[i].needs_word,
                         marker))
            return 0;
        end += strlen(brackets[i].closing);
        const char *link_end = string_starts(end, "(http") || string_starts(end, "(#")
                                   ? memchr(end, ')', strnlen(end, LONGEST_LINK_BYTES))
                                   : NULL;
        return (size_t)((link_end ? link_end + 1 : end) - at);
    }
    return 0;
}

CitationMarkers markers_find(Arena *arena, const char *output) {
    CitationMarkers markers = {0};
    bool is_code = false;
    int32_t at_char = 0;
    for (const char *at = output; *at;) {
        is_code = *at != '\n' && is_code != (*at == '`');
        CitationMarker marker = {.range.start_char = at_char};
        const size_t size = is_code ? 0 : read_marker(arena, at, &marker);
        for (const char *end = at + MAX(size, 1); at < end; at_char++)
            utf8_next(&at);
        marker.range.end_char = at_char;
        if (size)
            LIST_PUSH(arena, &markers, marker);
    }
    return markers;
}

/* The size of the number that starts here and is no part of a longer one, such as 1.5, or of a word. */
static size_t number_at(const char *text) {
    const size_t size = strspn(text, "0123456789");
    const bool goes_on =
        isalpha((unsigned char)text[size]) || (text[size] == '.' && isdigit((unsigned char)text[size + 1]));
    return size > MOST_DIGITS || goes_on ? 0 : size;
}

/* "passage 2, 30 people" is no list, and "passages 2, 3" is one. */
static size_t joint_at(const char *text, bool is_plural) {
    static const char *const joints[] = {" and ", " & ", "-", "–", ", and ", ", ", ","};
    for (size_t i = 0; i < COUNT_OF(joints); i++)
        if ((is_plural || *joints[i] != ',') && string_starts(text, joints[i]) &&
            number_at(text + strlen(joints[i])))
            return strlen(joints[i]);
    return 0;
}

static size_t read_prose(Arena *arena, const char *start, CitationMarker *marker) {
    const size_t letters = letters_at(start);
    const char *at = start + letters;
    at += *at == ' ';
    at += *at == '#';
    if (!letters || !number_at(at) || !is_listed(PASSAGE_WORDS, start, letters))
        return 0;
    for (bool ends_run = false;;) {
        add_passages(arena, marker, (int32_t)strtol(at, NULL, 10), ends_run);
        at += number_at(at);
        const size_t joint = joint_at(at, tolower((unsigned char)start[letters - 1]) == 's');
        if (!joint)
            return (size_t)(at - start);
        ends_run = *at != ' ' && *at != ',';
        at += joint;
    }
}

CitationMarkers markers_find_in_prose(Arena *arena, const char *output) {
    CitationMarkers markers = {0};
    int32_t at_char = 0;
    for (const char *at = output; *at;) {
        CitationMarker marker = {.range.start_char = at_char};
        const size_t size = read_prose(arena, at, &marker);
        for (const char *end = at + MAX(MAX(size, letters_at(at)), 1); at < end; at_char++)
            utf8_next(&at);
        marker.range.end_char = at_char;
        if (size)
            LIST_PUSH(arena, &markers, marker);
    }
    return markers;
}

int32_t markers_read_label(const char *text) {
    const char *at = text + strspn(text, " #*<");
    const bool is_bracketed = *at == '[' || string_starts(at, "【");
    if (is_bracketed)
        utf8_next(&at);
    at += *at == '^';
    const size_t letters = letters_at(at);
    if (letters ? !is_listed(PASSAGE_WORDS, at, letters) : !is_bracketed)
        return -1;
    at += letters + strspn(at + letters, " _");
    at += string_starts(at, "id=") ? strlen("id=") : string_starts(at, "index=") ? strlen("index=") : 0;
    at += strspn(at, "[#\"");
    const char *after = at + number_at(at);
    if (after == at)
        return -1;
    after += strspn(after, " ");
    return strchr(":].()\"*>-\r\n", *after) || string_starts(after, "】") ? (int32_t)strtol(at, NULL, 10)
                                                                          : -1;
}
