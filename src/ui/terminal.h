/* The terminal itself: its modes and signals (terminal.c), what it can do (answers.c), input (input.c) and
 * output (paint.c). A process has one, so its state is static. */
#pragma once

#include "assay/ui/canvas.h"
#include "assay/ui/event.h"
#include "assay/ui/settings.h"

typedef enum { GRAPHICS_NONE, GRAPHICS_SIXEL, GRAPHICS_KITTY } Graphics;

enum { MOST_MEASURED = 128 };

typedef struct Terminal {
    TerminalSettings settings;
    int colour_count;
    bool in_tmux, in_multiplexer;

    /* What it has answered. */
    int answers_due;
    double asked_at;
    bool has_sixel, has_kitty, asked_background, knows_background;
    uint32_t background; /* 0xRRGGBB */
    int told_cell_width_px, told_cell_height_px;
    int measured_col[MOST_MEASURED];
    size_t measured_count;

    /* What terminal_decide makes of all that. */
    Theme theme;
    Theme shade; /* of the background, whatever the number of colours: dark, light or either */
    bool follows_background;
    bool may_round_colours; /* to eight, behind our back */
    bool reorders;          /* it lays out right-to-left text itself, and needs logical order */
    Graphics graphics;
    int cell_width_px, cell_height_px; /* 0 if unknown, and then there are no graphics */
    bool has_news;                     /* a frame is due */
} Terminal;

typedef struct {
    Rect rect;
    uint64_t key;
    const char *bytes;
    const int16_t *cell_at; /* for each column, that of the letter which shows there; NULL for a block */
} PlacedPicture;
typedef LIST(PlacedPicture) PlacedPictures;

enum { SIGNALLED_REPAINT = 1, SIGNALLED_SUSPEND = 2, SIGNALLED_END = 4 };

/* The theme's look, with any colour replaced that this terminal might make unreadable. */
Look terminal_look(const Terminal *terminal, Style style);

/* Takes over the terminal, by its settings. It is given back by terminal_stop, at exit and on a fatal signal.
 */
bool terminal_start(Terminal *terminal, Error *error);
void terminal_stop(Terminal *terminal);
/* Gives the terminal back and stops the job; returns when the job goes on. */
void terminal_suspend(void);
void terminal_size(int *rows, int *cols);
/* Readable when there are signals to take. */
int terminal_signal_descriptor(void);
/* The SIGNALLED_ bits for what came since the last call. */
int terminal_take_signals(void);
/* A string from the terminal's description; "" if it has none. */
const char *terminal_capability(const char *name);
void terminal_allow_reordering(bool allowed);

/* No question waits for its answer, which comes among the keys. */
void terminal_ask(Terminal *terminal);
void terminal_resized(Terminal *terminal);
/* Has the cells that each text takes put in measured_col. They must be safe to print. */
void terminal_measure(Terminal *terminal, const StringList *texts);
/* What follows ESC [, and its first numbers. False if it is no answer. */
bool terminal_hear_sequence(Terminal *terminal, const char *body, const int numbers[3]);
void terminal_hear_string(Terminal *terminal, const char *answer);
/* Call it after changing the settings. */
void terminal_decide(Terminal *terminal);

void input_start(void);
void input_stop(void);
/* The next event, or false if none is waiting. The terminal's own answers update `terminal`. */
bool input_next(Terminal *terminal, Event *event);

void paint_start(void);
void paint_stop(void);
/* The next frame starts from a cleared screen. */
void paint_forget(void);
/* Sends the rows that changed, as one frame. */
void paint_canvas(const Terminal *terminal, const Canvas *canvas, const PlacedPictures *pictures);
/* The column of the cell whose letter shows at that place, which in a picture may be another. */
int paint_col_of_letter(int row, int col);
/* Removes the pictures that text does not erase. Safe in a signal handler. */
void paint_remove_pictures(void);
