/* The names of keys, and the commands behind the characters that other keyboard layouts send. */
#include "assay/ui/event.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/text/normalize.h"

#include <ctype.h>
#include <string.h>

static const struct {
    Key key;
    const char *name, *label;
} named_keys[] = {
    {PRESS_UP, "Up", "↑"},
    {PRESS_DOWN, "Down", "↓"},
    {PRESS_LEFT, "Left", "←"},
    {PRESS_RIGHT, "Right", "→"},
    {PRESS_HOME, "Home", NULL},
    {PRESS_END, "End", NULL},
    {PRESS_PAGE_UP, "PgUp", NULL},
    {PRESS_PAGE_DOWN, "PgDn", NULL},
    {PRESS_INSERT, "Insert", NULL},
    {PRESS_DELETE, "Delete", NULL},
    {PRESS_BACKSPACE, "Backspace", NULL},
    {PRESS_TAB, "Tab", NULL},
    {PRESS_ENTER, "Enter", NULL},
    {PRESS_ESCAPE, "Esc", NULL},
    {' ', "Space", NULL},
};

static const struct {
    Key bit;
    const char *prefix;
} modifiers[] = {{WITH_CTRL, "Ctrl-"}, {WITH_ALT, "Alt-"}, {WITH_SHIFT, "Shift-"}};

/* The Vietnamese layout's digit row, and the Arabic script's question mark. */
static const struct {
    uint32_t typed;
    Key key;
} layout_keys[] = {
    {0x0103, '1'}, {0x00E2, '2'}, {0x00EA, '3'}, {0x00F4, '4'}, {0x0300, '5'}, {0x0309, '6'},
    {0x0303, '7'}, {0x0301, '8'}, {0x0323, '9'}, {0x0111, '0'}, {0x061F, '?'},
};

Key key_parse(const char *name) {
    Key held = 0;
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        if (string_starts(name, modifiers[i].prefix)) {
            held |= modifiers[i].bit;
            name += strlen(modifiers[i].prefix);
        }
    }
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        if (string_equal(name, named_keys[i].name))
            return held | named_keys[i].key;
    int64_t number;
    if (name[0] == 'F' && string_to_integer(name + 1, &number) && number >= 1 && number <= 12)
        return held | (PRESS_F1 + (Key)number - 1);
    if (!*name)
        return 0;
    Key key = utf8_next(&name);
    if (held & WITH_CTRL && key < 0x80)
        key = (Key)tolower((int)key);
    return *name ? 0 : held | key;
}

const char *key_label(Arena *arena, Key key) {
    Buffer label = {0};
    const bool control = key & WITH_CTRL;
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        if (key & modifiers[i].bit)
            buffer_add_string(&label, modifiers[i].prefix);
        key &= ~modifiers[i].bit;
    }
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (key == named_keys[i].key) {
            buffer_add_string(&label, string_or(named_keys[i].label, named_keys[i].name));
            return buffer_finish(&label, arena);
        }
    }
    if (key >= PRESS_F1)
        buffer_printf(&label, "F%u", key - PRESS_F1 + 1);
    else
        utf8_add(&label, control && key < 0x80 ? (Key)toupper((int)key) : key);
    return buffer_finish(&label, arena);
}

Key key_of_character(uint32_t code_point) {
    if (code_point < 0x80)
        return code_point;
    for (size_t i = 0; i < COUNT_OF(layout_keys); i++)
        if (code_point == layout_keys[i].typed)
            return layout_keys[i].key;
    Arena arena = {0};
    Buffer typed = {0};
    utf8_add(&typed, code_point);
    const unsigned char *folded = (const unsigned char *)text_fold(&arena, typed.data, typed.size);
    const bool is_command = folded[0] >= ' ' && folded[0] < 0x7F && !folded[1] && !isalpha(folded[0]);
    const Key key = is_command ? folded[0] : code_point;
    buffer_free(&typed);
    arena_free(&arena);
    return key;
}
