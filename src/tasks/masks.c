/* Finds a context's mask, whole or broken, and puts one in a new place. */
#include "assay/tasks/masks.h"

#include "assay/base/buffer.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <string.h>

typedef LIST(uint32_t) Letters;

/* In ASCII's width, so that a mask typed through an input method is found too. */
static Letters narrow_letters(Arena *arena, const char *text) {
    enum { WIDE_FIRST = 0xFF01, WIDE_LAST = 0xFF5E, WIDE_SHIFT = 0xFEE0 };
    Letters letters = {0};
    while (text && *text) {
        const uint32_t letter = utf8_next(&text);
        LIST_PUSH(arena, &letters,
                  letter >= WIDE_FIRST && letter <= WIDE_LAST ? letter - WIDE_SHIFT : letter);
    }
    return letters;
}

static bool is_among(const Letters *letters, int32_t at, const char *choices) {
    return at >= 0 && (size_t)at < letters->count && letters->items[at] && letters->items[at] < 0x80 &&
           strchr(choices, (int)letters->items[at]);
}

/* How many letters from `at` on, going in that direction, are spaces and then brackets; 0 with no bracket. */
static int32_t count_brackets(const Letters *letters, int32_t at, int32_t direction, const char *brackets) {
    int32_t spaces = 0, count = 0;
    while (is_among(letters, at + direction * spaces, " "))
        spaces++;
    while (is_among(letters, at + direction * (spaces + count), brackets))
        count++;
    return count ? spaces + count : 0;
}

static bool spells_mask(const Letters *letters, int32_t at, bool in_any_case) {
    static const char *const spelling[] = {"mM", "aA", "sS", "kK"};
    for (size_t i = 0; i < COUNT_OF(spelling); i++)
        if (!is_among(letters, at + (int32_t)i, spelling[i] + !in_any_case))
            return false;
    return true;
}

RangeList culture_find_masks(Arena *arena, const char *text) {
    const Letters letters = narrow_letters(arena, text);
    RangeList masks = {0};
    for (int32_t at = 0; (size_t)at < letters.count; at++) {
        if (!spells_mask(&letters, at, true))
            continue;
        const int32_t end = at + (int32_t)strlen("MASK");
        int32_t before = count_brackets(&letters, at - 1, -1, "["),
                after = count_brackets(&letters, end, 1, "]");
        const bool is_round = is_among(&letters, at - 1, "(") && spells_mask(&letters, at, false);
        before = before ? before : is_round ? 1 : count_brackets(&letters, at - 1, -1, "{<");
        after = after ? after : count_brackets(&letters, end, 1, before ? ")}>" : "}>");
        /* Without a bracket, "mask" is a word like any other. */
        if (before || after || spells_mask(&letters, at, false))
            LIST_PUSH(arena, &masks, (Range){at - before, end + after});
    }
    return masks;
}

const char *culture_mask_fault(Arena *arena, const char *text) {
    const RangeList masks = culture_find_masks(arena, text);
    if (masks.count != 1)
        return masks.count ? arena_printf(arena, "There are %zu masks", masks.count) : "The mask is missing";
    return string_equal(text_slice(arena, text, masks.items[0]), CULTURE_MASK) ? NULL : "The mask is broken";
}

/* Appends a stretch of the text without its masks. A mask between spaces takes one of them with it. */
static void add_unmasked(Buffer *out, Arena *arena, const char *text, Range stretch, const RangeList *masks) {
    for (size_t i = 0; i < masks->count; i++) {
        const Range mask = masks->items[i];
        if (!range_overlaps(mask, stretch))
            continue;
        buffer_add_string(out, text_slice(arena, text, (Range){stretch.start_char, mask.start_char}));
        const char next = text[text_byte_of_char(text, mask.end_char)];
        const bool follows_space = out->size && out->data[out->size - 1] == ' ';
        stretch.start_char = MIN(mask.end_char + (next == ' ' && out->size == 0), stretch.end_char);
        if (follows_space && (!next || strchr(" .,!?", next)))
            buffer_set_size(out, out->size - 1);
    }
    buffer_add_string(out, text_slice(arena, text, stretch));
}

const char *culture_place_mask(Arena *arena, const char *text, const char *lang, Range place) {
    const RangeList masks = culture_find_masks(arena, text);
    for (size_t i = 0; i < masks.count; i++)
        if (range_overlaps(masks.items[i], place))
            place = (Range){MIN(place.start_char, masks.items[i].start_char),
                            MAX(place.end_char, masks.items[i].end_char)};
    const bool needs_space = place.start_char == place.end_char &&
                             !string_starts(string_or(lang, ""), "zh") &&
                             !string_starts(string_or(lang, ""), "ja");
    Buffer out = {0};
    add_unmasked(&out, arena, text, (Range){0, place.start_char}, &masks);
    const bool follows_word = out.size && out.data[out.size - 1] != ' ';
    buffer_add_string(&out, !needs_space ? CULTURE_MASK : follows_word ? " " CULTURE_MASK : CULTURE_MASK " ");
    add_unmasked(&out, arena, text, (Range){place.end_char, text_length_char(text)}, &masks);
    return buffer_finish(&out, arena);
}

bool culture_types_agree(const char *a, const char *b) {
    const size_t shared = MIN(strlen(a), strlen(b));
    return strncmp(a, b, shared) == 0 && (a[shared] == b[shared] || a[shared] == '-' || b[shared] == '-');
}
