/* Sends a canvas to the terminal. Terminals disagree on how wide a complex cluster is, and curses' own
 * refresh would let the rest of such a row drift; so rows are written here, by the terminal's description,
 * with a cursor address wherever the position is in doubt. */
#include "terminal.h"

#include "assay/base/files.h"
#include "assay/base/hash.h"
#include "assay/base/utf8.h"
#include "assay/text/display.h"

#include <curses.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termcap.h>
#include <unistd.h>

/* A terminal that knows these shows the frame all at once; the others ignore them. */
#define FRAME_BEGIN "\033[?2026h"
#define FRAME_END "\033[?2026l"
#define KITTY_REMOVE_ALL "\033_Ga=d,d=A,q=2\033\\"
#define KITTY_REMOVE_AT "\033_Ga=d,d=P,x=%d,y=%d,q=2\033\\"
/* tmux drops the request not to reorder, but passes on a left-to-right override. */
enum { LEFT_TO_RIGHT_OVERRIDE = 0x202D, UNKNOWN_COL = -1 };

static const struct {
    uint8_t attribute;
    const char *capability;
} attributes[] = {
    {LOOK_BOLD, "bold"},   {LOOK_ITALIC, "sitm"}, {LOOK_UNDERLINE, "smul"},
    {LOOK_REVERSE, "rev"}, {LOOK_FAINT, "dim"},
};

static struct {
    const char *address, *reset, *attribute_on[COUNT_OF(attributes)];
    Buffer output;
    uint64_t *row_hashes; /* of the bytes last sent for each row; NULL before the first frame */
    int rows, cols;
    CanvasCursor cursor;
    volatile sig_atomic_t shows_kitty_pictures;
    Arena arena;
    PlacedPictures shown; /* without their bytes */
} painter;

/* Where the terminal's cursor is within a row, and what it would draw in. */
typedef struct {
    const Terminal *terminal;
    int row, col;
    Style style;
} Pen;

void paint_start(void) {
    painter.address = terminal_capability("cup");
    painter.reset = terminal_capability("sgr0");
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        painter.attribute_on[i] = terminal_capability(attributes[i].capability);
}

void paint_forget(void) {
    free(painter.row_hashes);
    painter.row_hashes = NULL;
}

void paint_stop(void) {
    paint_forget();
    buffer_free(&painter.output);
    arena_free(&painter.arena);
    painter.shown = (PlacedPictures){0};
}

static int add_byte(int byte) {
    buffer_add_byte(&painter.output, (char)byte);
    return byte;
}

static void emit(const char *capability) {
    tputs(capability, 1, add_byte);
}

static void emit_colour(int base, uint8_t colour) {
    if (colour >= 8)
        buffer_printf(&painter.output, "\033[%d;5;%dm", base + 8, colour);
    else if (colour)
        buffer_printf(&painter.output, "\033[%dm", base + colour);
}

static void pen_set_style(Pen *pen, Style style) {
    if (style == pen->style)
        return;
    pen->style = style;
    const Look look = terminal_look(pen->terminal, style);
    emit(painter.reset);
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (look.attributes & attributes[i].attribute)
            emit(painter.attribute_on[i]);
    emit_colour(30, look.ink);
    emit_colour(40, look.paper);
}

static void pen_write(Pen *pen, int col, const char *text, Style style, int next_col) {
    if (pen->col != col)
        emit(tiparm(painter.address, pen->row, col));
    pen_set_style(pen, style);
    buffer_add_string(&painter.output, text_for_cell(text));
    pen->col = next_col;
}

/* Complex clusters are left blank at first, which erases what was there and gives a cluster that is drawn
 * too narrow its whole background. Then each is put at its own address, and the borders go over them. */
static void paint_row(const Terminal *terminal, const CanvasCell *cells, int row, int cols) {
    Pen pen = {.terminal = terminal, .row = row, .col = UNKNOWN_COL};
    bool any_complex = false, any_right_to_left = false;
    for (int col = 0; col < cols; col++) {
        const bool blank = !cells[col].text || cells[col].is_complex;
        pen_write(&pen, col, blank ? " " : cells[col].text, cells[col].style, col + 1);
        any_complex |= blank;
        any_right_to_left |= cells[col].right_to_left;
    }
    for (int col = 0; col < cols && any_complex; col++)
        if (cells[col].is_complex)
            pen_write(&pen, col, cells[col].text, cells[col].style, UNKNOWN_COL);
    for (int col = 0; col < cols && any_complex; col++)
        if (cells[col].lines)
            pen_write(&pen, col, cells[col].text, cells[col].style, col + 1);
    if (any_right_to_left && terminal->in_tmux && !terminal->reorders) {
        pen_write(&pen, 0, cells[0].text, cells[0].style, UNKNOWN_COL);
        utf8_add(&painter.output, LEFT_TO_RIGHT_OVERRIDE);
    }
    pen_set_style(&pen, STYLE_PLAIN);
}

/* Of the pictures that cross the row, so that it is written anew when its picture changes or goes. */
static uint64_t hash_pictures(const PlacedPictures *pictures, int row) {
    uint64_t hash = 0;
    for (size_t i = 0; i < pictures->count; i++) {
        const PlacedPicture *picture = &pictures->items[i];
        if (picture->rect.row <= row && row < picture->rect.row + picture->rect.rows)
            hash = hash_bytes(&picture->rect, sizeof picture->rect, hash ^ picture->key);
    }
    return hash;
}

static bool is_among(const PlacedPictures *pictures, const PlacedPicture *picture) {
    for (size_t i = 0; i < pictures->count; i++)
        if (pictures->items[i].key == picture->key &&
            memcmp(&pictures->items[i].rect, &picture->rect, sizeof picture->rect) == 0)
            return true;
    return false;
}

static void remember_pictures(const PlacedPictures *pictures) {
    arena_clear(&painter.arena);
    painter.shown = (PlacedPictures){0};
    for (size_t i = 0; i < pictures->count; i++) {
        const PlacedPicture *picture = &pictures->items[i];
        const size_t cols = (size_t)picture->rect.cols;
        int16_t *cell_at = picture->cell_at ? ARENA_NEW(&painter.arena, int16_t, cols) : NULL;
        if (cell_at)
            memcpy(cell_at, picture->cell_at, cols * sizeof *cell_at);
        LIST_PUSH(&painter.arena, &painter.shown,
                  (PlacedPicture){picture->rect, picture->key, NULL, cell_at});
    }
}

/* Text erases sixels, which must then be sent again; kitty's pictures lie over it until they are removed. */
static void paint_pictures(const Terminal *terminal, const PlacedPictures *pictures, const bool *is_written) {
    for (size_t i = 0; i < painter.shown.count && painter.shows_kitty_pictures; i++) {
        const PlacedPicture *old = &painter.shown.items[i];
        if (!is_among(pictures, old))
            buffer_printf(&painter.output, KITTY_REMOVE_AT, old->rect.col + 1, old->rect.row + 1);
    }
    painter.shows_kitty_pictures = pictures->count && terminal->graphics == GRAPHICS_KITTY;
    for (size_t i = 0; i < pictures->count; i++) {
        const PlacedPicture *picture = &pictures->items[i];
        const Rect rect = picture->rect;
        if (terminal->graphics == GRAPHICS_SIXEL ? !memchr(is_written + rect.row, true, (size_t)rect.rows)
                                                 : is_among(&painter.shown, picture))
            continue;
        emit(tiparm(painter.address, rect.row, rect.col));
        buffer_add_string(&painter.output, picture->bytes);
    }
    remember_pictures(pictures);
}

int paint_col_of_letter(int row, int col) {
    for (size_t i = 0; i < painter.shown.count; i++) {
        const PlacedPicture *picture = &painter.shown.items[i];
        if (picture->cell_at && rect_holds(picture->rect, row, col))
            return CLAMP(picture->rect.col + picture->cell_at[col - picture->rect.col], 0, painter.cols - 1);
    }
    return col;
}

void paint_remove_pictures(void) {
    if (painter.shows_kitty_pictures)
        file_write_all(STDOUT_FILENO, KITTY_REMOVE_ALL, strlen(KITTY_REMOVE_ALL));
    painter.shows_kitty_pictures = false;
}

void paint_canvas(const Terminal *terminal, const Canvas *canvas, const PlacedPictures *pictures) {
    Buffer *output = &painter.output;
    buffer_add_string(output, FRAME_BEGIN);
    emit(terminal_capability("civis"));
    const size_t empty_size = output->size;
    if (!painter.row_hashes || painter.rows != canvas->rows || painter.cols != canvas->cols) {
        paint_forget();
        painter.row_hashes = memory_new((size_t)canvas->rows, sizeof *painter.row_hashes);
        painter.rows = canvas->rows;
        painter.cols = canvas->cols;
        emit(painter.reset);
        emit(terminal_capability("clear"));
        buffer_add_string(output, painter.shows_kitty_pictures ? KITTY_REMOVE_ALL : "");
        painter.shown.count = 0;
    }
    bool *is_written = memory_new((size_t)canvas->rows + 1, sizeof *is_written);
    for (int row = 0; row < canvas->rows; row++) {
        const size_t start = output->size;
        paint_row(terminal, &canvas->cells[(size_t)row * (size_t)canvas->cols], row, canvas->cols);
        const uint64_t seed = terminal->graphics == GRAPHICS_SIXEL ? hash_pictures(pictures, row) : 0;
        const uint64_t hash = hash_bytes(output->data + start, output->size - start, seed);
        is_written[row] = hash != painter.row_hashes[row];
        if (!is_written[row])
            buffer_set_size(output, start);
        painter.row_hashes[row] = hash;
    }
    paint_pictures(terminal, pictures, is_written);
    free(is_written);
    const CanvasCursor cursor = canvas->cursor, before = painter.cursor;
    const bool changed = output->size > empty_size || cursor.shown != before.shown ||
                         cursor.row != before.row || cursor.col != before.col;
    painter.cursor = cursor;
    if (cursor.shown) {
        emit(tiparm(painter.address, cursor.row, cursor.col));
        emit(terminal_capability("cnorm"));
    }
    buffer_add_string(output, FRAME_END);
    if (changed)
        file_write_all(STDOUT_FILENO, output->data, output->size);
    buffer_set_size(output, 0);
}
