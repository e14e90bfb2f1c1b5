/* What the user does: keys, pastes and the mouse. */
#pragma once

#include "assay/base/memory.h"

/* A code point, or one of the values below, with modifiers added by `|`: Ctrl-R is WITH_CTRL | 'r'. */
typedef uint32_t Key;
enum {
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_INSERT,
    PRESS_DELETE,
    PRESS_BACKSPACE,
    PRESS_TAB,
    PRESS_ENTER,
    PRESS_ESCAPE,
    PRESS_F1, /* F2 to F12 follow it */
    WITH_SHIFT = 1 << 24,
    WITH_ALT = 1 << 25,
    WITH_CTRL = 1 << 26
};

typedef enum {
    EVENT_KEY,
    EVENT_PASTE,
    EVENT_CLICK, /* the left button went down */
    EVENT_DRAG,
    EVENT_RELEASE,
    EVENT_WHEEL
} EventKind;

typedef struct {
    EventKind kind;
    Key key;          /* a digit of any script or layout is '0' to '9' here; for the mouse, modifiers only */
    const char *text; /* what was typed or pasted, as it came, or NULL; valid while the event is handled */
    int row, col;     /* the mouse's cell on the screen, from 0 */
    int wheel_rows;   /* below 0 is up */
    bool twice;       /* the second click of a double click */
} Event;

static inline bool event_is_mouse(const Event *event) {
    return event->kind >= EVENT_CLICK;
}

/* A key by name: one character, Space, Enter, Esc, Tab, Backspace, Delete, Insert, Up, Down, Left, Right,
 * Home, End, PgUp, PgDn or F1 to F12, after any of Ctrl-, Alt- and Shift-. 0 if there is no such key. */
Key key_parse(const char *name);
/* The name as the screen shows it, with arrows for Up, Down, Left and Right. */
const char *key_label(Arena *arena, Key key);
/* The command that a typed character stands for: native digits, the Vietnamese digit row and full-width
 * punctuation become ASCII. */
Key key_of_character(uint32_t code_point);
