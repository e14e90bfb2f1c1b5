/* Reads patterns and finds their matches. */
#include "pattern.h"

#include <string.h>

#define CONTRACTIONS "'s|'t|'re|'ve|'m|'ll|'d"
#define WORDS_WITH_NUMBERS(numbers)                                                                          \
    "(?i:" CONTRACTIONS ")|[^\\r\\n\\p{L}\\p{N}]?\\p{L}+|" numbers                                           \
    "| ?[^\\s\\p{L}\\p{N}]+[\\r\\n]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+"

static const struct {
    const char *expression;
    size_t (*scan)(Letters letters, size_t at);
} scanners[] = {
    {CONTRACTIONS "| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+", scan_gpt2},
    {WORDS_WITH_NUMBERS("\\p{N}{1,3}"), scan_llama3},
    {WORDS_WITH_NUMBERS("\\p{N}"), scan_qwen2},
    {" {2,}", scan_spaces},
};

bool pattern_read(Arena *arena, const cJSON *json, Pattern *pattern, Error *error) {
    const char *literal = json_get_string(json, "String"), *expression = json_get_string(json, "Regex");
    if (literal) {
        pattern->literal = letters_of(arena, literal);
        return true;
    }
    if (!expression)
        return error_set(error, "a pattern is neither a \"String\" nor a \"Regex\"");
    for (size_t i = 0; i < COUNT_OF(scanners); i++) {
        if (strcmp(scanners[i].expression, expression) == 0) {
            pattern->scan = scanners[i].scan;
            return true;
        }
    }
    /* In the library's dialect ^ and $ hold at every line, and only U+000A ends a line. */
    pattern->regex = regex_open(arena, arena_printf(arena, "(?md)%s", expression), false, error);
    return pattern->regex != NULL;
}

static void add_gap(Arena *arena, CutList *cuts, size_t end) {
    const uint32_t start = cuts->count ? cuts->items[cuts->count - 1].end : 0;
    if (start < end)
        LIST_PUSH(arena, cuts, (Cut){start, (uint32_t)end, false});
}

static void add_match(Arena *arena, CutList *cuts, size_t start, size_t end) {
    add_gap(arena, cuts, start);
    LIST_PUSH(arena, cuts, (Cut){(uint32_t)start, (uint32_t)end, true});
}

static bool find_by_regex(Regex *regex, Arena *arena, Letters letters, CutList *cuts, Error *error) {
    Buffer bytes = {0};
    letters_write(&bytes, letters);
    regex_start(regex, buffer_string(&bytes), bytes.size);
    size_t at = 0, at_byte = 0;
    bool ok = true, is_found = false;
    while ((ok = regex_next(regex, &is_found, error)) && is_found) {
        const RegexGroup match = regex_group(regex, 0);
        /* The library skips an empty match that touches the one before. */
        if (cuts->count && match.end_byte == at_byte)
            continue;
        while (at_byte < match.start_byte)
            at_byte += letter_size(letters.items[at++].code);
        const size_t start = at;
        while (at_byte < match.end_byte)
            at_byte += letter_size(letters.items[at++].code);
        add_match(arena, cuts, start, at);
    }
    buffer_free(&bytes);
    return ok;
}

static size_t match_end(const Pattern *pattern, Letters letters, size_t at) {
    if (pattern->test)
        return at + pattern->test(letters.items[at].code);
    if (pattern->scan)
        return pattern->scan(letters, at);
    for (size_t i = 0; i < pattern->literal.count; i++)
        if (at + i == letters.count || letters.items[at + i].code != pattern->literal.items[i].code)
            return at;
    return at + pattern->literal.count;
}

bool pattern_find(const Pattern *pattern, Arena *arena, Letters letters, CutList *cuts, Error *error) {
    cuts->count = 0;
    if (pattern->regex && letters.count && !find_by_regex(pattern->regex, arena, letters, cuts, error))
        return false;
    for (size_t at = 0; !pattern->regex && at < letters.count;) {
        const size_t end = match_end(pattern, letters, at);
        if (end > at)
            add_match(arena, cuts, at, end);
        at = MAX(end, at + 1);
    }
    add_gap(arena, cuts, letters.count);
    return true;
}
