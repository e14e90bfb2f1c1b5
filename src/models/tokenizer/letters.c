/* Makes, rewrites and classifies letters. */
#include "letters.h"

#include "assay/base/utf8.h"
#include "assay/text/characters.h"

#include <ctype.h>
#include <string.h>

Letters letters_of(Arena *arena, const char *text) {
    Letters letters = {.items = ARENA_NEW(arena, Letter, (size_t)text_length_char(text))};
    for (int32_t at = 0; *text; at++)
        letters.items[letters.count++] = (Letter){utf8_next(&text), {at, at + 1}};
    return letters;
}

Letters letters_prepend(Arena *arena, Letters prefix, Letters letters) {
    if (letters.count == 0)
        return letters;
    const size_t count = prefix.count + letters.count;
    const Letters longer = {.items = ARENA_NEW(arena, Letter, count), .count = count};
    for (size_t i = 0; i < prefix.count; i++)
        longer.items[i] = (Letter){prefix.items[i].code, letters.items[0].range};
    memcpy(longer.items + prefix.count, letters.items, letters.count * sizeof(Letter));
    return longer;
}

void letters_write(Buffer *bytes, Letters letters) {
    for (size_t i = 0; i < letters.count; i++) {
        if (letters.items[i].code < 0x80)
            buffer_add_byte(bytes, (char)letters.items[i].code);
        else
            utf8_add(bytes, letters.items[i].code);
    }
}

Letters letters_edit(Arena *arena, Letters letters, LetterEdits edits) {
    if (letters.count == 0)
        return letters;
    const Letters edited = {.items = ARENA_NEW(arena, Letter, edits.count), .count = edits.count};
    const int32_t origin_char = letters.items[0].range.start_char;
    size_t used = 0;
    for (size_t i = 0; i < edits.count; i++) {
        const LetterEdit edit = edits.items[i];
        const size_t reach = MIN(used + (edit.change <= 0), letters.count);
        edited.items[i] =
            (Letter){edit.code, reach ? letters.items[reach - 1].range : (Range){origin_char, origin_char}};
        if (edit.change <= 0)
            used += (size_t)(1 - edit.change);
    }
    return edited;
}

/* The versions of Unicode that the library's tables stop at. */
enum { CATEGORIES_AGE = 8, MARKS_AGE = 9 };

static const char *old_category(uint32_t code, int age) {
    /* Letters that Unicode has moved to another category since. */
    static const struct {
        uint32_t code;
        int until_age;
        char category[3];
    } moved[] = {
        {0x166D, 9, "Po"}, {0x1734, 9, "Mn"}, {0x1885, 8, "Lo"},  {0x1886, 8, "Lo"},  {0x1CF2, 9, "Mc"},
        {0x1CF3, 9, "Mc"}, {0xA9BD, 9, "Mc"}, {0x111C9, 9, "Po"}, {0x1171E, 9, "Mn"},
    };
    if (code < 0x80)
        return character_category(code);
    for (size_t i = 0; i < COUNT_OF(moved); i++)
        if (moved[i].code == code && age <= moved[i].until_age)
            return moved[i].category;
    return character_age(code) <= age ? character_category(code) : "Cn";
}

bool letter_is_punctuation(uint32_t code) {
    return code < 0x80 ? ispunct((int)code) != 0 : old_category(code, CATEGORIES_AGE)[0] == 'P';
}

bool letter_is_control(uint32_t code) {
    const char *category = old_category(code, CATEGORIES_AGE);
    return category[0] == 'C' && category[1] != 'n';
}

bool letter_is_nonspacing(uint32_t code) {
    return code >= 0x80 && strcmp(old_category(code, CATEGORIES_AGE), "Mn") == 0;
}

bool letter_is_mark(uint32_t code) {
    return code >= 0x80 && old_category(code, MARKS_AGE)[0] == 'M';
}
