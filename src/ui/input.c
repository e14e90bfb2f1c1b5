/* Turns what the terminal sends into events. Curses knows the terminal's own keys; the mouse, pastes,
 * answers and keys with modifiers are read here, so that no part of a sequence passes for a command. */
#include "terminal.h"

#include "assay/base/progress.h"
#include "assay/base/strings.h"
#include "assay/base/utf8.h"

#include <curses.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PASTE_END "\033[201~"

enum { ESCAPE = 27, ESCAPE_MS = 25, SEQUENCE_MS = 500, PASTE_MS = 3000, WHEEL_ROWS = 3, PASTE_START = 200 };
static const double DOUBLE_CLICK_SECONDS = 0.4;

/* Each key's code in curses, and its final letter or number in xterm's sequences. */
static const struct {
    Key key;
    int code;
    char letter;
    int number;
} keys[] = {
    {PRESS_UP, KEY_UP, 'A', 0},
    {PRESS_DOWN, KEY_DOWN, 'B', 0},
    {PRESS_RIGHT, KEY_RIGHT, 'C', 0},
    {PRESS_LEFT, KEY_LEFT, 'D', 0},
    {PRESS_HOME, KEY_HOME, 'H', 1},
    {PRESS_END, KEY_END, 'F', 4},
    {PRESS_INSERT, KEY_IC, 0, 2},
    {PRESS_DELETE, KEY_DC, 0, 3},
    {PRESS_PAGE_UP, KEY_PPAGE, 0, 5},
    {PRESS_PAGE_DOWN, KEY_NPAGE, 0, 6},
    {PRESS_ENTER, KEY_ENTER, 0, 0},
    {PRESS_BACKSPACE, KEY_BACKSPACE, 0, 0},
    {WITH_SHIFT | PRESS_TAB, KEY_BTAB, 'Z', 0},
    {PRESS_F1, KEY_F(1), 'P', 11},
    {PRESS_F1 + 1, KEY_F(2), 'Q', 12},
    {PRESS_F1 + 2, KEY_F(3), 'R', 13},
    {PRESS_F1 + 3, KEY_F(4), 'S', 14},
    {PRESS_F1 + 4, KEY_F(5), 0, 15},
    {PRESS_F1 + 5, KEY_F(6), 0, 17},
    {PRESS_F1 + 6, KEY_F(7), 0, 18},
    {PRESS_F1 + 7, KEY_F(8), 0, 19},
    {PRESS_F1 + 8, KEY_F(9), 0, 20},
    {PRESS_F1 + 9, KEY_F(10), 0, 21},
    {PRESS_F1 + 10, KEY_F(11), 0, 23},
    {PRESS_F1 + 11, KEY_F(12), 0, 24},
};

static struct {
    WINDOW *keys, *bytes; /* pads, since reading from a window would repaint it */
    Buffer text;
    Event last_click;
    double clicked_at;
} input;

void input_start(void) {
    input.keys = newpad(1, 1);
    input.bytes = newpad(1, 1);
    keypad(input.keys, true);
    keyok(KEY_MOUSE, false);
    set_escdelay(ESCAPE_MS);
}

void input_stop(void) {
    delwin(input.keys);
    delwin(input.bytes);
    buffer_free(&input.text);
}

/* ERR if none comes in time. */
static int next_byte(int wait_ms) {
    wtimeout(input.bytes, wait_ms);
    return wgetch(input.bytes);
}

static bool read_paste(Event *event) {
    Buffer pasted = {0};
    const size_t end_size = strlen(PASTE_END);
    for (int byte; (byte = next_byte(PASTE_MS)) != ERR;) {
        if (byte)
            buffer_add_byte(&pasted, (char)byte);
        if (pasted.size >= end_size && string_equal(pasted.data + pasted.size - end_size, PASTE_END)) {
            buffer_set_size(&pasted, pasted.size - end_size);
            break;
        }
    }
    for (const char *cursor = buffer_string(&pasted); *cursor;)
        utf8_add(&input.text, utf8_next(&cursor));
    buffer_free(&pasted);
    *event = (Event){.kind = EVENT_PASTE, .text = buffer_string(&input.text)};
    return true;
}

static bool decode_mouse(int button, int col, int row, bool released, Event *event) {
    enum { WHICH = 3, SHIFT = 4, ALT = 8, CTRL = 16, MOVED = 32, WHEEL = 64, EXTRA = 128 };
    *event = (Event){.row = row - 1, .col = col - 1};
    event->key =
        (button & SHIFT ? WITH_SHIFT : 0) | (button & ALT ? WITH_ALT : 0) | (button & CTRL ? WITH_CTRL : 0);
    if (button & WHEEL) {
        event->kind = EVENT_WHEEL;
        event->wheel_rows = button & 1 ? WHEEL_ROWS : -WHEEL_ROWS;
        return (button & WHICH) < 2;
    }
    if (button & (WHICH | EXTRA))
        return false;
    if (released || button & MOVED) {
        event->kind = released ? EVENT_RELEASE : EVENT_DRAG;
        return true;
    }
    event->kind = EVENT_CLICK;
    event->twice = clock_seconds() - input.clicked_at < DOUBLE_CLICK_SECONDS && !input.last_click.twice &&
                   input.last_click.row == event->row && input.last_click.col == event->col;
    input.last_click = *event;
    input.clicked_at = clock_seconds();
    return true;
}

/* The older report, three bytes after the sequence, in which button 3 stands for any release. */
static bool read_old_mouse(Event *event) {
    int values[3];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = next_byte(SEQUENCE_MS) - ' ';
    const bool released = (values[0] & 0x43) == 3;
    return values[2] > 0 && decode_mouse(released ? 0 : values[0], values[1], values[2], released, event);
}

/* `body` is what follows ESC [ or ESC O. */
static bool decode_sequence(Terminal *terminal, const char *body, Event *event) {
    int numbers[3] = {0};
    const char *cursor = body + strspn(body, "<?");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end;
        const long number = strtol(cursor, &end, 10);
        numbers[i] = (int)CLAMP(number, 0, 9999);
        cursor = end + (*end == ';');
    }
    if (*body == '<')
        return decode_mouse(numbers[0], numbers[1], numbers[2], *cursor == 'm', event);
    if (*body == 'M')
        return read_old_mouse(event);
    if (terminal_hear_sequence(terminal, body, numbers))
        return false;
    if (*cursor == '~' && numbers[0] == PASTE_START)
        return read_paste(event);
    /* The second number is 1 plus the modifiers, whose bits are in the order of ours. */
    const Key held = (Key)(MAX(numbers[1] - 1, 0) & 7) * WITH_SHIFT;
    for (size_t i = 0; i < COUNT_OF(keys) && *cursor; i++) {
        if (*cursor == '~' ? numbers[0] && numbers[0] == keys[i].number : *cursor == keys[i].letter) {
            event->key = keys[i].key | held;
            return true;
        }
    }
    return false;
}

static bool read_sequence(Terminal *terminal, Event *event) {
    char body[128] = "";
    size_t size = 0;
    for (int byte = 0; byte < '@' && (byte = next_byte(SEQUENCE_MS)) != ERR;)
        if (size + 1 < sizeof body)
            body[size++] = (char)byte;
    return decode_sequence(terminal, body, event);
}

static void read_answer(Terminal *terminal) {
    Buffer answer = {0};
    int byte;
    while ((byte = next_byte(SEQUENCE_MS)) >= ' ')
        buffer_add_byte(&answer, (char)byte);
    if (byte == ESCAPE)
        next_byte(SEQUENCE_MS);
    terminal_hear_string(terminal, buffer_string(&answer));
    buffer_free(&answer);
}

/* Curses has waited for what belongs to the ESC already. */
static bool read_escape(Terminal *terminal, Event *event) {
    const int byte = next_byte(0);
    if (byte == '[' || byte == 'O')
        return read_sequence(terminal, event);
    if (byte == ']' || (byte == '_' && terminal->answers_due)) {
        read_answer(terminal);
        return false;
    }
    if (byte != ERR)
        ungetch(byte);
    event->key = PRESS_ESCAPE;
    return true;
}

static bool decode_key_code(Terminal *terminal, int code, Event *event) {
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (code == keys[i].code) {
            event->key = keys[i].key;
            return true;
        }
    }
    char *sequence = keybound(code, 0);
    const bool known = sequence && strlen(sequence) > 2 && decode_sequence(terminal, sequence + 2, event);
    free(sequence);
    return known;
}

static bool decode_character(uint32_t character, Event *event) {
    if (character == '\r' || character == '\n') {
        event->key = PRESS_ENTER;
    } else if (character == '\t') {
        event->key = PRESS_TAB;
    } else if (character == '\b' || character == 0x7F) {
        event->key = PRESS_BACKSPACE;
    } else if (character < ' ') {
        event->key = WITH_CTRL | (character ? character + 'a' - 1 : ' ');
    } else {
        utf8_add(&input.text, character);
        event->key = key_of_character(character);
        event->text = input.text.data;
    }
    return true;
}

bool input_next(Terminal *terminal, Event *event) {
    for (;;) {
        *event = (Event){.kind = EVENT_KEY};
        buffer_free(&input.text);
        /* Once a character has begun, its other bytes are worth a wait. */
        const bool begun = poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
        wtimeout(input.keys, begun ? SEQUENCE_MS : 0);
        wint_t value;
        const int kind = wget_wch(input.keys, &value);
        if (kind == ERR)
            return false;
        /* Only `kind` tells a key's code from a letter: KEY_UP is ă. */
        if (kind == KEY_CODE_YES ? decode_key_code(terminal, (int)value, event)
            : value == ESCAPE    ? read_escape(terminal, event)
                                 : decode_character(value, event))
            return true;
    }
}
